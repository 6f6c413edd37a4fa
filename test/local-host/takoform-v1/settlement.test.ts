import { Allowance, Offering, Resource } from "../../../schemas/takoform-v1";
import { KEY_VALUE_ENTRY, STATIC_SITE } from "../../../src/local-host";
import { TWO_PRINCIPALS } from "../harness";
import { buildEntryRequest, buildEntrySpec, expectProblem, startV1Fixture } from "./harness";

const buildPrice = (action: "create" | "update", price: string) => ({
  id: action,
  kind: "action" as const,
  action,
  price,
});
const PAID = {
  id: "paid",
  revision: "1",
  form: KEY_VALUE_ENTRY,
  exitGraceSeconds: 60,
  components: [buildPrice("create", "0.1"), buildPrice("update", "0.2")],
};
const FREE = { id: "free", revision: "1", form: KEY_VALUE_ENTRY };
const METER = {
  id: "size",
  kind: "metered" as const,
  meter: "https://meters.example.test/size",
  unitQuantity: "1",
  unitPrice: "1",
};
const SETTINGS = {
  principals: TWO_PRINCIPALS,
  offerings: [PAID, FREE, { ...FREE, id: "site", form: STATIC_SITE }, { ...FREE, id: "metered", components: [METER] }],
  allowances: [
    { id: "main", maxAmount: "0.3" },
    { id: "spare", maxAmount: "10" },
    { id: "empty", maxAmount: "0" },
    { id: "yen", maxAmount: "10", asset: "JPY" },
    { id: "bobs", maxAmount: "10", principal: "bob" },
  ],
};
const buildRequest = (name: string, id: string, allowanceId?: string, revision = "1") =>
  buildEntryRequest(name, { settlement: { offering: { id, revision }, allowanceId } });

test("Offerings and Allowances are listed with filters", async () => {
  const { api } = await startV1Fixture(SETTINGS);
  const listIds = async (path) => (await api.listItems(path)).map(({ id }) => id);
  expect((await api.get("/.well-known/takoform")).body.settlement.paymentMethods).toHaveLength(2);
  expect(await listIds(`/offerings?form=${KEY_VALUE_ENTRY}`)).toEqual(["free", "metered", "paid"]);
  expect(await listIds("/offerings?pricing=free&asset=USD")).toEqual(["free", "site"]);
  expect(Offering.parse((await api.get("/offerings/paid/revisions/1")).body)).toMatchObject({
    ...PAID,
    pricing: "metered",
  });
  expect(await listIds("/allowances?status=active")).toEqual(["empty", "main", "spare", "yen"]);
  expect(Allowance.parse((await api.get("/allowances/main")).body).availableAmount).toBe("0.3");
  await expectProblem(api.get("/allowances/bobs"), "not-found");
});

test("an Offering without a Form is published under one id for each Form", async () => {
  const { api } = await startV1Fixture({ offerings: [{ id: "any", revision: "1" }] });
  expect(await api.listItems("/offerings")).toMatchObject([
    { id: "any.KeyValueEntry-1.0.0" },
    { id: "any.StaticSite-1.0.0" },
  ]);
});

test.each([
  [{ offerings: [FREE, { ...FREE, form: STATIC_SITE }] }, "/offerings/1/id"],
  [{ offerings: [{ ...PAID, pricing: "free" }] }, "/offerings/0/components"],
  [{ offerings: [{ ...PAID, revision: "a b" }] }, "/offerings/0/revision"],
  [{ allowances: [{ id: "a", maxAmount: 10 }] }, "/allowances/0/maxAmount"],
  [{ allowances: [{ id: "a", maxAmount: "10", principal: "carol" }] }, "/allowances/0/principal"],
])("the settings %j are invalid at %s", (settings: any, pointer) =>
  expect(startV1Fixture(settings)).rejects.toThrow(pointer),
);

