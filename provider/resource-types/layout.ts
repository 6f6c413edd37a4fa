// Maps a Form's JSON Schema to a layout of Terraform attributes. All versions of a kind share one layout.
import type { FormDefinition, JsonSchema } from "../../src/forms";
import { allowsNull, resolveSchema } from "../../src/forms/schema";
import { formatPointer, getOwnProperty } from "../../src/json";

export type Layout =
  /** A `reference` attribute is a UID string. */
  | { kind: "string" | "number" | "bool" | "reference" }
  /**
   * A free-form value that uses the Form's property names. If it is free-form only because of other versions,
   * `versionLayout` is this version's typed layout, which is also accepted.
   */
  | { kind: "json"; versionLayout?: Layout }
  | { kind: "list" | "map"; element: Layout }
  | ObjectLayout;

export interface ObjectLayout {
  kind: "object";
  fields: Field[];
  /** The object allows undeclared properties, which are set through `ADDITIONAL_JSON_ATTRIBUTE`. */
  open: boolean;
}

export interface Field {
  /** The property name in the spec. */
  key: string;
  /** The attribute name in HCL. */
  name: string;
  /** The schema also declares `key` as an attribute, so that a value under that name is rejected and not dropped. */
  reservesKey: boolean;
  layout: Layout;
  /** True if every version requires the property. */
  required: boolean;
  /** The schema of the property in each version that has it, lowest version first. */
  sources: SchemaSource[];
}

/** The schema of one location in the spec, in one version of a Form. */
export interface SchemaSource {
  definition: FormDefinition;
  schema: JsonSchema;
  /** The JSON Pointer to `schema` in the definition file. */
  pointer: string;
  /** The last segment of `pointer`. */
  key: string;
  required: boolean;
}

export const ADDITIONAL_JSON_ATTRIBUTE = "additional_json";

/** A value that is nested deeper than this, including through a recursive `$ref`, is free-form. */
const MAX_DEPTH = 8;
const PRIMITIVE_KINDS = { string: "string", integer: "number", number: "number", boolean: "bool" } as const;
const JSON_LAYOUT: Layout = { kind: "json" };

export function getRootSource(definition: FormDefinition): SchemaSource {
  return { definition, schema: definition.spec, pointer: "/spec", key: "", required: true };
}

/** `reservedNames` are the resource's existing attribute names. A field with such a name gets the prefix `spec_`. */
export function buildRootLayout(roots: SchemaSource[], reservedNames: ReadonlySet<string>): ObjectLayout {
  return buildObjectLayout(roots, 0, false, reservedNames);
}

export function hasFields(root: SchemaSource): boolean {
  return getLayoutKind(root) === "object";
}

function getChildSource(parent: SchemaSource, schema: JsonSchema, ...path: string[]): SchemaSource {
  const { definition, pointer } = parent;
  const key = path.at(-1) ?? "";
  const required = parent.schema.required?.includes(key) ?? false;
  return {
    definition,
    schema: resolveSchema(definition.spec, schema),
    pointer: pointer + formatPointer(path),
    key,
    required,
  };
}

function getLayoutKind({ schema }: SchemaSource): Layout["kind"] {
  const { properties, additionalProperties, patternProperties = {} } = schema;
  const [type, ...otherTypes] = [schema.type ?? []].flat().filter((name) => name !== "null");
  if (schema["x-reference"]) return "reference";
  if (otherTypes.length > 0) return "json";
  if (type === "array") return schema.items && !schema.prefixItems ? "list" : "json";
  if (type === "object") {
    const valueSchemaCount = Object.keys(patternProperties).length + (additionalProperties ? 1 : 0);
    if (properties) return additionalProperties ? "json" : "object";
    return valueSchemaCount === 1
      ? "map"
      : valueSchemaCount === 0 && additionalProperties === false
        ? "object"
        : "json";
  }
  if (type === undefined) return schema.enum?.every((enumValue) => typeof enumValue === "string") ? "string" : "json";
  return getOwnProperty(PRIMITIVE_KINDS, type) ?? "json";
}

function getElementSource(source: SchemaSource): SchemaSource {
  const { items, additionalProperties, patternProperties = {} } = source.schema;
  const [[pattern, valueSchema] = []] = Object.entries(patternProperties);
  if (getLayoutKind(source) === "list") return getChildSource(source, items ?? {}, "items");
  if (pattern !== undefined) return getChildSource(source, valueSchema ?? {}, "patternProperties", pattern);
  return getChildSource(source, additionalProperties || {}, "additionalProperties");
}

function listPropertySources(source: SchemaSource): SchemaSource[] {
  return Object.entries(source.schema.properties ?? {}).map(([key, schema]) =>
    getChildSource(source, schema, "properties", key),
  );
}

