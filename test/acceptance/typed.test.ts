import { buildClosedSchema, buildCustomDefinition } from "../support/custom-forms";
import { ENTRY_FORM_URL, RESOURCE_ADDRESS, buildResourceBlock, cliSupports, scenario } from "../support/scenario";

const edgeOptions = { simulateEdge: true };
const TYPED_ADDRESS = "takoform_key_value_entry.it";
const buildEntryBlock = (extraArguments) =>
  `resource "takoform_key_value_entry" "it" {\n name = "it"\n ${extraArguments}\n}\n`;
const genericBlock = `resource "takoform_resource" "it" {\n form = "${ENTRY_FORM_URL}"\n name = "it"\n spec = { key = "k", value = "v" }\n}\n`;
const buildMovedBlock = (from, to) => `moved {\n from = ${from}\n to = ${to}\n}\n`;

const buildWorkerConfig = (versionArguments = "") => `
  resource "takoform_module_worker" "w" { name = "w" }
  resource "takoform_worker_bundle" "b" {
    name     = "b"
    artifact = { url = "https://cdn.example.com/m.json", sha256 = "${"a".repeat(64)}" }
  }
  resource "takoform_worker_version" "v" {
    name   = "v"
    worker = takoform_module_worker.w.uid
    bundle = takoform_worker_bundle.b.uid
    ${versionArguments}
  }`;

describe("validate", () => {
  scenario("reports every violation at its own line, with no Host", async ({ tf, requests }) => {
    tf.write(`
      resource "takoform_worker_version" "v" {
        name        = "v"
        worker      = "w"
        bundle      = "not a uid"
        handlers    = ["fetch", "email"]
        vars        = { CACHE = 1 }
        kv_bindings = [{ name = "CACHE", resource = "kv" }]
      }
      resource "takoform_worker_deployment" "d" {
        name     = "d"
        worker   = "w"
        versions = [{ worker_version = takoform_module_worker.unknown.uid, weight = 9000 }]
      }
      resource "takoform_module_worker" "unknown" { name = "w" }
      resource "takoform_worker_cron_trigger" "c" {
        name   = "c"
        worker = "w"
        cron   = "0 24 * * *"
      }
      resource "takoform_resource" "g" {
        form = "${ENTRY_FORM_URL}"
        name = "g"
        spec = {
          key   = "k"
          value = 1
        }
      }`);
    const { diagnostics } = JSON.parse((await tf.run("validate", "-json")).stdout);
    for (const { summary } of diagnostics) expect(summary).toContain("(invalid_spec_value)");
    const violations = diagnostics.map(
      ({ detail, snippet }) => `${detail.split(" ")[0]} @ ${snippet.code.trim().split(" ")[0]}`,
    );
    expect(violations.sort()).toEqual([
      "bundle @ bundle",
      "cron @ cron",
      "handlers[1] @ handlers",
      "kv_bindings[0].name @ kv_bindings",
      "spec.value @ value",
      "versions @ versions",
    ]);
    expect(requests).toEqual([]);
  });

  scenario("checks a spec against its form_version", edgeOptions, async ({ tf }) => {
    const bindingArguments = `handlers = []\n container_bindings = [{ name = "C", resource = "c" }]`;
    expect(
      await tf.write(buildWorkerConfig(`${bindingArguments}\n form_version = "0.5.0"`)).runExpectingFailure("validate"),
    ).toMatch(/invalid_spec_value.*container_bindings.*WorkerVersion 0\.5\.0/);
    expect(
      await tf.write(buildWorkerConfig(`${bindingArguments}\n form_version = "9.0.0"`)).runExpectingFailure("validate"),
    ).toContain("0.5.0, 0.6.0, 0.7.0, 0.8.0");
    await tf.write(buildWorkerConfig(`${bindingArguments}\n form_version = "0.6.0"`)).runSuccessfully("validate");
    expect(await tf.planExpectingFailure(buildWorkerConfig(bindingArguments))).toContain("(WorkerVersion 0.5.0)");
  });
});

