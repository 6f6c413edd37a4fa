// The specification's input mapping, which both the local Host and the client use to resolve a descriptor's inputs.
import type { InterfaceDescriptor, InterfaceInput } from "../../schemas/form-definition";
import { RESOURCE_URI } from "../../schemas/grammar";
import { getValueAtPointer } from "../json/pointer";
import type { Json, JsonObject } from "../json/value";

export interface InputSources {
  output: JsonObject;
  /** Set only by a Host. A client does not have this value. */
  resourceUri?: string;
}

const RESOLVERS = new Map<string, (input: InterfaceInput, sources: InputSources) => Json | undefined>([
  ["literal", ({ value }) => value],
  ["output", ({ pointer = "" }, { output }) => getValueAtPointer(output, pointer)],
  ["resource_uri", (_input, { resourceUri = "" }) => (RESOURCE_URI.test(resourceUri) ? resourceUri : undefined)],
]);

/** Returns whether the specification defines `source`. Any other source is specific to one Host. */
export function isPortableSource(source: string): boolean {
  return RESOLVERS.has(source);
}

/** Returns the `values` of all inputs, or the first input that cannot be resolved. No input is silently omitted. */
export function resolveInputs(
  { inputs = [] }: InterfaceDescriptor,
  sources: InputSources,
): { values: JsonObject; unresolved?: undefined } | { unresolved: InterfaceInput } {
  const values: JsonObject = {};
  for (const input of inputs) {
    const value = RESOLVERS.get(input.source)?.(input, sources);
    if (value === undefined) return { unresolved: input };
    values[input.name] = value;
  }
  return { values };
}
