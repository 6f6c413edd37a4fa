// The provider must diagnose each API error from the Form definitions, so the gateway removes the Host's `detail`.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { buildProblemResponse } from "../support/gateway";
import { buildResourceBlock, cliSupports, scenario, waitUntil } from "../support/scenario";

function defineNoDetailScenario(title, body, options = {}) {
  scenario(title, { simulateEdge: true, gateway: true, drainMs: 100, ...options }, async (fixture) => {
    fixture.gateway.hideDetails();
    await body(fixture);
  });
}

const BASE_CONFIG = `
  resource "takoform_module_worker" "w" { name = "shop" }
  resource "takoform_at_least_once_queue" "q" {\n name = "jobs"\n message_retention_seconds = 60\n}
  resource "takoform_worker_bundle" "b" {
    name = "code"
    artifact = { url = "https://cdn.example.com/m.json", sha256 = "${"a".repeat(64)}" }
  }\n`;
const CREATE_BEFORE_DESTROY = "lifecycle { create_before_destroy = true }";
const buildVersionBlock = (
  body = "",
  { label = "v", worker = "takoform_module_worker.w.uid", handlers = '["fetch"]' } = {},
) => `
  resource "takoform_worker_version" "${label}" {
    name_prefix = "${label}-"
    worker = ${worker}
    bundle = takoform_worker_bundle.b.uid
    handlers = ${handlers}
    ${body}
  }\n`;
const buildDeploymentBlock = (body = "", label = "live") => `
  resource "takoform_worker_deployment" "${label}" {
    name = "${label}"
    worker = takoform_module_worker.w.uid
    versions = [{ worker_version = takoform_worker_version.v.uid, weight = 10000 }]
    ${body}
  }\n`;
const buildCronTriggerBlock = (worker) =>
  `resource "takoform_worker_cron_trigger" "c" {\n name = "nightly"\n worker = ${worker}\n cron = "0 3 * * *"\n}\n`;
const buildBinding = (attribute, uid = "takoform_at_least_once_queue.q.uid") =>
  `${attribute} = [{ name = "A", resource = ${uid} }]`;
const countDeletes = (gateway) => gateway.receivedRequests.filter(({ line }) => line.startsWith("DELETE")).length;

defineNoDetailScenario("a permanently blocked delete reports the referrer and the remediation", async ({ tf }) => {
  const longTimeout = 'timeouts { delete = "1h" }';
  await tf
    .write(BASE_CONFIG + buildVersionBlock(longTimeout) + buildDeploymentBlock())
    .runSuccessfully("apply", "-auto-approve");
  expect(
    await tf.applyExpectingFailure(
      BASE_CONFIG + buildVersionBlock(`${longTimeout}\n vars = { a = 1 }`) + buildDeploymentBlock(),
    ),
  ).toMatch(
    /\(dependency_conflict\).*\(replaced_resource_still_referenced\).*WorkerDeployment "live".*versions\[0\].worker_version.*create_before_destroy = true/,
  );
});

defineNoDetailScenario(
  "a delete waits for a drain, and reports the drain on an interrupt or a timeout",
  async ({ tf, gateway }) => {
    const buildReleaseConfig = (revision, extraArguments = "") =>
      BASE_CONFIG +
      buildVersionBlock(`vars = { a = ${revision} }\n ${CREATE_BEFORE_DESTROY}\n ${extraArguments}`) +
      buildDeploymentBlock();
    await tf.write(buildReleaseConfig(1)).runSuccessfully("apply", "-auto-approve");
    const cliProcess = await tf
      .write(buildReleaseConfig(2, 'timeouts { delete = "1s" }'))
      .start("apply", "-auto-approve");
    await waitUntil(() => countDeletes(gateway) > 1);
    cliProcess.child.kill("SIGINT");
    // Only the explanation of a drain gives its maximum duration.
    expect((await cliProcess.done).text).toMatch(/\(dependency_conflict\).*15 minutes.*\(interrupted\)/);

    gateway.on(/^DELETE/, buildProblemResponse(409, "dependency_conflict"));
    await tf.runSuccessfully("state", "rm", "takoform_worker_version.v", "takoform_worker_deployment.live");
    tf.write(BASE_CONFIG + buildVersionBlock('timeouts { delete = "4s" }', { label: "other" }));
    await tf.runSuccessfully("apply", "-auto-approve");
    expect(await tf.applyExpectingFailure(BASE_CONFIG)).toMatch(
      /\(dependency_conflict\).*15 minutes.*\(timeout\).*timeouts\.delete/,
    );
  },
  { drainMs: 60_000 },
);