describe("a typed resource", () => {
  scenario(
    "sends the Form's member names, and plans no change when the Host normalizes the spec",
    { ...edgeOptions, specStorageMode: "normalized" },
    async ({ tf, externalClient, takeMutations }) => {
      const vars = `vars = { pageSize = 25, "feature.On" = true, nested = { list = [1, null] } }`;
      await tf.apply(buildWorkerConfig(`handlers = ["queue", "fetch"]\n ${vars}`));
      const state = tf.readState();
      expect(takeMutations().at(-1).body).toMatchObject({
        form: "https://edge.forms.takoform.com/forms/WorkerVersion/0.5.0/",
      });
      const { uid, form_version } = state["takoform_worker_version.v"];
      const { spec } = await externalClient.client.resource(uid);
      expect(spec).toMatchObject({ worker: { resourceUid: state["takoform_module_worker.w"].uid }, kvBindings: [] });
      expect([form_version, spec.vars]).toEqual([
        "0.5.0",
        { pageSize: 25, "feature.On": true, nested: { list: [1, null] } },
      ]);

      await externalClient.update(uid, spec);
      expect((await tf.plan()).actions).toEqual({});
      await tf.apply(buildWorkerConfig(`handlers = ["fetch", "queue"]\n kv_bindings = []\n ${vars}`));
      expect(takeMutations()).toEqual([]);
      expect((await tf.plan(buildWorkerConfig(`handlers = ["fetch"]\n ${vars}`))).actions).toEqual({
        "takoform_worker_version.v": "replace",
      });
    },
  );

  scenario("keeps its stored version", edgeOptions, async ({ tf }) => {
    const buildBucketBlock = (extraArguments) =>
      `resource "takoform_object_bucket" "it" {\n name = "files"\n ${extraArguments}\n}`;
    await tf.apply(buildBucketBlock(`form_version = "0.3.0"`));
    expect(await tf.plan(buildBucketBlock(""))).toEqual({ actions: {}, warnings: "" });
  });

  scenario("keeps stable outputs known through an update", async ({ tf }) => {
    const buildConfig = (value) =>
      `${buildEntryBlock(`key = "k"\n value = "${value}"`)} resource "terraform_data" "user" { triggers_replace = ${TYPED_ADDRESS}.output.url }`;
    await tf.apply(buildConfig("a"));
    expect((await tf.plan(buildConfig("b"))).actions).toEqual({ [TYPED_ADDRESS]: "update" });
    await tf.apply();
  });

  scenario(
    "moves to and from takoform_resource with no mutation, but not to another Form",
    { needs: cliSupports.moveAcrossTypes },
    async ({ tf, takeMutations }) => {
      await tf.apply(genericBlock);
      const { uid, identity } = tf.readState()[RESOURCE_ADDRESS];
      takeMutations();
      const typedBlock = buildEntryBlock(`key = "k"\n value = "v"`);
      expect(await tf.apply(typedBlock + buildMovedBlock(RESOURCE_ADDRESS, TYPED_ADDRESS))).toContain(
        "0 added, 0 changed, 0 destroyed",
      );
      expect(tf.readState()[TYPED_ADDRESS]).toMatchObject({ uid, identity, key: "k", form_version: "1.0.0" });

      const siteBlock = `resource "takoform_static_site" "it" {\n name = "it"\n files = { "index.html" = "" }\n}\n`;
      expect(
        await tf.planExpectingFailure(siteBlock + buildMovedBlock(TYPED_ADDRESS, "takoform_static_site.it")),
      ).toMatch(/form_type_mismatch.*takoform_static_site/);
      await tf.apply(genericBlock + buildMovedBlock(TYPED_ADDRESS, RESOURCE_ADDRESS));
      expect([tf.readState()[RESOURCE_ADDRESS].uid, takeMutations()]).toEqual([uid, []]);
    },
  );

  scenario("imports a Resource of its Form, and rejects one of another Form", async ({ tf, externalClient }) => {
    tf.write(buildEntryBlock(`key = "k"\n value = "v"`));
    expect(await tf.runExpectingFailure("import", TYPED_ADDRESS, await externalClient.create("other"))).toContain(
      "(form_type_mismatch)",
    );
    await tf.runSuccessfully(
      "import",
      TYPED_ADDRESS,
      await externalClient.create("it", { key: "k", value: "v" }, { form: ENTRY_FORM_URL }),
    );
    await tf.runSuccessfully("plan", "-detailed-exitcode");
  });
});

describe("custom Forms", () => {
  const buildDefinition = (properties) =>
    buildCustomDefinition(buildClosedSchema(properties), { immutable: ["/shardCount"] });
  const recordSchema = { type: "object", additionalProperties: false, properties: { maxTTL: { type: "integer" } } };

  scenario("one definition file adds a typed resource", async ({ tf, externalClient }) => {
    const properties = {
      shardCount: { type: "integer" },
      name: { type: "string", "x-attribute": "title" },
      zones: { type: "object", additionalProperties: recordSchema },
      rules: { type: "array", items: { ...recordSchema, properties: { matchOn: {} } } },
    };
    tf.writeFile("takoform-forms/anything.json", `\uFEFF${buildDefinition(properties)}\r\n`);
    const buildConfig = (shardCount) => `resource "takoform_anything" "it" {
      name        = "it"
      title       = "Mine"
      shard_count = ${shardCount}
      zones       = { euWest = { max_ttl = 5 }, other = {} }
      rules       = [{ matchOn = 1 }, { matchOn = { a = "b" } }]
    }`;
    await tf.apply(buildConfig(2));
    const [{ uid, spec }] = await externalClient.listResources();
    expect(spec).toEqual({
      name: "Mine",
      shardCount: 2,
      zones: { euWest: { maxTTL: 5 }, other: {} },
      rules: [{ matchOn: 1 }, { matchOn: { a: "b" } }],
    });
    expect((await tf.plan(buildConfig(3))).actions).toEqual({ "takoform_anything.it": "replace" });

    await externalClient.update(uid, { ...spec, zones: { euWest: { maxTTL: 9 } } });
    await tf.apply(buildConfig(2));
    expect(await externalClient.listResources()).toMatchObject([{ uid, spec }]);
    await externalClient.update(uid, { ...spec, undeclared: 1 });
    await tf.runSuccessfully("state", "rm", "takoform_anything.it");
    await tf.runSuccessfully("import", "takoform_anything.it", uid);
    await tf.apply(buildConfig(2).replace("Mine", "Ours"));
    expect(await externalClient.listResources()).toMatchObject([
      { uid, spec: { ...spec, name: "Ours", undeclared: 1 } },
    ]);
  });

  scenario("a name collision or an invalid definition reports the file and the remediation", async ({ tf }) => {
    tf.env.TAKOFORM_FORMS_DIR = "mine";
    tf.writeFile(
      "mine/anything.json",
      buildDefinition({ shardCount: { type: "integer" }, dependsOn: { type: "string" } }),
    );
    expect(await tf.write(buildResourceBlock()).runExpectingFailure("validate")).toMatch(
      /invalid_attribute_name.*anything\.json, at \/spec\/properties\/dependsOn.*"x-attribute": "spec_depends_on"/,
    );
    tf.writeFile("mine/anything.json", buildDefinition({ shardCount: { type: "int" } }));
    expect(await tf.runExpectingFailure("validate")).toMatch(
      /invalid_form_definition.*anything\.json.*\/spec\/properties\/shardCount\/type/,
    );
  });
});
