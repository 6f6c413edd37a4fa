import { randomUUID } from "node:crypto";
import { PROBLEM_STATUS, PROBLEM_TYPE_PREFIX, Problem, type ProblemName } from "../../../schemas/takoform-v1";
import { KEY_VALUE_ENTRY, STATIC_SITE } from "../../../src/local-host";
import type { TestHostOptions } from "../../support/test-host";
import { TestClient, buildCustomFormUrl, startFixture, type TestResponse } from "../harness";

export const API_ROOT = "/apis/takoform.com/v1";

/** A client that uses the paths and headers of takoform.com/v1. */
export class V1Client extends TestClient {
  override send(method: string, path: string, body?: unknown, headers = {}) {
    return super.send(method, /^\/(apis|\.well-known)/.test(path) ? path : API_ROOT + path, body, headers);
  }

  override update(uid: string, generation: number, body: unknown, key: string = randomUUID()) {
    return this.send("PUT", `/resources/${uid}`, body, buildHeaders(generation, key));
  }

  override delete(uid: string, generation: number, key: string = randomUUID()) {
    return this.send("DELETE", `/resources/${uid}`, undefined, buildHeaders(generation, key));
  }

  changeBilling(uid: string, generation: number, body: unknown, key: string = randomUUID()) {
    return this.send("POST", `/resources/${uid}/billing`, body, buildHeaders(generation, key));
  }

  refresh(uid: string) {
    return this.get(`/resources/${uid}?refresh=true`);
  }

  async listItems(path: string) {
    return (await this.get(path)).body.items;
  }
}

const buildHeaders = (generation: number, key: string) => ({
  "idempotency-key": key,
  "expected-generation": String(generation),
});

/** Starts a Host with the protocol's own default for `completeBeforeResponse`. */
export async function startV1Fixture(options: Partial<TestHostOptions> = {}) {
  const fixture = await startFixture({ api: "takoform.com/v1", completeBeforeResponse: undefined, ...options });
  return { ...fixture, api: new V1Client(fixture.host.connection) };
}

export const buildEntrySpec = (value = "hello") => ({ key: "greeting", value });
export const buildEntryRequest = (name: string, overrides = {}) => ({
  form: KEY_VALUE_ENTRY,
  name,
  spec: buildEntrySpec(),
  ...overrides,
});
export const SITE_SPEC = { files: { "index.html": "<h1>Hello</h1>" } };
export const buildSiteRequest = (name: string, overrides = {}) => ({
  form: STATIC_SITE,
  name,
  spec: SITE_SPEC,
  ...overrides,
});
export const buildCustomRequest = (kind: string, name: string, spec = {}) => ({
  form: buildCustomFormUrl(kind),
  name,
  spec,
});

export async function expectProblem(pendingResponse: Promise<TestResponse>, name: ProblemName) {
  const { body, status, headers } = await pendingResponse;
  expect(body).toMatchObject({ type: PROBLEM_TYPE_PREFIX + name, status: PROBLEM_STATUS[name] });
  expect(Problem.parse(body)).toEqual(body);
  expect([status, headers["content-type"]]).toEqual([PROBLEM_STATUS[name], "application/problem+json"]);
  return body;
}