defineNoDetailScenario(
  "an invalid reference is reported at plan if its value is known, and otherwise at apply",
  async ({ tf, requests, takeMutations }) => {
    expect(
      await tf.planExpectingFailure(BASE_CONFIG + buildVersionBlock("", { worker: "takoform_module_worker.w.name" })),
    ).toMatch(/\(reference_is_name\).*worker.*ModuleWorker "shop".*takoform_module_worker\.<label>\.uid/);
    const wrongKindMessage =
      /\(reference_wrong_kind\).*kv_bindings\[0\].resource.*AtLeastOnceQueue "jobs".*EdgeKVNamespace/;
    expect(await tf.applyExpectingFailure(BASE_CONFIG + buildVersionBlock(buildBinding("kv_bindings")))).toMatch(
      wrongKindMessage,
    );
    expect(takeMutations().filter(({ body }) => body.name.startsWith("v-"))).toEqual([]);
    expect(await tf.planExpectingFailure()).toMatch(wrongKindMessage);

    // A referenced UID that is in state needs no read besides its refresh. Any other UID needs one read.
    const { uid } = tf.readState()["takoform_at_least_once_queue.q"];
    await tf.runSuccessfully("state", "rm", "takoform_at_least_once_queue.q");
    const configWithoutQueue = BASE_CONFIG.replace(/resource "takoform_at_least[^}]*}/, "");
    const versionBlocks = ["v", "u"].map((label) =>
      buildVersionBlock(buildBinding("queue_producer_bindings", `"${uid}"`), { label }),
    );
    requests.length = 0;
    await tf.plan(configWithoutQueue + versionBlocks.join(""));
    expect(requests.filter(({ path }) => /resources\/./.test(path))).toHaveLength(3);
    expect(
      await tf.planExpectingFailure(configWithoutQueue + buildVersionBlock(buildBinding("kv_bindings", '"u-1"'))),
    ).toMatch(/\(reference_target_missing\).*"u-1"/);
  },
);

defineNoDetailScenario(
  "a create is retried for as long as a referenced Resource has a pending Operation",
  async ({ tf, host, gateway, externalClient }) => {
    await tf.write(BASE_CONFIG).runSuccessfully("apply", "-auto-approve");
    await tf
      .write(BASE_CONFIG + buildVersionBlock(buildBinding("queue_producer_bindings")))
      .runSuccessfully("plan", "-out=saved");
    const { uid } = tf.readState()["takoform_at_least_once_queue.q"];
    const pausedOperation = host.faults.holdOperation({ action: "update" }, "queued");
    const updatePromise = externalClient.update(uid, { messageRetentionSeconds: 61 });
    await pausedOperation.reached;
    let conflictCount = 0;
    let isBusy = true;
    gateway.on(/^POST .*resources$/, ({ forward }) =>
      isBusy && ++conflictCount ? buildProblemResponse(409, "dependency_conflict") : forward(),
    );

    const cliProcess = await tf.start("apply", "saved");
    await waitUntil(() => conflictCount > 0);
    await sleep(13_000);
    isBusy = false;
    pausedOperation.release();
    await updatePromise;
    expect((await cliProcess.done).text).toContain("1 added");
  },
);

defineNoDetailScenario(
  "a Version that its Deployment does not accept reports form_version, and the fix warns of an outage",
  async ({ tf }) => {
    await tf
      .write(BASE_CONFIG + buildVersionBlock(CREATE_BEFORE_DESTROY) + buildDeploymentBlock())
      .runSuccessfully("apply", "-auto-approve");
    const upgradedConfig = BASE_CONFIG + buildVersionBlock(`form_version = "0.6.0"\n ${CREATE_BEFORE_DESTROY}`);
    expect(await tf.planExpectingFailure(upgradedConfig + buildDeploymentBlock())).toMatch(
      /\(reference_needs_other_version\).*0\.6\.0.*WorkerVersion 0\.5\.0.*form_version = "0\.5\.0"/,
    );
    const { text } = await tf
      .write(upgradedConfig + buildDeploymentBlock('form_version = "0.5.0"'))
      .runSuccessfully("apply", "-auto-approve");
    expect(text).toMatch(/\(replacement_causes_outage\).*default\/live/);
  },
);

defineNoDetailScenario("an unmet requirement on another Resource is reported", async ({ tf }) => {
  const missingDeploymentError = await tf.applyExpectingFailure(
    BASE_CONFIG + buildVersionBlock(CREATE_BEFORE_DESTROY) + buildCronTriggerBlock("takoform_module_worker.w.uid"),
  );
  expect(missingDeploymentError).toMatch(
    /\(prerequisite_missing\).*WorkerDeployment.*ModuleWorker "shop".*depends_on = \[takoform_worker_deployment/,
  );
  const secondDeployment = buildDeploymentBlock("depends_on = [takoform_worker_deployment.live]", "second");
  const text = await tf.applyExpectingFailure(
    BASE_CONFIG +
      buildVersionBlock(CREATE_BEFORE_DESTROY) +
      buildDeploymentBlock() +
      secondDeployment +
      buildCronTriggerBlock("takoform_worker_deployment.live.worker"),
  );
  expect(text).toMatch(/\(requirement_unmet\).*WorkerCronTrigger.*WorkerVersion "v-.*"scheduled" in handlers/);
  expect(text).toMatch(/\(uniqueness_conflict\).*\bworker\b.*WorkerDeployment "live" \(UID \S+\)/);
});

defineNoDetailScenario("the Host's error is reported when the conflict diagnosis fails", async ({ tf, gateway }) => {
  await tf.write(BASE_CONFIG + buildVersionBlock()).runSuccessfully("apply", "-auto-approve");
  await tf.runSuccessfully("state", "rm", "takoform_worker_version.v");
  gateway.on(/^GET .*resources\?/, buildProblemResponse(403, "forbidden"));
  const text = await tf.applyExpectingFailure(BASE_CONFIG.replace(/resource "takoform_worker_bundle"[^]*/, ""));
  expect(text).toMatch(/\(dependency_conflict\).*takoform show/);
  expect(text).not.toMatch(/still_referenced|forbidden/);
});

defineNoDetailScenario(
  "a name conflict identifies the existing Resource and explains an inherited create_before_destroy",
  async ({ tf }) => {
    const databaseBlock = `resource "takoform_sqlite_database" "db" { name = "shop" }`;
    expect(await tf.planExpectingFailure(BASE_CONFIG + databaseBlock)).toMatch(/\(duplicate_name\).*shop/);
    await tf
      .write(BASE_CONFIG + buildVersionBlock(`${buildBinding("queue_producer_bindings")}\n ${CREATE_BEFORE_DESTROY}`))
      .runSuccessfully("apply", "-auto-approve");
    const text = await tf.applyExpectingFailure(undefined, "-replace=takoform_at_least_once_queue.q");
    expect(text).toMatch(/\(name_conflict\).*\(name_taken\).*name_prefix.*create_before_destroy/);
  },
);

defineNoDetailScenario(
  "the worker-app example can replace its queue, and warns when applied migrations change",
  async ({ tf, externalClient }) => {
    tf.copyExample("worker-app");
    tf.cwd = join(tf.dir, "shop");
    tf.env.TF_VAR_api_key = "a-key-of-the-shop";
    tf.writeFile("shop/migrations/2_orders.sql", "CREATE TABLE orders (id TEXT);");
    await tf.runSuccessfully("apply", "-auto-approve");
    await tf.runSuccessfully("apply", "-auto-approve", "-replace=module.shop.takoform_at_least_once_queue.jobs[0]");
    await tf.runSuccessfully("plan", "-detailed-exitcode");
    expect(await externalClient.listResources()).toHaveLength(13);

    tf.writeFile("shop/migrations/3_more.sql", "SELECT 1;");
    expect((await tf.plan()).warnings).toBe("");
    const firstMigrationPath = "shop/migrations/1_carts.sql";
    tf.writeFile(firstMigrationPath, readFileSync(join(tf.dir, firstMigrationPath), "utf8").replace("\n", "\r\n"));
    await tf.runShell("rm migrations/2_orders.sql");
    expect((await tf.plan()).warnings).toMatch(
      /\(migration_history_rewritten\).*"1_carts.sql".*edited.*"2_orders.sql".*removed/s,
    );
  },
  { needs: cliSupports.writeOnly },
);

defineNoDetailScenario(
  "a number or a Space that the production Host rejects is identified in the error",
  async ({ tf, gateway, externalClient }) => {
    gateway.on(/^POST/, ({ body, forward }) =>
      /\d{20}/.test(body) ? buildProblemResponse(400, "invalid_request") : forward(),
    );
    expect(await tf.applyExpectingFailure(buildResourceBlock("spec = { half = 1 / 2, third = 1 / 3 }"))).toMatch(
      /\(invalid_request\).*spec\.third.*%\.15g/,
    );
    await tf
      .write(buildResourceBlock('spec = { third = tonumber(format("%.15g", 1 / 3)) }'))
      .runSuccessfully("apply", "-auto-approve");
    expect((await externalClient.listResources())[0].spec.third).toBe(0.333333333333333);
    expect(await tf.planExpectingFailure(buildResourceBlock('space = "acme"', "other"))).toMatch(
      /\(space_access_denied\).*Space acme.*: default\b/,
    );
  },
);

scenario("arguments and state written for the Go provider produce migration hints", async ({ tf, requests }) => {
  const genericBlock = `resource "takoform_resource" "it" {
      form = "https://edge.forms.takoform.com/forms/WorkerEndpoint/0.3.0/"
      name = "it"
      spec = { worker = { resource_uid = "u" } }
    }`;
  const text = await tf
    .write(BASE_CONFIG + genericBlock + buildVersionBlock("vars = jsonencode({ a = 1 })"))
    .runExpectingFailure("validate");
  for (const hint of ["{ resourceUid = x.uid }", "jsondecode()"]) expect(text).toContain(hint);

  const instances = [{ schema_version: 0, attributes: { name: "shop", uid: "u", revision: "1" } }];
  const provider = 'provider["terraform.local/takoform/takoform"]';
  const resources = [{ mode: "managed", type: "takoform_module_worker", name: "w", provider, instances }];
  tf.writeFile("terraform.tfstate", JSON.stringify({ version: 4, serial: 1, lineage: "l", resources }));
  expect(await tf.planExpectingFailure(BASE_CONFIG.split("\n")[1])).toMatch(
    /\(state_from_other_provider\).*takoform adopt/,
  );
  expect(requests).toEqual([]);
});
