// The rules of the lifecycle that differ on Takoform v1.
import { startTestHost } from "../support/test-host";
import { buildImportBlock } from "../support/custom-forms";
import {
  RESOURCE_ADDRESS,
  SITE_FORM_URL,
  TAKOFORM_V1,
  buildResourceBlock,
  cliSupports,
  scenario,
} from "../support/scenario";
import {
  FORMS_DIRECTORY,
  buildGenericBlock,
  getFormUrl,
  scenarioOnTakoformV1,
  takeMutationLines,
} from "../support/takoform-v1";
import { buildConnectionEnv, createTempDirectory } from "../support/workspace";

describe("bad input fails before any change", () => {
  const principals = [
    { name: "ours", spaces: ["ours"] },
    { name: "other", spaces: ["other"] },
  ];
  scenarioOnTakoformV1(
    "space is optional, and must otherwise be the token's Principal",
    { principals },
    async (fixture) => {
      const { tf, host } = fixture;
      tf.env.TAKOFORM_SPACE = "other";
      expect(await tf.planExpectingFailure(buildGenericBlock("Topic", `space = "ours"`))).toMatch(
        /\(space_is_not_principal\).*"other".*"ours"/,
      );
      delete tf.env.TAKOFORM_SPACE;
      await tf.apply(buildGenericBlock("Topic"));
      expect(tf.readState()[RESOURCE_ADDRESS]).toMatchObject({ space: "ours", allowance_id: null, offering: null });

      tf.env.TAKOFORM_TOKEN = host.getConnection("other").token;
      fixture.takeMutations();
      expect(await tf.applyExpectingFailure()).toContain("(state_principal_mismatch)");
      expect(await tf.runExpectingFailure("destroy", "-auto-approve", "-refresh=false")).toContain(
        "(state_principal_mismatch)",
      );
      expect([takeMutationLines(fixture), tf.listUids().length]).toEqual([[], 1]);
    },
  );

  scenarioOnTakoformV1(
    "a Form of Host API v2, an excluded protocol and a number that would be rounded",
    {},
    async (fixture) => {
      const { tf } = fixture;
      expect(await tf.applyExpectingFailure(`resource "takoform_module_worker" "it" { name = "it" }`)).toContain(
        "(form_protocol_mismatch)",
      );
      expect(await tf.applyExpectingFailure(buildGenericBlock("Store", "spec = { size = 9007199254740993 }"))).toMatch(
        /\(number_would_be_rounded\).*spec\.size/,
      );
      expect(await tf.applyExpectingFailure(buildGenericBlock("Store", `allowance_id = "a"`))).toContain(
        "(allowances_not_supported)",
      );
      tf.env.TAKOFORM_API = "forms.takoform.com/v2";
      expect(await tf.applyExpectingFailure(buildGenericBlock("Store"))).toMatch(/\(invalid_discovery\).*TAKOFORM_API/);
      expect(takeMutationLines(fixture)).toEqual([]);
    },
  );

  scenario("a Host with neither protocol", { gateway: true }, async ({ tf, gateway, requests }) => {
    gateway.on(/well-known/, () => ({ status: 404, body: "" }), Infinity);
    expect(await tf.applyExpectingFailure(buildResourceBlock())).toMatch(
      /\(invalid_discovery\).*Host API v2.*Takoform v1/,
    );
    expect(requests).toEqual([]);
  });

  scenario("a state of one protocol is never read through the other", async ({ tf, api }) => {
    await tf.apply(buildResourceBlock());
    const requests: any[] = [];
    const otherHost = await startTestHost({
      dataDir: createTempDirectory("host"),
      api: api === "takoform.com/v1" ? "forms.takoform.com/v2" : "takoform.com/v1",
      onRequest: ({ path }) => void requests.push(path),
    });
    try {
      Object.assign(tf.env, buildConnectionEnv(otherHost.connection));
      expect(await tf.applyExpectingFailure()).toContain("(state_protocol_mismatch)");
      expect(await tf.runExpectingFailure("destroy", "-auto-approve", "-refresh=false")).toContain(`api = "${api}"`);
      expect([requests.filter((path) => !path.includes("well-known")), tf.listUids().length]).toEqual([[], 1]);
    } finally {
      await otherHost.close();
    }
  });
});

