// Helpers that resolve references and look up subschemas in a JSON Schema.
import type { JsonSchema, JsonType } from "../../schemas/form-definition";
import { IDENTIFIER } from "../../schemas/grammar";
import { getOwnProperty } from "../json/value";

const REFERENCE_SCHEMA: JsonSchema = {
  type: "object",
  additionalProperties: false,
  required: ["resourceUid"],
  properties: { resourceUid: { type: "string", pattern: IDENTIFIER.source, "x-expected": "the UID of a Resource" } },
};

export function getDefinitionName(ref: string): string {
  return ref.slice("#/$defs/".length);
}

/** Resolves the `$ref` of `node`. Sibling annotations, such as `description`, override those of the target. */
export function resolveSchema(root: JsonSchema, node: JsonSchema): JsonSchema {
  if (node.$ref === undefined) return node;
  const { $ref, ...annotations } = node;
  const target = getOwnProperty(root.$defs ?? {}, getDefinitionName($ref));
  if (target === undefined) throw new Error(`The schema does not define ${$ref}.`);
  return { ...resolveSchema(root, target), ...annotations };
}

/** Like `resolveSchema`, but also expands `x-reference` to the schema of a `{ resourceUid }` object. */
export function resolveEffectiveSchema(root: JsonSchema, node: JsonSchema): JsonSchema {
  const schema = resolveSchema(root, node);
  return schema["x-reference"] ? { ...REFERENCE_SCHEMA, nullable: schema.nullable } : schema;
}

export function allowsType({ type }: JsonSchema, expectedType: JsonType): boolean {
  return type === undefined || [type].flat().includes(expectedType);
}

export function allowsNull(schema: JsonSchema): boolean {
  return (
    schema.nullable === true ||
    (allowsType(schema, "null") && !schema["x-reference"] && (schema.enum?.includes(null) ?? true))
  );
}

export function listPatternSchemas({ patternProperties = {} }: JsonSchema, name: string): JsonSchema[] {
  return Object.entries(patternProperties).flatMap(([pattern, schema]) =>
    new RegExp(pattern, "u").test(name) ? schema : [],
  );
}

export function getItemSchema({ prefixItems, items }: JsonSchema, index: number): JsonSchema | undefined {
  return prefixItems?.[index] ?? items;
}

/** Returns the schema of the member `name`: `false` if it is not allowed, and `undefined` if it is unconstrained. */
export function getMemberSchema(node: JsonSchema, name: string): JsonSchema | false | undefined {
  return getOwnProperty(node.properties ?? {}, name) ?? listPatternSchemas(node, name)[0] ?? node.additionalProperties;
}
