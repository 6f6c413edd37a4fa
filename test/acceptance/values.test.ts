import { stringifyJson } from "../../src/json";
import { READ_RESOURCE } from "../support/gateway";
import { ANYTHING_FORM_URL, HOST_API_V2, RESOURCE_ADDRESS, buildResourceBlock, scenario } from "../support/scenario";

describe("dynamic values", () => {
  scenario("collections keep their configured types", async ({ tf, externalClient }) => {
    await tf.apply(
      buildResourceBlock(
        `spec = { set = toset(["b", "a"]), list = tolist([1, 2]), map = tomap({ k = "v" }), none = slice(tolist(["x"]), 0, 0), n = 1 }`,
      ),
    );
    const { uid, raw } = tf.readState()[RESOURCE_ADDRESS];
    expect(raw.spec.type[1]).toEqual({
      set: ["set", "string"],
      list: ["list", "number"],
      map: ["map", "string"],
      none: ["list", "string"],
      n: "number",
    });

    await externalClient.update(uid, { set: ["a", "b"], list: [1, 2], map: { k: "v" }, none: [], n: 2 });
    await tf.runSuccessfully("apply", "-refresh-only", "-auto-approve");
    expect(tf.readState()[RESOURCE_ADDRESS].raw.spec).toEqual({
      type: raw.spec.type,
      value: { ...raw.spec.value, n: 2 },
    });
  });

  scenario("a change of a value's type is one in-place update", async ({ tf, takeMutations }) => {
    await tf.apply(buildResourceBlock(`spec = { items = ["a", { b = 1 }], size = 1 }`));
    const { uid } = tf.readState()[RESOURCE_ADDRESS];
    takeMutations();
    await tf.apply(buildResourceBlock(`spec = { items = ["a", { b = 1, c = [] }], size = { min = 1 } }`));
    expect(takeMutations().map(({ method }) => method)).toEqual(["PUT"]);
    expect(tf.readState()[RESOURCE_ADDRESS]).toMatchObject({ uid, generation: 2, spec: { size: { min: 1 } } });
  });

  scenario("numbers are exact in both directions", { gateway: true }, async ({ tf, api, gateway, takeMutations }) => {
    gateway.on(READ_RESOURCE, async ({ forward }) => {
      const { json, ...upstreamResponse } = await forward();
      return { ...upstreamResponse, body: stringifyJson(json).replaceAll('"one":1', '"one":1.0') };
    });
    const [c, d] = api === HOST_API_V2 ? ["9007199254740993", "9223372036854775808"] : ["9007199254740991", "5e-324"];
    const expectedJson = `{"a":0.1,"b":1e+21,"c":${c},"d":${d},"e":-0.5,"one":1}`;
    await tf.apply(buildResourceBlock(`spec = { out = { a = 0.1, b = 1e21, c = ${c}, d = ${d}, e = -0.5, one = 1 } }`));
    expect(takeMutations()[0].bodyText).toContain(expectedJson);
    expect(stringifyJson(tf.readState()[RESOURCE_ADDRESS].spec.out)).toBe(expectedJson);
    expect(stringifyJson(tf.readState()[RESOURCE_ADDRESS].output.value)).toBe(expectedJson);
    if (api === HOST_API_V2) {
      await tf.apply(buildResourceBlock(`spec = { third = 1 / 3 }`));
      expect(takeMutations()[0].bodyText).toMatch(/"third":0\.3{100}/);
    } else {
      for (const number of ["1 / 3", "9007199254740993"])
        expect(await tf.applyExpectingFailure(buildResourceBlock(`spec = { n = ${number} }`))).toMatch(
          /\(number_would_be_rounded\).*spec\.n/,
        );
      expect(takeMutations()).toEqual([]);
    }
    expect(await tf.planExpectingFailure(buildResourceBlock(`spec = { huge = 1e400 }`))).toMatch(
      /\(invalid_spec_value\).*spec\.huge/,
    );
  });

  scenario("null, empty and absent are different", async ({ tf, takeMutations }) => {
    await tf.apply(buildResourceBlock(`spec = { a = null, b = {}, c = [], d = "" }`));
    expect(takeMutations()[0].body.spec).toEqual({ a: null, b: {}, c: [], d: "" });
    await tf.apply(buildResourceBlock(`spec = { b = {}, c = [], d = "" }`));
    expect(takeMutations().map(({ bodyText }) => bodyText)).toEqual(['{"spec":{"b":{},"c":[],"d":""}}']);
    await tf.apply(buildResourceBlock());
    expect(takeMutations().map(({ bodyText }) => bodyText)).toEqual(['{"spec":{}}']);
    expect((await tf.plan(buildResourceBlock("spec = {}"))).actions).toEqual({});
  });

  scenario("a spec that is not an object is rejected with a hint", async ({ tf, requests }) => {
    expect(await tf.write(buildResourceBlock(`spec = jsonencode({ a = 1 })`)).runExpectingFailure("validate")).toMatch(
      /\(invalid_attribute_value\).*spec = jsonencode.*jsondecode\(\)/,
    );
    expect(await tf.planExpectingFailure(buildResourceBlock(`spec = [1]`))).toMatch(
      /\(invalid_attribute_value\).*spec = \[1\]/,
    );
    expect(requests).toEqual([]);
  });

  scenario("special keys, Unicode, a BOM and CRLF are preserved in a round trip", async ({ tf, externalClient }) => {
    tf.writeFile("page.html", `\uFEFF${"<p>line</p>\r\n".repeat(40)}`);
    await tf.apply(
      buildResourceBlock(
        `spec = { out = { "__proto__" = { x = 1 }, "a.b" = 2, "10" = 3, "蛸 🐙" = "é", page = file("page.html") } }`,
      ),
    );
    const [{ spec }] = await externalClient.listResources();
    const page = JSON.stringify(`\uFEFF${"<p>line</p>\r\n".repeat(40)}`);
    const expected = `{"10":3,"__proto__":{"x":1},"a.b":2,"page":${page},"蛸 🐙":"é"}`;
    expect(stringifyJson(spec.out)).toBe(expected);
    expect(stringifyJson(tf.readState()[RESOURCE_ADDRESS].output.value)).toBe(expected);
  });

  scenario("text from the Host that is not in NFC can be read", async ({ tf, externalClient }) => {
    const uid = await externalClient.create("it", { "e\u0301": "a\u0300" });
    await tf.apply(`data "takoform_resource" "it" { uid = "${uid}" }`);
    expect(tf.readState()["data.takoform_resource.it"].spec).toEqual({ é: "à" });
  });
});

