// The Takoform v1 adapter and the protocol selection, against responses that a conforming Host would not send.
import { createClients } from "../../src/client";
import { readResourceOrConfirmDeleted } from "../../src/lifecycle/confirm-deletion";
import { submitMutation } from "../../src/lifecycle/submit";
import { DISCOVERY as V2_DISCOVERY, ORIGIN, buildResponse } from "../model/model-host";
import { createVirtualClock } from "../model/virtual-clock";

const V1 = "takoform.com/v1";
const V1_PATH = "/.well-known/takoform";
const V2_PATH = "/.well-known/takoform/v2";
const FORM = "https://forms.test/Thing/1";
const TOKEN = "token-that-is-a-secret";

const buildProblem = (status, name, members = {}) =>
  buildResponse(status, { type: `https://takoform.com/v1/problems/${name}`, title: "Title", status, ...members });
const buildPage = (items, nextCursor: string | null = null) => buildResponse(200, { items, nextCursor });
const buildResource = (uid, overrides = {}) => ({
  ...{ uid, form: FORM, name: "name", clientReference: null, generation: 1, confirmed: { generation: 1, spec: {} } },
  ...{ observedAt: null, phase: "idle", spec: {}, observed: {}, output: {}, lastOperation: "op", lastError: null },
  ...{ createdAt: "2030-01-01T00:00:00Z", ...overrides },
});
const buildOperation = (overrides = {}) => ({
  ...{ id: "op", resourceUid: "u", action: "create", generation: 1, status: "succeeded", reconciling: false },
  ...{ effect: "complete", createdAt: "2030-01-01T00:00:00Z", updatedAt: "2030-01-01T00:00:00Z", ...overrides },
});

/** `routes` maps a path without its query to a response, or to a function that returns one. */
function createHost(routes = {}, { discovery = {}, endpoint = ORIGIN, ...settings } = {} as any) {
  const requests: any[] = [];
  const allRoutes = {
    [V1_PATH]: buildResponse(200, {
      ...{ api: V1, baseUrl: `${endpoint}/v1`, authentication: { schemes: ["Bearer"] }, publicForms: true },
      ...{ login: false, privateInputs: true, extensions: {} },
      limits: { maxRequestBytes: 1000, maxPageSize: 50, replayWindowSeconds: 86_400 },
      ...discovery,
    }),
    "/v1/me": buildResponse(200, { principal: "org", label: null }),
    ...routes,
  };
  const exchange = async (request) => {
    requests.push(request);
    const { pathname, searchParams } = new URL(request.path, ORIGIN);
    const route = allRoutes[pathname] ?? buildProblem(404, "not-found");
    return typeof route === "function" ? route(searchParams, request) : route;
  };
  const { host } = createClients({ endpoint, token: TOKEN, ...settings }, { exchange, clock: createVirtualClock() });
  const context = { host, signal: new AbortController().signal, notify: () => {} };
  const countRequests = (path) => requests.filter((request) => request.path.split("?")[0] === path).length;
  return { host, context, requests, countRequests };
}

describe("protocol selection", () => {
  test("a Host that offers both protocols gets Host API v2 with one request, unless api is set", async () => {
    const routes = { [V2_PATH]: buildResponse(200, V2_DISCOVERY) };
    const { host, requests } = createHost(routes);
    expect([(await host.discovery()).api, requests.length]).toEqual(["forms.takoform.com/v2", 1]);
    const explicit = createHost(routes, { api: V1 });
    expect([(await explicit.host.discovery()).api, explicit.requests.length]).toEqual([V1, 1]);
  });

  test.each([408, 429, 500, 503])("HTTP %i from one discovery does not select the other protocol", async (status) => {
    const { host, countRequests } = createHost({ [V2_PATH]: buildResponse(status, {}) });
    await expect(host.discovery()).rejects.toMatchObject({ status });
    expect(countRequests(V1_PATH)).toBe(0);
  });

  test("the v1alpha1 document at the same path is not taken for Takoform v1", async () => {
    const { host } = createHost({ [V1_PATH]: buildResponse(200, { api_versions: ["forms.takoform.com/v1alpha1"] }) });
    await expect(host.discovery()).rejects.toMatchObject({ fault: "invalid_discovery" });
  });

  test.each([
    "https://other.test/v1",
    `${ORIGIN}.other.test/v1`,
    `${ORIGIN}@other.test/v1`,
    `${ORIGIN}:443/v1`,
    `${ORIGIN}/v1/`,
    `${ORIGIN}/v1?x`,
    `${ORIGIN}/a/%2e%2E/v1`,
  ])("the baseUrl %s gets no credential", async (baseUrl) => {
    const { host, requests } = createHost({}, { discovery: { baseUrl } });
    await expect(host.resource("u")).rejects.toMatchObject({ fault: "invalid_discovery" });
    expect(JSON.stringify(requests)).not.toContain(TOKEN);
  });

  test.each([
    ["http://127.0.0.1:8080", true, "org"],
    ["http://127.0.0.1:8080", false, "endpoint"],
    ["http://127.0.0.2:8080", true, "endpoint"],
  ])("plain HTTP to %s with allowInsecureLoopback %s gives %s", async (endpoint, allowInsecureLoopback, expected) => {
    const { host } = createHost({}, { endpoint, allowInsecureLoopback });
    expect(await host.resolveSpace(undefined).catch((error) => error.setting)).toBe(expected);
  });
});

