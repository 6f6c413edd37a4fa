import * as fc from "fast-check";
import { RESOURCE_URI } from "../../schemas/grammar";
import { createCachedLoader } from "../../src/client/retry";
import { Secrets } from "../../src/secrets/secrets";
import { parseToken, validateEndpoint, validateHeaders, parseEndpointOrigin } from "../../src/client/settings";
import { ORIGIN, buildErrorResponse, buildResponse } from "../model/model-host";
import { createVirtualClock } from "../model/virtual-clock";
import { createFakeHost, buildResource } from "../support/fake-host";

describe("settings", () => {
  test.each([" HTTPS://Host.Example:443//\n", "https://host.example"])(
    "the endpoint %j is normalized to https://host.example",
    (endpoint) => {
      expect(parseEndpointOrigin(endpoint)).toBe("https://host.example");
    },
  );

  test.each([
    ["host.example", "must be a URL"],
    ["http://host.example", "only allowed on loopback"],
    ["http://127.0.0.1.example", "only allowed on loopback"],
    ["https://me:hunter2@host.example", "must not contain a user name"],
    ["https://host.example/?key=hunter2", "must be an origin"],
  ])("the endpoint %s is rejected, and the message omits its credentials", (endpoint, expectedMessage) => {
    expect(validateEndpoint(endpoint)).toContain(expectedMessage);
    expect(validateEndpoint(endpoint)).not.toContain("hunter2");
  });

  test("header injection through a header name, a header value or the token is rejected", () => {
    expect(validateHeaders({ A: "1\r\nB: 2" })).toContain("one line");
    expect(validateHeaders({ "A: 1\r\nB": "2" })).toContain("name");
    expect(validateHeaders({ AUTHORIZATION: "x" })).toContain("protocol sets");
    expect(() => parseToken("a\nb", "token_file")).toThrow("second line");
    expect(() => parseToken("Bearer abc", "token")).toThrow('without the prefix "Bearer"');
  });
});

describe("discovery", () => {
  test.each([
    `${ORIGIN}/api?tenant=x`,
    `${ORIGIN}/api#v2`,
    "https://user@model.test/api",
    `${ORIGIN}/api/`,
    "http://model.test",
    `${ORIGIN}:8443`,
  ])("rejects the baseUrl %s without sending a request to it", async (baseUrl) => {
    const { host, sent: requests } = createFakeHost(() => buildResponse(200, buildResource("a")), {
      discovery: { baseUrl },
    });
    await expect(host.resource("a")).rejects.toMatchObject({ fault: "invalid_discovery" });
    expect(requests).toEqual([]);
  });

  test("uses a custom base path, ignores unknown fields, and omits the token for the scheme None", async () => {
    const { host, sent: requests } = createFakeHost(() => buildResponse(200, buildResource("a", { extra: 1 })), {
      discovery: { baseUrl: `${ORIGIN}/custom/api`, extra: 1 },
      token: "t",
    });
    expect(await host.resource("a")).toEqual(buildResource("a"));
    expect([requests[0].path, requests[0].headers.authorization]).toEqual(["/custom/api/resources/a", undefined]);
  });
});

describe("reads", () => {
  test("reject a response that does not match the requested UID or filter", async () => {
    const { host } = createFakeHost(({ path }) =>
      buildResponse(200, path.includes("?") ? { items: [buildResource("b")], nextCursor: null } : buildResource("b")),
    );
    await expect(host.resource("a")).rejects.toThrow("another Resource");
    await expect(host.resourceNamed("s", "a")).rejects.toThrow("outside the filter");
  });

  test("honor Retry-After in seconds and as an HTTP date", async () => {
    const {
      host,
      sent: requests,
      clock,
    } = createFakeHost((_, __, requestCount) =>
      requestCount > 2
        ? buildResponse(200, buildResource("a"))
        : buildErrorResponse("rate_limited", {
            "retry-after": requestCount === 1 ? "7" : new Date(clock.now() + 9000).toUTCString(),
          }),
    );
    await host.resource("a");
    expect(requests.map(({ at: sentAt }) => sentAt - requests[0].at)).toEqual([0, 7000, 16_000]);
  });

  test.each([
    ["forbidden", 1],
    ["internal_error", 5],
  ])("fail with %s after %i attempts", async (code, attemptCount) => {
    const { host, sent: requests } = createFakeHost(() => buildErrorResponse(code));
    await expect(host.resource("a")).rejects.toMatchObject({ code });
    expect(requests).toHaveLength(attemptCount);
  });
});

describe("lists", () => {
  test("fail if the cursors form a cycle or always expire", async () => {
    const cyclicHost = createFakeHost((_, __, requestCount) =>
      buildResponse(200, { items: [buildResource("a")], nextCursor: `${requestCount % 2}` }),
    );
    await expect(Array.fromAsync(cyclicHost.host.resources())).rejects.toThrow("does not end");
    const expiringHost = createFakeHost((_, query) =>
      query.has("cursor") ? buildErrorResponse("cursor_expired") : buildResponse(200, { items: [], nextCursor: "c" }),
    );
    await expect(Array.fromAsync(expiringHost.host.resources())).rejects.toMatchObject({ code: "cursor_expired" });
  });

  test("send any cursor back unchanged", async () => {
    await fc.assert(
      fc.property(fc.string({ unit: "grapheme" }), async (cursor) => {
        const { host } = createFakeHost((_, query) =>
          buildResponse(
            200,
            query.has("cursor")
              ? { items: [buildResource("a", { spec: Object.fromEntries(query) })], nextCursor: null }
              : { items: [], nextCursor: cursor },
          ),
        );
        expect((await Array.fromAsync(host.resources()))[0].spec).toEqual({ cursor });
      }),
      { seed: 1 },
    );
  });
});

