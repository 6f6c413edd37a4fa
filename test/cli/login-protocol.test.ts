// Tests the timing and validation of direct login, with scripted responses and a virtual clock.
import { createClients } from "../../src/client";
import { buildResponse } from "../model/model-host";
import { createVirtualClock } from "../model/virtual-clock";

const ORIGIN = "https://host.test";
const POLL_SECRET = "poll-secret-".padEnd(43, "p");
const TOKEN = "session-token-".padEnd(43, "t");
const DISCOVERY = {
  api: "takoform.com/v1",
  baseUrl: `${ORIGIN}/v1`,
  authentication: { schemes: ["Bearer"] },
  publicForms: false,
  login: true,
  privateInputs: false,
  extensions: {},
  limits: { maxRequestBytes: 65_536, maxPageSize: 50, replayWindowSeconds: 86_400 },
};
const SESSION = {
  id: "s1",
  principal: "org",
  label: null,
  clientName: null,
  createdAt: "",
  lastUsedAt: null,
  expiresAt: null,
  current: true,
};
const APPROVED = { id: "l1", status: "approved", session: SESSION, credential: { scheme: "Bearer", token: TOKEN } };
const STILL_PENDING = { id: "l1", status: "pending" };
const PENDING = {
  ...STILL_PENDING,
  verificationUrl: `${ORIGIN}/confirm#code`,
  userCode: "ABCD-EFGH",
  pollSecret: POLL_SECRET,
  expiresAt: "2030-01-01T00:01:00Z",
  pollIntervalSeconds: 5,
};

type ScriptedResponse = [status: number, json: object, retryAfterSeconds?: number];
const buildProblem = (status, detail = "") => ({ type: "about:blank", title: "Error", status, detail });

/** Returns `responses` in order, and then repeats the last one. `requestTimes` are seconds since the start. */
async function runLogin(...responses: ScriptedResponse[]) {
  const clock = createVirtualClock();
  const startedAt = clock.now();
  const [requestTimes, prompts, logLines]: any[][] = [[], [], []];
  const exchange = async ({ path }) => {
    if (path.startsWith("/.well-known/")) return buildResponse(200, DISCOVERY);
    const [status, json, retryAfterSeconds] = responses[requestTimes.length] ?? responses.at(-1);
    requestTimes.push((clock.now() - startedAt) / 1000);
    const response = buildResponse(status, json);
    return { ...response, headers: { ...response.headers, "retry-after": retryAfterSeconds?.toString() } };
  };
  const { host } = createClients(
    { endpoint: ORIGIN, api: "takoform.com/v1" },
    { exchange, clock, log: (line) => logLines.push(line) },
  );
  const result = await (await host.getLoginClient())!
    .logIn("test", (prompt) => prompts.push(prompt))
    .catch((error) => error);
  const visibleText = JSON.stringify([prompts, logLines, result.stack, result.session]);
  expect([POLL_SECRET, TOKEN].filter((secret) => visibleText.includes(secret))).toEqual([]);
  return { result, prompts, requestTimes, elapsedSeconds: (clock.now() - startedAt) / 1000 };
}

test("each poll waits for Retry-After, or else for pollIntervalSeconds", async () => {
  const { result, requestTimes } = await runLogin(
    [429, buildProblem(429), 4],
    [202, PENDING, 2],
    [202, STILL_PENDING, 1],
    [202, STILL_PENDING],
    [429, buildProblem(429), 20],
    [429, buildProblem(429)],
    [503, buildProblem(503)],
    [200, APPROVED],
  );
  expect(requestTimes).toEqual([0, 4, 6, 7, 12, 32, 37, 42]);
  expect(result.login).toEqual({ baseUrl: `${ORIGIN}/v1`, token: TOKEN, sessionId: "s1" });
});

test("polling stops at expiresAt, even during a longer Retry-After", async () => {
  expect(await runLogin([202, PENDING], [202, STILL_PENDING, 40])).toMatchObject({
    result: { status: "expired" },
    requestTimes: [0, 5, 45],
    elapsedSeconds: 60,
  });
});

test("an outage that lasts until expiresAt is reported, without the pollSecret that it quotes", async () => {
  expect(await runLogin([202, PENDING], [503, buildProblem(503, POLL_SECRET)])).toMatchObject({
    result: { code: "temporarily_unavailable", detail: expect.stringContaining("[redacted]") },
    elapsedSeconds: 60,
  });
});

test("an instant login shows no prompt, and its label is sanitized", async () => {
  expect(await runLogin([200, { ...APPROVED, session: { ...SESSION, label: `a\x1b\n${TOKEN}` } }])).toMatchObject({
    result: { status: "approved", login: { token: TOKEN }, session: { label: "a [redacted]" } },
    prompts: [],
    requestTimes: [0],
  });
});

test("the prompt has only printable text", async () => {
  const pending = { ...PENDING, userCode: `A\r\n\u202eB ${POLL_SECRET}`, verificationUrl: `${ORIGIN}/\u202e` };
  expect((await runLogin([202, pending], [200, APPROVED])).prompts).toMatchObject([
    { userCode: "A B [redacted]", verificationUrl: `${ORIGIN}/%E2%80%AE` },
  ]);
});

test.each([
  "https://other.test/confirm",
  `${ORIGIN}.other.test/confirm`,
  `${ORIGIN}:8443/confirm`,
  "http://host.test/confirm",
  "https://user@host.test/confirm",
  "https:///user@host.test/confirm",
  `${ORIGIN}/a/%2e%2E/confirm`,
  `${ORIGIN}/confirm\x1b`,
  `${ORIGIN}/confirm?secret=${POLL_SECRET}`,
  "/confirm",
])("the verificationUrl %j is rejected before it is shown", async (verificationUrl) => {
  const { result, ...observations } = await runLogin([202, { ...PENDING, verificationUrl }]);
  expect([result.fault, observations]).toMatchObject(["invalid_response", { prompts: [], requestTimes: [0] }]);
  expect(result.message).not.toContain("confirm");
});

test.each([
  ["another attempt", { ...APPROVED, id: "l2" }],
  ["an invalid token", { ...APPROVED, credential: { scheme: "Bearer", token: `${TOKEN}\n` } }],
  ["an unknown status", { id: "l1", status: "paused" }],
])("a poll response with %s ends the login", async (_, json) => {
  expect(await runLogin([202, PENDING], [200, json])).toMatchObject({
    result: { fault: "invalid_response" },
    requestTimes: [0, 5],
  });
});
