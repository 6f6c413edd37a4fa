import { Operation, Resource } from "../../../schemas/takoform-v1";
import { STATIC_SITE } from "../../../src/local-host";
import { buildCustomFormUrl, createFormsDirectory } from "../harness";
import {
  SITE_SPEC,
  buildCustomRequest,
  buildEntryRequest,
  buildEntrySpec,
  buildSiteRequest,
  expectProblem,
  startV1Fixture,
} from "./harness";

const KEY = "idempotency-key-0123456789";

test("a create that finishes at once gives 200, and the Resource has a normalized, confirmed spec", async () => {
  const { api } = await startV1Fixture();
  const { status, body: operation } = await api.create(buildSiteRequest("a", { clientReference: "prod" }));
  expect([status, Operation.parse(operation)]).toEqual([200, operation]);
  const resource = await api.read(operation.resourceUid);
  const spec = { ...SITE_SPEC, index: "index.html" };
  expect(Resource.parse(resource)).toEqual(resource);
  expect(resource).toMatchObject({
    spec,
    confirmed: { generation: 1, spec },
    clientReference: "prod",
    lastError: null,
  });
  expect(resource.output.url).toMatch(/^https:\/\/localhost:/);
  expect((await api.fetchContent(resource.output.url)).text).toBe("<h1>Hello</h1>");
});

test("an unchanged update gives 204 and registers its key, unless it has force", async () => {
  const { api } = await startV1Fixture();
  const { uid } = await api.createAndRead(buildSiteRequest("a"));
  await expectProblem(api.update(uid, 2, { spec: SITE_SPEC }, KEY), "generation-mismatch");
  expect(await api.update(uid, 1, { spec: SITE_SPEC }, KEY)).toMatchObject({ status: 204, text: "" });
  expect((await api.update(uid, 1, { spec: SITE_SPEC, force: true })).body.generation).toBe(2);
  expect((await api.update(uid, 1, { spec: SITE_SPEC }, KEY)).status).toBe(204);
  await expectProblem(api.create(buildEntryRequest("b"), KEY), "idempotency-conflict");
});

test("a failed update keeps confirmed and the secrets, and records lastError until a success", async () => {
  const { api, faults } = await startV1Fixture();
  const { uid, output, confirmed } = await api.createAndRead(
    buildSiteRequest("a", { privateInputs: { PASSWORD: "first" } }),
  );
  faults.failOperation({}, { effect: "unknown", code: "execution_failed" });
  await api.update(uid, 1, { spec: { files: {} }, privateInputs: { PASSWORD: "second" } });
  faults.expireRetention();
  const lastError = { code: "execution_failed", action: "update", effect: "unknown" };
  expect(await api.read(uid)).toMatchObject({ phase: "error", generation: 2, confirmed, lastError });

  expect((await api.update(uid, 2, { spec: SITE_SPEC })).body.status).toBe("succeeded");
  expect(await api.read(uid)).toMatchObject({ phase: "idle", confirmed: { generation: 3 }, lastError: null });
  expect((await api.fetchContent(output.url, "first")).status).toBe(200);

  await api.update(uid, 3, { spec: SITE_SPEC, privateInputs: { PASSWORD: "third" } });
  await api.update(uid, 4, { spec: SITE_SPEC, force: true });
  expect((await api.fetchContent(output.url, "first")).status).toBe(401);
  expect((await api.fetchContent(output.url, "third")).status).toBe(200);
});

test("expired private inputs fail a create, and its repair must send them", async () => {
  const { api, faults } = await startV1Fixture();
  faults.expireSecrets({});
  const privateInputs = { PASSWORD: "first" };
  const { body } = await api.create(buildSiteRequest("a", { privateInputs }));
  expect(body).toMatchObject({ status: "failed", effect: "none", error: { code: "private_inputs_expired" } });
  await expectProblem(api.update(body.resourceUid, 1, { spec: SITE_SPEC }), "invalid-spec");
  expect((await api.update(body.resourceUid, 1, { spec: SITE_SPEC, privateInputs })).body.status).toBe("succeeded");
});

test("a restart reconciles an interrupted update with its staged secrets", async () => {
  const { api: firstApi, host, faults, dataDir } = await startV1Fixture();
  const { uid, output } = await firstApi.createAndRead(buildSiteRequest("a"));
  faults.holdOperation({});
  const { body } = await firstApi.update(uid, 1, { spec: SITE_SPEC, privateInputs: { PASSWORD: "staged" } });
  await host.close();
  const { api } = await startV1Fixture({ dataDir });
  await api.waitForStatus(body.id, "succeeded");
  expect((await api.fetchContent(output.url)).status).toBe(401);
  expect((await api.fetchContent(output.url, "staged")).status).toBe(200);
});

