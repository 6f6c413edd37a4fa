import { cpSync, readFileSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { buildClosedSchema, writeCustomDefinition, buildCustomResourceBlock } from "../support/custom-forms";
import { cliSupports, scenario } from "../support/scenario";
import { REQUIRED_PROVIDERS } from "../support/workspace";

const EXAMPLES_DIRECTORY = join(__dirname, "../../examples");
const options = { simulateEdge: true, drainMs: 100, needs: cliSupports.writeOnly };

/** Blocks that explicitly set attributes for which the mocks otherwise supply defaults. */
const EXPLICIT_VALUES_CONFIG = `
  data "takoform_interface" "it" {\n name = "queue.send"\n version = "2"\n space = "prod"\n}
  resource "takoform_sqlite_migration_set" "it" {
    name = "it"
    space = "prod"
    form_version = "0.3.0"
    artifact = { url = "https://cdn.example.com/m", sha256 = sha256("m") }
  }`;

function clearHostEnv(tf) {
  for (const name of Object.keys(tf.env)) delete tf.env[name];
}

scenario(
  "the example's tests pass, with mocks and on the local Host",
  options,
  async ({ tf, host, externalClient, requests }) => {
    for (const name of ["testing", "worker-app"])
      cpSync(join(EXAMPLES_DIRECTORY, name), join(tf.dir, name), { recursive: true });
    tf.cwd = join(tf.dir, "testing");
    clearHostEnv(tf);
    const mockedTestSource = readFileSync(join(tf.cwd, "tests/mocked.tftest.hcl"), "utf8");
    const [, types] = /`takoform mocks (.*)`/.exec(mockedTestSource)!;
    expect(mockedTestSource).toContain((await tf.runTakoform("mocks", ...types.split(" "))).stdout);
    expect((await tf.runSuccessfully("test", "-filter=tests/mocked.tftest.hcl")).text).toContain("2 passed, 0 failed");
    expect(requests).toEqual([]);

    tf.writeFile("testing/.takoform-host/connection.json", readFileSync(host.connectionFile));
    expect((await tf.runSuccessfully("test", "-filter=tests/local-host.tftest.hcl")).text).toContain(
      "2 passed, 0 failed",
    );
    expect(await externalClient.listResources()).toEqual([]);
  },
);

scenario("every reference example and a custom Form apply with the mocks", options, async ({ tf, cli }) => {
  clearHostEnv(tf);
  const output = buildClosedSchema({ port: { type: "integer", minimum: 1024 }, url: { type: "string" } });
  const inputs = [{ name: "port", source: "output", pointer: "/port" }];
  writeCustomDefinition(tf, buildClosedSchema({}), {
    output,
    interfaces: [{ name: "queue.send", version: "1", inputs }],
  });
  // The deployment example is skipped on OpenTofu, where its two mocked Versions would have the same UID.
  const types = readdirSync(join(EXAMPLES_DIRECTORY, "resources")).filter(
    (type) => type !== "takoform_resource" && (cli.name !== "tofu" || type !== "takoform_worker_deployment"),
  );
  const moduleBlocks = types.map((type) => {
    cpSync(join(EXAMPLES_DIRECTORY, "resources", type), join(tf.dir, type), { recursive: true });
    rmSync(join(tf.dir, type, "src"), { recursive: true, force: true });
    tf.writeFile(`${type}/providers.tf`, REQUIRED_PROVIDERS);
    return `module "${type}" {\n source = "./${type}"\n ${type.endsWith("version") ? 'api_key = "k"' : ""}\n}\n`;
  });
  tf.write(`${moduleBlocks.join("")}${buildCustomResourceBlock()} ${EXPLICIT_VALUES_CONFIG}`);

  const usesMockFile = cli.name === "terraform" && (await tf.runTakoform("mocks", "--out", "mocks"));
  const mocks = usesMockFile
    ? 'mock_provider "takoform" { source = "./mocks" }'
    : (await tf.runTakoform("mocks")).stdout;
  const condition = "[takoform_anything.it.output.port, data.takoform_interface.it.values.port] == [1024, 1024]";
  tf.writeFile(
    "all.tftest.hcl",
    `${mocks}\nrun "all" {\n assert {\n condition = ${condition}\n error_message = "."\n }\n}\n`,
  );
  expect((await tf.runSuccessfully("test")).text).toContain("1 passed, 0 failed");
});
