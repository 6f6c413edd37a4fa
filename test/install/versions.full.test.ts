// Runs the quickstart on the oldest supported Terraform and Node.js, and on an unsupported Node.js, from conda-forge.
import { join } from "node:path";
import { installCondaPackage } from "../../src/tools/programs";
import { REPOSITORY_ROOT } from "../cdktf/project";
import { cliSupports, scenario } from "../support/scenario";
import { startProcess } from "../support/workspace";
import { applyQuickstart, createUserEnv } from "./support";

const oldClis = ["1.3.9", "1.5.7"].map((version) => ({
  name: "terraform",
  minor: Number(version.split(".")[1]),
  path: join(installCondaPackage("terraform", version), "bin/terraform"),
}));

async function runQuickstartLifecycle({ tf, externalClient }) {
  await applyQuickstart(tf);
  await tf.runSuccessfully("apply", "-auto-approve", "-var=greeting=Again");
  expect(await externalClient.listResources()).toMatchObject([{ generation: 2 }]);
  await tf.destroy();
  expect(await externalClient.listResources()).toEqual([]);
}

scenario("the quickstart works on an old Terraform version", { clis: oldClis }, runQuickstartLifecycle);

const getNodePath = (version) => join(installCondaPackage("nodejs", version), "bin/node");
const [oldestSupportedNode, unsupportedNode] = [getNodePath("26.1"), getNodePath("24")];

scenario("the quickstart works on Node.js 26.1", { needs: cliSupports.launcher }, (fixture) => {
  fixture.tf.env.TAKOFORM_NODE = oldestSupportedNode;
  return runQuickstartLifecycle(fixture);
});

scenario(
  "the provider reports the required version on an unsupported Node.js",
  { needs: cliSupports.launcher },
  async ({ tf }) => {
    tf.env.TAKOFORM_NODE = unsupportedNode;
    await expect(applyQuickstart(tf)).rejects.toThrow(/Node\.js 26 .* v24\./);
  },
);

test("the takoform command reports the required version on an unsupported Node.js", async () => {
  const { code, text } = await startProcess(unsupportedNode, [join(REPOSITORY_ROOT, "dist/cli.js"), "install"], {
    env: createUserEnv(),
  }).done;
  expect([code, text]).toEqual([1, expect.stringMatching(/^takoform: .*\(unsupported_node_version\).* 26 .* v24\./)]);
});
