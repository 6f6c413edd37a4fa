// Validates every ```hcl block of the README and the manual. modules.ts describes how blocks become configurations.
import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { REPOSITORY_ROOT } from "../cdktf/project";
import { cliSupports, testEachCli } from "../support/scenario";
import { Workspace, installation } from "../support/workspace";
import { formDefinitions, documentedConfigs } from "./modules";

const filterByKind = (expectedKind) => documentedConfigs.filter(({ kind }) => kind === expectedKind);
const needsRootModule = ({ hcl }) => /^(import|module)\b|^\s+(backend|cloud)\b/m.test(hcl);

function supportsBlock(cli, { hcl }) {
  if (/\bidentity\s*=/.test(hcl)) return cliSupports.identity(cli);
  if (/ephemeral|_wo\b/.test(hcl)) return cliSupports.writeOnly(cli);
  return true;
}

function createWorkspace(cli) {
  const tf = new Workspace(cli, {});
  const connection = {
    endpoint: "https://localhost:8443",
    space: "default",
    token: "token",
    caFile: "ca.pem",
    artifactStore: { url: "file:///store", base_url: "https://localhost/store" },
  };
  tf.writeFile(".takoform-host/connection.json", JSON.stringify(connection));
  formDefinitions.forEach((text, index) => tf.writeFile(`takoform-forms/${index}.json`, text));
  return tf;
}

async function collectDiagnostics(tf, ...args) {
  await tf.runSuccessfully("init", "-backend=false");
  const { diagnostics: reportedDiagnostics } = JSON.parse((await tf.run("validate", "-json", ...args)).stdout);
  return reportedDiagnostics.map(({ range, summary, detail }) => `${range?.filename}: ${summary}: ${detail}`);
}

test("the documentation contains module, query and CLI configuration blocks", () => {
  expect(new Set(documentedConfigs.map(({ kind }) => kind))).toEqual(new Set(["module", "tfquery", "tfrc"]));
});

describe.each<any>(installation.clis)("$name", (cli) => {
  const modules = filterByKind("module").filter((module) => supportsBlock(cli, module));
  for (const { name } of filterByKind("module").filter((module) => !modules.includes(module)))
    test.skip(`${name} (skipped: the CLI lacks a feature that the block uses)`, () => {});

  // One `validate` command covers all child modules, because each command starts the provider several times.
  test.concurrent("blocks that can be child modules are valid", async () => {
    const tf = createWorkspace(cli);
    const moduleBlocks = modules
      .filter((module) => !needsRootModule(module))
      .map(({ name, hcl }) => {
        tf.writeFile(`${name}/main.tf`, hcl);
        const inputs = [...hcl.matchAll(/^variable "([\w-]+)"/gm)].map(([, input]) => `${input} = var.unknown\n`);
        return `module "${name}" {\nsource = "./${name}"\n${inputs.join("")}}\n`;
      });
    expect(await collectDiagnostics(tf.write(`variable "unknown" {}\n${moduleBlocks.join("")}`))).toEqual([]);
  });

  test.concurrent.each(modules.filter(needsRootModule))("$name", async ({ hcl }) => {
    const tf = createWorkspace(cli);
    const resolvedHcl = hcl.replace(/(?<=\bsource\s*= ")\.\/(?:examples\/)?([^"]+)/g, (source, name) => {
      const directory = ["examples/quickstart", "examples"]
        .map((base) => join(REPOSITORY_ROOT, base, name))
        .find(existsSync);
      return directory ? relative(tf.dir, directory) : source;
    });
    tf.writeFile("main.tf", resolvedHcl);
    expect(await collectDiagnostics(tf)).toEqual([]);
  });

  test.concurrent.each(filterByKind("tfrc"))("$name", async ({ hcl }) => {
    const tf = createWorkspace(cli);
    tf.env.TF_CLI_CONFIG_FILE = tf.writeFile("cli.tfrc", hcl);
    // `init -help` reports errors in the CLI configuration file without contacting the mirrors that it lists.
    const { text } = await tf.run("init", "-help");
    expect(text).not.toMatch(/problems with the CLI configuration|Error:/);
  });

  testEachCli("query blocks are valid", { clis: [cli], needs: cliSupports.query }, async () => {
    const tf = createWorkspace(cli).write('provider "takoform" {}');
    // Different pages may use the same label, so each label is prefixed with the block's name.
    for (const { name, hcl } of filterByKind("tfquery"))
      tf.writeFile(`${name}.tfquery.hcl`, hcl.replace(/^list "\w+" "/gm, `$&${name}_`));
    expect(await collectDiagnostics(tf, "-query")).toEqual([]);
  });
});
