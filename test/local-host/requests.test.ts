import { randomUUID } from "node:crypto";
import { Readable } from "node:stream";
import { KEY_VALUE_ENTRY } from "../../src/local-host";
import {
  API_ROOT,
  buildEntryRequest,
  waitUntil,
  expectProblem,
  createFormsDirectory,
  buildCustomFormUrl,
  buildSiteRequest,
  startFixture,
} from "./harness";

const validBody = JSON.stringify(buildEntryRequest("a"));
const buildIdempotentHeaders = (headers = {}) => ({ "idempotency-key": randomUUID(), ...headers });

test.each<[string, unknown, string]>([
  ["a duplicate key", validBody.replace('"value"', '"value":"x","\\u0076alue"'), "duplicate key"],
  ["a lone surrogate", validBody.replace("hello", "\\ud800"), "invalid Unicode"],
  ["invalid UTF-8", Buffer.from(validBody.replace("hello", "\xff"), "latin1"), "UTF-8"],
  ["a number that is not finite", validBody.replace('"hello"', "1e999"), "out of range"],
  ["trailing data", `${validBody}{}`, "syntax"],
  ["no content", "", "syntax"],
  ["an array", "[]", "top level"],
  ["an unknown field", { ...buildEntryRequest("a"), labels: {} }, "labels"],
  ["an unknown field named __proto__", validBody.replace("{", '{"__proto__":{},'), "__proto__"],
  ["a missing spec", { ...buildEntryRequest("a"), spec: undefined }, "/spec"],
  ["null for an omitted field", { ...buildEntryRequest("a"), privateInputs: null }, "/privateInputs"],
  [
    "a private input that is not a string",
    { ...buildSiteRequest("a"), privateInputs: { PASSWORD: 1 } },
    "/privateInputs",
  ],
  ["an invalid name", buildEntryRequest("-a"), "/name"],
  ["a Form URL with a query", { ...buildEntryRequest("a"), form: `${KEY_VALUE_ENTRY}?x` }, "/form"],
])("a body with %s is rejected", async (_name, body, detail) => {
  const { api } = await startFixture();
  await expectProblem(api.create(body), "invalid_request", detail);
});

test("invalid queries and unknown paths are rejected", async () => {
  const { api } = await startFixture();
  for (const path of [
    "/support",
    "/support?form=http://forms.example.test/A",
    "/resources?colour=red",
    "/resources?__proto__=1",
    "/resources?name=a&name=a",
    "/resources?name=",
    "/resources?cursor=%ff",
    "/resources?cursor=made-up",
    "/resources?cursor=",
    "/resources?limit=0",
    "/resources?limit=101",
    "/resources?limit=1.5",
    "/resources/uid?space=default",
    "/resources/a%2Fb",
    "/operations/%zz",
    "/.well-known/takoform/v2?x=1",
  ]) {
    await expectProblem(api.get(path), "invalid_request");
  }
  for (const path of ["/resources/", "/Resources", "/resources/a/b", "/apis/other", "/operations/unknown"]) {
    await expectProblem(api.get(path), "not_found");
  }
});

test("invalid request headers are rejected", async () => {
  const { api } = await startFixture();
  const { uid, spec } = await api.createAndRead(buildEntryRequest("b"));
  for (const key of [undefined, "too-short", "x".repeat(129), [randomUUID(), randomUUID()]]) {
    await expectProblem(
      api.send("POST", "/resources", validBody, { "idempotency-key": key }),
      "invalid_request",
      "Idempotency-Key",
    );
  }
  for (const generation of ["", "-1", "1.0", "0x1", "9007199254740992"]) {
    const headers = buildIdempotentHeaders({ "takoform-expected-generation": generation });
    await expectProblem(api.send("PUT", `/resources/${uid}`, { spec }, headers), "invalid_request", "Generation");
  }
  for (const type of [undefined, "text/plain", "application/json; charset=utf-16", "json"]) {
    await expectProblem(
      api.send("POST", "/resources", validBody, buildIdempotentHeaders({ "content-type": type })),
      "unsupported_media_type",
    );
  }
  await expectProblem(
    api.send("POST", "/resources", validBody, buildIdempotentHeaders({ "content-encoding": "gzip" })),
    "unsupported_media_type",
  );
  await expectProblem(
    api.send("DELETE", `/resources/${uid}`, undefined, buildIdempotentHeaders()),
    "expected_generation_required",
  );
  await expectProblem(
    api.send("DELETE", `/resources/${uid}`, {}, buildIdempotentHeaders({ "takoform-expected-generation": "1" })),
    "invalid_request",
    "must not have a body",
  );
  await expectProblem(api.get("/resources", { host: "rebound.example.test" }), "invalid_request", "localhost");
  const headersWithCharset = buildIdempotentHeaders({ "content-type": 'Application/JSON; charset="UTF-8"' });
  expect((await api.send("POST", "/resources", validBody, headersWithCharset)).status).toBe(200);
});

