import { randomUUID } from "node:crypto";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Agent } from "undici";
import { PROBLEM_STATUS, Problem } from "../../schemas/host-api-v2";
import { KEY_VALUE_ENTRY, STATIC_SITE, type Connection } from "../../src/local-host";
import { parseJson, stringifyJson } from "../../src/json";
import { startTestHost, type TestHostOptions } from "../support/test-host";

export const API_ROOT = "/apis/forms.takoform.com/v2";
export const TWO_PRINCIPALS: TestHostOptions["principals"] = [
  { name: "alice", spaces: ["default", "staging"] },
  { name: "bob", spaces: ["bobs"] },
];

const cleanups: (() => unknown)[] = [];
export const registerCleanup = (cleanup: () => unknown) => void cleanups.unshift(cleanup);
afterEach(async () => {
  for (const cleanup of cleanups.splice(0)) await cleanup();
});

export function createTempDirectory() {
  const directory = mkdtempSync(join(tmpdir(), "takoform-host-"));
  registerCleanup(() => rmSync(directory, { recursive: true, force: true }));
  return directory;
}

/** Starts a Host, with `completeBeforeResponse` on by default, and creates a client for its first principal. */
export async function startFixture(options: Partial<TestHostOptions> = {}) {
  const dataDir = options.dataDir ?? createTempDirectory();
  const host = await startTestHost({ completeBeforeResponse: true, ...options, dataDir });
  registerCleanup(() => host.close());
  return { host, dataDir, faults: host.faults, api: new TestClient(host.connection) };
}

export const buildEntryRequest = (name: string, value = "hello") => ({
  form: KEY_VALUE_ENTRY,
  space: "default",
  name,
  spec: { key: "greeting", value },
});

export const buildSiteRequest = (name: string, password?: string) => ({
  form: STATIC_SITE,
  space: "default",
  name,
  spec: { files: { "index.html": "<h1>Hello</h1>" } },
  ...(password && { privateInputs: { PASSWORD: password } }),
});

export const buildCustomFormUrl = (kind: string, version = "1.0.0") => `https://forms.example.test/${kind}/${version}`;

/** Writes one Form definition per kind in `forms`. Each accepts any spec unless its overrides specify a schema. */
export function createFormsDirectory(forms: Record<string, object>) {
  const directory = join(createTempDirectory(), "forms");
  mkdirSync(directory);
  const anyObject = { type: "object", additionalProperties: {} };
  for (const [kind, overrides] of Object.entries(forms)) {
    const identity = {
      format: 1,
      url: buildCustomFormUrl(kind),
      kind,
      version: "1.0.0",
      typeName: `takoform_${kind.toLowerCase()}`,
    };
    const definition = {
      ...identity,
      description: kind,
      spec: anyObject,
      observed: anyObject,
      output: anyObject,
      ...overrides,
    };
    writeFileSync(join(directory, `${kind}.json`), JSON.stringify(definition));
  }
  return directory;
}

export interface TestResponse {
  status: number;
  headers: Record<string, any>;
  text: string;
  body: any;
}
type Headers = Record<string, string | string[] | undefined>;

/** An HTTPS client that uses only the Host's public API. It records every response in `responses`. */
export class TestClient {
  readonly responses: TestResponse[] = [];
  private readonly agent: Agent;

  constructor(readonly connection: Connection) {
    this.agent = new Agent({ connect: { ca: readFileSync(connection.caFile) } });
    registerCleanup(() => this.agent.destroy());
  }

  /** Sends `path` exactly as given, without URL normalization. */
  async sendRaw(
    origin: string,
    method: string,
    path: string,
    headers: Headers = {},
    body?: any,
  ): Promise<TestResponse> {
    const response = await this.agent.request({ origin, method, path, headers, body, servername: "localhost" } as any);
    const text = await response.body.text();
    const isJson = text && /json/.test(String(response.headers["content-type"]));
    const testResponse = {
      status: response.statusCode,
      headers: response.headers,
      text,
      body: isJson ? parseJson(text) : undefined,
    };
    this.responses.push(testResponse);
    return testResponse;
  }

  send(method: string, path: string, body?: unknown, headers: Headers = {}) {
    const { endpoint, token } = this.connection;
    const isPlain = body !== undefined && Object.getPrototypeOf(body) === Object.prototype;
    const defaultHeaders = {
      authorization: `Bearer ${token}`,
      "content-type": body === undefined ? undefined : "application/json",
    };
    const fullPath = /^\/(apis|\.well-known|docs)/.test(path) ? path : API_ROOT + path;
    return this.sendRaw(
      endpoint,
      method,
      fullPath,
      { ...defaultHeaders, ...headers },
      isPlain ? stringifyJson(body) : body,
    );
  }

  get(path: string, headers?: Headers) {
    return this.send("GET", path, undefined, headers);
  }

  create(body: unknown, key: string = randomUUID()) {
    return this.send("POST", "/resources", body, { "idempotency-key": key });
  }

  update(uid: string, generation: number, body: unknown, key: string = randomUUID()) {
    const headers = { "idempotency-key": key, "takoform-expected-generation": String(generation) };
    return this.send("PUT", `/resources/${uid}`, body, headers);
  }

  delete(uid: string, generation: number, key: string = randomUUID()) {
    const headers = { "idempotency-key": key, "takoform-expected-generation": String(generation) };
    return this.send("DELETE", `/resources/${uid}`, undefined, headers);
  }

  replenish(id: string, privateInputs: object) {
    return this.send("PUT", `/operations/${id}/private-inputs`, { privateInputs });
  }

  async read(uid: string) {
    return (await this.get(`/resources/${uid}`)).body;
  }

  async getOperation(id: string) {
    return (await this.get(`/operations/${id}`)).body;
  }

  async listNames(query = "") {
    return (await this.get(`/resources${query}`)).body.items.map(({ name }: any) => name).sort();
  }

  async createAndRead(body: unknown) {
    const { body: operation } = await this.create(body);
    expect(operation).toMatchObject({ status: "succeeded" });
    return this.read(operation.resourceUid);
  }

  waitForStatus(id: string, status: string) {
    return waitUntil(
      () => this.getOperation(id),
      (operation) => operation.status === status,
    );
  }

  fetchContent(url: string, password?: string, path = new URL(url).pathname) {
    const authorization = password && `Basic ${Buffer.from(`guest:${password}`).toString("base64")}`;
    return this.sendRaw(new URL(url).origin, "GET", path, { authorization });
  }
}

export async function waitUntil<Value>(read: () => Promise<Value>, isDone: (value: Value) => boolean) {
  for (const deadline = Date.now() + 20_000; ; await sleep(20)) {
    const value = await read();
    if (isDone(value)) return value;
    if (Date.now() > deadline) throw new Error(`Timed out. The last value was ${stringifyJson(value)}`);
  }
}

export async function expectProblem(
  pendingResponse: Promise<TestResponse>,
  code: keyof typeof PROBLEM_STATUS,
  detail: string | RegExp = "",
) {
  const testResponse = await pendingResponse;
  expect(testResponse.body).toMatchObject({ code, status: PROBLEM_STATUS[code] });
  expect(Problem.parse(testResponse.body).detail).toMatch(detail);
  expect(testResponse.status).toBe(PROBLEM_STATUS[code]);
  expect(testResponse.headers).toMatchObject({
    "content-type": "application/problem+json",
    "cache-control": "no-store",
  });
  return testResponse;
}
