// Interfaces on Takoform v1, through both data sources and the command.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { extractFencedBlocks } from "../docs/pages";
import { ANYTHING_FORM_URL, SITE_FORM_URL, scenario, waitUntil } from "../support/scenario";

const api = "takoform.com/v1" as const;
const HTTP_ORIGIN = "https://edge.forms.takoform.com/interfaces/http-origin/2.0.0";
const READER = "https://interfaces.test.example/reader/1.0.0";
const interfaces = { [SITE_FORM_URL]: [HTTP_ORIGIN], [ANYTHING_FORM_URL]: [READER] };
const buildInterfaceBlock = (name, body = "", label = "it") =>
  `data "takoform_interface" "${label}" {\n name = "${name}"\n ${body}\n}\n`;
const buildSiteSeed = (name) => ({ form: SITE_FORM_URL, name, spec: { files: { "index.html": name } } });

scenario(
  "the guide's consumer, with a read-only token, waits for the site of another team",
  { api },
  async ({ tf: producer, createWorkspace, host, requests }) => {
    const guide = readFileSync(join(__dirname, "../../docs/guides/interfaces.md"), "utf8");
    const [producerModule, consumerModule] = extractFencedBlocks(guide, "hcl");
    const { token } = host.getReadOnlyConnection();
    const consumer = createWorkspace().write(consumerModule);
    consumer.env.TAKOFORM_TOKEN = token;
    const consumerApply = await consumer.start("apply", "-auto-approve");
    await waitUntil(() => requests.some(({ query }) => query.name === "shop"));
    await producer.apply(producerModule);
    expect((await consumerApply.done).code).toBe(0);

    const { uid, output } = producer.readState()["takoform_static_site.shop"];
    expect(consumer.readOutputs().shop_url).toBe(output.url);
    expect(consumer.readStateText()).not.toContain(uid);
    expect(consumer.readStateText()).not.toContain(token);
    expect(requests.filter(({ query }) => "space" in query)).toEqual([]);
  },
);

scenario(
  "both data sources and the command read Interface URLs, and expose no UID",
  { api, interfaces },
  async ({ tf, host }) => {
    const [site] = host.seed([buildSiteSeed("site")]);
    const [thing] = host.seed([{ form: ANYTHING_FORM_URL, name: "thing", spec: { out: { resourceUid: site.uid } } }]);
    await tf.apply(
      buildInterfaceBlock("http-origin", 'version = "2.0.0"', "short") +
        buildInterfaceBlock(READER, 'resource_kind = "Anything"\n resource_name = "thing"', "exact") +
        'data "takoform_interfaces" "all" {}',
    );
    const state = tf.readState();
    expect(state["data.takoform_interface.short"]).toMatchObject({
      ...{ name: "http-origin", resource_kind: "StaticSite", resource_name: "site", origin: "host" },
      values: { url: site.output.url },
    });
    expect(state["data.takoform_interface.exact"]).toMatchObject({
      version: "1.0.0",
      values_json: '{"made":"from-thing"}',
    });
    const expectedNames = ["http.request", HTTP_ORIGIN, READER];
    expect(state["data.takoform_interfaces.all"].interfaces.map(({ name }) => name)).toEqual(expectedNames);

    const { stdout } = await tf.runTakoform("interfaces", "--json");
    expect(JSON.parse(stdout).map(({ name }) => name)).toEqual(expectedNames);
    expect((await tf.runTakoform("interfaces", "http-origin")).stdout).toContain(HTTP_ORIGIN);
    expect(stdout + tf.readStateText()).not.toMatch(new RegExp(`${site.uid}|${thing.uid}|${thing.lastOperation}`));
  },
);

scenario(
  "each invalid read on Takoform v1 has its own diagnostic",
  { api, interfaces },
  async ({ tf, host, requests }) => {
    host.seed([buildSiteSeed("a"), buildSiteSeed("b")]);
    const blocksByCode = {
      interface_ambiguous_resource: [HTTP_ORIGIN, ""],
      interface_not_provided: ["message-queue", ""],
      interface_not_found: [READER, ""],
      space_is_not_principal: [HTTP_ORIGIN, 'space = "other"'],
    };
    const blocks = Object.entries(blocksByCode).map(([code, [name, body]]) => buildInterfaceBlock(name, body, code));
    const text = await tf.planExpectingFailure(blocks.join(""));
    for (const code of Object.keys(blocksByCode)) expect(text).toContain(`(${code})`);

    requests.length = 0;
    tf.env.TAKOFORM_SPACE = undefined;
    expect(await tf.planExpectingFailure(buildInterfaceBlock(HTTP_ORIGIN))).toContain("(missing_space)");
    expect(requests).toEqual([]);
  },
);