describe("the Interface routes", () => {
  const root = `${ORIGIN}/apis/forms.takoform.com/v1alpha2`;
  const createInterfaceHost = (response, endpoints = {}) =>
    createFakeHost(({ path }) =>
      path.includes("well-known")
        ? buildResponse(200, {
            api_versions: ["forms.takoform.com/v1alpha2"],
            features: { interface_declarations: true },
            endpoints: { api: root, ...endpoints },
          })
        : response,
    );
  const readInterface = ({ interfaces }) => interfaces.read({ space: "s", name: "a" });
  const buildErrorResponse = (status, code, retryable) =>
    buildResponse(status, { error: { code, message: "m", requestId: "r", retryable } });

  test.each([{ interfaces: "https://other.test/interfaces" }, { api: `${root}/` }, { forms: `${root}/forms?x` }])(
    "reject the discovery endpoints %j",
    async (endpoints) => {
      await expect(readInterface(createInterfaceHost(undefined, endpoints))).rejects.toMatchObject({
        fault: "invalid_discovery",
      });
    },
  );

  test.each([
    ["a retryable 503", buildErrorResponse(503, "backend_unavailable", true), { code: "backend_unavailable" }, 5],
    ["a 404", buildErrorResponse(404, "resource_not_found", false), { code: "not_found" }, 1],
    [
      "a 404 marked as retryable",
      buildErrorResponse(404, "resource_not_found", true),
      { fault: "foreign_response" },
      1,
    ],
    [
      "a code with the wrong HTTP status",
      buildErrorResponse(500, "resource_not_found", false),
      { fault: "foreign_response" },
      1,
    ],
  ])("map %s to the expected error and attempt count", async (_, response, expected, attemptCount) => {
    const client = createInterfaceHost(response);
    await expect(readInterface(client)).rejects.toMatchObject(expected);
    expect(client.sent).toHaveLength(1 + attemptCount);
  });

  test("reject a malformed list instead of treating it as empty", async () => {
    await expect(
      createInterfaceHost(buildResponse(200, { interfaces: null })).interfaces.list({ space: "s" }),
    ).rejects.toMatchObject({
      fault: "invalid_response",
    });
  });

  test("validate resourceUri against its grammar", () => {
    const validUris = [
      "https://a.test",
      "https://a.test:99999/%E8%9B%B8/蛸/@x",
      "https://127.0.0.1/",
      "https://xn--r8jz45g.xn--zckzah/a",
    ];
    const invalidUris = [
      "",
      "HTTPS://a.test",
      "https://localhost/",
      "https://[::1]/",
      "https://例え.テスト",
      "https://u@a.test",
      "https://a.test.",
      "https://-a.test",
      ...[...'<>"\\^`{|}'].map((character) => `https://a.test/${character}`),
    ];
    invalidUris.push(
      ...[":123456", "/%ZZ", "/a b", "/\u00a0", "/\0", "/?", "/#a", "\n"].map((suffix) => `https://a.test${suffix}`),
    );
    expect([...validUris, ...invalidUris].filter((uri) => RESOURCE_URI.test(uri))).toEqual(validUris);
  });
});

describe("redaction", () => {
  test("removes any secret, in plain text or encoded", async () => {
    await fc.assert(
      fc.property(
        fc.string({ minLength: 9 }).filter((text) => text.trim().length > 8),
        (secret) => {
          const encodings = [
            secret,
            JSON.stringify(secret).slice(1, -1),
            encodeURIComponent(secret),
            Buffer.from(secret).toString("hex"),
          ];
          expect(new Secrets([secret]).redact(encodings.join("§"))).toBe(encodings.map(() => "[redacted]").join("§"));
        },
      ),
      { seed: 1 },
    );
  });

  test("removes a short secret only at word boundaries, and runs before truncation", () => {
    expect(new Secrets(["a.t"]).redact("data.txt has a.t, not act")).toBe("data.txt has [redacted], not act");
    expect(new Secrets(["long-secret-value"]).sanitize(`${"x".repeat(1990)}long-secret-value`)).not.toContain("long");
  });
});

test("createCachedLoader caches a slow failure for a multiple of its duration, and then retries", async () => {
  const clock = createVirtualClock();
  let attemptCount = 0;
  const load = createCachedLoader(clock, async () => {
    attemptCount++;
    await clock.sleep(60_000);
    throw new Error("Slow failure.");
  });
  const getAttemptCountAfter = async (ms) => (await clock.sleep(ms), await load().catch(() => {}), attemptCount);
  expect([
    await getAttemptCountAfter(0),
    await getAttemptCountAfter(240_000),
    await getAttemptCountAfter(120_000),
  ]).toEqual([1, 1, 2]);
});
