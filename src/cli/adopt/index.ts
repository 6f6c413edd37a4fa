import { existsSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import type { Resource } from "../../client/model";
import { quoteHclString } from "../../hcl/quote-string";
import { Expression, formatBlock } from "../../hcl/format";
import { createDiagnostic, printWarning, throwDiagnostic } from "../diagnostics";
import { listResources, createResourceCommandContext, type RemoteFlags } from "../remote";
import { readStateFiles } from "../../terraform-cli/state-file";
import { generateConfiguration } from "./configuration";

interface Flags extends RemoteFlags {
  notIn?: string[];
  out?: string;
  address: string;
  importBlocks: boolean;
}

export async function runAdoptCommand(flags: Flags): Promise<void> {
  const { out, importBlocks } = flags;
  const moduleDirectory = resolve(out === undefined ? "." : dirname(out));
  if (out !== undefined && existsSync(out)) throwDiagnostic("output_file_exists", { file: out });
  if (!existsSync(moduleDirectory)) throwDiagnostic("output_directory_not_found", { directory: moduleDirectory });
  const stateContents = await readStateFiles(flags.notIn);
  const remote = await createResourceCommandContext(flags);
  const resourceIterator = listResources(remote, { space: remote.space });
  const resources = await Array.fromAsync(resourceIterator, (resource): Resource => ({ ...resource, output: {} }));

  const { sections, variables } = await generateConfiguration({
    ...remote,
    resources,
    stateContents,
    importBlocks,
  });
  if (sections.length === 0) return console.error("There are no Resources to adopt.");
  const declarations = variables.map((name) =>
    formatBlock(`variable "${name}"`, [
      ["type", new Expression("string")],
      ["ephemeral", true],
    ]),
  );
  const text = `${[...buildMissingBlocks(moduleDirectory, flags), ...declarations, ...sections].join("\n\n")}\n`;
  if (out === undefined) process.stdout.write(text);
  else writeFileSync(out, text, { flag: "wx" });

  const countText = `${sections.length.toLocaleString("en")} ${sections.length === 1 ? "Resource" : "Resources"}`;
  const secretsHint =
    variables.length > 0
      ? ` The Host does not return private inputs, so set ${variables
          .slice(0, 3)
          .map((name) => `TF_VAR_${name}`)
          .join(", ")}${variables.length > 3 ? " and the other variables" : ""}.`
      : "";
  const nextStep = importBlocks
    ? "Run an apply to import them"
    : "Run the generated import commands, then run an apply";
  console.error(`Wrote ${countText}${out ? ` to ${out}` : ""}. ${nextStep}.${secretsHint}`);
}

/** Returns the setup blocks that the module lacks. A duplicate `required_providers` or `provider` block is an error. */
function buildMissingBlocks(moduleDirectory: string, { connection, address, api }: Flags): string[] {
  const files = readdirSync(moduleDirectory).filter((name) => /^[^.].*\.(tf|tofu)(\.json)?$/.test(name));
  const moduleText = files
    .map((name) => readFileSync(join(moduleDirectory, name), "utf8").replace(/^\s*(#|\/\/).*/gm, ""))
    .join("\n");
  const blocks: string[] = [];
  if (!moduleText.includes("required_providers"))
    blocks.push(formatBlock("terraform", formatBlock("required_providers", [["takoform", { source: address }]])));
  else if (!/\btakoform"?\s*[=:]/.test(moduleText))
    printWarning(createDiagnostic("required_provider_missing", { directory: moduleDirectory, address }));
  if (connection === undefined || /provider\s+"?takoform\b/.test(moduleText)) return blocks;

  const decodeExpression = new Expression(`jsondecode(file(${quoteHclString(relative(moduleDirectory, connection))}))`);
  const connectionKeyByArgument = {
    endpoint: "endpoint",
    space: "space",
    token: "token",
    ca_file: "caFile",
    artifact_store: "artifactStore",
  };
  return [
    ...blocks,
    formatBlock("locals", [["takoform_host", decodeExpression]]),
    formatBlock(
      'provider "takoform"',
      Object.entries(connectionKeyByArgument).map(([name, key]) => [
        name,
        new Expression(`local.takoform_host.${key}`),
      ]),
      api ? [["api", api]] : [],
    ),
  ];
}