describe("problems", () => {
  const buildOwnProblem = (status) => buildResponse(status, { type: "https://host.test/quota", title: "Full", status });
  test.each([
    ["a generation mismatch", buildProblem(412, "generation-mismatch"), { code: "generation_conflict" }, 1],
    [
      "a quota with status 409",
      buildOwnProblem(409),
      { code: "host_problem", detail: "Full <https://host.test/quota>." },
      1,
    ],
    ["a quota with status 507", buildOwnProblem(507), { code: "host_problem" }, 1],
    ["an unknown type with status 503", buildOwnProblem(503), { code: "temporarily_unavailable" }, 5],
    ["an unknown type with status 404", buildOwnProblem(404), { code: "host_problem" }, 1],
    ["not-found with the wrong status", buildProblem(400, "not-found"), { fault: "foreign_response" }, 5],
    ["a detail with the token", buildProblem(403, "forbidden", { detail: TOKEN }), { detail: "[redacted]" }, 1],
  ])("%s has the expected error and attempt count", async (_, response, expected, attemptCount) => {
    const { host, countRequests } = createHost({ "/v1/resources/u": response });
    await expect(host.resource("u")).rejects.toMatchObject(expected);
    expect(countRequests("/v1/resources/u")).toBe(attemptCount);
  });

  test("a create is replayed with its key while the Host is still processing an earlier copy", async () => {
    const responses = [buildProblem(409, "idempotency-conflict"), buildResponse(200, buildOperation())];
    const { host, context, requests } = createHost({ "/v1/resources": () => responses.shift() });
    const send = (options) => host.submitCreate({ form: FORM, space: "org", name: "name", spec: {} }, options);
    expect(await submitMutation(context, { action: "create", key: "k".repeat(16), send })).toMatchObject({
      operation: { id: "op" },
    });
    const posts = requests.filter(({ method }) => method === "POST");
    expect(posts.map(({ headers, body }) => [headers["idempotency-key"], JSON.parse(body)])).toEqual(
      Array(2).fill(["k".repeat(16), { form: FORM, name: "name", spec: {} }]),
    );
  });
});

test("a list restarts after an expired cursor, sends no space, and yields each Resource once", async () => {
  let hasExpired = false;
  const listResources = (query) => {
    if (!query.has("cursor")) return buildPage([buildResource("a")], "next");
    if (hasExpired) return buildPage([buildResource("b")]);
    hasExpired = true;
    return buildProblem(400, "invalid-request");
  };
  const { host, requests } = createHost({ "/v1/resources": listResources });
  const resources = await Array.fromAsync(host.resources({ space: "org" }));
  expect(resources.map(({ uid, space }) => `${space}/${uid}`)).toEqual(["org/a", "org/b"]);
  expect(requests.filter(({ path }) => path.includes("space"))).toEqual([]);
});

test("a Resource has its confirmed spec after a failed update, and the requested one while that is pending", async () => {
  const readSpec = async (phase) => {
    const resource = buildResource("u", {
      phase,
      generation: 2,
      spec: { v: 2 },
      confirmed: { generation: 1, spec: { v: 1 } },
    });
    return (await createHost({ "/v1/resources/u": buildResponse(200, resource) }).host.resource("u")).spec;
  };
  expect([await readSpec("error"), await readSpec("pending")]).toEqual([{ v: 1 }, { v: 2 }]);
});

describe("a 404 for a Resource", () => {
  const successor = buildResource("successor");
  test.each([
    ["a generated name is free", {}, {}, "absence_unproven"],
    ["a fixed name is free", { hasFixedName: true }, {}, "deleted"],
    [
      "the name is free and an Operation is readable",
      {},
      { "/v1/operations": buildPage([buildOperation()]) },
      "deleted",
    ],
    [
      "only another Resource's Operation is listed",
      {},
      { "/v1/operations": buildPage([buildOperation({ resourceUid: "x" })]) },
      "absence_unproven",
    ],
    [
      "another UID has the name",
      {},
      { "/v1/resources": buildPage([successor]), "/v1/resources/successor": buildResponse(200, successor) },
      "deleted",
    ],
    [
      "the list still has it",
      { hasFixedName: true },
      { "/v1/resources": buildPage([buildResource("u")]) },
      "absence_unproven",
    ],
    [
      "the list still has it after a successful delete",
      {},
      {
        "/v1/resources": buildPage([buildResource("u")]),
        "/v1/operations": buildPage([buildOperation({ action: "delete" })]),
      },
      "deleted",
    ],
    ["it was recorded on the other protocol", { hasFixedName: true, api: undefined }, {}, "absence_unproven"],
    ["it was recorded for another Principal", { hasFixedName: true, space: "other" }, {}, "space"],
  ])("where %s", async (_, overrides, routes, expected) => {
    const { context } = createHost({ "/v1/resources": buildPage([]), "/v1/operations": buildPage([]), ...routes });
    const locator = {
      uid: "u",
      space: "org",
      name: "name",
      host: ORIGIN,
      api: V1,
      hasFixedName: false,
      lastOperation: "op",
    };
    const outcome = await readResourceOrConfirmDeleted(context, { ...locator, ...overrides } as any).then(
      (resource) => resource ?? "deleted",
      (error) => error.reason?.kind ?? error.setting,
    );
    expect(outcome).toBe(expected);
  });
});
