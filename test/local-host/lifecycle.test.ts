import { Discovery, Operation, Resource } from "../../schemas/host-api-v2";
import { BackendFailure, KEY_VALUE_ENTRY, STATIC_SITE } from "../../src/local-host";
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

describe("Form support", () => {
  test("discovery requires no token, matches its schema and uses the request's Host header", async () => {
    const { api } = await startFixture();
    const origin = api.connection.endpoint.replace("127.0.0.1", "localhost");
    const { body } = await api.get("/.well-known/takoform/v2", {
      authorization: undefined,
      host: new URL(origin).host,
    });
    expect(Discovery.parse(body)).toMatchObject({
      baseUrl: origin + API_ROOT,
      capabilities: { offerings: false, previews: true, privateInputs: true },
      limits: { maxRequestBytes: 1_048_576, maxPageSize: 100, replayWindowSeconds: 86_400 },
    });
    const documentation = await api.get(new URL(body.authentication.documentation).pathname, {
      authorization: undefined,
    });
    expect(documentation.text).toMatch(/principal/);
  });

  test("a Form is supported only if its URL matches exactly", async () => {
    const { api } = await startFixture();
    const getSupport = async (form: string) => (await api.get(`/support?form=${encodeURIComponent(form)}`)).body;
    const operations = ["create", "read", "update", "delete"];
    expect(await getSupport(STATIC_SITE)).toEqual({
      form: STATIC_SITE,
      supported: true,
      operations,
      privateInputs: true,
    });
    expect(await getSupport(KEY_VALUE_ENTRY)).toMatchObject({ supported: true, privateInputs: false });
    for (const form of [
      `${STATIC_SITE}/`,
      STATIC_SITE.toLowerCase(),
      "https://edge.forms.takoform.com/forms/ModuleWorker/0.3.0/",
    ]) {
      expect(await getSupport(form)).toEqual({ form, supported: false, operations: [], privateInputs: false });
    }
  });

  test("an unsupported Form URL is rejected and never fetched", async () => {
    const paths: string[] = [];
    const { api } = await startFixture({ onRequest: ({ path }) => paths.push(path) });
    await expectProblem(
      api.create({ ...buildEntryRequest("a"), form: `${api.connection.endpoint}/Bait/1.0.0` }),
      "unsupported_form",
    );
    expect(paths).toEqual([`${API_ROOT}/resources`]);
  });
});

describe("create, read, update and delete", () => {
  test("each mutation increments the generation, and a deleted UID is not reused", async () => {
    const { api } = await startFixture();
    const { uid, output, ...created } = Resource.parse(await api.createAndRead(buildEntryRequest("a"))) as any;
    expect(created).toMatchObject({ generation: 1, observedGeneration: 1, phase: "idle", observed: { ready: true } });
    expect((await api.fetchContent(output.url)).text).toBe("hello");

    const spec = { key: "greeting", value: "hej" };
    expect((await api.update(uid, 1, { spec })).body).toMatchObject({
      action: "update",
      resourceUid: uid,
      generation: 2,
    });
    const { body: noOpUpdate } = await api.update(uid, 2, { spec });
    expect(await api.read(uid)).toMatchObject({
      spec,
      output,
      generation: 3,
      observedGeneration: 3,
      lastOperation: noOpUpdate.id,
    });
    expect((await api.fetchContent(output.url)).text).toBe("hej");

    expect((await api.delete(uid, 3)).body).toMatchObject({ generation: 4, status: "succeeded", effect: "complete" });
    await expectProblem(api.get(`/resources/${uid}`), "gone");
    await expectProblem(api.delete(uid, 4), "gone");
    await expectProblem(api.update(uid, 4, { spec }), "gone");
    expect((await api.fetchContent(output.url)).status).toBe(404);
    expect(await api.listNames()).toEqual([]);
    expect((await api.createAndRead(buildEntryRequest("a"))).uid).not.toBe(uid);
  });

  test("by default a mutation returns 202 and completes in the background", async () => {
    const { api } = await startFixture({ completeBeforeResponse: undefined });
    const { status, headers, body } = await api.create(buildEntryRequest("a"));
    expect(status).toBe(202);
    expect(headers).toMatchObject({
      location: `${api.connection.endpoint}${API_ROOT}/operations/${body.id}`,
      "retry-after": "1",
      "cache-control": "no-store",
      "content-type": "application/json",
    });
    expect(Operation.parse(body)).toMatchObject({ status: "queued", effect: "none" });
    expect(await api.waitForStatus(body.id, "succeeded")).toMatchObject({
      effect: "complete",
      createdAt: body.createdAt,
    });
  });

  test("an unfinished Operation keeps the Resource busy and its name reserved", async () => {
    const { api, faults } = await startFixture();
    const createHold = faults.holdOperation({ action: "create" });
    const { body: createOperation } = await api.create(buildEntryRequest("a"));
    const uid = createOperation.resourceUid;
    expect(createOperation).toMatchObject({ status: "running", effect: "unknown" });
    expect(await api.read(uid)).toMatchObject({
      phase: "pending",
      observedGeneration: 0,
      observedAt: null,
      output: {},
    });
    expect((await expectProblem(api.delete(uid, 1), "resource_busy")).body.operationId).toBe(createOperation.id);
    createHold.release();
    await api.waitForStatus(createOperation.id, "succeeded");

    faults.holdOperation({ action: "delete" });
    await api.delete(uid, 1);
    expect(await api.read(uid)).toMatchObject({ phase: "deleting", generation: 2, observedGeneration: 1 });
    await expectProblem(api.create(buildSiteRequest("a")), "name_conflict");
    faults.clear();
    await waitUntil(
      () => api.listNames(),
      (names) => names.length === 0,
    );
  });

  test("a rejected change does not modify the Resource", async () => {
    const { api } = await startFixture();
    const before = await api.createAndRead(buildEntryRequest("a"));
    await expectProblem(
      api.update(before.uid, 1, { spec: { key: "other", value: "" } }),
      "invalid_spec",
      /\/key.*immutable/,
    );
    await expectProblem(api.update(before.uid, 1, { spec: { key: "greeting", value: 1 } }), "invalid_spec", "/value");
    await expectProblem(api.update("no-such-uid", 1, { spec: before.spec }), "not_found");
    expect((await api.get("/resources")).body.items).toEqual([before]);
  });
});

