import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { STATIC_SITE } from "../../src/local-host";
import {
  buildEntryRequest,
  expectProblem,
  createFormsDirectory,
  buildCustomFormUrl,
  buildSiteRequest,
  startFixture,
} from "./harness";

const key = randomUUID();
const inputs = { PASSWORD: "first" };
const { spec } = buildSiteRequest("a");

describe("private inputs", () => {
  test("a site's password is enforced, preserved by an update that omits it, rotated and removed", async () => {
    const { api } = await startFixture();
    const { uid, output, observed } = await api.createAndRead(buildSiteRequest("a", "fi:rst 蛸"));
    const getStatusCodes = async () =>
      Promise.all(
        [undefined, "fi:rst 蛸", "second"].map(
          async (password) => (await api.fetchContent(output.url, password)).status,
        ),
      );
    expect(observed.passwordProtected).toBe(true);
    expect((await api.fetchContent(output.url)).headers["www-authenticate"]).toMatch(/^Basic/);
    await api.update(uid, 1, { spec });
    expect(await getStatusCodes()).toEqual([401, 200, 401]);
    await api.update(uid, 2, { spec, privateInputs: { PASSWORD: "second" } });
    expect(await getStatusCodes()).toEqual([401, 401, 200]);
    await api.update(uid, 3, { spec, privateInputs: {} });
    expect(await getStatusCodes()).toEqual([200, 200, 200]);
  });

  test("an update after a failed create keeps the site's password protection", async () => {
    const { api, faults } = await startFixture();
    faults.failOperation({});
    const uid = (await api.create(buildSiteRequest("a", "first"))).body.resourceUid;
    await api.update(uid, 1, { spec });
    expect((await api.read(uid)).observed.passwordProtected).toBe(true);
  });

  test("the Form definition determines the allowed names and whether rotation is allowed", async () => {
    const formsDir = createFormsDirectory({ Sealed: { privateInputs: { rotate: false, required: ["PASSWORD"] } } });
    const { api } = await startFixture({ formsDir });
    const sealedRequest = { ...buildEntryRequest("a"), form: buildCustomFormUrl("Sealed") };
    await expectProblem(api.create({ ...buildEntryRequest("a"), privateInputs: {} }), "capability_required");
    await expectProblem(api.create(sealedRequest), "invalid_spec", "PASSWORD");
    await expectProblem(
      api.create({ ...sealedRequest, privateInputs: { ...inputs, OTHER: "x" } }),
      "invalid_spec",
      "OTHER",
    );
    const { uid } = await api.createAndRead({ ...sealedRequest, privateInputs: inputs });
    await expectProblem(
      api.update(uid, 1, { spec, privateInputs: { PASSWORD: "second" } }),
      "invalid_spec",
      "cannot change",
    );
    expect((await api.update(uid, 1, { spec, privateInputs: inputs })).status).toBe(200);
    expect((await api.update(uid, 2, { spec })).status).toBe(200);
  });

  test("if disabled, an empty map is rejected and a Form that requires them is unsupported", async () => {
    const formsDir = createFormsDirectory({ Sealed: { privateInputs: { rotate: false, required: ["PASSWORD"] } } });
    const { api } = await startFixture({ formsDir, capabilities: { privateInputs: false } });
    expect((await api.get(`/support?form=${STATIC_SITE}`)).body).toMatchObject({
      supported: true,
      privateInputs: false,
    });
    expect((await api.get(`/support?form=${buildCustomFormUrl("Sealed")}`)).body.supported).toBe(false);
    await expectProblem(api.create({ ...buildSiteRequest("a"), privateInputs: {} }), "capability_required");
    await expectProblem(api.replenish("any", inputs), "capability_unavailable");
    await api.createAndRead(buildSiteRequest("a"));
  });

  test("a replay with different private inputs is an idempotency conflict", async () => {
    const { api } = await startFixture();
    const { body } = await api.create(buildSiteRequest("a", "first"), key);
    expect((await api.create(buildSiteRequest("a", "first"), key)).body).toEqual(body);
    await expectProblem(api.create(buildSiteRequest("a", "second"), key), "idempotency_conflict");
    await expectProblem(api.create(buildSiteRequest("a"), key), "idempotency_conflict");
  });
});

