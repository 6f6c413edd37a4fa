import { once } from "node:events";
import { createServer } from "node:http";
import { HOST_API_V2, SITE_FORM_URL, scenario } from "../support/scenario";

const READ_INTERFACE = /interfaces\/http\.request/;
const LIST_INTERFACES = /interfaces\?/;
/** For scenarios that edit the responses of the v1alpha Interface routes. */
const routeOptions = { api: HOST_API_V2, gateway: true };
const DATA_ADDRESS = "data.takoform_interface.it";
const buildInterfaceBlock = (body = "") => `data "takoform_interface" "it" {\n name = "http.request"\n ${body}\n}`;
const buildSiteSeed = (name, space?) => ({ form: SITE_FORM_URL, name, space, spec: { files: { "index.html": name } } });
const buildDeclaration = (overrides) => ({
  name: "http.request",
  version: "1",
  resource: { kind: "StaticSite", name: "a" },
  document: {},
  values: {},
  ...overrides,
});

scenario(
  "the quickstart reads one module's Interface in another, and so does a second root module",
  async ({ tf, createWorkspace, externalClient }) => {
    await tf.copyExample("quickstart").apply();
    const { endpoint } = tf.readOutputs();
    expect(endpoint).toBe((await externalClient.listResources())[0].output.url);

    const consumer = createWorkspace().copyExample("interface-consumer");
    await consumer.apply();
    expect(consumer.readOutputs().endpoints).toEqual({ hello: endpoint });
    expect(consumer.readState()["takoform_key_value_entry.upstream"].value).toBe(endpoint);
    await tf.apply(undefined, "-var=greeting=Changed");
    await tf.destroy();
  },
);

