// Converts a layout to the attributes of a Terraform schema.
import {
  dynamic,
  object,
  objectList,
  objectMap,
  createAttributeBuilder,
  string,
  type Attribute,
  type AttributeOptions,
  type Attributes,
  type Type,
} from "../../src/plugin-protocol";
import { formatPointer, isPointerWithin, stringifyJson } from "../../src/json";
import { ADDITIONAL_JSON_ATTRIBUTE, type Field, type Layout, type ObjectLayout, type SchemaSource } from "./layout";

const additionalJsonAttribute = string({
  description: "Additional members, with the Form's property names: `jsonencode({ key = value })`.",
});

/** `versionCount` is the number of Form versions that have this object. */
export function buildAttributes({ fields, open }: ObjectLayout, versionCount: number): Attributes {
  const attributes = fields.flatMap((field): [string, Attribute][] => {
    const { name, key, reservesKey, required, layout, sources } = field;
    // If `name` were required, Terraform's error would precede the one that explains a value under `key`.
    const use = required && !reservesKey && sources.length === versionCount ? "required" : "optional";
    const attribute = buildAttribute(layout, sources.length, { description: describeField(field, versionCount), use });
    if (!reservesKey) return [[name, attribute]];
    return [
      [name, attribute],
      [key, { ...attribute, description: `Not allowed. Use \`${name}\`.`, deprecated: true }],
    ];
  });
  return Object.fromEntries(open ? [...attributes, [ADDITIONAL_JSON_ATTRIBUTE, additionalJsonAttribute]] : attributes);
}

function describeField({ sources }: Field, versionCount: number): string {
  const { definition, schema, pointer, key } = sources.at(-1) as SchemaSource;
  const containsField = (immutablePointer: string): boolean => isPointerWithin(formatPointer([key]), immutablePointer);
  const notes = [
    schema.description,
    schema.default !== undefined && `Omitted means \`${stringifyJson(schema.default)}\`.`,
    sources.length < versionCount &&
      `Only in version ${sources.map((source) => source.definition.version).join(", ")}.`,
    definition.immutable?.some(containsField) &&
      pointer === formatPointer(["spec", "properties", key]) &&
      "A change replaces the Resource.",
  ];
  return notes.filter(Boolean).join(" ");
}

function buildAttribute(layout: Layout, versionCount: number, options: AttributeOptions<unknown>): Attribute {
  if (layout.kind === "json") return dynamic(options);
  if (layout.kind === "object") return object(buildAttributes(layout, versionCount), options);
  if ("element" in layout && layout.element.kind === "object") {
    return (layout.kind === "list" ? objectList : objectMap)(buildAttributes(layout.element, versionCount), options);
  }
  return createAttributeBuilder<unknown>(toTerraformType(layout))(options);
}

function toTerraformType(layout: Layout): Type {
  if ("element" in layout) return [layout.kind, toTerraformType(layout.element)];
  return layout.kind === "number" || layout.kind === "bool" ? layout.kind : "string";
}