test("a 405 response has an Allow header, and a 401 response has a WWW-Authenticate header", async () => {
  const { api } = await startFixture();
  const getAllowHeader = async (method: string, path: string) =>
    (await expectProblem(api.send(method, path), "method_not_allowed")).headers.allow;
  expect(await getAllowHeader("PATCH", "/resources/uid")).toBe("GET, PUT, DELETE, HEAD");
  expect(await getAllowHeader("GET", "/previews")).toBe("POST");
  expect(await getAllowHeader("POST", "/.well-known/takoform/v2")).toBe("GET, HEAD");
  expect(await api.send("HEAD", "/resources")).toMatchObject({ status: 200, text: "" });
  for (const authorization of [undefined, "Bearer wrong", `Basic ${api.connection.token}`]) {
    const { headers } = await expectProblem(api.get("/resources", { authorization }), "unauthenticated");
    expect(headers["www-authenticate"]).toMatch(/^Bearer/);
  }
});

test("errors are reported in order of precedence as each one is corrected", async () => {
  const { api } = await startFixture({ capabilities: { offerings: true }, limits: { maxRequestBytes: 1000 } });
  const offering = { id: "standard", revision: "1" };
  const usedKey = randomUUID();
  await api.create({ ...buildEntryRequest("taken"), offering }, usedKey);

  let request: any = {
    method: "PUT",
    headers: { authorization: "Bearer wrong", "content-type": "text/plain" },
    body: {
      form: buildCustomFormUrl("Unknown"),
      space: "foreign",
      name: "taken",
      spec: {},
      privateInputs: {},
      padding: "x".repeat(1000),
    },
  };
  const corrections: [any, object][] = [
    ["unauthenticated", { headers: { authorization: `Bearer ${api.connection.token}` } }],
    ["method_not_allowed", { method: "POST" }],
    ["invalid_request", { headers: { "idempotency-key": usedKey } }],
    ["unsupported_media_type", { headers: { "content-type": "application/json" } }],
    ["request_too_large", { body: { padding: "" } }],
    ["invalid_request", { body: { padding: undefined } }],
    ["forbidden", { body: { space: "default" } }],
    ["idempotency_conflict", { headers: buildIdempotentHeaders() }],
    ["unsupported_form", { body: { form: KEY_VALUE_ENTRY } }],
    ["invalid_request", { body: { offering: { ...offering, revision: "0" } } }],
    ["offering_changed", { body: { offering } }],
    ["invalid_spec", { body: { spec: buildEntryRequest("a").spec } }],
    ["capability_required", { body: { privateInputs: undefined } }],
    ["name_conflict", { body: { name: "free" } }],
  ];
  const sendRequest = () => api.send(request.method, "/resources", request.body, request.headers);
  for (const [code, { method = request.method, headers, body }] of corrections as any) {
    await expectProblem(sendRequest(), code);
    request = { method, headers: { ...request.headers, ...headers }, body: { ...request.body, ...body } };
  }
  // The rejected requests did not consume the idempotency key.
  expect((await sendRequest()).status).toBe(200);
});

