// How a page's ```hcl blocks become configurations:
//
// - Each block is a separate module. `required_providers` is added if the block has none.
// - If a block refers to an address that another block on the page declares, the two are validated together.
// - A block whose first line is `# name.tfquery.hcl` is a query, and `# name.tfrc` marks a CLI configuration.
// - A local module `source` resolves to the directory of that name in examples/quickstart/, or else in examples/.
// - A ```json block that is a Form definition is written to `takoform-forms/`.
import { REQUIRED_PROVIDERS } from "../support/workspace";
import { extractFencedBlocks, pages } from "./pages";

const ADDRESS_PREFIXES = { resource: "", data: "data.", variable: "var.", module: "module.", ephemeral: "ephemeral." };

function listDeclaredAddresses(block: string) {
  const labelledBlocks = [...block.matchAll(/^(resource|data|variable|module|ephemeral) "([\w-]+)"(?: "([\w-]+)")?/gm)];
  const locals = [...block.matchAll(/^locals \{\n([^]*?)^\}/gm)].flatMap(([, body]) => body.match(/(?<=^ {2})\w+/gm));
  return [
    ...labelledBlocks.map(([, kind, ...labels]) => ADDRESS_PREFIXES[kind] + labels.filter(Boolean).join(".")),
    ...locals.map((name) => `local.${name}`),
  ];
}

function appendDependencies(block: string, pageBlocks: string[]) {
  const declaredAddresses = listDeclaredAddresses(block);
  const isMissing = (address) =>
    !declaredAddresses.includes(address) && new RegExp(`(?<![\\w.])${address}\\b`).test(block);
  const dependency = pageBlocks.find((otherBlock) => listDeclaredAddresses(otherBlock).some(isMissing));
  return dependency ? appendDependencies(`${block}\n${dependency}`, pageBlocks) : block;
}

export const documentedConfigs = pages.flatMap(({ path, text }) =>
  extractFencedBlocks(text, "hcl").map((block, index, pageBlocks) => {
    const kind = /^# \S+\.(tfquery|tfrc)\b/.exec(block)?.[1] ?? "module";
    const name = `${path.replace(/\W/g, "_")}_${index + 1}`;
    if (kind !== "module") return { kind, name, hcl: block };
    const hcl = appendDependencies(block, pageBlocks);
    return { kind, name, hcl: hcl.includes("required_providers") ? hcl : hcl + REQUIRED_PROVIDERS };
  }),
);

export const formDefinitions = pages
  .flatMap(({ text }) => extractFencedBlocks(text, "json"))
  .filter((block) => block.includes('"typeName"'));
