// Tests what `list`, `show`, `adopt`, `journal` and `mocks` do on Takoform v1.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createReferenceFormsDirectory, writeCustomDefinition } from "../support/custom-forms";
import { killAfterAcceptance } from "../support/kill-apply";
import {
  ANYTHING_FORM_URL,
  HOST_API_V2,
  SITE_FORM_URL,
  TAKOFORM_V1,
  buildResourceBlock,
  scenario,
  waitUntil,
} from "../support/scenario";
import { installation } from "../support/workspace";

const options = { api: TAKOFORM_V1, clis: installation.clis.slice(0, 1), gateway: true };
const PAID_OFFERING = { id: "paid", revision: "r1" };
const SITE_SPEC = { files: { "index.html": "" } };
const PAID_SITE = { form: SITE_FORM_URL, offering: PAID_OFFERING, allowanceId: "alw-1" };
const settlementOptions: any = {
  offerings: [
    { id: "free", revision: "r1", form: ANYTHING_FORM_URL },
    {
      ...PAID_OFFERING,
      form: SITE_FORM_URL,
      components: [{ id: "setup", kind: "action", action: "create", price: "1.00" }],
    },
  ],
  allowances: [{ id: "alw-1", maxAmount: "10.00" }],
};

scenario(
  "list needs no Space, and its AGE is the time since creation",
  options,
  async ({ tf, gateway, externalClient, connection }) => {
    await externalClient.create("it");
    delete tf.env.TAKOFORM_SPACE;
    const createdAt = new Date(Date.now() - 3.5 * 86_400_000).toISOString();
    gateway.edit(/resources/, (page) => ({ ...page, items: page.items.map((item) => ({ ...item, createdAt })) }));
    expect((await tf.runTakoform("list", "--api", TAKOFORM_V1)).text).toMatch(
      /^NAME KIND VERSION READY PHASE AGE UID it .* idle 3d /,
    );

    for (const args of ["list --space prod", "adopt --space prod", "show it --space prod", "show prod/it"])
      expect(await tf.runTakoform(...args.split(" "))).toMatchObject({
        code: 1,
        text: expect.stringMatching(`\\(space_is_not_principal\\).*"prod".*"${connection.space}"`),
      });
    expect((await tf.runTakoform("list", "--api", HOST_API_V2)).text).toContain("(invalid_discovery)");
    expect((await tf.runTakoform("list", "--api", "v1")).text).toMatch(/\(invalid_usage\).*takoform\.com\/v1/);
  },
);

scenario(
  "show prints live state, and the recorded state if the target is unreachable",
  { ...options, formsDir: createReferenceFormsDirectory([ANYTHING_FORM_URL]) },
  async ({ tf, host, externalClient }) => {
    const uid = await externalClient.create("it");
    await externalClient.create("referrer", { next: { resourceUid: uid } });
    delete tf.env.TAKOFORM_SPACE;
    host.faults.failRefresh({ times: Infinity });
    expect(await tf.runTakoform("show", uid)).toMatchObject({
      code: 0,
      text: expect.stringMatching(/\(live_state_unavailable\).*from-it.*Referred to by: \S+ referrer next/),
    });
    host.faults.clear();
    host.faults.removeEntity(uid);
    expect(JSON.parse((await tf.runTakoform("show", "it", "--json")).stdout).resource.observed).toEqual({
      exists: false,
    });
    writeCustomDefinition(tf, { type: "object", additionalProperties: {} }, { existence: "/exists" });
    expect((await tf.runTakoform("show", "it")).text).toContain("Exists: no");

    const { done, getStdout } = tf.startTakoform("show", "referrer", "--watch");
    await waitUntil(() => getStdout().includes("Refers to"));
    await externalClient.delete((await externalClient.listResources()).find(({ name }) => name === "referrer").uid);
    expect(await done).toMatchObject({ code: 0, text: expect.stringContaining("referrer has been deleted") });
  },
);