test("an unfinished Operation is pending, and blocks changes and refreshes", async () => {
  const { api, faults } = await startV1Fixture();
  const hold = faults.injectUnknownOutcome({});
  const { status, body } = await api.create(buildEntryRequest("a"));
  expect([status, body]).toMatchObject([202, { status: "pending", reconciling: true, effect: "unknown" }]);
  expect(await api.read(body.resourceUid)).toMatchObject({ phase: "pending", confirmed: null });
  expect(await api.listItems("/operations?status=pending")).toEqual([body]);
  expect((await expectProblem(api.refresh(body.resourceUid), "resource-busy")).operationId).toBe(body.id);
  await expectProblem(api.delete(body.resourceUid, 1), "resource-busy");
  hold.release();
  expect(await api.waitForStatus(body.id, "succeeded")).toMatchObject({ reconciling: false, effect: "complete" });
});

test("a refresh reports an unreachable target and a missing entity, which only force repairs", async () => {
  const { api, faults } = await startV1Fixture();
  const { uid, output } = await api.createAndRead(buildEntryRequest("a"));
  faults.failRefresh();
  await expectProblem(api.refresh(uid), "temporarily-unavailable");
  faults.removeEntity(uid);
  expect((await api.read(uid)).output).toEqual(output);
  const { body } = await api.refresh(uid);
  expect([body.observed, body.output, body.phase, body.generation]).toEqual([{ exists: false }, {}, "idle", 1]);
  expect(await api.read(uid)).toEqual(body);
  expect((await api.update(uid, 1, { spec: buildEntrySpec() })).status).toBe(204);
  await api.update(uid, 1, { spec: buildEntrySpec(), force: true });
  expect((await api.refresh(uid)).body.output).toEqual(output);
});

test("a seeded Resource is confirmed, and reports a missing entity at its definition's existence pointer", async () => {
  const { api, host, faults } = await startV1Fixture({
    formsDir: createFormsDirectory({ Thing: { existence: "/state/present" } }),
  });
  const [{ uid }] = host.seed([buildCustomRequest("Thing", "a")]);
  faults.removeEntity(uid);
  expect((await api.refresh(uid)).body).toMatchObject({
    confirmed: { generation: 1 },
    observed: { state: { present: false } },
  });
});

test("after a delete, only the keys of the create and the delete replay", async () => {
  const { api } = await startV1Fixture();
  const { body: created } = await api.create(buildEntryRequest("a"), `${KEY}-create`);
  const uid = created.resourceUid;
  const conflict = await expectProblem(api.create(buildEntryRequest("b"), `${KEY}-create`), "idempotency-conflict");
  expect(conflict.operationId).toBe(created.id);
  await api.update(uid, 1, { spec: buildEntrySpec("new") }, `${KEY}-update`);
  const { body: deleted } = await api.delete(uid, 2, KEY);
  expect((await api.delete(uid, 2, KEY)).body).toEqual(deleted);
  expect((await api.create(buildEntryRequest("a"), `${KEY}-create`)).body).toEqual(created);
  await expectProblem(api.update(uid, 1, { spec: buildEntrySpec("new") }, `${KEY}-update`), "not-found");
  await expectProblem(api.delete(uid, 2, `${KEY}-update`), "not-found");
  await expectProblem(api.delete(uid, 2), "not-found");
  expect(await api.listNames()).toEqual([]);
});

test("numbers are compared as binary64", async () => {
  const { api } = await startV1Fixture({ formsDir: createFormsDirectory({ Thing: {} }) });
  const { uid } = await api.createAndRead(buildCustomRequest("Thing", "a", { size: 2 ** 53 }));
  expect((await api.update(uid, 1, '{"spec":{"size":9007199254740993}}')).status).toBe(204);
  await expectProblem(api.update(uid, 1, '{"spec":{"size":1e309}}'), "invalid-request");
});

test("lists have filters and cursors that are bound to them", async () => {
  const { api, faults } = await startV1Fixture();
  const first = await api.createAndRead(buildEntryRequest("a", { clientReference: "" }));
  await api.createAndRead(buildSiteRequest("b", { clientReference: "prod" }));
  faults.failOperation({});
  await api.create(buildEntryRequest("c"));
  const queries = [
    "name=a",
    "clientReference=",
    "clientReference=prod",
    `form=${STATIC_SITE}`,
    "phase=error",
    "name=a&phase=error",
  ];
  expect(await Promise.all(queries.map((query) => api.listNames(`?${query}`)))).toEqual([
    ["a"],
    ["a"],
    ["b"],
    ["b"],
    ["c"],
    [],
  ]);

  await api.delete(first.uid, 1);
  const listActions = async (query) => (await api.listItems(`/operations?${query}`)).map(({ action }) => action);
  expect(await listActions(`resourceUid=${first.uid}`)).toEqual(["delete", "create"]);
  expect(await listActions("clientReference=")).toEqual(["delete", "create"]);
  expect(await listActions("status=failed")).toEqual(["create"]);

  const { items, nextCursor } = (await api.get("/operations?limit=3")).body;
  const { body: lastPage } = await api.get(`/operations?cursor=${nextCursor}`);
  expect([[...items, ...lastPage.items], lastPage.nextCursor]).toEqual([await api.listItems("/operations"), null]);
  await expectProblem(api.get(`/operations?status=failed&cursor=${nextCursor}`), "invalid-request");
  faults.expireCursors();
  await expectProblem(api.get(`/operations?cursor=${nextCursor}`), "invalid-request");
});

