import type { FormDefinition, JsonSchema } from "../../schemas/form-definition";
import { stringifyJson } from "../json/stringify";
import { isJsonObject, isJsonEqual, mapValues, getOwnProperty, type Json, type JsonObject } from "../json/value";
import { allowsNull, getItemSchema, getMemberSchema, resolveSchema } from "./schema";
import { appendPointer } from "./violation";

export interface Reference {
  pointer: string;
  uid: string;
  forms: string[];
}

export interface ComparisonOptions {
  /** If true, an absent nullable member may represent an explicit null, so its default is not applied. */
  absentMayBeNull?: boolean;
}

/** Compares specs as the provider does for a typed resource, whose state does not distinguish null from absent. */
export const TYPED_COMPARISON_OPTIONS: ComparisonOptions = { absentMayBeNull: true };

type ValueRewriter = (value: Json, schema: JsonSchema, pointer: string) => Json;

/** Applies defaults and calls `rewriteValue` on each value, bottom-up. Values without a schema are unchanged. */
function rewriteSpec(
  { spec: root }: FormDefinition,
  spec: JsonObject,
  rewriteValue: ValueRewriter,
  options: ComparisonOptions = {},
): JsonObject {
  const visitValue = (value: Json, node: JsonSchema | false | undefined, pointer: string): Json => {
    if (!node) return value;
    const schema = resolveSchema(root, node);
    if (Array.isArray(value)) {
      const items = value.map((item, index) =>
        visitValue(item, getItemSchema(schema, index), appendPointer(pointer, index)),
      );
      return rewriteValue(items, schema, pointer);
    }
    return rewriteValue(isJsonObject(value) ? visitMembers(value, schema, pointer) : value, schema, pointer);
  };
  const visitMembers = (object: JsonObject, schema: JsonSchema, pointer: string): JsonObject =>
    mapValues({ ...getDefaults(root, schema, options), ...object }, (value, name) =>
      visitValue(value, getMemberSchema(schema, name), appendPointer(pointer, name)),
    );
  return visitMembers(spec, root, "");
}

function getDefaults(root: JsonSchema, schema: JsonSchema, { absentMayBeNull }: ComparisonOptions): JsonObject {
  const defaults = mapValues(schema.properties ?? {}, (node) => {
    const property = resolveSchema(root, node);
    // Some generators emit `default: null` for every optional member, even one that does not allow null.
    const applies = allowsNull(property) ? !absentMayBeNull || property.default === null : property.default !== null;
    return applies ? property.default : undefined;
  });
  return Object.fromEntries(
    Object.entries(defaults).filter((entry): entry is [string, Json] => entry[1] !== undefined),
  );
}

function sortItems(items: Json[]): Json[] {
  return items
    .map((item) => ({ item, text: stringifyJson(item) }))
    .sort((left, right) => Number(left.text > right.text) - Number(left.text < right.text))
    .map(({ item }) => item);
}

export function applyDefaults(definition: FormDefinition, spec: JsonObject): JsonObject {
  return rewriteSpec(definition, spec, (value) => value);
}

/** Returns `spec` without the optional members that equal their defaults, if the result is an equivalent spec. */
export function removeDefaults(definition: FormDefinition, spec: JsonObject): JsonObject {
  const options = TYPED_COMPARISON_OPTIONS;
  const omitDefaultMembers = (object: JsonObject, schema: JsonSchema): JsonObject => {
    const defaults = getDefaults(definition.spec, schema, options);
    const shouldKeepMember = ([name, value]: [string, Json]): boolean =>
      schema.required?.includes(name) || !isJsonEqual(value, getOwnProperty(defaults, name));
    return Object.fromEntries(Object.entries(object).filter(shouldKeepMember));
  };
  const rewriteValue: ValueRewriter = (value, schema) =>
    isJsonObject(value) ? omitDefaultMembers(value, schema) : value;
  const reducedSpec = omitDefaultMembers(rewriteSpec(definition, spec, rewriteValue, options), definition.spec);
  return isEquivalentSpec(definition, reducedSpec, spec, options) ? reducedSpec : spec;
}

/** Returns the canonical form of `spec`, which is the same for all equivalent specs. `spec` need not be valid. */
export function normalizeSpec(definition: FormDefinition, spec: JsonObject, options?: ComparisonOptions): JsonObject {
  const rewriteValue: ValueRewriter = (value, schema) => {
    if (schema["x-unordered"] && Array.isArray(value)) return sortItems(value);
    if (schema["x-normalize"] && typeof value === "string") return value.toLowerCase().replace(/(?<!\.)\.$/, "");
    return value;
  };
  return rewriteSpec(definition, spec, rewriteValue, options);
}

/** Compares the normalized specs. If `definition` is undefined, only key order and number notation are ignored. */
export function isEquivalentSpec(
  definition: FormDefinition | undefined,
  left: JsonObject,
  right: JsonObject,
  options?: ComparisonOptions,
): boolean {
  if (definition === undefined) return isJsonEqual(left, right);
  return isJsonEqual(normalizeSpec(definition, left, options), normalizeSpec(definition, right, options));
}

/** Lists the well-formed references in `spec`. Each `pointer` selects a `{ resourceUid }` object. */
export function listReferences(definition: FormDefinition, spec: JsonObject): Reference[] {
  const references: Reference[] = [];
  rewriteSpec(definition, spec, (value, { "x-reference": forms }, pointer) => {
    const uid = isJsonObject(value) ? value.resourceUid : undefined;
    if (forms && typeof uid === "string") references.push({ pointer, uid, forms });
    return value;
  });
  return references;
}
