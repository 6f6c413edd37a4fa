// Interface reads on Takoform v1, and the selection of their source, against a fake Host with a virtual clock.
import { InterfaceDefinition } from "../../schemas/interface-definition";
import { createClients } from "../../src/client";
import { deriveKind, parseInterfaceUrl } from "../../src/client/interfaces/url-segments";
import { loadCatalog } from "../../src/forms";
import { builtinInterfaces } from "../../src/forms/builtin-interfaces";
import { DISCOVERY as V2_DISCOVERY, ORIGIN, buildResponse } from "../model/model-host";
import { createVirtualClock } from "../model/virtual-clock";

const TOKEN = "the-bearer-token";
const SPACE = "org_1";
const V1_DISCOVERY_PATH = "/.well-known/takoform";
const V2_DISCOVERY_PATH = "/.well-known/takoform/v2";
const ALPHA2_DISCOVERY_PATH = "/.well-known/takoform/v1alpha2";
const buildEdgeFormUrl = (kind) => `https://edge.forms.takoform.com/forms/${kind}/2.0.0/`;
const buildEdgeInterfaceUrl = (name) => `https://edge.forms.takoform.com/interfaces/${name}/2.0.0`;
const HTTP_ORIGIN = buildEdgeInterfaceUrl("http-origin");
const WORKER = buildEdgeFormUrl("Worker");
const CONTAINER = buildEdgeFormUrl("Container");
const SITE = "https://forms.takoform.example/StaticSite/1.0.0";
const HISTORY = "https://forms.test/audit-history/1.0.0";
const READER = "https://interfaces.test/reader/1.0.0";
const INTERFACES_BY_FORM = {
  [WORKER]: [HTTP_ORIGIN, buildEdgeInterfaceUrl("http-service")],
  [CONTAINER]: [HTTP_ORIGIN],
  [SITE]: [],
  [HISTORY]: [READER],
};
const V1_DISCOVERY = {
  api: "takoform.com/v1",
  baseUrl: `${ORIGIN}/v1`,
  authentication: { schemes: ["Bearer"] },
  ...{ publicForms: false, login: false, privateInputs: false, extensions: {} },
  limits: { maxRequestBytes: 1000, maxPageSize: 50, replayWindowSeconds: 86_400 },
};
const buildRoutesDiscovery = (version) => ({
  api_versions: [`forms.takoform.com/${version}`],
  features: { interface_declarations: true },
  endpoints: { api: `${ORIGIN}/apis/forms.takoform.com/${version}` },
});
const buildProblem = (status, name) =>
  buildResponse(status, { type: `https://takoform.com/v1/problems/${name}`, title: name, status });

const buildResource = (name, overrides = {}) => ({
  ...{ uid: `resource-uid-${name}`, form: WORKER, name, clientReference: null, generation: 1, phase: "idle" },
  ...{ confirmed: { generation: 1, spec: {} }, observedAt: null, spec: {}, observed: { exists: true } },
  ...{ lastOperation: "operation-id-1", lastError: null, createdAt: "2030-01-01T00:00:00Z" },
  output: { url: `https://${name}.example`, hostname: `${name}.example` },
  ...overrides,
});
const selectWorker = (name) => ({ name: "http-origin", version: "2.0.0", resource: { kind: "Worker", name } });