test("malformed requests are rejected in the order of the specification", async () => {
  const { api } = await startV1Fixture({ limits: { maxRequestBytes: 500 } });
  const { uid } = await api.createAndRead(buildEntryRequest("a"));
  const noToken = { authorization: undefined };
  expect((await api.send("POST", "/resources", "x".repeat(501), noToken)).body).toMatchObject({
    type: "about:blank",
    status: 413,
  });
  await expectProblem(api.send("POST", "/resources", "{", noToken), "unauthenticated");
  for (const query of ["limit=01", "limit=101", "phase=gone", "space=default", "allowanceId=a", "name=a&name=a"])
    await expectProblem(api.get(`/resources?${query}`), "invalid-request");
  await expectProblem(api.get(`/resources/${uid}?refresh=1`), "invalid-request");
  await expectProblem(api.update(uid, 0, { spec: buildEntrySpec() }), "invalid-request");
  await expectProblem(api.create(`\ufeff${JSON.stringify(buildEntryRequest("b"))}`), "invalid-request");
  await expectProblem(api.create(undefined), "invalid-request");
  await expectProblem(api.create(buildEntryRequest("b", { space: "default" })), "invalid-request");
  await expectProblem(
    api.create(buildEntryRequest("b", { settlement: { offering: { id: "a", revision: "1" } } })),
    "invalid-request",
  );
  await expectProblem(
    api.create(buildEntryRequest("b", { extensions: { "https://example.test/a": {} } })),
    "invalid-spec",
  );
  await expectProblem(api.create(buildEntryRequest("b", { privateInputs: {} })), "invalid-spec");
  await expectProblem(api.update(uid, 1, { spec: { key: "other", value: "" } }), "invalid-spec");
});

test("an injected error is sent as its problem type, or as the given document", async () => {
  const { api, faults } = await startV1Fixture();
  const quota = { type: "https://host.example/problems/quota", status: 409, title: "Quota" };
  faults.rejectRequest({}, "generation_conflict");
  faults.rejectRequest({}, quota);
  await expectProblem(api.get("/me"), "generation-mismatch");
  expect(await api.get("/me")).toMatchObject({ status: 409, body: quota });
});

describe("references", () => {
  async function startGraphFixture() {
    const properties = { next: { "x-reference": [buildCustomFormUrl("Link")] } };
    const formsDir = createFormsDirectory({
      Link: { spec: { type: "object", additionalProperties: false, properties } },
    });
    const fixture = await startV1Fixture({ formsDir });
    const createLink = async (name, spec = {}) =>
      (await fixture.api.createAndRead(buildCustomRequest("Link", name, spec))).uid;
    return { ...fixture, createLink };
  }
  const buildSpec = (resourceUid: string) => ({ next: { resourceUid } });

  test("a target must exist, have an allowed Form, be confirmed and close no cycle", async () => {
    const { api, faults, createLink } = await startGraphFixture();
    const first = await createLink("first");
    const last = await createLink("last", buildSpec(await createLink("middle", buildSpec(first))));
    const entry = await api.createAndRead(buildEntryRequest("entry"));
    faults.failOperation({});
    const { body: failed } = await api.create(buildCustomRequest("Link", "failed"));
    const linkFirstTo = (uid) => api.update(first, 1, { spec: buildSpec(uid) });
    await expectProblem(linkFirstTo("unknown"), "reference-not-found");
    for (const uid of [entry.uid, first, last]) await expectProblem(linkFirstTo(uid), "invalid-spec");
    await expectProblem(linkFirstTo(failed.resourceUid), "dependency-conflict");
    await expectProblem(api.delete(first, 1), "dependency-conflict");
  });

  test("the live set has the confirmed references and those of uncertain failures", async () => {
    const { api, faults, createLink } = await startGraphFixture();
    const targets = [await createLink("confirmed"), await createLink("partial"), await createLink("none")];
    const source = await createLink("source", buildSpec(targets[0]));
    const countReferrers = () =>
      Promise.all(targets.map(async (uid) => (await api.listNames(`?references=${uid}`)).length));
    faults.failOperation({}, { effect: "partial" });
    await api.update(source, 1, { spec: buildSpec(targets[1]) });
    faults.failOperation({}, { effect: "none" });
    await api.update(source, 2, { spec: buildSpec(targets[2]) });
    expect(await countReferrers()).toEqual([1, 1, 0]);
    faults.failOperation({}, { effect: "partial" });
    await api.delete(source, 3);
    expect(await countReferrers()).toEqual([1, 1, 0]);
    await api.update(source, 4, { spec: buildSpec(targets[2]) });
    expect(await countReferrers()).toEqual([0, 0, 1]);
  });
});
