import { readFileSync, statSync, writeFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import { Discovery } from "../../../schemas/takoform-v1";
import { KEY_VALUE_ENTRY, STATIC_SITE } from "../../../src/local-host";
import {
  TWO_PRINCIPALS,
  buildCustomFormUrl,
  createFormsDirectory,
  createTempDirectory,
  startFixture,
} from "../harness";
import {
  API_ROOT,
  V1Client,
  buildCustomRequest,
  buildEntryRequest,
  buildEntrySpec,
  expectProblem,
  startV1Fixture,
} from "./harness";

test("discovery describes the Host, and the routes of the other protocol do not exist", async () => {
  const { api, host } = await startV1Fixture();
  const { body } = await api.get("/.well-known/takoform", { authorization: "Bearer invalid" });
  expect(Discovery.parse(body)).toMatchObject({ baseUrl: host.connection.endpoint + API_ROOT, login: true });
  expect(body).not.toHaveProperty("settlement");
  expect(host.connection.space).toBe("default");
  expect((await api.get("/me")).body).toEqual({ principal: "default", label: "developer", sessionId: null });
  for (const path of [
    "/.well-known/takoform/v2",
    "/.well-known/takoform/v1alpha2",
    "/apis/forms.takoform.com/v2/resources",
    "/offerings",
  ])
    await expectProblem(api.get(path), "not-found");
});

test("/forms lists the Forms of this protocol, with filters", async () => {
  const interfaceUrl = "https://interfaces.example.test/reader/1.0.0";
  const formsDir = createFormsDirectory({ Note: { immutable: [""] }, Old: { protocols: ["forms.takoform.com/v2"] } });
  const { api } = await startV1Fixture({ formsDir, interfaces: { Note: [interfaceUrl] } });
  const note = { form: buildCustomFormUrl("Note"), update: false, privateInputs: false, interfaces: [interfaceUrl] };
  const site = { form: STATIC_SITE, update: true, privateInputs: true, interfaces: [] };
  expect(await api.listItems("/forms")).toMatchObject([note, { form: KEY_VALUE_ENTRY }, { form: STATIC_SITE }]);
  expect(await api.listItems(`/forms?interface=${interfaceUrl}`)).toEqual([note]);
  expect(await api.listItems(`/forms?form=${STATIC_SITE}`)).toMatchObject([{ ...site, interfaces: expect.any(Array) }]);
  await expectProblem(api.get("/forms?form=https://127.0.0.1/a"), "invalid-request");
  await expectProblem(api.create(buildCustomRequest("Old", "old")), "invalid-spec");

  const { uid } = await api.createAndRead(buildCustomRequest("Note", "note"));
  await expectProblem(api.update(uid, 1, { spec: {} }), "invalid-spec");
  await api.createAndRead(buildEntryRequest("entry"));
  expect(await api.listNames(`?interface=${interfaceUrl}`)).toEqual(["note"]);
});

test("a data directory keeps its protocol", async () => {
  const { api, host, dataDir } = await startV1Fixture();
  const resource = await api.createAndRead(buildEntryRequest("a"));
  await host.close();
  // Releases up to 0.2.0 reject every format but "1".
  expect(readFileSync(join(dataDir, "format-version"), "utf8")).toBe("2\n");
  await expect(startFixture({ dataDir, api: "forms.takoform.com/v2" })).rejects.toThrow("(host_api_mismatch)");
  expect(await (await startV1Fixture({ dataDir, api: undefined })).api.read(resource.uid)).toEqual(resource);

  const defaultFixture = await startFixture();
  expect(defaultFixture.host.api).toBe("forms.takoform.com/v2");
  expect(existsSync(join(defaultFixture.dataDir, "connection.read-only.json"))).toBe(false);
  await defaultFixture.host.close();
  await expect(startV1Fixture({ dataDir: defaultFixture.dataDir })).rejects.toThrow("(host_api_mismatch)");
});

test("the Edge simulation is rejected", () =>
  expect(startV1Fixture({ simulateEdge: true })).rejects.toThrow("(host_edge_simulation_unsupported)"));

test("the read-only token reads and replays, but starts no change", async () => {
  const { api, dataDir } = await startV1Fixture();
  const file = join(dataDir, "connection.read-only.json");
  expect(statSync(file).mode & 0o777).toBe(0o600);
  const reader = new V1Client(JSON.parse(readFileSync(file, "utf8")));
  const key = "create-key-0123456789";
  const { body: operation } = await api.create(buildEntryRequest("a"), key);
  const uid = operation.resourceUid;
  expect((await reader.get("/me")).body.principal).toBe("default");
  expect((await reader.refresh(uid)).status).toBe(200);
  expect((await reader.create(buildEntryRequest("a"), key)).body).toEqual(operation);
  await expectProblem(reader.create(buildEntryRequest("b")), "forbidden");
  await expectProblem(reader.update(uid, 1, { spec: buildEntrySpec() }), "forbidden");
  await expectProblem(reader.delete(uid, 1), "forbidden");
});

test("Principals are isolated", async () => {
  const { api, host } = await startV1Fixture({ principals: TWO_PRINCIPALS });
  const other = new V1Client(host.getConnection("bob"));
  const { uid, lastOperation } = await api.createAndRead(buildEntryRequest("a"));
  expect((await other.get("/me")).body.principal).toBe("bobs");
  await expectProblem(other.get(`/resources/${uid}`), "not-found");
  await expectProblem(other.get(`/operations/${lastOperation}`), "not-found");
  await expectProblem(other.delete(uid, 9), "not-found");
  expect([await other.listItems("/resources"), await other.listItems("/operations")]).toEqual([[], []]);
  await other.createAndRead(buildEntryRequest("a"));
});

test("minimalResponses in the configuration file gives 202 and omits detail", async () => {
  const dataDir = createTempDirectory();
  writeFileSync(join(dataDir, "config.json"), '{ "minimalResponses": true }');
  const { api } = await startV1Fixture({ dataDir });
  const response = await api.create(buildEntryRequest("a"));
  expect(response).toMatchObject({
    status: 202,
    headers: { "retry-after": "1" },
    body: { status: "pending", effect: "none" },
  });
  expect(await expectProblem(api.create(buildEntryRequest("a")), "name-conflict")).not.toHaveProperty("detail");
});