scenario(
  "show prints the last error and Settlement, and no command prints the token",
  { ...options, ...settlementOptions },
  async ({ tf, host, gateway, externalClient, connection }) => {
    const uid = await externalClient.create("it", SITE_SPEC, PAID_SITE);
    host.faults.failOperation({ name: "it" });
    await externalClient.update(uid, SITE_SPEC);
    host.exhaustAllowance("alw-1");
    const { settlement, lastError } = await externalClient.client.resource(uid);
    const { text } = await tf.runTakoform("show", "it");
    expect(text).toContain(
      `Offering: paid, revision r1 Allowance: alw-1 Paused: yes Exit deadline: ${settlement!.exitDeadline}`,
    );
    expect(text).toContain(
      `Last error: update failed with effect ${lastError!.effect}. ${lastError!.code}: ${lastError!.message}`,
    );

    const { token } = connection;
    const injectToken = (resource) => ({
      ...resource,
      clientReference: token,
      createdAt: token,
      lastError: { code: token, message: token, action: token, effect: token, at: token },
      settlement: { ...resource.settlement, allowanceId: token, offering: { id: token, revision: token } },
    });
    gateway.edit(/resources/, (json) =>
      json.items ? { ...json, items: json.items.map(injectToken) } : injectToken(json),
    );
    gateway.edit(/operations/, (json) => ({ ...json, createdAt: token }));
    for (const args of ["list --json", "show it", "show it --json", "adopt"]) {
      const result = await tf.runTakoform(...args.split(" "));
      expect([args, result.code, result.text.includes(token), result.text.includes("[redacted]")]).toEqual([
        args,
        0,
        false,
        true,
      ]);
    }
  },
);

scenario(
  "adopt plans no change for normalized specs and Settlement",
  { api: TAKOFORM_V1, ...settlementOptions },
  async ({ tf, host, externalClient, takeMutations }) => {
    const uid = await externalClient.create("site", SITE_SPEC, PAID_SITE);
    await externalClient.create("free", { next: { resourceUid: uid } }, { offering: { id: "free", revision: "r1" } });
    expect((await externalClient.client.resource(uid)).spec.index).toBe("index.html");
    host.setOfferings(settlementOptions.offerings.map((offering) => ({ ...offering, revision: "r2" })));
    takeMutations();
    for (const name of Object.keys(tf.env)) delete tf.env[name];
    await tf.runTakoform("adopt", "--out", "adopted.tf", "--connection", host.connectionFile, "--api", TAKOFORM_V1);
    const text = readFileSync(join(tf.dir, "adopted.tf"), "utf8");
    expect(
      text.match(/^ *(allowance_id|api|index|space) .*/gm)!.map((line) => line.trim().replace(/ +/g, " ")),
    ).toEqual(["space = local.takoform_host.space", `api = "${TAKOFORM_V1}"`, 'allowance_id = "alw-1"']);
    expect((await tf.run("fmt", "-check", "-diff")).stdout).toBe("");
    expect(await tf.apply()).toContain("2 imported, 0 added, 0 changed, 0 destroyed");
    expect(takeMutations()).toEqual([]);
  },
);

scenario("journal lists and forgets a create that had no Space", { ...options, gateway: false }, async (fixture) => {
  const { tf, connection } = fixture;
  delete tf.env.TAKOFORM_SPACE;
  await killAfterAcceptance(fixture, buildResourceBlock());
  const [, key] = new RegExp(`(\\S+) open ${connection.space}/it `).exec(
    (await tf.runTakoform("journal", "list")).text,
  )!;
  expect(await tf.runTakoform("journal", "forget", key)).toMatchObject({ code: 0 });
  expect(tf.readJournal()).toEqual([]);
});

scenario(
  "mocks have values for Settlement and Interfaces",
  { api: TAKOFORM_V1, needs: ({ minor }) => minor >= 8 },
  async ({ tf, requests }) => {
    tf.write(`
    data "takoform_allowance" "it" { id = "alw-1" }
    data "takoform_offerings" "it" { form = "${ANYTHING_FORM_URL}" }
    data "takoform_resource" "it" { name = "it" }
    data "takoform_interface" "it" { name = "http-origin" }
    ${buildResourceBlock("allowance_id = data.takoform_allowance.it.id")}`);
    const conditions = [
      'data.takoform_allowance.it.status == "active"',
      "tonumber(data.takoform_allowance.it.available_amount) == 100",
      "data.takoform_allowance.it.stopped_at == null",
      "data.takoform_resource.it.paused == false && data.takoform_resource.it.exit_deadline == null",
      'takoform_resource.it.allowance_id == "alw-1"',
      'data.takoform_interface.it.values.url == "https://mock.example/"',
      'data.takoform_interface.it.values.queueName == "mock"',
      'startswith(takoform_resource.it.offering_price, "1.00 USD")',
    ];
    const assertions = conditions.map((condition) => `assert {\n condition = ${condition}\n error_message = "."\n}\n`);
    tf.writeFile(
      "mocks.tftest.hcl",
      `${(await tf.runTakoform("mocks")).stdout}\nrun "all" {\n${assertions.join("")}}\n`,
    );
    expect((await tf.runSuccessfully("test")).text).toContain("1 passed, 0 failed");
    expect(requests).toEqual([]);
  },
);
