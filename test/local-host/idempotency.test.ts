import { randomUUID } from "node:crypto";
import {
  TestClient,
  TWO_PRINCIPALS,
  buildEntryRequest,
  waitUntil,
  expectProblem,
  createFormsDirectory,
  buildCustomFormUrl,
  buildSiteRequest,
  startFixture,
} from "./harness";

const key = randomUUID();

describe("idempotency keys and generations", () => {
  test("50 concurrent identical creates result in one Operation and one backend call", async () => {
    const apply = jest.fn(() => ({ observed: {}, output: {} }));
    const { api } = await startFixture({
      completeBeforeResponse: false,
      backends: { [buildEntryRequest("a").form]: { apply } },
    });
    const responses = await Promise.all(Array.from({ length: 50 }, () => api.create(buildEntryRequest("a"), key)));
    expect(new Set(responses.map(({ body }) => body.id))).toEqual(new Set([expect.any(String)]));
    await api.waitForStatus(responses[0].body.id, "succeeded");
    expect(await api.listNames()).toEqual(["a"]);
    expect(apply).toHaveBeenCalledTimes(1);
  });

  test("exactly one of several concurrent updates with the same expected generation succeeds", async () => {
    const { api } = await startFixture();
    const { uid, spec } = await api.createAndRead(buildEntryRequest("a"));
    const responses = await Promise.all(Array.from({ length: 5 }, () => api.update(uid, 1, { spec })));
    expect(responses.map(({ status }) => status).sort()).toEqual([200, 409, 409, 409, 409]);
    await expectProblem(api.delete(uid, 1), "generation_conflict");
    await expectProblem(api.delete(uid, 3), "generation_conflict");
  });

  test("request equality ignores JSON formatting, but not values, array order or omitted fields", async () => {
    const { api } = await startFixture({ formsDir: createFormsDirectory({ Anything: {} }) });
    const createWithSpec = (spec: string, extraFields = "") =>
      api.create(
        `{"form":"${buildCustomFormUrl("Anything")}","space":"default","name":"a","spec":${spec}${extraFields}}`,
        key,
      );
    const { body: original } = await createWithSpec('{"a":[1,2],"b":9007199254740993,"c":"é"}');
    expect((await createWithSpec('{ "c":"\\u00e9", "b":9.007199254740993e15, "a":[1.0,20e-1] }')).body).toEqual(
      original,
    );
    for (const spec of [
      '{"a":[2,1],"b":9007199254740993,"c":"é"}',
      '{"a":[1,2],"b":9007199254740992,"c":"é"}',
      '{"a":[1,2],"b":9007199254740993,"c":"e\u0301"}',
      '{"a":[1,2],"b":9007199254740993,"c":"é","d":null}',
    ]) {
      await expectProblem(createWithSpec(spec), "idempotency_conflict");
    }
    await expectProblem(
      createWithSpec('{"a":[1,2],"b":9007199254740993,"c":"é"}', ',"privateInputs":{}'),
      "idempotency_conflict",
    );
  });

  test("replay detection precedes the generation check, and compares method, UID and generation", async () => {
    const { api } = await startFixture();
    const [{ uid, spec }, other] = [
      await api.createAndRead(buildEntryRequest("a")),
      await api.createAndRead(buildEntryRequest("b")),
    ];
    const { body: original } = await api.update(uid, 1, { spec }, key);
    expect((await api.update(uid, 1, { spec }, key)).body).toEqual(original);
    await expectProblem(api.update(uid, 2, { spec }, key), "idempotency_conflict");
    await expectProblem(api.update(other.uid, 1, { spec }, key), "idempotency_conflict");
    await expectProblem(api.delete(uid, 1, key), "idempotency_conflict");
    expect((await api.read(uid)).generation).toBe(2);
  });

  test("a lost response is recovered by replay, even after the Resource is deleted", async () => {
    const { api, faults } = await startFixture();
    faults.loseResponse({ method: "POST" });
    faults.loseResponse({ method: "DELETE" }, "temporarily_unavailable");
    await expect(api.create(buildEntryRequest("a"), key)).rejects.toThrow("other side closed");
    expect(await api.listNames()).toEqual(["a"]);
    const { body: created } = await api.create(buildEntryRequest("a"), key);

    const deleteKey = randomUUID();
    await expectProblem(api.delete(created.resourceUid, 1, deleteKey), "temporarily_unavailable");
    expect((await api.delete(created.resourceUid, 1, deleteKey)).body).toMatchObject({
      action: "delete",
      status: "succeeded",
    });
    expect((await api.create(buildEntryRequest("a"), key)).body).toEqual(created);
    expect(await api.listNames()).toEqual([]);
  });
});

