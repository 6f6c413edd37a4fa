// Converts the provider's schema to the format of `terraform providers schema -json`, so bindings need no CLI.
import type { Attribute, Attributes, Provider, Schema } from "../plugin-protocol";
import { mapValues } from "../json";

export interface ProviderDocument {
  provider: object;
  resource_schemas: Record<string, object>;
  data_source_schemas: Record<string, object>;
}

export function toProviderDocument({ schema, resources, dataSources }: Provider): ProviderDocument {
  return {
    provider: toSchemaDocument(schema),
    resource_schemas: mapValues(Object.fromEntries(resources), (resource) => toSchemaDocument(resource().schema)),
    data_source_schemas: mapValues(Object.fromEntries(dataSources), (source) => toSchemaDocument(source.schema)),
  };
}

function toSchemaDocument({ version = 0, description, attributes }: Schema): object {
  return { version, block: toBlockDocument(attributes, description) };
}

function toBlockDocument(attributes: Attributes, description: string): object {
  const blocks = Object.entries(attributes).flatMap(([name, { nested, description }]): [string, object][] =>
    nested?.as === "block"
      ? [[name, { nesting_mode: "single", block: toBlockDocument(nested.attributes, description) }]]
      : [],
  );
  return omitFalsyValues({
    attributes: toAttributeDocuments(attributes),
    block_types: blocks.length > 0 && Object.fromEntries(blocks),
    description,
    description_kind: "markdown",
  });
}

/** Also excludes deprecated aliases, which would generate a second property with the same name. */
function listNonBlockAttributes(attributes: Attributes): [string, Attribute][] {
  return Object.entries(attributes).filter(([, { nested, deprecated }]) => nested?.as !== "block" && !deprecated);
}

/** Returns the names of the attributes and blocks that can be set, in the order in which the generators emit them. */
export function listConfigurableNames(attributes: Attributes): string[] {
  const blocks = Object.entries(attributes).filter(([, { nested }]) => nested?.as === "block");
  return [...listNonBlockAttributes(attributes), ...blocks].flatMap(([name, { use }]) =>
    use === "computed" ? [] : name,
  );
}

function toAttributeDocuments(attributes: Attributes): object {
  return mapValues(Object.fromEntries(listNonBlockAttributes(attributes)), toAttributeDocument);
}

function toAttributeDocument({ type, nested, use = "optional", description, sensitive, writeOnly }: Attribute): object {
  return omitFalsyValues({
    type: !nested && type,
    nested_type: nested && { attributes: toAttributeDocuments(nested.attributes), nesting_mode: nested.as },
    description,
    description_kind: "markdown",
    required: use === "required",
    optional: use === "optional" || use === "defaulted",
    computed: use === "computed" || use === "defaulted",
    sensitive,
    write_only: writeOnly,
  });
}

function omitFalsyValues(members: object): object {
  return Object.fromEntries(Object.entries(members).filter(([, value]) => value));
}
