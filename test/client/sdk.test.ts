import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { connect } from "../../src/sdk";
import { createReferenceFormsDirectory } from "../support/custom-forms";
import { ENTRY_FORM_URL, HOST_API_V2, SITE_FORM_URL, TAKOFORM_V1, scenario } from "../support/scenario";
import { buildConnectionEnv, installation } from "../support/workspace";

const singleCliOptions = { clis: installation.clis.slice(0, 1) };
const buildEntryInput = (name, value = "hello") => ({ form: ENTRY_FORM_URL, name, spec: { key: "k", value } });

scenario(
  "SDK mutations wait for their result, and recover from a dropped response",
  { ...singleCliOptions, completeBeforeResponse: false },
  async (fixture) => {
    const environment = buildConnectionEnv(fixture.connection);
    Object.assign(process.env, environment);
    const { host } = connect({});
    for (const name of Object.keys(environment)) delete process.env[name];

    fixture.host.faults.loseResponse({ method: "POST" });
    const created = await host.create(buildEntryInput("a"));
    expect([created.observed, await fixture.externalClient.listUids()]).toEqual([{ ready: true }, [created.uid]]);
    const updated = await host.update(created, { spec: buildEntryInput("a", "changed").spec });
    expect(updated).toMatchObject({ generation: 2, observedGeneration: 2, phase: "idle" });
    await expect(host.delete(created)).rejects.toMatchObject({ code: "generation_conflict" });
    await host.delete(updated);
    await host.delete(updated);
    expect(await fixture.externalClient.listResources()).toEqual([]);
  },
);

scenario("SDK errors report the error code and the Resource's UID", singleCliOptions, async (fixture) => {
  const { host } = connect(fixture.connection);
  fixture.host.faults.failOperation({ name: "site" });
  const failure = await host
    .create({ form: SITE_FORM_URL, name: "site", spec: { files: { "index.html": "" } } })
    .catch((error) => error);
  expect(failure).toMatchObject({
    name: "ChangeError",
    code: "operation_failed",
    uid: (await fixture.externalClient.listUids())[0],
  });
  await expect(host.create(buildEntryInput("site"))).rejects.toMatchObject({
    name: "HostError",
    code: "name_conflict",
  });

  fixture.host.faults.holdOperation({ name: "slow" });
  await expect(host.create(buildEntryInput("slow"), { timeoutMs: 500 })).rejects.toMatchObject({
    code: "unfinished",
    uid: expect.any(String),
  });
  expect(
    await host.create(
      { ...buildEntryInput("raw"), space: fixture.connection.space },
      { key: "a-key-of-sixteen-or-more" },
    ),
  ).toHaveProperty("operation");
});

scenario(
  "SDK: the default Space is the Principal, if the protocol has one",
  singleCliOptions,
  async ({ api, connection }) => {
    const { host } = connect({ ...connection, space: "" });
    if (api === HOST_API_V2) return expect(host.create(buildEntryInput("a"))).rejects.toThrow("TAKOFORM_SPACE");
    expect(await host.create(buildEntryInput("a"))).toMatchObject({ space: connection.space });
    await expect(host.create({ ...buildEntryInput("b"), space: "prod" })).rejects.toMatchObject({
      name: "SettingsError",
      setting: "space",
    });
  },
);

scenario("SDK: an update that changes nothing", singleCliOptions, async ({ api, connection }) => {
  const { host } = connect(connection);
  const { spec } = buildEntryInput("a");
  const unchanged = await host.update(await host.create(buildEntryInput("a")), { spec });
  expect(unchanged).toMatchObject({ generation: api === TAKOFORM_V1 ? 1 : 2, phase: "idle", spec });
  const forced = await host.update(unchanged, { spec, force: true });
  expect(forced.generation).toBe(unchanged.generation + 1);
  const { operation } = await host.update(forced.uid, forced.generation, { spec }, { key: randomUUID() });
  expect(operation.id === forced.lastOperation).toBe(api === TAKOFORM_V1);
});

const FREE_OFFERING = { form: ENTRY_FORM_URL, id: "free", revision: "r1" };
const PAID_OFFERING: any = {
  form: ENTRY_FORM_URL,
  id: "paid",
  revision: "r1",
  components: [{ id: "setup", kind: "action", action: "create", price: "1.50" }],
};
scenario(
  "SDK: a create takes an Offering by default only if it is the only one and is free",
  {
    ...singleCliOptions,
    api: TAKOFORM_V1,
    offerings: [FREE_OFFERING],
    allowances: [{ id: "alw-1", maxAmount: "10.00" }],
  },
  async (fixture) => {
    const { host } = connect(fixture.connection);
    expect((await host.create(buildEntryInput("a"))).offering).toEqual({ id: "free", revision: "r1" });
    for (const offerings of [[FREE_OFFERING, PAID_OFFERING], [PAID_OFFERING]]) {
      fixture.host.setOfferings(offerings);
      await expect(host.create(buildEntryInput("b"))).rejects.toMatchObject({
        name: "SettingsError",
        setting: "offering",
      });
    }
    const [offering] = await Array.fromAsync(host.offerings(ENTRY_FORM_URL));
    expect(await host.create({ ...buildEntryInput("b"), offering, allowanceId: "alw-1" })).toMatchObject({
      offering: { id: "paid" },
      settlement: { allowanceId: "alw-1" },
    });
    expect((await host.getAllowance("alw-1")).chargedAmount).toBe("1.5");
  },
);

scenario(
  "SDK: conflictingUids names the Resource that prevents a change",
  { ...singleCliOptions, formsDir: createReferenceFormsDirectory([ENTRY_FORM_URL]) },
  async ({ connection, externalClient }) => {
    const { host } = connect(connection);
    const target = await host.create(buildEntryInput("target"));
    const referrerUid = await externalClient.create("referrer", { next: { resourceUid: target.uid } });
    await expect(host.delete(target)).rejects.toMatchObject({
      code: "dependency_conflict",
      conflictingUids: [referrerUid],
    });
  },
);

test("the guide shows every name that the client exports", () => {
  const [source, guide] = ["src/sdk/index.ts", "docs/guides/client.md"].map((path) =>
    readFileSync(join(__dirname, "../..", path), "utf8"),
  );
  const names = [...source.matchAll(/^export (?:type )?{([^}]*)}/gm)].flatMap(([, list]) => list.match(/\w+/g) ?? []);
  expect(names).toContain("HostError");
  expect(names.filter((name) => !guide.includes(`\`${name}\``))).toEqual([]);
});

test("connect() without an endpoint throws an error that names TAKOFORM_ENDPOINT", () => {
  const { TAKOFORM_ENDPOINT } = process.env;
  process.env.TAKOFORM_ENDPOINT = "";
  expect(() => connect()).toThrow("Set TAKOFORM_ENDPOINT");
  process.env.TAKOFORM_ENDPOINT = TAKOFORM_ENDPOINT ?? "";
});
