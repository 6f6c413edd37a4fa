import { cpSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { SITE_FORM_URL, cliSupports, scenario } from "../support/scenario";
import { REQUIRED_PROVIDERS } from "../support/workspace";

const EXAMPLES_DIRECTORY = join(__dirname, "../../examples");
const listExampleTypes = (directory) => readdirSync(join(EXAMPLES_DIRECTORY, directory));
const resourceTypes = listExampleTypes("resources");

scenario(
  "every reference example applies",
  {
    simulateEdge: true,
    needs: cliSupports.writeOnly,
    // The examples use the same Resource names, so each example has its own Space.
    principals: [{ name: "me", spaces: ["default", "prod", ...resourceTypes] }],
  },
  async ({ tf, host, externalClient }) => {
    host.seed(
      ["default", "prod"].map((space) => ({
        form: SITE_FORM_URL,
        space,
        name: "hello",
        spec: { files: { "index.html": "" } },
      })),
    );
    const addExampleModule = (directory, type, settings = "") => {
      cpSync(join(EXAMPLES_DIRECTORY, directory, type), join(tf.dir, directory, type), { recursive: true });
      tf.writeFile(`${directory}/${type}/providers.tf`, REQUIRED_PROVIDERS);
      return `module "${directory}-${type}" {\n source = "./${directory}/${type}"\n ${settings}\n}\n`;
    };
    const moduleBlocks = resourceTypes.map(
      (type) =>
        `provider "takoform" {\n alias = "${type}"\n space = "${type}"\n}\n` +
        addExampleModule(
          "resources",
          type,
          `providers = { takoform = takoform.${type} }\n ${type.endsWith("version") ? 'api_key = "k"' : ""}`,
        ),
    );
    rmSync(join(tf.dir, "resources/takoform_resource/import.tf"));
    // billing-guide.test.ts applies the example of `takoform_allowance`, which requires Takoform v1.
    const dataSourceTypes = listExampleTypes("data-sources").filter((type) => type !== "takoform_allowance");
    await tf
      .write([...moduleBlocks, ...dataSourceTypes.map((type) => addExampleModule("data-sources", type))].join(""))
      .runSuccessfully("apply", "-auto-approve");
    expect(new Set((await externalClient.listResources()).map(({ space }) => space)).size).toBe(
      resourceTypes.length + 2,
    );
  },
);