describe("principals", () => {
  test("no read, list, cursor, key or Operation reveals another principal's data", async () => {
    const { api: alice, host } = await startFixture({ principals: TWO_PRINCIPALS });
    const bob = new TestClient(host.getConnection("bob"));
    const { body: operation } = await alice.create(buildSiteRequest("a", "alice's"), key);
    await alice.createAndRead({ ...buildEntryRequest("b"), space: "staging" });
    const { nextCursor } = (await alice.get("/resources?limit=1")).body;

    const probeRoutes = async (uid: string, id: string) =>
      [
        await expectProblem(bob.get(`/resources/${uid}`), "not_found"),
        await expectProblem(bob.update(uid, 1, { spec: {} }), "not_found"),
        await expectProblem(bob.delete(uid, 1), "not_found"),
        await expectProblem(
          bob.send("POST", "/previews", { action: "delete", uid, expectedGeneration: 1 }),
          "not_found",
        ),
        await expectProblem(bob.get(`/operations/${id}`), "not_found"),
        await expectProblem(bob.replenish(id, { PASSWORD: "alice's" }), "not_found"),
      ].map(({ text }) => text);
    const responsesForUnknownIds = await probeRoutes(randomUUID(), randomUUID());
    expect(await probeRoutes(operation.resourceUid, operation.id)).toEqual(responsesForUnknownIds);

    expect(await bob.listNames()).toEqual([]);
    await expectProblem(bob.get("/resources?space=default"), "forbidden");
    await expectProblem(bob.get(`/resources?limit=1&cursor=${nextCursor}`), "invalid_request");
    await expectProblem(bob.create(buildSiteRequest("a", "alice's"), key), "forbidden");
    expect((await bob.create({ ...buildSiteRequest("a"), space: "bobs" }, key)).body.status).toBe("succeeded");
    expect(await alice.listNames()).toEqual(["a", "b"]);

    await alice.delete(operation.resourceUid, 1);
    expect(await probeRoutes(operation.resourceUid, operation.id)).toEqual(responsesForUnknownIds);
  });

  test("token rotation preserves the principal, and old tokens stay revoked after a restart", async () => {
    const principals: any = [{ name: "me", spaces: ["default"], tokens: ["configured-token"] }];
    const { api, host, dataDir } = await startFixture({ principals });
    expect(api.connection.token).toBe("configured-token");
    const { body: original } = await api.create(buildEntryRequest("a"), key);
    const revoked = ["configured-token", host.rotateToken("me")];
    const token = host.rotateToken();
    await expectProblem(api.get("/resources"), "unauthenticated");
    expect((await new TestClient(host.connection).create(buildEntryRequest("a"), key)).body).toEqual(original);

    await host.close();
    const { api: restarted } = await startFixture({ principals, dataDir });
    expect(restarted.connection.token).toBe(token);
    for (const revokedToken of revoked)
      await expectProblem(restarted.get("/resources", { authorization: `Bearer ${revokedToken}` }), "unauthenticated");
  });
});

describe("retention", () => {
  test("an Operation is retained while unfinished and for one replay window after it finishes", async () => {
    const { api, faults } = await startFixture({ limits: { replayWindowSeconds: 1 } });
    const hold = faults.holdOperation({ name: "slow" });
    const { body: slow } = await api.create(buildEntryRequest("slow"), key);
    expect(Date.parse(slow.retainUntil) - Date.parse(slow.createdAt)).toBe(1000);

    const { uid } = await api.createAndRead(buildEntryRequest("quick"));
    const { body: deletion } = await api.delete(uid, 1);
    await waitUntil(
      () => api.get(`/operations/${deletion.id}`),
      ({ status }) => status === 404,
    );
    expect(Date.now()).toBeGreaterThan(Date.parse(deletion.retainUntil));
    await expectProblem(api.get(`/resources/${uid}`), "not_found");

    expect((await api.create(buildEntryRequest("slow"), key)).body.id).toBe(slow.id);
    hold.release();
    const finished = await api.waitForStatus(slow.id, "succeeded");
    expect(Date.parse(finished.retainUntil) - Date.parse(finished.updatedAt)).toBe(1000);
  });

  test("reducing replayWindowSeconds does not shorten the retention of an accepted Operation", async () => {
    const { api: apiBeforeRestart, faults, host, dataDir } = await startFixture();
    faults.holdOperation({});
    const { body } = await apiBeforeRestart.create(buildEntryRequest("a"));
    await host.close();
    const { api } = await startFixture({ dataDir, limits: { replayWindowSeconds: 1 } });
    const finished = await api.waitForStatus(body.id, "succeeded");
    expect(Date.parse(finished.retainUntil) - Date.parse(finished.updatedAt)).toBe(86_400_000);
  });

  test("retention expiry deletes the Operation and its key, but not the Resource", async () => {
    const { api, faults } = await startFixture();
    const { body } = await api.create(buildEntryRequest("a"), key);
    faults.expireRetention();
    await expectProblem(api.get(`/operations/${body.id}`), "not_found");
    await expectProblem(api.create(buildEntryRequest("a"), key), "name_conflict");
    expect((await api.read(body.resourceUid)).lastOperation).toBe(body.id);
  });
});
