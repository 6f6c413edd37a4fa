import {
  Declaration,
  INTERFACE_APIS,
  INTERFACE_ERROR_STATUS,
  InterfaceDiscovery,
  InterfaceErrorEnvelope,
} from "../../schemas/interface-api";
import {
  TWO_PRINCIPALS,
  buildEntryRequest,
  expectProblem,
  createFormsDirectory,
  buildCustomFormUrl,
  buildSiteRequest,
  startFixture,
  type TestResponse,
} from "./harness";

const INTERFACES_PATH = `${INTERFACE_APIS[0].root}/interfaces`;
const buildThingRequest = (name: string, space = "default") => ({
  form: buildCustomFormUrl("Thing"),
  space,
  name,
  spec: {},
});

async function expectError(pendingResponse: Promise<TestResponse>, code: keyof typeof INTERFACE_ERROR_STATUS) {
  const { status, body } = await pendingResponse;
  expect([status, InterfaceErrorEnvelope.parse(body).error.code]).toEqual([INTERFACE_ERROR_STATUS[code], code]);
}

/** Starts a Host with a Form that has `interfaces`, and whose backend returns the spec as `output`. */
async function startHostWithInterfaces(interfaces: object[], overrides = {}) {
  const apply = jest.fn(({ spec }) => ({ observed: { ready: spec.ready ?? true }, output: spec }));
  const formsDir = createFormsDirectory({ Thing: { interfaces, ...overrides } });
  const { api } = await startFixture({
    formsDir,
    backends: { [buildCustomFormUrl("Thing")]: { apply } },
    principals: TWO_PRINCIPALS,
  });
  const listDeclarations = async () => (await api.get(`${INTERFACES_PATH}?space=default`)).body.interfaces;
  return { api, apply, listDeclarations };
}

test.each(INTERFACE_APIS)(
  "$version: a site's declaration exists from its successful create until its deletion",
  async ({ version, discoveryPath, root }) => {
    const { api, faults } = await startFixture();
    const discovery = InterfaceDiscovery.parse((await api.get(discoveryPath, { authorization: undefined })).body);
    expect(discovery).toMatchObject({
      api_versions: [version],
      features: { interface_declarations: true },
      endpoints: { interfaces: `${api.connection.endpoint}${root}/interfaces` },
    });
    const readDeclaration = () => api.get(`${root}/interfaces/http.request?space=default`);

    const hold = faults.holdOperation({}, "applied");
    const { id, resourceUid } = (await api.create(buildSiteRequest("a"))).body;
    await expectError(readDeclaration(), "resource_not_found");
    hold.release();
    await api.waitForStatus(id, "succeeded");
    await api.update(resourceUid, 1, { spec: buildSiteRequest("a").spec });

    const { url } = (await api.read(resourceUid)).output;
    const { body, text } = await readDeclaration();
    const digest = expect.stringMatching(/^sha256:[0-9a-f]{64}$/);
    expect(body).toEqual({
      name: "http.request",
      version: "1",
      resource: { kind: "StaticSite", name: "a" },
      document: { title: "Static site", methods: ["GET", "HEAD"] },
      values: { endpoint: url, resource_uri: url },
      resourceUri: url,
      form: {
        formRef: { apiVersion: version, kind: "StaticSite", definitionVersion: "1.0.0", schemaDigest: digest },
        packageDigest: digest,
      },
    });
    expect(Declaration.safeParse(body).success).toBe(true);
    expect(text).not.toContain(resourceUid);
    expect((await api.get(`${root}/interfaces?space=default`)).body).toEqual({ interfaces: [body] });

    await api.delete(resourceUid, 2);
    await expectError(readDeclaration(), "resource_not_found");
  },
);

test("literal and output inputs are resolved, and resolved again after an update", async () => {
  const inputs = [
    { name: "nothing", source: "literal", value: null },
    { name: "complete", source: "output" },
    { name: "part", source: "output", pointer: "/a~1b/0" },
  ];
  const { api, listDeclarations } = await startHostWithInterfaces([{ name: "x", version: "1", inputs }]);
  const { uid } = await api.createAndRead({ ...buildThingRequest("a"), spec: { "a/b": [1] } });
  await api.update(uid, 1, { spec: { "a/b": [2] } });
  const [declaration] = await listDeclarations();
  expect([declaration.document, declaration.values]).toEqual([
    {},
    { nothing: null, complete: { "a/b": [2] }, part: 2 },
  ]);
  expect(declaration).not.toHaveProperty("resourceUri");
});