describe("unknown values", () => {
  scenario("are planned at any depth, and never previewed", async ({ tf, api, requests }) => {
    await tf
      .write(
        buildResourceBlock("", "other") +
          buildResourceBlock(`spec = { target = "x-\${takoform_resource.other.uid}" }`, "nested") +
          buildResourceBlock(`spec = takoform_resource.other.output`, "whole") +
          buildResourceBlock(`name = takoform_resource.other.output.made`, "named"),
      )
      .runSuccessfully("plan");
    expect(requests.filter(({ path }) => path.endsWith("/previews")).map(({ body }) => body.input.name)).toEqual(
      api === HOST_API_V2 ? ["other"] : [],
    );
    await tf.apply();
    const state = tf.readState();
    expect(state["takoform_resource.nested"].spec.target).toBe(`x-${state["takoform_resource.other"].uid}`);
    expect(state["takoform_resource.whole"].spec.made).toBe("from-other");
    expect(state["takoform_resource.named"].name).toBe("from-other");
  });

  scenario(
    "in the provider block cause no request and no fallback to the environment",
    async ({ tf, connection, requests }) => {
      const buildConfig = (revision) => `
      resource "terraform_data" "host" {
        input            = "${connection.endpoint}"
        triggers_replace = ${revision}
      }
      provider "takoform" { endpoint = terraform_data.host.output }
      ${buildResourceBlock()}`;
      expect((await tf.plan(buildConfig(1))).actions[RESOURCE_ADDRESS]).toBe("create");
      expect(requests).toEqual([]);
      await tf.apply();

      requests.length = 0;
      expect((await tf.plan(buildConfig(2))).actions).toEqual({ "terraform_data.host": "replace" });
      expect(requests).toEqual([]);
    },
  );

  scenario("validate and the schema need no Host", async ({ tf }) => {
    Object.assign(tf.env, { TAKOFORM_ENDPOINT: undefined, TAKOFORM_TOKEN: undefined, TAKOFORM_SPACE: undefined });
    await tf.write(buildResourceBlock()).runSuccessfully("validate");
    const [schema] = Object.values<any>(
      JSON.parse((await tf.runSuccessfully("providers", "schema", "-json")).stdout).provider_schemas,
    );
    expect(Object.keys(schema.resource_schemas)).toHaveLength(21);
    expect(schema.resource_schemas.takoform_interface).toBeUndefined();
  });
});

