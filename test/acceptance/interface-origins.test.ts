// Interface behaviour that is the same for both origins: the Host's Interface routes and the Form definition.
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createClients } from "../../src/client";
import { systemClock } from "../../src/http/clock";
import { buildHtmlResponse } from "../support/gateway";
import { buildCustomDefinition } from "../support/custom-forms";
import {
  ENTRY_FORM_URL,
  HOST_API_V2,
  cliSupports,
  createFixture,
  scenario,
  testEachCombination,
  waitUntil,
} from "../support/scenario";
import { installation, createTempDirectory } from "../support/workspace";

const DATA_ADDRESS = "data.takoform_interface.it";
const TOPIC_FORM_URL = "https://forms.test.example/Topic";
const buildInterfaceBlock = (body = "", name = "topic.send") =>
  `data "takoform_interface" "it" {\n name = "${name}"\n ${body}\n}\n`;
const buildSelectorBlock = (name, extraArguments = "") =>
  buildInterfaceBlock(`resource_kind = "Topic"\n resource_name = "${name}"\n ${extraArguments}`);
const buildTopicSeed = (name, spec = {}, version = 1, space?) => ({
  form: `${TOPIC_FORM_URL}/${version}`,
  name,
  space,
  spec: { port: 7, ...spec },
});

function buildTopicDefinition(version) {
  const openSchema = { type: "object" };
  const inputs = [
    { name: "address", source: "output", pointer: "/address" },
    { name: "extra", source: "output", pointer: "/extra" },
    { name: "revision", source: "literal", value: null },
  ];
  const audience = { name: "topic.audience", version: "1", inputs: [{ name: "uri", source: "resource_uri" }] };
  const identity = {
    url: `${TOPIC_FORM_URL}/${version}`,
    kind: "Topic",
    typeName: "takoform_topic",
    version: `${version}.0.0`,
  };
  const interfaces = [{ name: "topic.send", version: `${version}`, document: { title: "Topic" }, inputs }, audience];
  return JSON.stringify({
    ...JSON.parse(buildCustomDefinition(openSchema)),
    ...identity,
    output: openSchema,
    interfaces,
  });
}

/** The first principal has the Space "default". On takoform.com/v1, the Space "second" needs its own Principal. */
const buildPrincipals = (api): any =>
  api === HOST_API_V2
    ? [{ name: "second", spaces: ["default", "second"] }]
    : ["default", "second"].map((name) => ({ name, spaces: [name] }));
const filterReads = (requests) => requests.filter(({ path }) => !/well-known|\/(me|forms)$/.test(path));
const isInterfaceRead = ({ path }) => /\/(interfaces|resources)\b/.test(path);

/** Only Host API v2 has the Interface routes. Without them, the scenario runs on both protocols. */
function defineTopicScenario(title, interfaceRoutes, body) {
  testEachCombination(title, { api: interfaceRoutes ? HOST_API_V2 : undefined }, async (cli, api) => {
    const formsDir = createTempDirectory("forms");
    cpSync(join(__dirname, "../support/forms"), formsDir, { recursive: true });
    for (const version of [1, 2]) writeFileSync(join(formsDir, `topic-${version}.json`), buildTopicDefinition(version));
    const fixture = await createFixture(cli, {
      api,
      formsDir,
      interfaceRoutes,
      gateway: true,
      principals: buildPrincipals(api),
      forms: { Topic: { output: { address: "amqp://{/name}.example:{/spec/port}", extra: "{/spec}" } } },
    });
    for (const version of [1, 2])
      fixture.tf.writeFile(`takoform-forms/topic-${version}.json`, buildTopicDefinition(version));
    await body({ ...fixture, formsDir }).finally(() => fixture.close());
  });
}