describe("replenishment", () => {
  test("an Operation with expired inputs accepts only the original values and then resumes", async () => {
    const { api, faults } = await startFixture();
    faults.expireSecrets({});
    const { body } = await api.create(buildSiteRequest("a", "first"), key);
    expect(body).toMatchObject({
      status: "waiting_input",
      effect: "none",
      inputRequired: { names: ["PASSWORD"], reason: "expired" },
    });
    expect((await api.create(buildSiteRequest("a", "first"), key)).body).toEqual(body);
    await expectProblem(api.update(body.resourceUid, 1, { spec, privateInputs: inputs }), "resource_busy");
    for (const otherInputs of [{}, { PASSWORD: "second" }, { ...inputs, OTHER: "" }]) {
      await expectProblem(api.replenish(body.id, otherInputs), "private_inputs_conflict");
    }

    const hold = faults.holdOperation({});
    const replenished = await api.replenish(body.id, inputs);
    expect(replenished).toMatchObject({ status: 200, body: { id: body.id, generation: 1, status: "running" } });
    expect(replenished.body).not.toHaveProperty("inputRequired");
    expect((await api.replenish(body.id, inputs)).body).toEqual(replenished.body);
    hold.release();
    await api.waitForStatus(body.id, "succeeded");
    expect((await api.fetchContent((await api.read(body.resourceUid)).output.url, "first")).status).toBe(200);
    await expectProblem(api.replenish(body.id, inputs), "operation_terminal");
  });

  test("private inputs expire before dispatch, but not after dispatch", async () => {
    const { api, faults } = await startFixture({ privateInputLifetimeSeconds: 1 });
    faults.injectUnknownOutcome({ name: "sent" });
    faults.holdOperation({ name: "unsent" }, "queued");
    const { body: dispatched } = await api.create(buildSiteRequest("sent", "first"));
    const { body: queued } = await api.create(buildSiteRequest("unsent", "first"));
    expect((await api.waitForStatus(queued.id, "waiting_input")).inputRequired.reason).toBe("expired");
    faults.clear();
    await api.waitForStatus(dispatched.id, "succeeded");
    expect((await api.read(dispatched.resourceUid)).observed.passwordProtected).toBe(true);
  });

  test("a missing digest makes replay and replenishment unverifiable and fails a waiting Operation", async () => {
    const { api, faults } = await startFixture();
    faults.expireSecrets({});
    const { body } = await api.create(buildSiteRequest("a", "first"), key);
    faults.dropComparison(body.id);
    for (const request of [api.create(buildSiteRequest("a", "first"), key), api.replenish(body.id, inputs)]) {
      expect((await expectProblem(request, "private_inputs_unverifiable")).body.operationId).toBe(body.id);
    }
    expect(await api.getOperation(body.id)).toMatchObject({ status: "failed", effect: "none" });
    await expectProblem(api.update(body.resourceUid, 1, { spec }), "invalid_spec", "decrypt");
    expect((await api.update(body.resourceUid, 1, { spec, privateInputs: inputs })).body.status).toBe("succeeded");
  });

  test("a replaced secret.key is reported as unavailable or unverifiable inputs, not as a conflict", async () => {
    const { api: apiBeforeRestart, faults, host, dataDir } = await startFixture();
    faults.holdOperation({}, "queued");
    const { body } = await apiBeforeRestart.create(buildSiteRequest("a", "first"), key);
    await host.close();
    writeFileSync(join(dataDir, "secret.key"), "another key");
    const { api } = await startFixture({ dataDir });
    expect(await api.waitForStatus(body.id, "failed")).toMatchObject({
      effect: "none",
      error: { code: "secret_unavailable" },
    });
    await expectProblem(api.create(buildSiteRequest("a", "first"), key), "private_inputs_unverifiable");
    expect((await api.delete(body.resourceUid, 1)).body.status).toBe("succeeded");
  });
});
