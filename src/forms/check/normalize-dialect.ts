// Converts the JSON Schema dialects of pydantic, zod, TypeBox, OpenAPI, Kubernetes and CloudFormation to the subset
// that the provider supports. Unrecognized keywords are preserved, so that the structure checks reject them.
import { distance } from "fastest-levenshtein";
import { isPointer, getValueAtPointer } from "../../json/pointer";
import { isJsonObject, isJsonEqual, mapValues, getOwnProperty, type Json, type JsonObject } from "../../json/value";
import {
  ANNOTATIONS,
  VALIDATED_FORMATS,
  IGNORED_KEYWORDS,
  TAKOFORM_EXTENSIONS,
  SUBSCHEMA_KIND_BY_KEYWORD,
} from "./vocabulary";

export interface NormalizedSchema {
  schema: Json;
  /** Maps the name of each entry that was added to `$defs` to its JSON Pointer in the source schema. */
  sourcePointers: Map<string, string>;
}

const CANONICAL_REF = /^#\/\$defs\/[\w.-]+$/;

/** `isDocument` is true if `root` must describe an object. `type: "object"` is then added if the dialect omits it. */
export function normalizeDialect(root: Json, isDocument: boolean): NormalizedSchema {
  const sourcePointers = new Map<string, string>();
  if (!isJsonObject(root)) return { schema: root, sourcePointers };
  const definitionNames = new Map<string, string>();
  const sourceDefinitions = isJsonObject(root.$defs) ? root.$defs : {};

  const rewriteRef = (ref: string): string => {
    const pointer = parseLocalRef(ref);
    if (CANONICAL_REF.test(ref) || pointer === undefined) return ref;
    const name = definitionNames.getOrInsert(pointer, `ref-${definitionNames.size}.`);
    if (getValueAtPointer(root, pointer) !== undefined) sourcePointers.set(name, pointer);
    return `#/$defs/${name}`;
  };

  const visitSchema = (node: Json): Json => {
    if (typeof node === "boolean") return node ? {} : { not: {} };
    if (!isJsonObject(node)) return node;
    const schema = mapValues(convertLegacyKeywords(removeIgnoredKeywords(node)), (value, keyword) => {
      const subschemaKind = getOwnProperty(SUBSCHEMA_KIND_BY_KEYWORD, keyword);
      if (keyword === "$ref" && typeof value === "string") return rewriteRef(value);
      if (subschemaKind === "one")
        return keyword === "additionalProperties" && value === false ? value : visitSchema(value);
      if (subschemaKind === "list" && Array.isArray(value)) return value.map(visitSchema);
      return subschemaKind === "named" && isJsonObject(value) ? mapValues(value, visitSchema) : value;
    });
    return collapseUnion(schema);
  };

  // Inline a root-level `$ref`, which generators emit for a named model.
  const { $ref, ...otherKeywords } = root;
  const target =
    isDocument && typeof $ref === "string" ? getValueAtPointer(root, parseLocalRef($ref) ?? "/-") : undefined;
  const schema = visitSchema(isJsonObject(target) ? { ...target, ...otherKeywords } : root) as JsonObject;
  const $defs = mapValues(sourceDefinitions, visitSchema);
  // `visitSchema` may add entries to `sourcePointers`, and this loop also iterates over those.
  for (const [name, pointer] of sourcePointers) $defs[name] = visitSchema(getValueAtPointer(root, pointer) as Json);
  const isUntyped =
    isDocument && !schema.type && ["properties", "allOf", "anyOf", "oneOf"].some((key) => key in schema);
  return {
    schema: { ...schema, ...(isUntyped && { type: "object" }), ...(Object.keys($defs).length > 0 && { $defs }) },
    sourcePointers,
  };
}

function parseLocalRef(ref: string): string | undefined {
  try {
    const pointer = decodeURIComponent(ref.slice(1));
    return ref.startsWith("#") && isPointer(pointer) ? pointer : undefined;
  } catch {
    return undefined;
  }
}

/** Removes keywords with no effect. An `x-` keyword close to a Takoform extension is kept, to be reported as a typo. */
function removeIgnoredKeywords(node: JsonObject): JsonObject {
  const isIgnoredKeyword = (keyword: string, value: Json): boolean =>
    IGNORED_KEYWORDS.has(keyword) ||
    (keyword.startsWith("x-") && TAKOFORM_EXTENSIONS.every((extension) => distance(extension, keyword) > 2)) ||
    (keyword === "format" && typeof value === "string" && !VALIDATED_FORMATS.has(value)) ||
    (keyword === "examples" && !Array.isArray(value)) ||
    (keyword === "nullable" && value === false) ||
    // pydantic emits `default: null` for `name: str = None`, which means only that the member is optional.
    (keyword === "default" && value === null && typeof node.type === "string" && !node.nullable) ||
    (keyword === "additionalProperties" && value === true && node.properties !== undefined);
  const schema = Object.fromEntries(Object.entries(node).filter((entry) => !isIgnoredKeyword(...entry)));
  if (node["x-kubernetes-int-or-string"] === true && !schema.anyOf) schema.type ??= ["integer", "string"];
  return schema;
}

