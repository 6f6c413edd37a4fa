// Describes the constraints of a JSON Schema as Markdown text.
import type { FormDefinition, JsonSchema } from "../../schemas/form-definition";
import { stringifyJson, type JsonNumber } from "../json";
import type { FormCatalog } from "./catalog";
import { formatInlineCode, joinText, formatList, type OptionalText } from "./markdown";
import { resolveSchema } from "./schema";

/** Formats a resource type name for display. */
type TypeNameFormatter = (typeName: string) => string;

export function describeConstraints(
  schema: JsonSchema,
  root: JsonSchema,
  catalog: FormCatalog,
  formatTypeName: TypeNameFormatter,
): string {
  const describeNode = (node: JsonSchema | false | undefined): string =>
    node ? listConstraintPhrases(resolveSchema(root, node), catalog, formatTypeName).join("; ") : "";
  const topLevelText = describeNode(schema);
  const nestedTexts = {
    item: describeNode(schema.items),
    key: describeNode(schema.propertyNames),
    value: describeNode(schema.additionalProperties),
  };
  return joinText(
    topLevelText && `${topLevelText.charAt(0).toUpperCase()}${topLevelText.slice(1)}.`,
    ...Object.entries(nestedTexts).map(([part, text]) => text && `Each ${part}: ${text}.`),
  );
}

export function listConstraintPhrases(
  schema: JsonSchema,
  catalog: FormCatalog,
  formatTypeName: TypeNameFormatter = formatInlineCode,
): string[] {
  const { pattern, format, "x-expected": expected, "x-reference": targets } = schema;
  const choices = schema.const === undefined ? schema.enum : [schema.const];
  const parts: OptionalText[] = [
    targets && `the \`uid\` of a ${formatList(describeReferenceTargets(targets, catalog, formatTypeName), "or")}`,
    choices &&
      formatList(
        choices.map((choice) => formatInlineCode(stringifyJson(choice))),
        "or",
      ),
    // Escape Markdown syntax. An unescaped angle bracket would be parsed as HTML.
    expected?.replace(/[\\<*_]/g, "\\$&") ??
      (pattern ? `matches ${formatInlineCode(pattern)}` : format && `a ${format}`),
    schema.type === "integer"
      ? joinText("an integer", describeRange(schema.minimum, schema.maximum, "", "from "))
      : describeRange(schema.minimum, schema.maximum),
    schema.exclusiveMinimum !== undefined && `greater than ${String(schema.exclusiveMinimum)}`,
    schema.exclusiveMaximum !== undefined && `less than ${String(schema.exclusiveMaximum)}`,
    schema.multipleOf !== undefined && `a multiple of ${String(schema.multipleOf)}`,
    describeRange(schema.minLength, schema.maxLength, "character"),
    describeRange(schema.minItems, schema.maxItems, "item"),
    describeRange(schema.minProperties, schema.maxProperties, "member"),
    schema.uniqueItems && "no duplicates",
    schema["x-unordered"] && "order does not matter",
    schema["x-normalize"] && "letter case and a trailing dot do not matter",
  ];
  return parts.filter((part): part is string => Boolean(part));
}

function describeRange(min?: JsonNumber, max?: JsonNumber, unit = "", rangePrefix = ""): OptionalText {
  const formatLimit = (limit: JsonNumber): string => joinText(String(limit), unit && (limit === 1 ? unit : `${unit}s`));
  const boundPrefix = rangePrefix && "of ";
  if (max === undefined) return min !== undefined && `${boundPrefix}at least ${formatLimit(min)}`;
  return min === undefined
    ? `${boundPrefix}at most ${formatLimit(max)}`
    : `${rangePrefix}${String(min)} to ${formatLimit(max)}`;
}

function describeReferenceTargets(urls: string[], catalog: FormCatalog, formatTypeName: TypeNameFormatter): string[] {
  const catalogTargets = [...catalog.types].flatMap(([name, { versions }]) => {
    const allowed = versions.filter(({ url }) => urls.includes(url));
    if (allowed.length === 0) return [];
    return joinText(
      formatTypeName(name),
      allowed.length < versions.length && `of version ${formatVersionList(allowed, "or")}`,
    );
  });
  return [...catalogTargets, ...urls.filter((url) => !catalog.findByUrl(url)).map(formatInlineCode)];
}

function formatVersionList(versions: FormDefinition[], conjunction?: "or"): string {
  return formatList(
    versions.map(({ version }) => version),
    conjunction,
  );
}

/** Returns one text if `describe` gives the same for all `versions`, else each text prefixed with its versions. */
export function describeAcrossVersions(
  versions: FormDefinition[],
  describe: (definition: FormDefinition) => OptionalText,
  separator = " ",
): string {
  const texts = versions.map(describe);
  return [...new Set(texts)]
    .filter(Boolean)
    .map((text) => {
      const matchingVersions = versions.filter((_, index) => texts[index] === text);
      return matchingVersions.length === versions.length
        ? text
        : `In ${formatVersionList(matchingVersions)}:${separator}${text}`;
    })
    .join(separator);
}
