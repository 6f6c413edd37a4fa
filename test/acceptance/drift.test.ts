import {
  LIST_RESOURCES,
  READ_OPERATION,
  READ_RESOURCE,
  buildHtmlResponse,
  buildProblemResponse,
} from "../support/gateway";
import {
  ENTRY_FORM_URL,
  HOST_API_V2,
  RESOURCE_ADDRESS,
  buildResourceBlock,
  createFixture,
  getExpectedGeneration,
  scenario,
} from "../support/scenario";

// On takoform.com/v1, a fixed name that is free is enough to confirm a deletion.
const GENERATED_NAME_CONFIG = buildResourceBlock(`name_prefix = "app-"`);

describe("drift", () => {
  scenario("changed members and array order are drift, and an apply reverts them", async ({ tf, externalClient }) => {
    await tf.apply(buildResourceBlock(`spec = { a = 1, list = [1, 2] }`));
    const { uid } = tf.readState()[RESOURCE_ADDRESS];
    await externalClient.update(uid, { list: [1, 2], a: 1 });
    expect((await tf.plan()).actions).toEqual({});
    for (const spec of [{ a: 1, list: [2, 1] }, { a: 1, list: [1, 2], added: true }, { a: 1 }]) {
      await externalClient.update(uid, spec);
      expect((await tf.plan()).actions).toEqual({ [RESOURCE_ADDRESS]: "update" });
    }
    await tf.apply();
    expect((await externalClient.listResources())[0].spec).toEqual({ a: 1, list: [1, 2] });
  });

  scenario("ignore_changes keeps the Host's value in the next update", async ({ tf, externalClient }) => {
    const buildConfig = (b) =>
      buildResourceBlock(`spec = { a = 1, b = ${b} }\n lifecycle { ignore_changes = [spec.a] }`);
    await tf.apply(buildConfig(1));
    await externalClient.update(tf.readState()[RESOURCE_ADDRESS].uid, { a: 7, b: 1 });
    await tf.apply(buildConfig(2));
    expect((await externalClient.listResources())[0].spec).toEqual({ a: 7, b: 2 });
  });

  scenario("defaults and reordering by the Host are not drift", { gateway: true }, async ({ tf, gateway }) => {
    gateway.edit(READ_RESOURCE, (json) => ({
      ...json,
      spec: { ...json.spec, tags: json.spec.tags.toSorted(), tier: "basic" },
    }));
    await tf.apply(buildResourceBlock(`spec = { tags = ["b", "a"] }`));
    await tf.apply(buildResourceBlock(`spec = { tags = ["c", "a"] }`));
    expect(tf.readState()[RESOURCE_ADDRESS].spec).toEqual({ tags: ["c", "a"] });
  });

  scenario(
    "an external update immediately after a create is detected as drift",
    { gateway: true },
    async ({ tf, gateway, externalClient }) => {
      const updateBeforeRead = async ({ line, forward }) => {
        await externalClient.update(line.split("/").at(-1), { a: "theirs" });
        return forward();
      };
      gateway.on(READ_RESOURCE, updateBeforeRead, 1);
      await tf.write(buildResourceBlock(`spec = { a = "ours" }`)).runSuccessfully("apply", "-auto-approve");
      expect(tf.readState()[RESOURCE_ADDRESS].generation).toBe(1);
      expect((await tf.plan()).actions).toEqual({ [RESOURCE_ADDRESS]: "update" });
    },
  );

  scenario(
    "a stale saved plan fails with generation_conflict and leaves state unchanged",
    async ({ tf, externalClient, takeMutations }) => {
      await tf.apply(buildResourceBlock("spec = { a = 1 }"));
      await tf.write(buildResourceBlock("spec = { a = 2 }")).runSuccessfully("plan", "-out=plan");
      await externalClient.update(tf.readState()[RESOURCE_ADDRESS].uid, { a: 3 });
      takeMutations();
      expect(await tf.runExpectingFailure("apply", "plan")).toContain("(generation_conflict)");
      expect(takeMutations().map(getExpectedGeneration)).toEqual(["1"]);
      expect(tf.readState()[RESOURCE_ADDRESS]).toMatchObject({ generation: 1, spec: { a: 1 } });
    },
  );
});

