// The Host returns a secret in a response. Each value in state or in a request must be either unaltered or omitted.
import { READ_RESOURCE } from "../support/gateway";
import {
  ENTRY_FORM_URL,
  HOST_API_V2,
  RESOURCE_ADDRESS,
  SITE_FORM_URL,
  buildResourceBlock,
  cliSupports,
  scenario,
} from "../support/scenario";

const TOKEN = "canary-token-7f3a9c";
const options = {
  needs: cliSupports.writeOnly,
  gateway: true,
  principals: [{ name: "me", spaces: ["default"], tokens: [TOKEN] }],
};
const buildPrivateInputs = (password, version = 1) =>
  `private_inputs_wo = { PASSWORD = "${password}" }\n private_inputs_wo_version = ${version}`;
const buildConsumerBlock = (value) => buildResourceBlock(`spec = { value = ${value} }`, "user");
const overrideOutput = (gateway, output) =>
  gateway.edit(READ_RESOURCE, (json) => (json.name === "user" ? json : { ...json, output }));

describe("a private input is not treated as a leaked secret", () => {
  scenario("when the name or the spec contains the same text", options, async ({ tf, gateway }) => {
    overrideOutput(gateway, { url: "https://storefront-db.example/europe-west" });
    const buildConfig = (revision) =>
      buildResourceBlock(
        `name = "storefront-db"\n spec = { region = "europe-west", edition = ${revision} }\n private_inputs_wo = { PASSWORD = "storefront", OTHER = "europe-west" }`,
      );
    for (const revision of [1, 2])
      expect(
        await tf.apply(buildConfig(revision) + buildConsumerBlock(`${RESOURCE_ADDRESS}.output.url`)),
      ).not.toContain("Warning");
    expect(tf.readState()["takoform_resource.user"].spec).toEqual({
      value: "https://storefront-db.example/europe-west",
    });
  });

  scenario("when the output contained the text before the input was first sent", options, async ({ tf, gateway }) => {
    overrideOutput(gateway, { owner: "administrator" });
    await tf.apply(buildResourceBlock(buildPrivateInputs("first-password")));
    await tf.apply(buildResourceBlock(buildPrivateInputs("administrator", 2)));
    await tf.apply(buildResourceBlock(`${buildPrivateInputs("administrator", 2)}\n spec = { a = 1 }`));
    expect(tf.readState()[RESOURCE_ADDRESS].output).toEqual({ owner: "administrator" });
  });
});

describe("a leaked secret in the output", () => {
  scenario(
    "is omitted and reported by every plan, until a rotation shows that its pointer has no secret",
    options,
    async ({ tf, gateway }) => {
      const secret = "the-password";
      overrideOutput(gateway, {
        url: "kept",
        db: { dsn: `db://${secret}`, port: 1 },
        list: ["a", secret],
        keyed: { [secret]: 1 },
      });
      await tf.apply(buildResourceBlock(buildPrivateInputs(secret)));
      expect(tf.readState()[RESOURCE_ADDRESS].output).toEqual({ url: "kept", db: { port: 1 } });
      expect(tf.readStateText() + tf.readState()[RESOURCE_ADDRESS].privateState).not.toContain(secret);
      for (const refresh of ["-refresh=true", "-refresh=false"])
        expect((await tf.plan(undefined, refresh)).warnings).toMatch(
          /\/output\/db\/dsn, \/output\/keyed, \/output\/list/,
        );
      expect(
        await tf.planExpectingFailure(
          buildResourceBlock(buildPrivateInputs(secret)) + buildConsumerBlock(`${RESOURCE_ADDRESS}.output.db.dsn`),
        ),
      ).toContain('named "dsn"');

      overrideOutput(gateway, { db: { dsn: "db://clean" } });
      await tf.apply(
        buildResourceBlock(buildPrivateInputs("the-next-password", 2)) +
          buildConsumerBlock(`${RESOURCE_ADDRESS}.output.db.dsn`),
      );
      expect(tf.readState()["takoform_resource.user"].spec).toEqual({ value: "db://clean" });
    },
  );

  scenario(
    "that first appears in a refresh is removed by the next apply, which sends no mutation",
    options,
    async ({ tf, gateway, takeMutations }) => {
      await tf.apply(buildResourceBlock(buildPrivateInputs("the-password")));
      takeMutations();
      overrideOutput(gateway, { dsn: "db://the-password" });
      await tf.applyExpectingFailure(
        buildResourceBlock(buildPrivateInputs("the-password")) + buildConsumerBlock(`${RESOURCE_ADDRESS}.output.dsn`),
      );
      await tf.apply(buildResourceBlock(buildPrivateInputs("the-password")));
      expect([tf.readState()[RESOURCE_ADDRESS].output, takeMutations()]).toEqual([{}, []]);
    },
  );

  scenario(
    "fails the apply when the plan showed the member as known",
    options,
    async ({ tf, gateway, takeMutations }) => {
      const buildSiteBlock = (page, extraBlocks = "") =>
        `resource "takoform_resource" "it" {\n form = "${SITE_FORM_URL}"\n name = "it"\n spec = { files = { "index.html" = "${page}" } }\n}\n${extraBlocks}`;
      await tf.apply(buildSiteBlock("one"));
      await tf
        .write(buildSiteBlock("two", buildConsumerBlock(`${RESOURCE_ADDRESS}.output.url`)))
        .runSuccessfully("plan", "-out=plan");
      overrideOutput(gateway, { url: `https://example.test/?token=${TOKEN}` });
      takeMutations();
      expect(await tf.runExpectingFailure("apply", "plan")).toMatch(/\(output_differs_from_plan\).*"url"/);
      expect(takeMutations().map(({ method }) => method)).toEqual(["PUT"]);
      expect(tf.readState()[RESOURCE_ADDRESS]).toMatchObject({ generation: 2, tainted: false });
      expect(tf.readState()[RESOURCE_ADDRESS].output).toEqual({});
    },
  );

  scenario("is also omitted from data sources", options, async ({ tf, gateway }) => {
    await tf.apply(`resource "takoform_static_site" "it" {\n name = "it"\n files = { "index.html" = "${"x"}" }\n}`);
    const addLeakedToken = (json) => ({ ...json, output: { kept: 1, by: TOKEN } });
    gateway.edit(READ_RESOURCE, addLeakedToken);
    gateway.edit(/^GET .*\/resources\?/, (page) => ({ ...page, items: page.items.map(addLeakedToken) }));
    tf.writeFile(
      "data.tf",
      `
      data "takoform_resource" "it" { name = "it" }
      data "takoform_resources" "it" {}`,
    );
    expect(await tf.apply()).toContain("(secret_in_response)");
    expect(tf.readState()["data.takoform_resource.it"].output).toEqual({ kept: 1 });
    expect(tf.readStateText()).not.toMatch(new RegExp(`${TOKEN}|redacted`));
  });

  scenario(
    "is also omitted from a declaration of the Interface routes",
    { ...options, api: HOST_API_V2 },
    async ({ tf, host, gateway }) => {
      host.seed([{ form: SITE_FORM_URL, name: "it", spec: { files: { "index.html": "x" } } }]);
      gateway.edit(/interfaces\/http/, (json) => ({ ...json, values: { kept: 1, by: TOKEN } }));
      expect(await tf.apply(`data "takoform_interface" "it" { name = "http.request" }`)).toContain(
        "(secret_in_response)",
      );
      expect(tf.readState()["data.takoform_interface.it"].values).toEqual({ kept: 1 });
      expect(tf.readStateText()).not.toMatch(new RegExp(`${TOKEN}|redacted`));

      gateway.edit(/interfaces\/http/, (json) => ({ ...json, resourceUri: `https://example.test/${TOKEN}` }));
      expect(await tf.planExpectingFailure()).toMatch(/\(interface_invalid_declaration\).*resourceUri/);
    },
  );
});

