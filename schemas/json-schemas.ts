// Schemas that the messages of both protocols share.
import * as z from "zod";
import { isJsonObject, type JsonObject } from "../src/json";

/** Passes the object through unchanged. `z.record` would copy it and lose a `__proto__` key. */
export const jsonObject = z.custom<JsonObject>(isJsonObject, "expected an object");

export const privateInputs = z.custom<Record<string, string>>(
  (value) => isJsonObject(value) && Object.values(value).every((input) => typeof input === "string"),
  "expected an object of strings",
);

/** Accepts any string, and offers `Known` for completion. */
export function openEnum<Known extends string>(): z.ZodType<Known | (string & {})> {
  return z.string();
}