describe("deletion detection", () => {
  scenario(
    "a deleted Resource is planned as a create, and another Resource with its name is not adopted",
    async ({ tf, externalClient }) => {
      await tf.apply(buildResourceBlock());
      await externalClient.delete(tf.readState()[RESOURCE_ADDRESS].uid);
      const sameNameUid = await externalClient.create("it");
      expect((await tf.plan()).actions).toEqual({ [RESOURCE_ADDRESS]: "create" });
      expect(await tf.applyExpectingFailure()).toContain(
        `import { to = <the resource's address> id = "${sameNameUid}" }`,
      );
      expect(tf.readState()).toEqual({});
    },
  );

  scenario(
    "a 404 removes a Resource from state only when the deletion is confirmed",
    { gateway: true },
    async ({ tf, gateway, host, externalClient }) => {
      await tf.apply(GENERATED_NAME_CONFIG);
      const { uid, name } = tf.readState()[RESOURCE_ADDRESS];
      await externalClient.delete(uid);
      gateway.on(READ_RESOURCE, buildProblemResponse(404, "not_found"));
      const recreatePlan = {
        actions: { [RESOURCE_ADDRESS]: "create" },
        warnings: expect.stringContaining("(resource_absent)"),
      };
      expect(await tf.plan()).toEqual(recreatePlan);

      host.faults.expireRetention();
      await externalClient.create("neighbour");
      expect(await tf.planExpectingFailure()).toMatch(/\(absence_unproven\).*terraform state rm/);
      await externalClient.create(name);
      gateway.clear();
      expect(await tf.plan()).toEqual(recreatePlan);
    },
  );

  scenario(
    "a single spurious 404 has no effect",
    { gateway: true, completeBeforeResponse: false },
    async ({ tf, gateway, externalClient }) => {
      const injectNotFoundOnce = (pattern) => gateway.on(pattern, buildProblemResponse(404, "not_found"), 1);
      [READ_OPERATION, READ_RESOURCE].forEach(injectNotFoundOnce);
      await tf.apply(buildResourceBlock());
      injectNotFoundOnce(READ_RESOURCE);
      expect(await tf.plan()).toEqual({ actions: {}, warnings: "" });
      [READ_RESOURCE, /^DELETE/].forEach(injectNotFoundOnce);
      await tf.destroy();
      expect(await externalClient.listResources()).toEqual([]);
    },
  );

  scenario(
    "a Resource that the token cannot read stays in state, whatever other requests return",
    { gateway: true },
    async ({ tf, gateway, externalClient }) => {
      await tf.apply(GENERATED_NAME_CONFIG);
      const { uid, name } = tf.readState()[RESOURCE_ADDRESS];
      await externalClient.create("neighbour");
      gateway.on(new RegExp(uid), buildProblemResponse(404, "not_found"));
      // The Operation is readable, but the lookup by name shows that the Resource still exists.
      expect(await tf.applyExpectingFailure()).toContain("(absence_unproven)");

      gateway.on(READ_OPERATION, buildProblemResponse(404, "not_found"));
      gateway.edit(LIST_RESOURCES, (page) => ({ ...page, items: page.items.filter((item) => item.uid !== uid) }));
      expect(await tf.applyExpectingFailure()).toContain("(absence_unproven)");
      expect(await tf.runExpectingFailure("destroy", "-auto-approve", "-refresh=false")).toContain(
        "(absence_unproven)",
      );

      // A stale list returns a deleted Resource that previously had the same name.
      gateway.edit(LIST_RESOURCES, (page) => ({
        ...page,
        items: page.items.map((item) => (item.name === name ? { ...item, uid: "deleted-long-ago" } : item)),
      }));
      expect(await tf.applyExpectingFailure()).toContain("(absence_unproven)");
      expect(tf.listUids()).toEqual([uid]);
    },
  );

  scenario("no other read error removes a Resource from state", { gateway: true }, async ({ tf, gateway, api }) => {
    await tf.apply(buildResourceBlock());
    const stateBefore = tf.readStateText();
    const cases = [
      [buildProblemResponse(401, "unauthenticated"), /\(unauthenticated\).*TAKOFORM_TOKEN/],
      [buildProblemResponse(403, "forbidden"), /\(forbidden\)/],
      [buildProblemResponse(500, "internal_error"), /\(internal_error\)/],
      [buildHtmlResponse(404), /\(foreign_response\).*HTTP 404/],
      [buildHtmlResponse(410), /\(foreign_response\).*HTTP 410/],
      [
        buildProblemResponse(404, "gone"),
        api === HOST_API_V2 ? /\(foreign_response\).*HTTP 404.*JSON/ : /\(host_problem\).*gone/,
      ],
      [
        async ({ forward }) => ({ json: { ...(await forward()).json, phase: "archived" } }),
        /\(phase_not_understood\).*"archived"/,
      ],
    ] as const;
    for (const [injectedResponse, message] of cases) {
      gateway.on(READ_RESOURCE, injectedResponse);
      expect(await tf.runExpectingFailure("apply", "-auto-approve")).toMatch(message);
    }
    expect(JSON.parse(tf.readStateText()).resources).toEqual(JSON.parse(stateBefore).resources);
  });

  const principals = [
    { name: "owner", spaces: ["default"] },
    { name: "stranger", spaces: ["theirs"] },
  ] as any;
  scenario(
    "a wrong token or endpoint plans no change",
    { principals },
    async ({ tf, host, cli, api, externalClient }) => {
      await tf.apply(buildResourceBlock());
      const validEnv = { ...tf.env };

      tf.env.TAKOFORM_TOKEN = host.getConnection("stranger").token;
      const expectedError = api === HOST_API_V2 ? /\(absence_unproven\)/ : /\(\w*principal\w*\).*theirs/;
      expect(await tf.applyExpectingFailure()).toMatch(expectedError);
      expect(await tf.runExpectingFailure("destroy", "-auto-approve", "-refresh=false")).toMatch(expectedError);

      const otherFixture = await createFixture(cli, { api });
      await otherFixture.externalClient.create("neighbour");
      Object.assign(tf.env, otherFixture.tf.env);
      const text = await tf.applyExpectingFailure().finally(() => otherFixture.close());
      expect(text).toContain("(absence_unproven)");
      expect(text).toContain(validEnv.TAKOFORM_ENDPOINT);
      expect(tf.readState()[RESOURCE_ADDRESS].uid).toBe((await externalClient.listResources())[0].uid);
    },
  );

  scenario(
    "a Resource that is being deleted is replaced after the delete completes",
    { gateway: true },
    async ({ tf, host, gateway, externalClient, takeMutations }) => {
      await tf.apply(buildResourceBlock());
      const { uid } = tf.readState()[RESOURCE_ADDRESS];
      const pausedOperation = host.faults.holdOperation({ action: "delete" });
      await externalClient.startDelete(uid);
      expect((await tf.plan()).actions).toEqual({ [RESOURCE_ADDRESS]: "replace" });
      gateway.on(READ_OPERATION, ({ forward }) => forward().finally(pausedOperation.release));
      takeMutations();
      await tf.apply();
      expect(takeMutations().map(({ method }) => method)).toEqual(["POST"]);
      expect(tf.readState()[RESOURCE_ADDRESS].uid).not.toBe(uid);
    },
  );
});