describe("computed values", () => {
  scenario("observations that change on every read plan no change", { gateway: true }, async ({ tf, gateway }) => {
    let readCount = 0;
    gateway.edit(READ_RESOURCE, (json) => ({
      ...json,
      observed: { reads: ++readCount },
      observedAt: new Date(readCount).toISOString(),
    }));
    await tf.apply(buildResourceBlock("spec = { a = 1 }"));
    await tf.write(buildResourceBlock("spec = { a = 2 }")).runSuccessfully("plan", "-out=plan");
    const [{ change }] = JSON.parse((await tf.runSuccessfully("show", "-json", "plan")).stdout).resource_changes;
    expect(change.after_unknown).toMatchObject({ generation: true, observed: true, observed_at: true });
    expect(change.after.uid).toBe(tf.readState()[RESOURCE_ADDRESS].uid);
    await tf.apply();
  });

  scenario("an update does not cascade", async ({ tf, takeMutations }) => {
    const buildConfig = (a) =>
      buildResourceBlock(`spec = { a = ${a} }`, "a") +
      buildResourceBlock("spec = { of = takoform_resource.a.uid, made = takoform_resource.a.output.made }", "b");
    await tf.apply(buildConfig(1));
    takeMutations();
    expect((await tf.plan(buildConfig(2))).actions).toEqual({
      "takoform_resource.a": "update",
      "takoform_resource.b": "update",
    });
    await tf.apply();
    expect(takeMutations().map(({ body }) => body)).toEqual([{ spec: { a: 2 } }]);
  });

  scenario("an edit that affects only Terraform-side values sends no update", async ({ tf, takeMutations }) => {
    await tf.apply(buildResourceBlock(`spec = { a = ["x"] }`));
    takeMutations();
    await tf.apply(
      buildResourceBlock(`spec = { a = tolist(["x"]) }\n replace_on_change = ["/a"]\n timeouts { create = "1m" }`),
    );
    expect(takeMutations()).toEqual([]);
    expect(tf.readState()[RESOURCE_ADDRESS]).toMatchObject({ generation: 1, timeouts: { create: "1m" } });
    expect(tf.readState()[RESOURCE_ADDRESS].raw.spec.type[1].a).toEqual(["list", "string"]);
  });

  scenario(
    "outputs are read after the Operation ends, in three requests",
    { completeBeforeResponse: false, capabilities: { previews: false } },
    async ({ tf, requests }) => {
      await tf
        .write(`${buildResourceBlock()} output "made" { value = ${RESOURCE_ADDRESS}.output.made }`)
        .runSuccessfully("apply", "-auto-approve");
      expect(tf.readOutputs().made).toBe("from-it");
      const lifecycleRequests = requests.filter(
        ({ path, query }) => /resources|operations/.test(path) && !query.space && !query.name,
      );
      expect(lifecycleRequests.map(({ method, path }) => `${method} ${/resources|operations/.exec(path)}`)).toEqual([
        "POST resources",
        "GET operations",
        "GET resources",
      ]);
      expect(lifecycleRequests[0].body.form).toBe(ANYTHING_FORM_URL);
    },
  );
});