describe("a token in the spec", () => {
  scenario(
    "that was added externally is never overwritten by an update that does not show it",
    options,
    async ({ tf, externalClient, takeMutations }) => {
      const buildConfig = (a, extraArguments = "") =>
        buildResourceBlock(`spec = { a = ${a} }\n lifecycle { ignore_changes = [spec.note] }\n ${extraArguments}`);
      await tf.apply(buildConfig(1));
      const [uid] = tf.listUids();
      await externalClient.update(uid, { a: 1, note: `Bearer ${TOKEN}` });
      takeMutations();
      expect(await tf.apply(buildConfig(1, `wait_for = { "/ready" = true }`))).toContain("/spec/note");
      for (const refresh of ["-refresh=true", "-refresh=false"])
        expect(await tf.applyExpectingFailure(buildConfig(2), refresh)).toMatch(/\(token_in_remote_spec\).*spec\.note/);
      expect([takeMutations(), tf.readStateText().includes(TOKEN)]).toEqual([[], false]);

      await externalClient.update(uid, { a: 1 });
      await tf.apply(buildConfig(2));
    },
  );

  scenario(
    "is not propagated as null from a typed attribute, and does not block a destroy",
    options,
    async ({ tf, externalClient, takeMutations }) => {
      const TYPED_ADDRESS = "takoform_key_value_entry.it";
      await tf.apply(
        `resource "takoform_key_value_entry" "it" {\n name = "it"\n key = "k"\n value = "v"\n lifecycle { ignore_changes = [value] }\n}\n${buildConsumerBlock(`${TYPED_ADDRESS}.value`)}`,
      );
      await externalClient.update(tf.readState()[TYPED_ADDRESS].uid, { key: "k", value: TOKEN });
      takeMutations();
      expect(await tf.applyExpectingFailure()).toMatch(/\(token_in_remote_spec\).* value of default\//);
      expect(takeMutations()).toEqual([]);
      await tf.destroy();
    },
  );

  scenario("causes no warning when the configuration contains it", options, async ({ tf, externalClient }) => {
    const entryBlock = `resource "takoform_resource" "it" {\n form = "${ENTRY_FORM_URL}"\n name = "it"\n spec = { key = "k", value = "${TOKEN}" }\n}`;
    await tf.apply(entryBlock);
    await externalClient.update(tf.listUids()[0], { key: "k", value: TOKEN });
    expect(await tf.plan()).toEqual({ actions: {}, warnings: "" });
  });
});