scenario(
  "stale list pages cause no planned change and never reach state",
  { gateway: true },
  async ({ tf, gateway, takeMutations }) => {
    const [SOURCE_ADDRESS, CONSUMER_ADDRESS] = ["takoform_resource.source", "takoform_resource.user"];
    await tf.apply(
      buildResourceBlock(`count = 20\n name = "source\${count.index}"`, "source") +
        buildResourceBlock(
          `count = 20\n name = "user\${count.index}"\n spec = { from = try(${SOURCE_ADDRESS}[count.index].output.made, "") }\n replace_on_change = ["/from"]`,
          "user",
        ) +
        `data "takoform_resource" "named" { name = ${CONSUMER_ADDRESS}[0].name }
       data "takoform_resources" "listed" { name = ${CONSUMER_ADDRESS}[0].name }
       output "made" { value = [data.takoform_resource.named.output, data.takoform_resources.listed.resources[0].output_json] }`,
    );
    takeMutations();
    const staleFields = {
      phase: "pending",
      observedGeneration: 0,
      confirmed: null,
      observedAt: null,
      observed: {},
      output: {},
    };
    gateway.edit(LIST_RESOURCES, (page) => ({
      ...page,
      items: page.items.map((item) => ({ ...item, ...staleFields })),
    }));
    await tf.runSuccessfully("plan", "-detailed-exitcode");

    await tf.runSuccessfully("state", "rm", CONSUMER_ADDRESS);
    const importBlocks = Array.from(
      { length: 20 },
      (_, index) => `import {\n to = ${CONSUMER_ADDRESS}[${index}]\n id = "default/user${index}"\n}`,
    );
    tf.writeFile("imports.tf", importBlocks.join("\n"));
    await tf.runSuccessfully("apply", "-auto-approve");
    expect(Object.values(tf.readState()).filter(({ phase }) => phase === "pending")).toEqual([]);
    expect(takeMutations()).toEqual([]);
  },
);