function createHost(resources: any[], options: any = {}) {
  const { forms = INTERFACES_BY_FORM, delistedForms = [], documents = {}, onRequest, ...settings } = options;
  const requests: any[] = [];
  const clock = createVirtualClock();
  const discoveryDocuments = { [V1_DISCOVERY_PATH]: V1_DISCOVERY, ...documents };
  const buildPage = (items) => buildResponse(200, { items, nextCursor: null });
  const exchange = async (request) => {
    requests.push(request);
    const url = new URL(request.path, ORIGIN);
    const query = Object.fromEntries(url.searchParams);
    const response = onRequest?.(url);
    if (response) return response;
    if (discoveryDocuments[url.pathname]) return buildResponse(200, discoveryDocuments[url.pathname]);
    if (url.pathname === "/v1/me") return buildResponse(200, { principal: SPACE, label: null });
    if (url.pathname === "/v1/forms")
      return buildPage(
        Object.entries(forms)
          .filter(([form]) => !delistedForms.includes(form))
          .map(([form, interfaces]) => ({ form, update: true, privateInputs: false, interfaces })),
      );
    if (url.pathname === "/v1/resources")
      return buildPage(
        resources.filter(
          ({ name, form, confirmed }) =>
            name === (query.name ?? name) &&
            form === (query.form ?? form) &&
            (!query.interface || (confirmed && forms[form].includes(query.interface))),
        ),
      );
    if (url.pathname.endsWith("/interfaces")) return buildResponse(200, { interfaces: [] });
    return url.pathname.endsWith("/resources") ? buildPage([]) : buildProblem(404, "not-found");
  };
  const { interfaces } = createClients(
    { endpoint: ORIGIN, token: TOKEN, space: SPACE, ...settings },
    { exchange, clock, catalog: () => loadCatalog() },
  );
  const listPaths = (pattern = /./) =>
    requests.map(({ path }) => decodeURIComponent(path)).filter((path) => pattern.test(path));
  return { interfaces, requests, clock, listPaths };
}

test("the built-in Interface definitions are valid, and their URLs are unique", () => {
  const urls = builtinInterfaces.map((definition) => InterfaceDefinition.parse(definition).url);
  expect(new Set(urls).size).toBe(7);
});

test.each([
  [WORKER, "Worker", undefined, "2.0.0"],
  [HISTORY, "AuditHistory", "audit-history", "1.0.0"],
  ["https://forms.test/@scope/note/v2", "Note", "note", "v2"],
  ["https://forms.test/forms/note", "Note", "note", ""],
  ["https://forms.test/1.0.0", undefined, undefined, "1.0.0"],
  ["https://forms.test/%E8%9B%B8/1", undefined, undefined, "1"],
])("%s gives the kind %s, the short name %s and the version %j", (url, kind, shortName, version) => {
  expect([deriveKind(url), parseInterfaceUrl(url)]).toEqual([kind, { shortName, version }]);
});