/** True for a nullable value or a collapsed union, and for a collection that contains one. */
function hasUnionType(source: SchemaSource, depth: number, inCollection = false): boolean {
  const { respelled, type } = source.schema;
  if (respelled || Array.isArray(type)) return true;
  if (depth > MAX_DEPTH) return false;
  const kind = getLayoutKind(source);
  if (kind === "list" || kind === "map") return hasUnionType(getElementSource(source), depth + 1, true);
  return (
    inCollection && listPropertySources(source).some((propertySource) => hasUnionType(propertySource, depth + 1, true))
  );
}

function isOpen({ schema }: SchemaSource): boolean {
  return schema.additionalProperties === undefined || schema.patternProperties !== undefined;
}

export function buildLayout(sources: SchemaSource[], depth: number, hasUnionAncestor = false): Layout {
  const [kind = "json", ...otherKinds] = new Set(sources.map(getLayoutKind));
  if (otherKinds.length > 0 || depth > MAX_DEPTH) return JSON_LAYOUT;
  if (kind !== "object" && kind !== "list" && kind !== "map") return { kind };
  const isWithinUnion = hasUnionAncestor || sources.some((source) => hasUnionType(source, depth));

  if (kind === "object") {
    // Within a union type, an open object of a closed spec is free-form. Configurations set its undeclared properties
    // directly, and Terraform would silently drop those from a typed object.
    const allowsUndeclaredProperties = (source: SchemaSource): boolean =>
      isOpen(source) && !isOpen(getRootSource(source.definition));
    if (isWithinUnion && sources.some(allowsUndeclaredProperties)) return JSON_LAYOUT;
    const layout = buildObjectLayout(
      sources,
      depth,
      isWithinUnion && !sources.some(isOpen),
      new Set([ADDITIONAL_JSON_ATTRIBUTE]),
    );
    return layout.fields.length > 0 && !layout.fields.some((field) => getFieldNameError(field, layout))
      ? layout
      : JSON_LAYOUT;
  }
  const element = buildLayout(sources.map(getElementSource), depth + 1, isWithinUnion);
  // The CLIs crash if one collection contains dynamic values of different types. They also allow optional attributes
  // only in an object that is a direct element of the collection.
  return containsKind(element, "json") || (element.kind !== "object" && containsKind(element, "object"))
    ? JSON_LAYOUT
    : { kind, element };
}

function containsKind(layout: Layout, kind: Layout["kind"]): boolean {
  if (layout.kind === kind) return true;
  if ("element" in layout) return containsKind(layout.element, kind);
  return "fields" in layout && layout.fields.some((field) => containsKind(field.layout, kind));
}

/** Properties of different versions share a field if they map to the same attribute name, even if their keys differ. */
function buildObjectLayout(
  parents: SchemaSource[],
  depth: number,
  isWithinUnion: boolean,
  reservedNames: ReadonlySet<string>,
): ObjectLayout {
  const sourcesByName = Map.groupBy(parents.flatMap(listPropertySources), ({ key, schema }) => {
    const defaultName = toSnakeCase(key).replace(/^_+/, "");
    return (
      schema["x-attribute"] ??
      (reservedNames.has(defaultName) || /^\d/.test(defaultName) ? `spec_${defaultName}` : defaultName)
    );
  });
  const fields = [...sourcesByName].map(([name, sources]): Field => {
    const { key } = sources.at(-1) as SchemaSource;
    const required = sources.length === parents.length && sources.every((source) => source.required);
    return {
      key,
      name,
      reservesKey: isWithinUnion && key !== name,
      layout: buildLayout(sources, depth + 1, isWithinUnion),
      required,
      sources,
    };
  });
  return { kind: "object", fields, open: parents.some(isOpen) };
}

/** Returns the reason why the field's name is not valid as an attribute of its object, or undefined if it is valid. */
export function getFieldNameError(
  { name, key, reservesKey, sources }: Field,
  { fields }: ObjectLayout,
): string | undefined {
  const conflictingSource = sources.find(({ definition }, index) => sources[index + 1]?.definition === definition);
  if (conflictingSource) return `is also the attribute name of ${JSON.stringify(conflictingSource.key)}`;
  const isInvalidKey = reservesKey && (!/^[A-Za-z_][\w-]*$/.test(key) || fields.some((other) => other.name === key));
  return name === "" || isInvalidKey ? "is not a valid name" : undefined;
}

/** True if a null attribute is sent as JSON null instead of omitted: the property is both required and nullable. */
export function requiresExplicitNull({ schema, required }: SchemaSource): boolean {
  return required && allowsNull(schema);
}

export function toSnakeCase(key: string): string {
  return key
    .replace(/([a-z0-9])([A-Z])|([A-Z])([A-Z][a-z])/g, "$1$3_$2$4")
    .replace(/[^A-Za-z0-9]+/g, "_")
    .toLowerCase();
}
