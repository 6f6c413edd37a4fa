// Formats a Form definition's schemas as TypeScript types. `library` is the import name of CDKTF or its fork.
import type { Layout, SchemaSource } from "../../provider";
import { resolveSchema, type FormCatalog, type JsonSchema } from "../forms";
import { allowsNull } from "../forms/schema";
import type { Shape } from "./runtime";

const MAX_DEPTH = 8;

export class SchemaTypeFormatter {
  readonly #resolvableType: string;

  constructor(
    private readonly catalog: FormCatalog,
    library: string,
  ) {
    this.#resolvableType = `${library}.IResolvable`;
  }

  /** Formats the type of an attribute that has no nested attributes, and therefore no generated interface. */
  formatAttributeType(layout: Layout, sources: SchemaSource[]): string {
    return formatUnion(
      sources.map(({ schema, definition }) => this.#formatType(schema, definition.spec, layout.kind === "json", 0)),
    );
  }

  /** If `isFreeForm` is true, a reference has its wire format `{ resourceUid }`. Otherwise it is a UID string. */
  #formatType(node: JsonSchema, root: JsonSchema, isFreeForm: boolean, depth: number): string {
    if (depth > MAX_DEPTH) return "any";
    const schema = resolveSchema(root, node);
    const formatChildType = (child: JsonSchema | false | undefined): string =>
      child ? this.#formatType(child, root, isFreeForm, depth + 1) : "any";
    const { "x-reference": forms, anyOf, oneOf } = schema;
    const choices = schema.const === undefined ? schema.enum : [schema.const];
    const stringChoices = choices?.filter((choice) => typeof choice === "string") ?? [];
    const formatterByTypeName: Record<string, () => string> = {
      string: () => (stringChoices.length > 0 ? formatChoiceType(stringChoices) : "string"),
      integer: () => "number",
      number: () => "number",
      boolean: () => `boolean | ${this.#resolvableType}`,
      null: () => "null",
      array: () => `readonly (${formatChildType(!schema.prefixItems && schema.items)})[] | ${this.#resolvableType}`,
      object: () => `${this.#formatObjectType(schema, formatChildType)} | ${this.#resolvableType}`,
    };
    const uidType = forms && this.#formatUidType(forms);
    const typeNames = schema.type ?? choices?.map((choice) => (choice === null ? "null" : typeof choice));
    const types = uidType
      ? [isFreeForm ? `{ readonly resourceUid: ${uidType} }` : uidType]
      : typeNames
        ? [typeNames].flat().map((name) => formatterByTypeName[name]?.() ?? "any")
        : ((anyOf ?? oneOf)?.map(formatChildType) ?? ["any"]);
    return formatUnion([...types, ...(schema.nullable ? ["null"] : []), ...(isFreeForm ? [this.#resolvableType] : [])]);
  }

  #formatObjectType(schema: JsonSchema, formatChildType: (child: JsonSchema | false | undefined) => string): string {
    const { properties = {}, required = [], additionalProperties, patternProperties } = schema;
    const members = Object.entries(properties).map(
      ([name, child]) =>
        `readonly ${JSON.stringify(name)}${required.includes(name) ? "" : "?"}: ${formatChildType(child)}`,
    );
    const isClosed = additionalProperties === false && !patternProperties;
    const indexSchema =
      members.length > 0 ? undefined : additionalProperties || Object.values(patternProperties ?? {})[0];
    return `{ ${[...members, ...(isClosed ? [] : [`readonly [key: string]: ${formatChildType(indexSchema)}`])].join("; ")} }`;
  }

  #formatUidType(forms: string[]): string {
    const kinds = forms.map((form) => this.catalog.findByUrl(form)?.kind);
    return kinds.includes(undefined)
      ? "string"
      : `takoform.Uid<${formatUnion(kinds.map((kind) => JSON.stringify(kind)))}>`;
  }
}

export function formatChoiceType(stringChoices: string[]): string {
  return `takoform.Choice<${formatUnion(stringChoices.map((text) => JSON.stringify(text)))}, Given>`;
}

export function isNullable(sources: SchemaSource[]): boolean {
  return sources.some(({ schema }) => allowsNull(schema));
}

function formatUnion(types: string[]): string {
  return types.includes("any") ? "any" : [...new Set(types)].join(" | ");
}

/** Returns the `Shape` entry that selects the accessor for values of the schema `node`. */
export function toShape(node: JsonSchema, root: JsonSchema, depth = 0): Shape[string] {
  const schema = resolveSchema(root, node);
  const [type, secondType] = [schema.type ?? schema.enum?.map((choice) => typeof choice) ?? []]
    .flat()
    .filter((name, index, typeNames) => name !== "null" && typeNames.indexOf(name) === index);
  if (secondType || depth > MAX_DEPTH) return "any";
  if (type === "string" || type === "boolean" || type === "number") return type;
  if (type === "integer") return "number";
  if (type === "array") return schema.items && toShape(schema.items, root, depth + 1) === "string" ? "strings" : "any";
  const members = Object.entries(schema.properties ?? {}).map(([name, child]) => [
    name,
    toShape(child, root, depth + 1),
  ]);
  return members.length > 0 ? (Object.fromEntries(members) as Shape) : "any";
}