describe("limits", () => {
  test("maxRequestBytes is an inclusive limit on UTF-8 bytes", async () => {
    const body = JSON.stringify(buildEntryRequest("a", "蛸蛸蛸"));
    const { api } = await startFixture({ limits: { maxRequestBytes: Buffer.byteLength(body) } });
    await expectProblem(api.create(`${body} `), "request_too_large");
    expect((await api.create(body)).status).toBe(200);
  });

  test.each([
    ["fixed-length", { "content-length": "999999999" }, 1],
    ["chunked", {}, 2_000_000],
  ])("a %s body over the limit is rejected before it is fully received", async (_name, headers, bytes) => {
    const { api } = await startFixture();
    const unterminatedBody = new Readable({ read() {} });
    unterminatedBody.push(Buffer.alloc(bytes, " "));
    await expectProblem(
      api.send("POST", "/resources", unterminatedBody, buildIdempotentHeaders(headers)),
      "request_too_large",
    );
    expect(await api.listNames()).toEqual([]);
  });

  test("the Host keeps serving after a request exceeds the body, nesting or query limit", async () => {
    const { api } = await startFixture({ formsDir: createFormsDirectory({ Anything: {} }) });
    const buildNestedBody = (depth: number) =>
      `{"form":"${buildCustomFormUrl("Anything")}","space":"default","name":"a","spec":{"a":${"[".repeat(depth - 2)}${"]".repeat(depth - 2)}}}`;
    await expectProblem(api.create(buildEntryRequest("a", "x".repeat(8_000_000))), "request_too_large");
    await expectProblem(api.create(buildNestedBody(129)), "invalid_request", "nesting");
    await expectProblem(api.create(buildNestedBody(400_000)), "invalid_request", "nesting");
    await expectProblem(api.get(`/resources?cursor=${"x".repeat(9000)}`), "invalid_request", "8192");
    await expectProblem(api.get(`/resources?cursor=${"x".repeat(20_000)}`), "invalid_request", "16 KiB");
    await api.createAndRead(buildNestedBody(128));
    expect(await api.listNames()).toEqual(["a"]);
  });
});

describe("fault injection", () => {
  test("an injected error applies to the given number of matching requests and has no side effects", async () => {
    const { api, faults } = await startFixture();
    faults.rejectRequest({ method: "POST", path: "/resources", times: 2 }, "rate_limited", { retryAfterSeconds: 7 });
    faults.rejectRequest({ path: /resources$/, when: ({ query }) => query.name === "b" }, "temporarily_unavailable");
    expect((await expectProblem(api.create(buildEntryRequest("a")), "rate_limited")).headers["retry-after"]).toBe("7");
    await expectProblem(api.create(buildEntryRequest("a")), "rate_limited");
    expect(await api.listNames()).toEqual([]);
    await expectProblem(api.get("/resources?name=b"), "temporarily_unavailable");
    await api.createAndRead(buildEntryRequest("a"));
  });

  test("a request with a delayed response takes effect before the response is sent", async () => {
    let resolveArrived: () => void;
    const arrived = new Promise<void>((resolve) => (resolveArrived = resolve));
    const { api, faults } = await startFixture({ onRequest: () => resolveArrived() });
    faults.delay({ method: "POST" }, 600_000);
    const delayedResponse = api.create(buildEntryRequest("a")).catch(() => undefined);
    await arrived;
    expect(await Promise.race([delayedResponse, api.listNames()])).toEqual(["a"]);
  });

  test("latency can be changed while the Host runs", async () => {
    let requestCount = 0;
    const { api, host } = await startFixture({ latencyMs: 600_000, onRequest: () => requestCount++ });
    const delayedResponse = api.get("/resources").catch(() => undefined);
    await waitUntil(async () => requestCount, Boolean);
    host.latencyMs = 0;
    expect(await Promise.race([delayedResponse, api.listNames()])).toEqual([]);
  });

  test("onRequest receives each request as it was sent", async () => {
    const observedRequests: any[] = [];
    const { api } = await startFixture({ onRequest: (request) => observedRequests.push(request) });
    await api.create(buildEntryRequest("a"), "a-key-of-16-chars");
    await api.get("/resources?name=a");
    expect(observedRequests).toMatchObject([
      {
        method: "POST",
        path: `${API_ROOT}/resources`,
        headers: { "idempotency-key": "a-key-of-16-chars" },
        body: buildEntryRequest("a"),
      },
      { method: "GET", query: { name: "a" }, body: undefined },
    ]);
  });

  test("an unexpected exception returns a 500 response without the exception's message", async () => {
    const admit = () => {
      throw new Error("inner words");
    };
    const backends = { [KEY_VALUE_ENTRY]: { admit, apply: () => ({ observed: {}, output: {} }) } };
    const { api } = await startFixture({ backends });
    const consoleError = jest.spyOn(console, "error").mockImplementation(() => {});
    expect((await expectProblem(api.create(buildEntryRequest("a")), "internal_error")).text).not.toContain(
      "inner words",
    );
    consoleError.mockRestore();
    expect(await api.listNames()).toEqual([]);
  });
});
