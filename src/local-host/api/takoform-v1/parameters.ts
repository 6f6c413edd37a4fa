import * as z from "zod";
import { isExactUrl } from "../../../../schemas/grammar";
import { isJsonNumber, isJsonObject, mapValues, type Json, type JsonObject } from "../../../json";
import { ApiError } from "../../errors";
import type { ApiRequest } from "../../http/request";
import { EmptyQuery } from "../dispatcher";

export const exactUrl = z.string().refine(isExactUrl, "expected an ExactUrl");
export const clientReference = z.string().refine((text) => [...text].length <= 128, "expected at most 128 characters");

/** The query of a list without filters. Use `extend` to add optional filters. */
export const PageQuery = z
  .strictObject({
    limit: z
      .string()
      .regex(/^[1-9]\d{0,15}$/, "expected a positive integer")
      .transform(Number),
    cursor: z.string(),
  })
  .partial();

export function parseExpectedGeneration(request: ApiRequest): number {
  const text = request.getHeader("Expected-Generation") ?? "";
  if (/^[1-9]\d{0,14}$/.test(text)) return Number(text);
  throw new ApiError("invalid_request", "Send the current generation in Expected-Generation, as 1 to 15 digits.");
}

/** Parses the body of a route that has no query parameters. */
export function parseBody<Body extends object>(request: ApiRequest, schema: z.ZodType<Body>): Body {
  request.parseQuery(EmptyQuery);
  const bytes = request.requireBytes();
  if (bytes.toString("utf8", 0, 3) === "\ufeff")
    throw new ApiError("invalid_request", "The body must not start with a byte-order mark.");
  if (bytes.length === 0) throw new ApiError("invalid_request", "This route requires a JSON body.");
  const body = request.parseJsonBody(z.preprocess((value) => roundNumbers(value as Json), schema));
  const [extension] = Object.keys((body as { extensions?: JsonObject }).extensions ?? {});
  if (extension === undefined) return body;
  throw new ApiError("invalid_spec", "This Host has no extensions, so extensions must be empty.");
}

/** Rounds each number to binary64, by which the protocol compares numbers. */
function roundNumbers(value: Json): Json {
  if (Array.isArray(value)) return value.map(roundNumbers);
  if (isJsonObject(value)) return mapValues(value, roundNumbers);
  if (!isJsonNumber(value)) return value;
  const rounded = Number(value.toString());
  if (Number.isFinite(rounded)) return rounded;
  throw new ApiError("invalid_request", "The body has a number outside the range of IEEE 754 binary64.");
}