/** Converts the keywords of drafts 4 to 7 and OpenAPI 3.0, and patterns for other regular expression engines. */
function convertLegacyKeywords(node: JsonObject): JsonObject {
  const { dependencies, dependentSchemas, additionalItems, ...schema } = node;
  for (const [bound, exclusive] of [
    ["minimum", "exclusiveMinimum"],
    ["maximum", "exclusiveMaximum"],
  ] as const) {
    if (typeof schema[exclusive] !== "boolean") continue;
    const limit = schema[exclusive] ? schema[bound] : undefined;
    delete schema[exclusive];
    if (limit !== undefined) schema[exclusive] = limit;
  }
  if (Array.isArray(schema.items)) {
    schema.prefixItems = schema.items;
    schema.items = additionalItems ?? true;
  }
  const conditions = [dependencies, dependentSchemas]
    .flatMap((schemasByName) => Object.entries(isJsonObject(schemasByName) ? schemasByName : {}))
    .map(([name, then]) => ({
      if: { type: "object", required: [name] },
      then: Array.isArray(then) ? { required: then } : then,
    }));
  if (conditions.length > 0) schema.allOf = [schema.allOf ?? [], conditions].flat();
  if (typeof schema.pattern === "string") schema.pattern = toUnicodePattern(schema.pattern);
  if (isJsonObject(schema.patternProperties)) {
    const patterns = Object.entries(schema.patternProperties).map(([pattern, item]) => [
      toUnicodePattern(pattern),
      item,
    ]);
    schema.patternProperties = Object.fromEntries(patterns) as JsonObject;
  }
  return schema;
}

/** Rewrites what JavaScript's Unicode mode rejects: a redundant escape (`\_`), a hyphen next to `\w`, `\A` and `\Z`. */
function toUnicodePattern(pattern: string): string {
  try {
    new RegExp(pattern, "u");
    return pattern;
  } catch {
    const toHexEscape = (character: string): string => `\\x${character.charCodeAt(0).toString(16)}`;
    return pattern.replace(
      /(-?)\\([dDsSwW]|[pP]\{\w+\})(-?)|\\(.)/g,
      (match, leadingHyphen, characterClass, trailingHyphen, escaped) => {
        if (characterClass)
          return `${leadingHyphen && toHexEscape("-")}\\${characterClass}${trailingHyphen && toHexEscape("-")}`;
        const character = escaped as string;
        if (/[AZz]/.test(character)) return character === "A" ? "^" : "$";
        return /[ -~]/.test(character) && /[\W_]/.test(character) ? toHexEscape(character) : match;
      },
    );
  }
}

/** Replaces a combinator that has one non-null branch with that branch, so that the value has a Terraform type. */
function collapseUnion(schema: JsonObject): JsonObject {
  const constraintKeywords = Object.keys(schema).filter(
    (keyword) => !ANNOTATIONS.includes(keyword) && keyword !== "type",
  );
  const [keyword = ""] = constraintKeywords;
  if (schema.$ref !== undefined && (constraintKeywords.length > 1 || schema.type !== undefined)) {
    const { $ref, ...otherKeywords } = schema;
    // If `type` is the only sibling of `$ref`, it duplicates the target's type and is dropped.
    if (constraintKeywords.length > 1)
      return { ...otherKeywords, allOf: [[{ $ref }], otherKeywords.allOf ?? []].flat() };
    return Object.fromEntries(Object.entries(schema).filter(([name]) => name !== "type"));
  }
  const { [keyword]: branches, ...annotations } = schema;
  if (constraintKeywords.length !== 1 || schema.type || !/^(any|one|all)Of$/.test(keyword)) return schema;
  if (!Array.isArray(branches) || !branches.every(isJsonObject)) return schema;

  const valueBranches = keyword === "allOf" ? branches : branches.filter((branch) => !isNullSchema(branch));
  const soleBranch =
    valueBranches.length === 1 ? valueBranches[0] : keyword === "allOf" ? undefined : toEnumSchema(valueBranches);
  if (!soleBranch) return schema;
  return {
    ...soleBranch,
    ...annotations,
    ...(valueBranches.length < branches.length && { nullable: true }),
    respelled: true,
  };
}

function omitAnnotations(schema: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(schema).filter(([keyword]) => !ANNOTATIONS.includes(keyword)));
}

function isNullSchema(schema: JsonObject): boolean {
  return isJsonEqual(omitAnnotations(schema), { type: "null" });
}

/** Converts a union of string literals, which TypeBox emits for an enum, to an `enum` schema. */
function toEnumSchema(branches: JsonObject[]): JsonObject | undefined {
  const literals = branches
    .map(omitAnnotations)
    .flatMap(({ const: literal, type = "string", ...otherKeywords }) =>
      typeof literal === "string" && type === "string" && Object.keys(otherKeywords).length === 0 ? literal : [],
    );
  return literals.length > 0 && literals.length === branches.length ? { type: "string", enum: literals } : undefined;
}