describe.each([
  ["an unsupported input source", { name: "value", source: "acme.ledger" }, "none"],
  ["a pointer to a missing value", { name: "value", source: "output", pointer: "/missing" }, "partial"],
  ["an output that violates the data-only policy", { name: "value", source: "output" }, "partial"],
])("with %s", (_name, input, effect) => {
  const createRequest = { ...buildThingRequest("a"), spec: { nested: { apiKey: "x" } } };
  const buildDescriptors = (required: boolean) => [
    { name: "sound", version: "1" },
    { name: "unsound", version: "1", required, inputs: [input] },
  ];

  test("an optional declaration is not listed", async () => {
    const { api, listDeclarations } = await startHostWithInterfaces(buildDescriptors(false));
    await api.createAndRead(createRequest);
    expect(await listDeclarations()).toMatchObject([{ name: "sound" }]);
  });

  test("a required declaration fails the Operation", async () => {
    const { api, apply, listDeclarations } = await startHostWithInterfaces(buildDescriptors(true));
    const { body } = await api.create(createRequest);
    expect(body).toMatchObject({ status: "failed", effect, error: { message: expect.stringContaining("unsound@1") } });
    expect(apply).toHaveBeenCalledTimes(effect === "none" ? 0 : 1);
    expect(await api.read(body.resourceUid)).toMatchObject({ phase: "error", observedGeneration: 0 });
    expect(await listDeclarations()).toEqual([]);
    expect((await api.delete(body.resourceUid, 1)).body.status).toBe("succeeded");
  });
});

test("a declaration is absent until its Resource is ready", async () => {
  const observed = { type: "object", additionalProperties: false, properties: { ready: { type: "boolean" } } };
  const { api, listDeclarations } = await startHostWithInterfaces([{ name: "x", version: "1" }], {
    observed,
    ready: { when: { "/ready": true }, wait: false },
  });
  const { uid } = await api.createAndRead({ ...buildThingRequest("a"), spec: { ready: false } });
  expect(await listDeclarations()).toEqual([]);
  await api.update(uid, 1, { spec: {} });
  expect(await listDeclarations()).toHaveLength(1);
});

test("declaration lookup and ambiguity errors are scoped to the Space", async () => {
  const { api } = await startHostWithInterfaces([
    { name: "x", version: "1" },
    { name: "x", version: "2" },
  ]);
  for (const body of [buildThingRequest("a"), buildThingRequest("b"), buildThingRequest("c", "staging")])
    await api.createAndRead(body);
  const readDeclaration = (query: string) => api.get(`${INTERFACES_PATH}/x?${query}`);
  await expectError(readDeclaration("space=default"), "interface_identity_ambiguous");
  await expectError(readDeclaration("space=default&resourceKind=Thing&resourceName=a"), "interface_identity_ambiguous");
  await expectError(readDeclaration("space=default&version=1"), "interface_instance_ambiguous");
  await expectError(readDeclaration("space=default&version=1&resourceKind=Thing&resourceName=c"), "resource_not_found");
  await expectError(readDeclaration("space=default&version=1&resourceKind=thing&resourceName=a"), "resource_not_found");
  expect((await readDeclaration("space=default&version=2&resourceKind=Thing&resourceName=b")).body).toMatchObject({
    version: "2",
    resource: { name: "b" },
  });
  expect((await readDeclaration("space=staging&version=1")).body.resource.name).toBe("c");
  await expectError(readDeclaration("space=bobs"), "permission_denied");
  await expectError(readDeclaration("space=Team+A%2B%E8%9B%B8"), "permission_denied");
});

test("the Interface routes reject invalid queries, unauthenticated requests and write methods", async () => {
  const { api, faults } = await startFixture();
  await api.createAndRead(buildSiteRequest("a"));
  const { body: initialList } = await api.get(`${INTERFACES_PATH}?space=default`);
  for (const suffix of [
    "",
    "?space=",
    "?space=a/b",
    "?space=+a",
    "?space=default&space=default",
    "?space=default&version=1",
    "/x?space=default&version=+",
    "/x?space=default&resourceKind=StaticSite",
  ]) {
    await expectError(api.get(INTERFACES_PATH + suffix), "invalid_argument");
  }
  await expectError(api.get(`${INTERFACES_PATH}?space=default`, { authorization: undefined }), "unauthenticated");
  for (const method of ["POST", "PUT", "PATCH", "DELETE"]) {
    for (const path of [INTERFACES_PATH, `${INTERFACES_PATH}/http.request`])
      await expectError(api.send(method, `${path}?space=default`, {}), "resource_not_found");
  }
  faults.rejectRequest({ path: "/interfaces" }, "temporarily_unavailable");
  await expectError(api.get(`${INTERFACES_PATH}?space=default`), "backend_unavailable");
  expect((await api.get(`${INTERFACES_PATH}?space=default`)).body).toEqual(initialList);
});

test("each Interface API can be disabled, and with both disabled a Form that requires one is unsupported", async () => {
  const { api: v1alpha1Api } = await startFixture({ interfaceApis: ["v1alpha1"] });
  await expectProblem(v1alpha1Api.get("/.well-known/takoform/v1alpha2"), "not_found");
  await expectProblem(v1alpha1Api.get(`${INTERFACES_PATH}?space=default`), "not_found");
  expect((await v1alpha1Api.get("/.well-known/takoform")).status).toBe(200);

  const { api } = await startFixture({ interfaceRoutes: false });
  await expectProblem(api.get("/.well-known/takoform"), "not_found");
  await expectProblem(api.create(buildSiteRequest("a")), "unsupported_form", "Interface routes");
  await api.createAndRead(buildEntryRequest("b"));
});