describe("normalization", () => {
  const buildTopic = (text) => buildGenericBlock("Topic", `spec = { text = "${text}", tags = ["b", "a"] }`);

  scenarioOnTakoformV1("is not drift, and does not hide another client's change", {}, async (fixture) => {
    const { tf, externalClient } = fixture;
    await tf.apply(buildTopic("ours"));
    const { uid } = tf.readState()[RESOURCE_ADDRESS];
    const { spec } = await externalClient.client.resource(uid);
    expect(spec).toEqual({ text: "ours", tags: ["a", "b"], retention: 60 });

    await externalClient.client.update({ uid, generation: 1 }, { spec, force: true });
    expect((await tf.plan()).actions).toEqual({});
    await externalClient.update(uid, { ...spec, text: "external" });
    await tf.runSuccessfully("apply", "-refresh-only", "-auto-approve");
    expect(tf.readState()[RESOURCE_ADDRESS].spec).toEqual({ text: "external", tags: ["b", "a"] });

    await externalClient.update(uid, { ...spec, retention: 5 });
    await tf.apply();
    expect((await externalClient.client.resource(uid)).spec).toEqual(spec);
  });

  scenarioOnTakoformV1(
    "after an import shows in the plan once, and the update changes nothing",
    {},
    async (fixture) => {
      const { tf, externalClient } = fixture;
      const uid = await externalClient.create("it", { text: "ours", tags: ["a", "b"] }, { form: getFormUrl("Topic") });
      await tf.apply(buildTopic("ours") + buildImportBlock(RESOURCE_ADDRESS, uid));
      expect(takeMutationLines(fixture)).toEqual(["PUT"]);
      expect(tf.readState()[RESOURCE_ADDRESS]).toMatchObject({ generation: 1, spec: { tags: ["b", "a"] } });
    },
  );

  scenario(
    "after an import is not in the plan if it added a default of the definition",
    { api: TAKOFORM_V1 },
    async ({ tf, externalClient, takeMutations }) => {
      const uid = await externalClient.create("it", { files: { "index.html": "a" } }, { form: SITE_FORM_URL });
      expect((await externalClient.client.resource(uid)).spec.index).toBe("index.html");
      const buildSite = (body = "") =>
        `resource "takoform_static_site" "it" {\n name = "it"\n files = { "index.html" = "a" }\n ${body}\n}\n`;
      expect(await tf.apply(buildSite() + buildImportBlock("takoform_static_site.it", uid))).toContain(
        "1 imported, 0 added, 0 changed",
      );
      expect((await tf.plan(buildSite())).actions).toEqual({});
      await tf.apply(buildSite('index = "index.html"'));
      expect(takeMutations()).toEqual([]);
    },
  );
});

describe("a failed change", () => {
  scenarioOnTakoformV1(
    "leaves the confirmed spec in state, and is retried even if the configuration returns to it",
    {},
    async (fixture) => {
      const { tf, host } = fixture;
      await tf.apply(buildGenericBlock("Topic", `spec = { text = "old" }`));
      host.faults.failOperation({ action: "update" });
      expect(await tf.applyExpectingFailure(buildGenericBlock("Topic", `spec = { text = "new" }`))).toContain(
        "(operation_failed)",
      );
      expect(tf.readState()[RESOURCE_ADDRESS]).toMatchObject({ spec: { text: "old" }, phase: "error", generation: 2 });

      const { actions, warnings } = await tf.plan(buildGenericBlock("Topic", `spec = { text = "old" }`));
      expect([actions, warnings]).toEqual([
        { [RESOURCE_ADDRESS]: "update" },
        expect.stringContaining("(last_operation_failed)"),
      ]);
      await tf.apply();
      expect(tf.readState()[RESOURCE_ADDRESS]).toMatchObject({ phase: "idle", generation: 3 });
    },
  );

  scenario(
    "has its private inputs sent again",
    { api: "takoform.com/v1", needs: cliSupports.writeOnly },
    async ({ tf, host, receivedSecrets }) => {
      const buildBlock = (version) =>
        buildResourceBlock(
          `private_inputs_wo = { PASSWORD = "password-${version}" }\nprivate_inputs_wo_version = ${version}`,
        );
      for (const [version, action] of [
        [1, "create"],
        [2, "update"],
      ] as const) {
        host.faults.expireSecrets({ action });
        expect(await tf.applyExpectingFailure(buildBlock(version))).toContain("private_inputs_expired");
        if (action === "create") await tf.runSuccessfully("untaint", RESOURCE_ADDRESS);
        await tf.apply();
        expect(receivedSecrets.it).toEqual({ PASSWORD: `password-${version}` });
      }
    },
  );
});