test("a create that fails a pre-flight check has no effect", async () => {
  const { api } = await startV1Fixture(SETTINGS);
  await expectProblem(api.create(buildEntryRequest("a")), "invalid-request");
  for (const [request, problem] of [
    [buildRequest("a", "unknown"), "reference-not-found"],
    [buildRequest("a", "site"), "invalid-spec"],
    [buildRequest("a", "paid", "main", "0"), "offering-changed"],
    [buildRequest("a", "paid"), "invalid-spec"],
    [buildRequest("a", "paid", "bobs"), "reference-not-found"],
    [buildRequest("a", "paid", "yen"), "invalid-spec"],
    [buildRequest("a", "paid", "empty"), "allowance-exhausted"],
    [buildRequest("a", "metered", "empty"), "allowance-exhausted"],
  ] as const)
    await expectProblem(api.create(request), problem);
  expect((await api.createAndRead(buildRequest("a", "free"))).settlement.allowanceId).toBeNull();
});

test("an action's price is held, and is charged exactly if the Operation succeeds", async () => {
  const { api, faults } = await startV1Fixture(SETTINGS);
  const readAmounts = async () => {
    const { chargedAmount, heldAmount, availableAmount } = (await api.get("/allowances/main")).body;
    return [chargedAmount, heldAmount, availableAmount];
  };
  faults.failOperation({});
  const { body: failed } = await api.create(buildRequest("a", "paid", "main"));
  const uid = failed.resourceUid;
  expect([failed.settlement.status, await readAmounts()]).toEqual(["released", ["0", "0", "0.3"]]);

  const hold = faults.holdOperation({});
  const { body: repair } = await api.update(uid, 1, { spec: buildEntrySpec() });
  expect(await readAmounts()).toEqual(["0", "0.1", "0.2"]);
  hold.release();
  await api.waitForStatus(repair.id, "succeeded");
  await api.update(uid, 2, { spec: buildEntrySpec("new") });
  expect(await readAmounts()).toEqual(["0.3", "0", "0"]);
  await expectProblem(api.update(uid, 3, { spec: buildEntrySpec() }), "allowance-exhausted");
  expect((await api.update(uid, 3, { spec: buildEntrySpec("new") })).status).toBe(204);
  expect((await api.delete(uid, 3)).body.status).toBe("succeeded");
});

test("an exhausted Allowance pauses its Resources until /billing moves them", async () => {
  const { api, host } = await startV1Fixture(SETTINGS);
  const { uid } = await api.createAndRead(buildRequest("a", "paid", "main"));
  host.exhaustAllowance("main");
  host.setOfferings([{ ...PAID, revision: "2" }, FREE]);
  const { stoppedAt } = (await api.get("/allowances/main")).body;
  const exitDeadline = new Date(Date.parse(stoppedAt) + 60_000).toISOString();
  expect(Resource.parse((await api.refresh(uid)).body).settlement).toMatchObject({ paused: true, exitDeadline });
  await expectProblem(api.update(uid, 1, { spec: buildEntrySpec("new") }), "allowance-state-conflict");
  expect((await api.get("/offerings/paid/revisions/1")).status).toBe(200);

  const key = "billing-key-0123456789";
  const { body } = await api.changeBilling(uid, 1, { allowanceId: "spare" }, key);
  const settlement = { allowanceId: "spare", offering: { revision: "1" }, paused: false, exitDeadline: null };
  expect(body).toMatchObject({ generation: 2, confirmed: { generation: 1 }, settlement });
  expect((await api.changeBilling(uid, 1, { allowanceId: "spare" }, key)).body).toEqual(body);
  await expectProblem(api.changeBilling(uid, 1, { allowanceId: "spare" }), "generation-mismatch");
  expect([await api.listNames("?allowanceId=main"), await api.listNames("?allowanceId=spare")]).toEqual([[], ["a"]]);
  const { body: moved } = await api.changeBilling(uid, 2, { offering: { id: "free", revision: "1" } });
  expect(moved.settlement).toMatchObject({ allowanceId: null, offering: { id: "free" } });
});