describe("takoform_interface", () => {
  scenario(
    "stores only the projection and ignores other response members",
    routeOptions,
    async ({ tf, host, gateway }) => {
      const [{ output }] = host.seed([buildSiteSeed("a")]);
      const extra = { id: "record-9", resourceVersion: "fence-9", bindings: ["binding-9"], status: "phase-9" };
      gateway.edit(READ_INTERFACE, (json) => ({ ...json, ...extra, resource: { ...json.resource, uid: "uid-9" } }));
      await tf.apply(buildInterfaceBlock());
      const state = tf.readState()[DATA_ADDRESS];
      expect(Object.keys(state).sort().join(" ")).toBe(
        "document document_json form_kind name origin resource_kind resource_name resource_uri space timeouts values values_json version",
      );
      expect(state).toMatchObject({
        version: "1",
        resource_kind: "StaticSite",
        resource_name: "a",
        space: "default",
        values: { endpoint: output.url },
      });
      expect(state.resource_uri).toMatch(/^https:\/\//);
      expect(JSON.parse(state.values_json)).toEqual(state.values);
      expect(tf.readStateText()).not.toMatch(/(record|fence|binding|phase|uid)-9"/);
    },
  );

  scenario("sends no request for an invalid selector", async ({ tf, requests }) => {
    expect(await tf.planExpectingFailure(buildInterfaceBlock(`space = ""`))).toMatch(
      /\(invalid_attribute_value\).*space = ""/,
    );
    expect(await tf.planExpectingFailure(buildInterfaceBlock(`resource_kind = "StaticSite"`))).toMatch(
      /\(incomplete_interface_selector\).*resource_name is not set/,
    );
    expect(requests).toEqual([]);
  });

  scenario(
    "reports the Host's ambiguity error even if the list has one match",
    routeOptions,
    async ({ tf, gateway }) => {
      const error = { code: "interface_identity_ambiguous", message: "m", requestId: "r", retryable: false };
      gateway.on(READ_INTERFACE, { status: 409, json: { error } });
      gateway.on(LIST_INTERFACES, {
        json: { interfaces: [buildDeclaration({}), buildDeclaration({ name: "other" }), { broken: true }] },
      });
      expect(await tf.planExpectingFailure(buildInterfaceBlock())).toMatch(
        /\(interface_ambiguous_version\).*interface_identity_ambiguous/,
      );
    },
  );

  scenario(
    "rejects a declaration that violates the policy or the grammar, without printing its values",
    routeOptions,
    async ({ tf, gateway }) => {
      const invalidCases = [
        [{ values: { nested: [{ apiKey: "the-value" }] } }, "/nested/0/apiKey"],
        [{ resourceUri: "https://user:the-value@app.example.test/" }, "resourceUri"],
        [{ name: "other" }, "http.request"],
      ];
      for (const [overrides, expectedValue] of invalidCases) {
        gateway.on(READ_INTERFACE, { json: buildDeclaration(overrides) });
        const text = await tf.applyExpectingFailure(buildInterfaceBlock());
        expect(text).toMatch(new RegExp(`\\(interface_invalid_declaration\\).*${expectedValue}`));
        expect(text + tf.readStateText()).not.toContain("the-value");
      }
    },
  );

  scenario(
    "supports a v1alpha1-only Host over loopback HTTP, and percent-encodes the Space",
    { api: HOST_API_V2 },
    async ({ tf }) => {
      const urls: string[] = [];
      const server = createServer(({ url = "", headers }, response) => {
        urls.push(url);
        const discovery = {
          api_versions: ["forms.takoform.com/v1alpha1"],
          features: { interface_declarations: true },
          endpoints: { api: `http://${headers.host}/api/` },
        };
        const body =
          url === "/.well-known/takoform"
            ? discovery
            : READ_INTERFACE.test(url) && buildDeclaration({ resource: { kind: "Queue", name: "My_Queue" } });
        response.writeHead(body ? 200 : 404).end(body ? JSON.stringify(body) : "not found");
      });
      await once(server.listen(0, "127.0.0.1").unref(), "listening");
      tf.env.TAKOFORM_ENDPOINT = `http://127.0.0.1:${(server.address() as any).port}`;
      await tf.write(buildInterfaceBlock(`space = "Team A+蛸&x"`)).runSuccessfully("apply", "-auto-approve");
      expect(urls.at(-1)).toBe("/api/interfaces/http.request?space=Team%20A%2B%E8%9B%B8%26x");
      expect(tf.readState()[DATA_ADDRESS]).toMatchObject({
        resource_name: "My_Queue",
        form_kind: null,
        resource_uri: null,
      });
      server.close();
    },
  );

  scenario("100 reads take one request each, after discovery", async ({ tf, host, api, requests }) => {
    host.seed(Array.from({ length: 100 }, (_, index) => buildSiteSeed(`s${index}`)));
    await tf
      .write(buildInterfaceBlock(`count = 100\n resource_kind = "StaticSite"\n resource_name = "s\${count.index}"`))
      .runSuccessfully("plan");
    const readPath = api === HOST_API_V2 ? /interfaces\// : /resources$/;
    expect(requests.filter(({ path }) => readPath.test(path))).toHaveLength(100);
    // takoform.com/v1 needs four discovery requests, GET /me and GET /forms.
    expect(requests).toHaveLength(api === HOST_API_V2 ? 101 : 106);
  });
});

scenario(
  "takoform_interfaces skips an invalid declaration and identifies it in a warning",
  routeOptions,
  async ({ tf, host, gateway }) => {
    host.seed([buildSiteSeed("b"), buildSiteSeed("a")]);
    const invalidDeclaration = buildDeclaration({
      resource: { kind: "StaticSite", name: "bad" },
      values: { password: "the-value" },
    });
    gateway.edit(LIST_INTERFACES, ({ interfaces }) => ({
      interfaces: [
        invalidDeclaration,
        ...interfaces.map((entry) => ({ ...entry, id: "record-9" })),
        buildDeclaration({ name: "other" }),
      ],
    }));
    expect(await tf.apply(`data "takoform_interfaces" "all" { name = "http.request" }`)).toMatch(
      /\(interface_skipped\).*http\.request@1 of StaticSite\/bad/,
    );
    expect(tf.readState()["data.takoform_interfaces.all"].interfaces).toMatchObject([
      { resource_name: "a" },
      { resource_name: "b" },
    ]);
    expect(tf.readStateText()).not.toMatch(/the-value|record-9/);
  },
);
