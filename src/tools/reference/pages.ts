// The manual's generated pages, in the Terraform Registry's layout.
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { createProvider } from "../../../provider";
import type { Provider, Schema } from "../../plugin-protocol";
import { loadCatalog } from "../../forms";
import { formatInlineCode } from "../../forms/markdown";
import { formatArgumentList, formatSchemaSections } from "./attributes";
import { ERROR_CODES_PATH, ERROR_CODES_TITLE, formatErrorCodesPage } from "./error-codes";
import {
  REPOSITORY_ROOT,
  formatExampleSection,
  formatHclCodeBlock,
  formatPage,
  getPagePath,
  formatSection,
  formatTable,
} from "./markdown";
import { formatTypedPage } from "./typed-page";

export const GENERATED_DIRECTORIES = ["resources", "data-sources", "list-resources"];

/** Returns the Markdown of each page, keyed by its path within docs/. */
export async function generateReferencePages(): Promise<Record<string, string>> {
  const catalog = await loadCatalog();
  const provider = createProvider(catalog);
  const pages: Record<string, string> = {
    "index.md": formatIndexPage(provider),
    [ERROR_CODES_PATH]: formatErrorCodesPage(),
  };
  for (const [name, resource] of provider.resources) {
    const forms = catalog.types.get(name);
    const { schema, list } = resource();
    pages[getPagePath("resources", name)] = forms
      ? formatTypedPage(name, forms, catalog)
      : formatGenericPage(name, schema);
    pages[getPagePath("list-resources", name)] = formatListPage(name, list.schema);
  }
  for (const [name, { schema }] of provider.dataSources)
    pages[getPagePath("data-sources", name)] = formatDataSourcePage(name, schema);
  return pages;
}

function formatIndexPage({ schema, resources, dataSources }: Provider): string {
  const formatLink = (directory: string, name: string, text = formatInlineCode(name)): string =>
    `[${text}](${getPagePath(directory, name)})`;
  const resourceRows = [...resources].map(([name, resource]) => [
    formatLink("resources", name),
    resource().schema.description,
    formatLink("list-resources", name, "list"),
  ]);
  const sourceRows = [...dataSources].map(([name, source]) => [
    formatLink("data-sources", name),
    source.schema.description,
  ]);
  return formatPage(
    "Takoform Provider",
    schema.description,
    "It speaks [two protocols](guides/protocols.md): Takoform v1 (`takoform.com/v1`) and Host API v2 (`forms.takoform.com/v2`).",
    formatExampleSection("provider/provider.tf"),
    formatSection("Arguments", formatArgumentList(schema.attributes)),
    formatSection("Guides", formatGuideList()),
    formatSection("Resources", formatTable(["Resource", "Description", "For `terraform query`"], resourceRows.sort())),
    formatSection("Data sources", formatTable(["Data source", "Description"], sourceRows.sort())),
  );
}

function formatGuideList(): string {
  const directory = join(REPOSITORY_ROOT, "docs");
  const readTitle = (path: string): string => /^# (.+)/m.exec(readFileSync(join(directory, path), "utf8"))?.[1] ?? path;
  const paths = readdirSync(join(directory, "guides")).map((file) => `guides/${file}`);
  return [...new Set([...paths, ERROR_CODES_PATH])]
    .filter((path) => path.endsWith(".md"))
    .sort()
    .map((path) => `- [${path === ERROR_CODES_PATH ? ERROR_CODES_TITLE : readTitle(path)}](${path})`)
    .join("\n");
}

function formatGenericPage(name: string, { description, attributes }: Schema): string {
  const importExample = readFileSync(join(REPOSITORY_ROOT, "examples/resources", name, "import.tf"), "utf8");
  return formatPage(
    `${name} (Resource)`,
    description,
    "Every typed resource also has these arguments and attributes, with `form_version` instead of `form`, and the fields of the spec instead of `spec`. Set either `name` or `name_prefix`.",
    formatExampleSection(`resources/${name}/resource.tf`),
    ...formatSchemaSections(attributes),
    formatSection(
      "Import",
      "The import ID is `<uid>` or `<space>/<name>`, and the resource identity is `{ uid }`. On Takoform v1, `<space>` is the id of the token's Principal. See also [adoption](../guides/adoption.md).",
      formatHclCodeBlock(importExample),
    ),
  );
}

function formatDataSourcePage(name: string, { description, attributes }: Schema): string {
  return formatPage(
    `${name} (Data Source)`,
    description,
    formatExampleSection(`data-sources/${name}/data-source.tf`),
    ...formatSchemaSections(attributes),
  );
}

function formatListPage(name: string, { description, attributes }: Schema): string {
  const query = `# find.tfquery.hcl\nlist "${name}" "all" {\n  provider = takoform\n\n  config {\n    space = "prod"\n  }\n}`;
  return formatPage(
    `${name} (List Resource)`,
    description,
    "Use this list resource with `terraform query`, which requires Terraform 1.14 or later. See [adoption](../guides/adoption.md).",
    formatSection("Example Usage", formatHclCodeBlock(query)),
    ...formatSchemaSections(attributes),
  );
}
