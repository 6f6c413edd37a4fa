// Classifies JSON Schema keywords: extensions, annotations, ignored keywords, and keywords that contain subschemas.
const splitWords = (text: string): string[] => text.trim().split(/\s+/);

export const TAKOFORM_EXTENSIONS = splitWords("x-reference x-unordered x-normalize x-expected x-attribute");

/** These keywords are allowed as siblings of a keyword that expands to a complete schema, such as `$ref`. */
export const ANNOTATIONS = splitWords(`
  $comment title description examples default nullable respelled x-unordered x-expected x-attribute`);

/** These keywords do not affect validation and are removed. Entries of `$defs` are resolved through `$ref`. */
export const IGNORED_KEYWORDS = new Set(
  [
    // JSON Schema
    "$schema $id id $anchor $vocabulary $defs definitions deprecated readOnly writeOnly",
    "contentEncoding contentMediaType contentSchema",
    // OpenAPI
    "components discriminator example externalDocs xml",
    // Editors, error message libraries and code generators
    "markdownDescription deprecationMessage markdownDeprecationMessage enumDescriptions markdownEnumDescriptions",
    "enumNames defaultSnippets doNotSuggest errorMessage patternErrorMessage allowComments allowTrailingCommas tsType",
    // CloudFormation
    "typeName sourceUrl documentationUrl resourceLink handlers tagging taggable typeConfiguration remote",
    "primaryIdentifier additionalIdentifiers readOnlyProperties writeOnlyProperties createOnlyProperties",
    "conditionalCreateOnlyProperties deprecatedProperties nonPublicProperties nonPublicDefinitions",
    "replacementStrategy propertyTransform insertionOrder arrayType relationshipRef",
  ].flatMap(splitWords),
);

/** Any other `format` value is treated as an annotation, as JSON Schema specifies. */
export const VALIDATED_FORMATS = new Set(splitWords("date date-time duration email hostname ipv4 ipv6 time uri uuid"));

export const SUBSCHEMA_KIND_BY_KEYWORD: Readonly<Record<string, "one" | "list" | "named">> = {
  ...Object.fromEntries(
    splitWords("additionalProperties items propertyNames contains not if then else").map((name) => [name, "one"]),
  ),
  ...Object.fromEntries(splitWords("prefixItems allOf anyOf oneOf").map((name) => [name, "list"])),
  properties: "named",
  patternProperties: "named",
};