describe.each([
  ["host", true],
  ["definition", false],
])("from the %s", (origin, hasRoutes) => {
  defineTopicScenario(
    "a read is scoped to one Space and stores only the projection",
    hasRoutes,
    async ({ tf, host, api, requests }) => {
      tf.env.TAKOFORM_TOKEN = host.getConnection("second").token;
      const [, { uid, lastOperation }] = host.seed([buildTopicSeed("a"), buildTopicSeed("b", {}, 1, "second")]);
      await tf.write(buildInterfaceBlock('space = "second"')).runSuccessfully("plan", "-out=saved");
      await tf.runSuccessfully("apply", "saved");
      expect(tf.readState()[DATA_ADDRESS]).toMatchObject({
        origin,
        space: "second",
        version: "1",
        resource_name: "b",
        form_kind: "Topic",
        document: { title: "Topic" },
        values: { address: "amqp://b.example:7", revision: null },
      });
      const stored = tf.readStateText() + (await tf.runSuccessfully("show", "-json", "saved")).stdout;
      expect(stored).not.toMatch(new RegExp(`${uid}|${lastOperation}|"(generation|phase|spec)"`));
      const reads = filterReads(requests.splice(0));
      const spaceQuery = api === HOST_API_V2 ? { space: "second" } : {};
      expect(reads.map(({ query }) => query)).toEqual(
        hasRoutes
          ? [{ space: "second" }]
          : [1, 2].map(() => ({ ...spaceQuery, form: expect.stringContaining(TOPIC_FORM_URL) })),
      );

      tf.env.TAKOFORM_SPACE = undefined;
      expect(await tf.planExpectingFailure(buildInterfaceBlock())).toMatch(/\(missing_space\).*TAKOFORM_SPACE/);
      expect(requests).toEqual([]);
    },
  );

  defineTopicScenario(
    "an ambiguous read lists its candidates, and a selector resolves it",
    hasRoutes,
    async ({ tf, host, requests }) => {
      host.seed([buildTopicSeed("b"), buildTopicSeed("a"), buildTopicSeed("c", {}, 2)]);
      expect(await tf.planExpectingFailure(buildInterfaceBlock())).toMatch(
        /\(interface_ambiguous_version\).*topic.send@2 of Topic\/c/,
      );
      expect(await tf.planExpectingFailure(buildInterfaceBlock('version = "1"'))).toMatch(
        /\(interface_ambiguous_resource\).*default: topic.send@1 of Topic\/a topic.send@1 of Topic\/b (?!topic).*resource_kind/,
      );
      await tf.write(buildInterfaceBlock('version = "2"')).runSuccessfully("plan");
      requests.length = 0;
      await tf
        .write(
          buildInterfaceBlock('count = 3\n resource_kind = "Topic"\n resource_name = ["a", "b", "c"][count.index]'),
        )
        .runSuccessfully("plan");
      expect(filterReads(requests)).toHaveLength(3);
    },
  );

  defineTopicScenario(
    "a missing declaration is reported, or polled for when a read timeout is set",
    hasRoutes,
    async ({ tf, host, requests }) => {
      host.seed([{ form: ENTRY_FORM_URL, name: "other-kind", spec: { key: "k", value: "v" } }]);
      expect(await tf.planExpectingFailure(buildSelectorBlock("other-kind"))).toMatch(
        /\(interface_not_found\).*topic.send of Topic\/other-kind.*depends_on/,
      );
      requests.length = 0;
      const apply = await tf
        .write(buildSelectorBlock("late", 'timeouts { read = "1m" }'))
        .start("apply", "-auto-approve");
      await waitUntil(() => requests.some(isInterfaceRead));
      host.seed([buildTopicSeed("late")]);
      await apply.done;
      expect(tf.readState()[DATA_ADDRESS].values.address).toBe("amqp://late.example:7");
    },
  );

  defineTopicScenario(
    "a value that violates the data-only policy is never exposed",
    hasRoutes,
    async ({ tf, host, connection, formsDir }) => {
      host.seed([buildTopicSeed("bad", { apiKey: "the-value" }), buildTopicSeed("good", { note: connection.token })]);
      const errorText = await tf.applyExpectingFailure(buildSelectorBlock("bad"));
      // The local Host's Interface routes omit the invalid declaration, so that origin reports it as missing.
      expect(errorText).toMatch(
        hasRoutes ? /\(interface_not_found\)/ : /\(interface_invalid_declaration\).*\/extra\/apiKey/,
      );
      const { text } = await tf
        .write('data "takoform_interfaces" "all" { name = "topic.send" }')
        .runSuccessfully("apply", "-auto-approve");
      const { stdout } = await tf.runTakoform("interfaces", "topic.send", "--json");
      const { interfaces } = createClients({ ...connection, formsDir });
      const listed = await interfaces.list({ name: "topic.send" });
      expect(errorText + text + tf.readStateText() + stdout).not.toMatch(new RegExp(`the-value|${connection.token}`));

      expect(tf.readState()["data.takoform_interfaces.all"].interfaces).toMatchObject([
        { resource_name: "good", origin },
      ]);
      expect(listed).toMatchObject([{ origin, values: { extra: { port: 7 } }, omitted: ["/values/extra/note"] }]);
      expect(JSON.parse(stdout)).toEqual(listed);
      expect(await interfaces.read({ name: "topic.send", resource: { kind: "Topic", name: "good" } })).toEqual(
        listed[0],
      );
      await expect(createClients({ ...connection, space: "" }).interfaces.list()).rejects.toMatchObject({
        code: "no_space",
      });
    },
  );

  const edgeOptions = { simulateEdge: true, interfaceRoutes: hasRoutes, needs: cliSupports.writeOnly };
  scenario(
    "a consumer waits for a Worker that another root module deploys",
    edgeOptions,
    async ({ tf: shop, createWorkspace, requests }) => {
      const guide = readFileSync(join(__dirname, "../../docs/guides/interfaces.md"), "utf8");
      const consumer = createWorkspace().write(/## On Host API v2\n[^]*?```hcl\n([^]*?)```/.exec(guide)![1]);
      const consumerApply = await consumer.start("apply", "-auto-approve");
      await waitUntil(() => requests.some(({ query }) => query.space));
      shop.copyExample("worker-app");
      shop.cwd = join(shop.dir, "shop");
      await shop.runSuccessfully("apply", "-auto-approve", "-var=api_key=a-key-of-the-shop");
      expect((await consumerApply.done).code).toBe(0);
      expect(consumer.readOutputs().shop_url).toBe(shop.readOutputs().url);
      expect(shop.listUids().filter((uid) => consumer.readStateText().includes(uid))).toEqual([]);
    },
  );
});

defineTopicScenario(
  "each reason why a definition yields no declaration is reported",
  false,
  async ({ tf, host, api, externalClient, gateway }) => {
    host.seed([buildTopicSeed("a"), buildTopicSeed("newer"), { ...buildTopicSeed("portless"), spec: {} }]);
    const pausedCreate = host.faults.holdOperation({ name: "new" });
    const created = externalClient.create("new", { port: 1 }, { form: `${TOPIC_FORM_URL}/1` });
    await pausedCreate.reached;
    gateway.edit(/name=newer/, (page) => ({
      ...page,
      items: page.items.map((item) => ({ ...item, form: `${TOPIC_FORM_URL}/3` })),
    }));
    const cases = [
      {
        block: buildInterfaceBlock("", "other.name"),
        code: api === HOST_API_V2 ? "interface_unknown_form" : "interface_not_provided",
        value: "other.name",
      },
      { block: buildSelectorBlock("newer"), code: "interface_unknown_form", value: "newer" },
      { block: buildSelectorBlock("new"), code: "interface_not_observed", value: " new " },
      { block: buildSelectorBlock("portless"), code: "interface_missing_output", value: "/address" },
    ];
    const audienceBlock = buildSelectorBlock("a").replace("send", "audience");
    if (api === HOST_API_V2) {
      cases.push({ block: audienceBlock, code: "interface_needs_host", value: '"resource_uri"' });
    } else {
      // takoform.com/v1 has no resource URI, so that input is null.
      await tf.apply(audienceBlock);
      expect(tf.readState()[DATA_ADDRESS].values).toEqual({ uri: null });
    }
    const text = await tf.planExpectingFailure(
      cases.map(({ block }, index) => block.replace('"it"', `"it${index}"`)).join(""),
    );
    for (const [index, { code, value }] of cases.entries()) {
      const errorText = text.split("Error:").find((part) => part.includes(`"it${index}"`));
      expect(errorText).toMatch(new RegExp(`\\(${code}\\).*${value}`));
    }
    pausedCreate.release();

    const pausedDelete = host.faults.holdOperation({ action: "delete" });
    await externalClient.startDelete(await created);
    await pausedDelete.reached;
    expect(await tf.planExpectingFailure(buildSelectorBlock("new"))).toContain("(interface_not_found)");
  },
);

scenario(
  "a discovery failure never falls back to the definition",
  { gateway: true, interfaceRoutes: false, clis: installation.clis.slice(0, 1) },
  async (fixture) => {
    const { gateway, connection, requests } = fixture;
    for (const path of [/takoform\/v1alpha2$/, /takoform$/]) {
      for (const injectedResponse of [
        buildHtmlResponse(401),
        buildHtmlResponse(403),
        buildHtmlResponse(200),
        { json: { features: {} } },
        buildHtmlResponse(302),
        buildHtmlResponse(503),
        "reset",
      ]) {
        gateway.clear();
        gateway.on(path, injectedResponse);
        const { interfaces } = createClients(connection, { clock: { ...systemClock, sleep: async () => {} } });
        await expect(interfaces.read({ name: "http.request" })).rejects.toMatchObject({ name: "TransportError" });
      }
      gateway.on(path, () => undefined);
      const shortTimeoutClock = {
        ...systemClock,
        sleep: async () => {},
        setTimer: (_, callback) => systemClock.setTimer(300, callback),
      };
      await expect(createClients(connection, { clock: shortTimeoutClock }).interfaces.list()).rejects.toMatchObject({
        fault: "unreachable",
      });
    }
    expect(requests.filter(({ path }) => !path.includes("well-known"))).toEqual([]);
  },
);