describe("selection", () => {
  test("an exact URL and a short name give the contract's members, and no space parameter is sent", async () => {
    const { interfaces, listPaths } = createHost([buildResource("a")]);
    const projection = await interfaces.read({ name: HTTP_ORIGIN });
    expect(projection).toEqual({
      ...{ name: HTTP_ORIGIN, version: "2.0.0", space: SPACE, resource: { kind: "Worker", name: "a" } },
      ...{ document: {}, values: { url: "https://a.example" }, formKind: "Worker", origin: "host", omitted: [] },
    });
    expect(await interfaces.read(selectWorker("a"))).toEqual(projection);
    expect(await interfaces.list({ name: "http-origin" })).toEqual([projection]);
    const filteredList = `/v1/resources?interface=${HTTP_ORIGIN}`;
    expect(listPaths(/resources/)).toEqual([filteredList, "/v1/resources?name=a", filteredList]);
  });

  test("a missing Space sends no request, and another Principal's Space lists nothing", async () => {
    const { interfaces, requests, listPaths } = createHost([buildResource("a")]);
    await expect(interfaces.read({ name: HTTP_ORIGIN, space: "" })).rejects.toMatchObject({ code: "no_space" });
    await expect(interfaces.read({ name: `${HTTP_ORIGIN}?x` })).rejects.toMatchObject({ code: "invalid_selector" });
    await expect(interfaces.list({ name: `${HTTP_ORIGIN}?x` })).rejects.toMatchObject({ code: "invalid_selector" });
    expect(requests).toEqual([]);
    const mismatch = { space: "org_2", principal: SPACE };
    await expect(interfaces.read({ name: HTTP_ORIGIN, space: "org_2" })).rejects.toMatchObject(mismatch);
    await expect(interfaces.list({ space: "org_2" })).rejects.toMatchObject(mismatch);
    expect(listPaths(/^\/v1\//)).toEqual(["/v1/me"]);
  });

  test.each([
    ["ambiguous_version", "https://interfaces.test/reader/2.0.0"],
    ["ambiguous_url", "https://other.test/reader/1.0.0"],
    ["ambiguous_resource", READER],
  ])("%s lists its candidates, and does not wait", async (code, otherUrl) => {
    const { interfaces, clock } = createHost([buildResource("a", { form: HISTORY }), buildResource("b")], {
      forms: { [HISTORY]: [READER], [WORKER]: [otherUrl] },
    });
    const startedAt = clock.now();
    const error = await interfaces.read({ name: "reader" }, { waitMs: 60_000 }).catch((error) => error);
    expect([error.code, clock.now()]).toEqual([code, startedAt]);
    expect(error.message).toContain(`${READER} of AuditHistory/a`);
    expect(error.message).toContain(`${otherUrl} of Worker/b`);
    const resource = { kind: "AuditHistory", name: "a" };
    expect(await interfaces.read({ name: "reader", resource })).toMatchObject({ name: READER });
  });

  test("an Interface that no Form provides fails without waiting, and the error names the alternatives", async () => {
    const { interfaces, clock } = createHost([buildResource("a")]);
    const startedAt = clock.now();
    for (const [selector, alternative] of [
      [{ name: `${HTTP_ORIGIN}/` }, READER],
      [{ name: "http-origin", version: "1.0.0" }, "http.request@1"],
      [{ name: "http-origin", resource: { kind: "Queue", name: "a" } }, "Container, Worker"],
    ] as const)
      await expect(interfaces.read(selector, { waitMs: 60_000 })).rejects.toMatchObject({
        code: "not_provided",
        message: expect.stringContaining(alternative),
      });
    expect(clock.now()).toBe(startedAt);
  });

  test("private Containers, and Resources that are unconfirmed or being deleted, are not candidates", async () => {
    const { interfaces } = createHost([
      buildResource("private", { form: CONTAINER, spec: { exposure: "private" }, output: {} }),
      buildResource("new", { phase: "pending", confirmed: null, output: {} }),
      buildResource("old", { phase: "deleting" }),
      buildResource("a", { phase: "error" }),
    ]);
    expect((await interfaces.read({ name: "http-origin" })).resource.name).toBe("a");
    await expect(interfaces.read(selectWorker("new"))).rejects.toMatchObject({ code: "not_observed" });
    await expect(interfaces.read(selectWorker("old"))).rejects.toMatchObject({ code: "not_found" });
  });

  test("the Resources of a delisted Form keep their Interfaces", async () => {
    const { interfaces } = createHost([buildResource("a")], { delistedForms: [WORKER, CONTAINER] });
    expect((await interfaces.read(selectWorker("a"))).values).toEqual({ url: "https://a.example" });
    expect(await interfaces.list()).toHaveLength(2);
  });

  test("a Form URL without a name or an Interface URL without a version can still be selected", async () => {
    const [form, name] = ["https://forms.test/", "https://interfaces.test/reader"];
    const { interfaces } = createHost([buildResource("a", { form })], { forms: { [form]: [name] } });
    const projection = await interfaces.read({ name, resource: { kind: "Resource", name: "a" } });
    expect(projection).toMatchObject({ version: "", formKind: undefined });
  });

  test("a descriptor resolves with a null resource URI, and takes precedence over an equal short name", async () => {
    const url = "https://interfaces.test/http.request/1";
    const { interfaces } = createHost([buildResource("a", { form: SITE })], { forms: { [SITE]: [url] } });
    expect(await interfaces.read({ name: "http.request" })).toMatchObject({
      ...{ origin: "definition", version: "1", resourceUri: undefined, document: { title: "Static site" } },
      values: { endpoint: "https://a.example", resource_uri: null },
    });
    expect((await interfaces.list()).map(({ name }) => name)).toEqual(["http.request", url]);
  });

  test("1,000 reads make one /forms request, and one filtered list each", async () => {
    const names = Array.from({ length: 1000 }, (_, index) => `w${index}`);
    const { interfaces, listPaths } = createHost(
      names.map((name) => buildResource(name)),
      { api: "takoform.com/v1" },
    );
    await Promise.all(names.map((name) => interfaces.read(selectWorker(name))));
    expect(listPaths(/^(?!\/v1\/resources\?name=w\d+$)/)).toEqual([V1_DISCOVERY_PATH, "/v1/me", "/v1/forms"]);
    expect(listPaths(/resources/)).toHaveLength(1000);
  });
});

describe("values", () => {
  test("an unknown Interface has the output members that contain no id, token or forbidden name", async () => {
    const publicOutput = { table: "history", valid: true, limits: { rows: [1, 2] } };
    const output = {
      ...publicOutput,
      ...{ databaseResourceUid: "database-uid-1", databaseId: "d1", peers: [{ node_ids: ["n1"] }] },
      ...{ self: "https://x.example/resource-uid-a", source: "database-uid-1", parent: ["referenced-uid-1"] },
      ...{ byOwner: { "resource-uid-a": 1 }, last: "operation-id-1", apiKey: "k", nested: { password: "p" } },
      header: `Bearer ${TOKEN}`,
    };
    const spec = { parent: { resourceUid: "referenced-uid-1" } };
    const { interfaces } = createHost([buildResource("a", { form: HISTORY, spec, output })]);
    const { values, omitted } = await interfaces.read({ name: READER });
    expect({ values, omitted }).toEqual({ values: publicOutput, omitted: ["/values/header"] });
  });

  test.each([
    ["a UID in a contract's member", { output: { url: "https://resource-uid-bad.example" } }, "http-origin"],
    ["a UID in a descriptor's input", { form: SITE, output: { url: "resource-uid-bad" } }, "http.request"],
    ["the token in the Resource's name", { name: TOKEN }, "http-origin"],
  ])("%s is rejected, and is not in the error", async (_, overrides, name) => {
    const { interfaces } = createHost([buildResource("bad", overrides)]);
    const onSkipped = jest.fn();
    const error = await interfaces.read({ name }).catch((error) => error);
    expect(error.code).toBe("invalid_declaration");
    expect(await interfaces.list({ name }, { onSkipped })).toEqual([]);
    expect(onSkipped).toHaveBeenCalledTimes(1);
    expect(error.message + JSON.stringify(onSkipped.mock.calls)).not.toMatch(new RegExp(`resource-uid|${TOKEN}`));
  });
});

describe("waiting", () => {
  test("each poll requests a new list", async () => {
    const resources: any[] = [];
    const states = [[], [buildResource("a", { phase: "pending", confirmed: null, output: {} })], [buildResource("a")]];
    const onRequest = ({ pathname }) =>
      void (pathname === "/v1/resources" && resources.splice(0, 1, ...states.shift()!));
    const { interfaces, listPaths } = createHost(resources, { onRequest });
    expect((await interfaces.read(selectWorker("a"), { waitMs: 60_000 })).values.url).toBe("https://a.example");
    expect(listPaths(/resources/)).toEqual(Array(3).fill("/v1/resources?name=a"));
  });

  test.each([
    ["missing_output", { output: {} }],
    ["entity_absent", { observed: { exists: false }, output: {} }],
  ])("a recorded %s leads to live reads, and one that fails does not end the wait", async (code, overrides) => {
    const liveResponses = [
      ...[buildProblem(409, "resource-busy"), buildProblem(404, "not-found")],
      ...[buildProblem(503, "temporarily-unavailable"), buildResponse(200, buildResource("a"))],
    ];
    const { interfaces } = createHost([buildResource("a", overrides)], {
      onRequest: ({ search }) => search === "?refresh=true" && liveResponses.shift(),
    });
    await expect(interfaces.read(selectWorker("a"))).rejects.toMatchObject({ code });
    expect((await interfaces.read(selectWorker("a"), { waitMs: 60_000 })).values.url).toBe("https://a.example");
    expect(liveResponses).toEqual([]);
  });
});

describe("source selection", () => {
  const authentication = { ...V2_DISCOVERY.authentication, schemes: ["Bearer"] };
  const v2Documents = { [V2_DISCOVERY_PATH]: { ...V2_DISCOVERY, baseUrl: `${ORIGIN}/v2`, authentication } };
  const alpha2Documents = { [ALPHA2_DISCOVERY_PATH]: buildRoutesDiscovery("v1alpha2") };
  const hybridDocuments = { [V1_DISCOVERY_PATH]: { ...buildRoutesDiscovery("v1alpha1"), ...V1_DISCOVERY } };
  const rejectAlpha2 = ({ pathname }) => pathname === ALPHA2_DISCOVERY_PATH && buildProblem(401, "unauthenticated");

  test.each([
    ["only Takoform v1", {}, "/v1/"],
    ["a Takoform v1 document with v1alpha1 members", { documents: hybridDocuments }, "/v1/"],
    ["Takoform v1, and 401 for unknown paths", { onRequest: rejectAlpha2 }, "/v1/"],
    ["both protocols", { documents: v2Documents }, "/v2/"],
    ["everything, with api set", { documents: { ...v2Documents, ...alpha2Documents }, api: "takoform.com/v1" }, "/v1/"],
  ])("on a Host with %s, the token is sent only under one baseUrl", async (_, options, root) => {
    const { interfaces, requests } = createHost([], options);
    await interfaces.list({ name: "http.request" });
    const paths = requests.filter(({ headers }) => headers.authorization).map(({ path }) => path.slice(0, root.length));
    expect(new Set(paths)).toEqual(new Set([root]));
  });

  test.each([
    ["v1alpha2", alpha2Documents, [ALPHA2_DISCOVERY_PATH]],
    ["v1alpha1", { [V1_DISCOVERY_PATH]: buildRoutesDiscovery("v1alpha1") }, [ALPHA2_DISCOVERY_PATH, V1_DISCOVERY_PATH]],
    ["Host API v2", v2Documents, [ALPHA2_DISCOVERY_PATH, V1_DISCOVERY_PATH, V2_DISCOVERY_PATH]],
  ])("a Host with only %s gets no other discovery, and has no Interface URLs", async (_, documents, expectedPaths) => {
    const { interfaces, listPaths } = createHost([], { documents: { [V1_DISCOVERY_PATH]: undefined, ...documents } });
    await interfaces.list({ name: "http.request" });
    await expect(interfaces.read({ name: HTTP_ORIGIN })).rejects.toMatchObject({ code: "url_unsupported" });
    expect(listPaths(/well-known/)).toEqual(expectedPaths);
  });

  test.each([
    ["api excludes Takoform v1", { api: "forms.takoform.com/v2" }],
    ["Host API v2 is selected and the routes are unknown", { documents: v2Documents, onRequest: rejectAlpha2 }],
    [
      "baseUrl is on another origin",
      { documents: { [V1_DISCOVERY_PATH]: { ...V1_DISCOVERY, baseUrl: "https://other.test/v1" } } },
    ],
  ])("no credential is sent if %s", async (_, options) => {
    const { interfaces, requests } = createHost([], options);
    await expect(interfaces.read({ name: "http.request" })).rejects.toMatchObject({ fault: "invalid_discovery" });
    expect(requests.filter(({ headers }) => headers.authorization)).toEqual([]);
  });
});