describe("a live refresh", () => {
  const buildConfig = (kind) =>
    `resource "takoform_${kind}" "it" { name = "it" }\noutput "url" { value = takoform_${kind}.it.output.url }`;

  async function applyAndRemoveEntity(fixture, kind) {
    fixture.tf.env.TAKOFORM_FORMS_DIR = FORMS_DIRECTORY;
    await fixture.tf.apply(buildConfig(kind));
    const [uid] = fixture.tf.listUids();
    fixture.host.faults.removeEntity(uid);
    fixture.takeMutations();
    return uid;
  }

  scenarioOnTakoformV1("repairs a vanished entity with a forced update", {}, async (fixture) => {
    const uid = await applyAndRemoveEntity(fixture, "topic");
    expect(await fixture.tf.apply()).toContain("(entity_vanished)");
    expect(takeMutationLines(fixture)).toEqual(["PUT"]);
    expect(fixture.tf.readState()["takoform_topic.it"]).toMatchObject({
      uid,
      generation: 2,
      observed: { exists: true },
    });
  });

  scenarioOnTakoformV1("replaces a vanished entity whose Form has no updates", {}, async (fixture) => {
    await applyAndRemoveEntity(fixture, "note");
    await fixture.tf.apply();
    expect(takeMutationLines(fixture)).toEqual(["DELETE", "POST"]);
  });

  scenarioOnTakoformV1(
    "keeps a vanished data store and its output, until the user replaces it",
    {},
    async (fixture) => {
      const { tf } = fixture;
      await applyAndRemoveEntity(fixture, "store");
      await tf.apply();
      for (const flag of ["-refresh=true", "-refresh=false"])
        expect(await tf.plan(undefined, flag)).toEqual({
          actions: {},
          warnings: expect.stringContaining("(entity_vanished_not_repaired)"),
        });
      expect([takeMutationLines(fixture), tf.readOutputs()]).toEqual([[], { url: "https://it.test" }]);
      await tf.runSuccessfully("apply", "-auto-approve", "-replace=takoform_store.it");
      expect(await tf.plan()).toEqual({ actions: {}, warnings: "" });
    },
  );

  scenarioOnTakoformV1(
    "of an unreachable target keeps the Resource, and does not block its removal",
    {},
    async (fixture) => {
      const { tf, host, externalClient } = fixture;
      await tf.apply(buildGenericBlock("Topic") + buildGenericBlock("Topic", "", "second"));
      host.faults.failRefresh({ times: Infinity });
      expect(await tf.plan(buildGenericBlock("Topic"))).toEqual({
        actions: { "takoform_resource.second": "delete" },
        warnings: expect.stringContaining("(target_unreachable)"),
      });
      await tf.destroy();
      expect(await externalClient.listUids()).toEqual([]);
    },
  );
});

describe("errors of a Host that gives no detail", () => {
  scenarioOnTakoformV1(
    "name the Resource that has a name, and the referrer that blocks a delete",
    { minimalResponses: true },
    async ({ tf, externalClient }) => {
      await tf.apply(buildGenericBlock("Store"));
      const store = { resourceUid: tf.listUids()[0] };
      const referrerUid = await externalClient.create("external-topic", { store }, { form: getFormUrl("Topic") });
      expect(await tf.runExpectingFailure("destroy", "-auto-approve")).toMatch(
        /\(dependency_conflict\).*external-topic/,
      );
      const text = await tf.applyExpectingFailure(
        buildGenericBlock("Store") + buildGenericBlock("Topic", `name = "external-topic"`, "clash"),
      );
      expect(text).toMatch(new RegExp(`\\(name_conflict\\).*${referrerUid}`));
    },
  );

  scenarioOnTakoformV1("show a quota of the Host's own, which is not retried", {}, async (fixture) => {
    const problem = { type: "https://host.test/problems/limit", status: 409, title: "Resource limit reached" };
    fixture.host.faults.rejectRequest({ method: "POST", path: "/resources", times: Infinity }, problem);
    const text = await fixture.tf.applyExpectingFailure(buildGenericBlock("Topic"));
    expect(text).toMatch(/\(host_problem\).*Resource limit reached <https:\/\/host.test\/problems\/limit>/);
    expect([takeMutationLines(fixture), fixture.tf.readJournal()]).toEqual([["POST"], []]);
  });
});

scenarioOnTakoformV1(
  "190 Resources are created, planned and destroyed under a limit of 300 requests in 10 seconds",
  {},
  async ({ tf, host, externalClient }) => {
    let acceptedTimes: number[] = [];
    let rejectedCount = 0;
    const isOverLimit = () => {
      acceptedTimes = acceptedTimes.filter((time) => time > Date.now() - 10_000);
      return acceptedTimes.length >= 300 ? ++rejectedCount > 0 : !acceptedTimes.push(Date.now());
    };
    // Another job of the same account has just used up the limit, so a machine of any speed meets it.
    const exhaustLimit = () => (acceptedTimes = Array(300).fill(Date.now() - 4_000));
    host.faults.rejectRequest({ when: isOverLimit, times: Infinity }, "rate_limited", { retryAfterSeconds: 1 });
    await tf.write(buildGenericBlock("Topic", `count = 190\nname_prefix = "topic-"`)).runSuccessfully("init");
    await tf.runSuccessfully("apply", "-auto-approve");
    expect(new Set(tf.listUids()).size).toBe(190);
    exhaustLimit();
    await tf.runSuccessfully("plan", "-detailed-exitcode");
    await tf.destroy();
    host.faults.clear();
    expect([await externalClient.listUids(), rejectedCount > 0]).toEqual([[], true]);
  },
);
