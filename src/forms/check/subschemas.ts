import type { JsonSchema } from "../../../schemas/form-definition";
import { appendPointer } from "../violation";

export interface Subschema {
  schema: JsonSchema;
  pointer: string;
  /** True if the schema only adds a condition, and false if it describes a member or an item. */
  isCondition: boolean;
}

/** Lists the direct subschemas of `node`, excluding `$defs`. `pointer` is the location of `node`. */
export function listSubschemas(node: JsonSchema, pointer: string): Subschema[] {
  const toSubschemas = (
    schema: JsonSchema | false | undefined,
    isCondition: boolean,
    ...path: PropertyKey[]
  ): Subschema[] => (schema ? [{ schema, isCondition, pointer: appendPointer(pointer, ...path) }] : []);
  return [
    ...(["properties", "patternProperties"] as const).flatMap((keyword) =>
      Object.entries(node[keyword] ?? {}).flatMap(([name, schema]) => toSubschemas(schema, false, keyword, name)),
    ),
    ...(node.prefixItems ?? []).flatMap((schema, index) => toSubschemas(schema, false, "prefixItems", index)),
    ...(["additionalProperties", "items"] as const).flatMap((keyword) => toSubschemas(node[keyword], false, keyword)),
    ...(["propertyNames", "contains", "not", "if", "then", "else"] as const).flatMap((keyword) =>
      toSubschemas(node[keyword], true, keyword),
    ),
    ...(["allOf", "anyOf", "oneOf"] as const).flatMap((keyword) =>
      (node[keyword] ?? []).flatMap((schema, index) => toSubschemas(schema, true, keyword, index)),
    ),
  ];
}

/** Lists `root` and every schema nested in it, including `$defs`, without following `$ref`. */
export function listAllSchemas(root: JsonSchema): Omit<Subschema, "isCondition">[] {
  const listWithDescendants = (schema: JsonSchema, pointer: string): Omit<Subschema, "isCondition">[] => [
    { schema, pointer },
    ...listSubschemas(schema, pointer).flatMap((child) => listWithDescendants(child.schema, child.pointer)),
  ];
  const definedSchemas = Object.entries(root.$defs ?? {}).flatMap(([name, definition]) =>
    listWithDescendants(definition, appendPointer("/$defs", name)),
  );
  return [...listWithDescendants(root, ""), ...definedSchemas];
}