describe("failure", () => {
  test("a partly failed create leaves a readable Resource that an update recovers", async () => {
    const { api, faults } = await startFixture();
    faults.failOperation({ name: "a" }, { effect: "partial", code: "disk_full", message: "No room." });
    const { status, body } = await api.create(buildEntryRequest("a"));
    expect(status).toBe(200);
    expect(body).toMatchObject({
      status: "failed",
      effect: "partial",
      error: { code: "disk_full", message: "No room." },
    });
    expect(await api.read(body.resourceUid)).toMatchObject({ phase: "error", observedGeneration: 0, observedAt: null });
    await expectProblem(api.create(buildEntryRequest("a")), "name_conflict");

    await api.update(body.resourceUid, 1, { spec: buildEntryRequest("a").spec });
    expect(await api.read(body.resourceUid)).toMatchObject({ phase: "idle", generation: 2, observedGeneration: 2 });
    expect(await api.getOperation(body.id)).toEqual(body);
  });

  test("a delete removes the content of a partly failed create, even after one failed attempt", async () => {
    const { api, faults } = await startFixture();
    const orphanedUrl = (await api.createAndRead(buildSiteRequest("b"))).output.url.replace("/b/", "/a/");
    faults.failOperation({ action: "create" }, { effect: "partial" });
    faults.failOperation({ action: "delete" });
    const uid = (await api.create(buildSiteRequest("a"))).body.resourceUid;
    expect((await api.delete(uid, 1)).body).toMatchObject({ status: "failed", effect: "none" });
    expect((await api.fetchContent(orphanedUrl)).status).toBe(200);
    expect((await api.delete(uid, 2)).body.status).toBe("succeeded");
    expect((await api.fetchContent(orphanedUrl)).status).toBe(404);
  });

  test("a failed update advances the generation and keeps the last observation", async () => {
    const { api, faults } = await startFixture();
    const { uid, observedAt, output } = await api.createAndRead(buildEntryRequest("a"));
    faults.failOperation({});
    const { spec } = buildEntryRequest("a", "new");
    await api.update(uid, 1, { spec });
    expect(await api.read(uid)).toMatchObject({
      phase: "error",
      generation: 2,
      observedGeneration: 1,
      observedAt,
      spec,
    });
    expect((await api.fetchContent(output.url)).text).toBe("hello");
  });

  test("an Operation with an unknown outcome blocks other changes until it is reconciled", async () => {
    const { api, faults } = await startFixture();
    const hold = faults.injectUnknownOutcome({});
    const { body } = await api.create(buildEntryRequest("a"));
    expect(body).toMatchObject({ status: "reconciling", effect: "unknown", error: { code: "outcome_unknown" } });
    await expectProblem(api.delete(body.resourceUid, 1), "resource_busy");
    hold.release();
    expect(await api.waitForStatus(body.id, "succeeded")).not.toHaveProperty("error");
  });

  test("after an unexpected backend error, a later failure reports the effect as partial", async () => {
    const errors = [new Error("raw backend words"), new BackendFailure("rejected", "No.")];
    const backends = { [buildCustomFormUrl("Flaky")]: { apply: () => Promise.reject(errors.shift()) } };
    const { api } = await startFixture({ formsDir: createFormsDirectory({ Flaky: {} }), backends });
    const consoleError = jest.spyOn(console, "error").mockImplementation(() => {});
    const { body } = await api.create({ ...buildEntryRequest("a"), form: buildCustomFormUrl("Flaky") });
    expect(body.status).toBe("reconciling");
    expect(await api.waitForStatus(body.id, "failed")).toMatchObject({
      effect: "partial",
      error: { code: "rejected" },
    });
    expect(consoleError).toHaveBeenCalledTimes(1);
    expect(JSON.stringify([consoleError.mock.calls, api.responses])).not.toContain("raw backend words");
    consoleError.mockRestore();
  });
});

