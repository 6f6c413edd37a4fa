// The format of the files in schemas/interfaces/. Each describes what a projection needs of one Takoform v1 Interface.
import * as z from "zod";
import { isPointer } from "../src/json";
import { isExactUrl } from "./grammar";
import { jsonObject } from "./json-schemas";

/** Maps JSON Pointers to values. It holds if every pointer has its value. */
const conditions = jsonObject.refine((value) => Object.keys(value).length > 0 && Object.keys(value).every(isPointer));

export const InterfaceDefinition = z.strictObject({
  url: z.string().refine(isExactUrl, "expected an ExactUrl"),
  description: z.string().min(1),
  /** The members of `output` that the contract guarantees. They are the projection's `values`. */
  outputMembers: z.array(z.string().min(1)),
  /** Conditions on `spec` under which a Resource does not provide the Interface, although its Form lists it. */
  notProvidedWhen: conditions.optional(),
  /** Conditions on `observed` under which the Resource's entity does not exist. */
  absentWhen: conditions.optional(),
});
export type InterfaceDefinition = z.infer<typeof InterfaceDefinition>;
