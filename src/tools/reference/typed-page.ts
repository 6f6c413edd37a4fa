import { buildTypeLayout, buildTypedResourceType, type Field, type Layout } from "../../../provider";
import { API_VERSIONS } from "../../../schemas/grammar";
import { getProtocolCapabilities } from "../../client/protocols/capabilities";
import { resolveSchema, type FormCatalog, type FormDefinition, type FormType, type JsonSchema } from "../../forms";
import { describeAcrossVersions, describeConstraints } from "../../forms/constraints";
import { formatInlineCode, formatList, type OptionalText } from "../../forms/markdown";
import { parsePointer } from "../../json";
import { formatArgumentList, formatReadOnlySection } from "./attributes";
import {
  formatInterfaceList,
  formatLifecycleList,
  formatPrivateInputs,
  formatResultList,
  formatRuleList,
  type ArgumentNameFormatter,
} from "./behaviour";
import { formatExampleSection, formatPageLink, formatPage, formatSection, formatTable } from "./markdown";

export function formatTypedPage(typeName: string, forms: FormType, catalog: FormCatalog): string {
  const { versions, current } = forms;
  const type = buildTypedResourceType(typeName, forms, catalog);
  const layout = buildTypeLayout(versions);
  const formatName: ArgumentNameFormatter = (pointer) =>
    formatInlineCode(type.getSpecMapping(versions.at(-1)).locatePointer(pointer).text.replaceAll('["*"]', "[*]"));
  const formatPerVersion = (describeDefinition: (definition: FormDefinition) => OptionalText): string =>
    describeAcrossVersions(versions, describeDefinition, "\n\n");

  const getNotes = (path: string[]): OptionalText => {
    const pointer = findField(layout, path)?.sources.at(-1)?.pointer;
    if (pointer === undefined) return undefined;
    const versionsWithField = versions.filter((definition) => findSchemaAtPointer(definition, pointer));
    return describeAcrossVersions(versionsWithField, (definition) =>
      describeConstraints(findSchemaAtPointer(definition, pointer) ?? {}, definition.spec, catalog, (target) =>
        formatPageLink("resources", target),
      ),
    );
  };

  return formatPage(
    `${typeName} (Resource)`,
    type.description,
    formatPerVersion(describeProtocols),
    formatExampleSection(`resources/${typeName}/resource.tf`),
    formatSection(
      "Arguments",
      "Either `name` or `name_prefix` is required. The [common arguments, attributes and import syntax](resource.md) also apply.",
      formatArgumentList(type.attributes, getNotes),
      formatTable(
        ["`form_version`", "Form"],
        versions.map(({ version, url }) => [
          formatInlineCode(version) + (url === current.url ? " (default)" : ""),
          formatInlineCode(url),
        ]),
      ),
    ),
    formatReadOnlySection(type.attributes),
    formatSection(
      "Rules",
      formatPerVersion((definition) => formatRuleList(definition, formatName)),
    ),
    formatSection(
      "Private inputs",
      formatPerVersion((definition) => formatPrivateInputs(definition, formatName, catalog)),
    ),
    formatSection("Output and observed values", formatPerVersion(formatResultList)),
    formatSection("Lifecycle", formatPerVersion(formatLifecycleList)),
    formatSection("Interfaces", formatPerVersion(formatInterfaceList)),
  );
}

function describeProtocols({ protocols = [...API_VERSIONS] }: FormDefinition): string {
  const names = protocols.map((api) => `${getProtocolCapabilities(api).title} (${formatInlineCode(api)})`);
  const scope = API_VERSIONS.every((api) => protocols.includes(api)) ? "" : " only";
  return `This Form is for ${formatList(names)}${scope}. See [the two protocols](../guides/protocols.md#forms).`;
}

function findField(layout: Layout, [name, ...remainingPath]: string[]): Field | undefined {
  const object = "element" in layout ? layout.element : layout;
  const field = "fields" in object ? object.fields.find((candidate) => candidate.name === name) : undefined;
  return field && remainingPath.length > 0 ? findField(field.layout, remainingPath) : field;
}

/** `pointer` is relative to the Form definition (it starts with `/spec`). Each `$ref` along it is resolved. */
function findSchemaAtPointer({ spec }: FormDefinition, pointer: string): JsonSchema | undefined {
  let node: JsonSchema | undefined = spec;
  for (const key of parsePointer(pointer).slice(1))
    node = node && (resolveSchema(spec, node) as Record<string, JsonSchema | undefined>)[key];
  return node && resolveSchema(spec, node);
}