describe("custom Forms", () => {
  test("a spec is returned unchanged", async () => {
    const { api } = await startFixture({ formsDir: createFormsDirectory({ Anything: {} }) });
    const spec = '{"10":null,"__proto__":{"a.b":[0.1,1e+21]},"big":9223372036854775809,"nul":"\\u0000蛸"}';
    const { uid } = await api.createAndRead(
      `{"form":"${buildCustomFormUrl("Anything")}","space":"default","name":"a","spec":${spec}}`,
    );
    expect((await api.get(`/resources/${uid}`)).text).toContain(`"spec":${spec}`);
    expect((await api.get("/resources")).text).toContain(`"spec":${spec}`);
  });

  test("the normalized spec storage mode fills in defaults", async () => {
    const { api } = await startFixture({ specStorageMode: "normalized" });
    expect((await api.createAndRead(buildSiteRequest("a"))).spec.index).toBe("index.html");
  });

  test("references must be usable, and block the deletion of their targets", async () => {
    const spec = {
      type: "object",
      additionalProperties: false,
      properties: { target: { "x-reference": [KEY_VALUE_ENTRY] } },
    };
    const principals: any = [{ name: "me", spaces: ["default", "other"] }];
    const { api, faults } = await startFixture({ formsDir: createFormsDirectory({ Link: { spec } }), principals });
    const buildLinkSpec = (resourceUid: string) => ({ target: { resourceUid } });
    const buildLinkRequest = (uid: string) => ({
      ...buildEntryRequest("link"),
      form: buildCustomFormUrl("Link"),
      spec: buildLinkSpec(uid),
    });
    const [first, second, staticSite, otherSpaceEntry] = await Promise.all(
      [
        buildEntryRequest("first"),
        buildEntryRequest("second"),
        buildSiteRequest("page"),
        { ...buildEntryRequest("far"), space: "other" },
      ].map((body) => api.createAndRead(body)),
    );
    faults.failOperation({ name: "broken" });
    const failedUid = (await api.create(buildEntryRequest("broken"))).body.resourceUid;
    for (const uid of ["missing", staticSite.uid, otherSpaceEntry.uid, failedUid])
      await expectProblem(api.create(buildLinkRequest(uid)), "dependency_conflict", "/target");

    const { uid } = await api.createAndRead(buildLinkRequest(first.uid));
    await expectProblem(api.delete(first.uid, 1), "dependency_conflict", '"link"');
    faults.failOperation({ name: "link" });
    await api.update(uid, 1, { spec: buildLinkSpec(second.uid) });
    await expectProblem(api.delete(first.uid, 1), "dependency_conflict");
    await api.update(uid, 2, { spec: buildLinkSpec(second.uid) });

    faults.holdOperation({ name: "first" });
    expect((await api.delete(first.uid, 1)).status).toBe(202);
    await expectProblem(api.update(uid, 3, { spec: buildLinkSpec(first.uid) }), "dependency_conflict", "being deleted");
    await api.delete(uid, 3);
    expect((await api.delete(second.uid, 1)).status).toBe(200);
  });

  test("Resources of a Form that is no longer supported can be read and deleted", async () => {
    const { api: before, host, dataDir } = await startFixture({ formsDir: createFormsDirectory({ Retired: {} }) });
    const resource = await before.createAndRead({ ...buildEntryRequest("a"), form: buildCustomFormUrl("Retired") });
    await host.close();
    const { api } = await startFixture({ dataDir });
    expect(await api.read(resource.uid)).toEqual(resource);
    await expectProblem(api.update(resource.uid, 1, { spec: {} }), "unsupported_form");
    expect((await api.delete(resource.uid, 1)).body.status).toBe("succeeded");
  });
});