describe("replacement", () => {
  const buildEntryBlock = (key) =>
    `resource "takoform_resource" "it" {\n form = "${ENTRY_FORM_URL}"\n name = "it"\n spec = { key = ${key}, value = "v" }\n}`;

  scenario("is planned when the name, prefix or Form changes", async ({ tf }) => {
    await tf.apply(buildResourceBlock(`name_prefix = "app-"`));
    const { name } = tf.readState()[RESOURCE_ADDRESS];
    expect(name).toMatch(/^app-[a-z0-9]{12}$/);
    for (const changedConfig of [
      buildResourceBlock(`name_prefix = "web-"`),
      buildResourceBlock(),
      buildEntryBlock('"k"'),
    ]) {
      expect((await tf.plan(changedConfig)).actions).toEqual({ [RESOURCE_ADDRESS]: "replace" });
    }
    expect((await tf.plan(buildResourceBlock(`name = "${name}"`))).actions).toEqual({ [RESOURCE_ADDRESS]: "update" });
    await tf.apply(buildResourceBlock(`name_prefix = "web-"\n lifecycle { create_before_destroy = true }`));
    expect(tf.readState()[RESOURCE_ADDRESS].name).toMatch(/^web-/);
  });

  scenario(
    "is planned when the space argument changes, and not when the default Space changes",
    { principals: [{ name: "me", spaces: ["default", "second"] }] },
    async ({ tf }) => {
      await tf.apply(buildResourceBlock());
      expect((await tf.plan(buildResourceBlock(`space = "second"`))).actions).toEqual({
        [RESOURCE_ADDRESS]: "replace",
      });

      tf.env.TAKOFORM_SPACE = "second";
      const { actions, warnings } = await tf.plan(buildResourceBlock());
      expect(actions).toEqual({});
      expect(warnings).toMatch(/\(outside_default_space\).*default\/it.*second/);
    },
  );

  scenario("is planned when an immutable field changes or is unknown", async ({ tf }) => {
    await tf.apply(buildEntryBlock('"a"'));
    expect((await tf.plan(buildEntryBlock('"b"'))).actions).toEqual({ [RESOURCE_ADDRESS]: "replace" });
    await tf.apply(buildResourceBlock("", "other") + buildEntryBlock("takoform_resource.other.uid"));
    expect(tf.readState()[RESOURCE_ADDRESS]).toMatchObject({
      generation: 1,
      spec: { key: tf.readState()["takoform_resource.other"].uid },
    });
  });

  scenario(
    "is planned for a configuration change under replace_on_change, and never for drift",
    async ({ tf, externalClient }) => {
      const buildConfig = (key, pointers = '["/key"]') =>
        buildResourceBlock(`spec = { key = "${key}" }\n replace_on_change = ${pointers}`);
      await tf.apply(buildConfig("applied"));
      const { uid } = tf.readState()[RESOURCE_ADDRESS];
      await externalClient.update(uid, { key: "drifted" });
      expect((await tf.plan()).actions).toEqual({ [RESOURCE_ADDRESS]: "update" });
      expect((await tf.plan(buildConfig("applied", '[""]'))).actions).toEqual({ [RESOURCE_ADDRESS]: "update" });
      expect((await tf.plan(buildConfig("edited"))).actions).toEqual({ [RESOURCE_ADDRESS]: "replace" });

      // A configuration that matches the drift plans no change. Later drift must not count as a configuration change.
      await tf.apply(buildConfig("drifted"));
      await externalClient.update(uid, { key: "again" });
      await tf.apply();
      expect(tf.readState()[RESOURCE_ADDRESS].uid).toBe(uid);
    },
  );

  scenario(
    "an unknown name plans an update, and the apply fails before any mutation if the name differs",
    async ({ tf, takeMutations }) => {
      const buildConfig = (name, revision) =>
        `resource "terraform_data" "name" {\n input = "${name}"\n triggers_replace = ${revision}\n}\n${buildResourceBlock("name = terraform_data.name.output")}`;
      await tf.apply(buildConfig("a", 1));
      takeMutations();
      expect(await tf.apply(buildConfig("a", 2))).toMatch(/\(identity_unknown_until_apply\).* name = /);
      expect((await tf.write(buildConfig("b", 3)).run("apply", "-auto-approve")).code).toBe(1);
      expect(takeMutations()).toEqual([]);
      expect((await tf.plan()).actions).toEqual({ [RESOURCE_ADDRESS]: "replace" });
    },
  );
});
