// The samples in test/stored/0.2.0, which commit eae3f4a wrote by running `writeStoredData`. Only the journal's
// `program` path was replaced. Users have such files, so never regenerate the samples to make a test pass.
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { killProcessGroup } from "../support/kill-apply";
import { ANYTHING_FORM_URL, buildResourceBlock, createFixture, waitUntil, type Fixture } from "../support/scenario";
import { createTempDirectory } from "../support/workspace";

export const SAMPLES_DIRECTORY = join(__dirname, "../stored/0.2.0");
export const readSample = (path: string) => readFileSync(join(SAMPLES_DIRECTORY, path), "utf8");

/** Builds the resource block whose create request is in the journal with the name prefix `<label>-`. */
export const buildJournaledBlock = (label: string, extraArguments = "") =>
  buildResourceBlock(
    `name_prefix = "${label}-"\n spec = { count = 9007199254740993 }
     private_inputs_wo = { PASSWORD = "sample-password" }\n private_inputs_wo_version = 1\n ${extraArguments}`,
    label,
  );

/** Starts a Host on `dataDir`, and gives the sample Form definition to both the Host and the provider. */
export async function createSampleFixture(cli, dataDir: string) {
  const formsDir = createTempDirectory("forms");
  for (const source of [join(SAMPLES_DIRECTORY, "forms"), join(__dirname, "../support/forms")])
    cpSync(source, formsDir, { recursive: true });
  // The Host data records a content port, which concurrent tests cannot share.
  const fixture = await createFixture(cli, { dataDir, formsDir, contentPort: 0 });
  cpSync(join(SAMPLES_DIRECTORY, "forms"), join(fixture.tf.dir, "takoform-forms"), { recursive: true });
  return fixture;
}

/** Writes a state, a journal and Host data that cover as many stored keys as possible. */
export async function writeStoredData(fixture: Fixture) {
  const { tf, host, externalClient, connection } = fixture;
  const config = readSample("main.tf");
  const request = { form: ANYTHING_FORM_URL, space: connection.space, name: "imported", spec: {} };
  const { operation } = await externalClient.client.create(request, { key: "sample-idempotency-key" });
  await tf.write(config).runSuccessfully("import", "takoform_resource.imported", operation.resourceUid);
  host.faults.failOperation({ name: "failed" });
  await tf.applyExpectingFailure();
  await externalClient.update(tf.readState()["takoform_resource.drifted"].uid, {
    key: 2,
    out: { token: connection.token, port: 5432 },
  });
  await tf.runSuccessfully("apply", "-auto-approve", "-refresh-only");
  const stateText = tf.readStateText();

  // Each step starts from an empty state, as if the CLI had not saved the results of the previous step.
  const clearState = () => tf.writeFile("terraform.tfstate", "");
  clearState();
  await tf
    .write(buildJournaledBlock("reopened") + buildJournaledBlock("shared"))
    .runSuccessfully("apply", "-auto-approve");
  const sharedUid = tf.readState()["takoform_resource.shared"].uid;
  tf.writeFile("terraform.tfstate", JSON.stringify({ ...JSON.parse(stateText), resources: [] }));
  await tf.runSuggestedCommand("takoform journal resume", "resume");
  await tf.runSuccessfully("import", "-state=other.tfstate", "takoform_resource.shared", sharedUid);
  clearState();
  const openBlock = buildJournaledBlock("open", "depends_on = [takoform_resource.returned]");
  await killAfterCreates(fixture, buildJournaledBlock("returned") + openBlock);
  clearState();
  await tf.runSuccessfully("plan");
  return stateText;
}

/** Kills an apply after its first create has returned and the Host has accepted its second create. */
async function killAfterCreates({ tf, host }: Fixture, config: string) {
  let createCount = 0;
  host.faults.delay({ method: "POST", path: "/resources", when: () => ++createCount === 2 }, 600_000);
  const apply = await tf.write(config).start("apply", "-auto-approve");
  await waitUntil(() => createCount >= 2);
  await killProcessGroup(apply);
  host.faults.clear();
}
