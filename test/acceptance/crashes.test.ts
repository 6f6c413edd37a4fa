// Kills during an in-flight create, update or delete. orphaned-creates.test.ts covers creates that had returned.
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { buildProblemResponse } from "../support/gateway";
import { createForkingShim, killAfterAcceptance } from "../support/kill-apply";
import {
  HOST_API_V2,
  RESOURCE_ADDRESS,
  buildResourceBlock,
  cliSupports,
  scenario,
  waitUntil,
} from "../support/scenario";

const GENERATED_NAME_CONFIG = buildResourceBlock(`name_prefix = "app-"`);

describe("after SIGKILL", () => {
  scenario("the next apply resumes a create with a generated name", async (fixture) => {
    const { tf, externalClient } = fixture;
    const [uid] = await killAfterAcceptance(fixture, GENERATED_NAME_CONFIG);
    expect(tf.readJournal()).toMatchObject([{ mode: 0o600 }]);
    expect((await tf.plan()).warnings).toMatch(/\(orphaned_create\).*default\/app-/s);
    await tf.apply();
    expect(await externalClient.listResources()).toMatchObject([{ uid, name: tf.readState()[RESOURCE_ADDRESS].name }]);
    expect(tf.readState()[RESOURCE_ADDRESS].uid).toBe(uid);
    expect(tf.listJournalFiles()).toEqual([]);

    await tf.destroy();
    await tf.apply();
    expect(tf.readState()[RESOURCE_ADDRESS].uid).not.toBe(uid);
  });

  scenario("the next apply completes an interrupted update or delete", async (fixture) => {
    const { tf, externalClient, takeMutations } = fixture;
    await tf.apply(buildResourceBlock("spec = { a = 1 }"));
    await killAfterAcceptance(fixture, buildResourceBlock("spec = { a = 2 }"), "PUT");
    takeMutations();
    await tf.apply();
    expect(takeMutations()).toEqual([]);
    expect(tf.readState()[RESOURCE_ADDRESS]).toMatchObject({ generation: 2, spec: { a: 2 } });
    await killAfterAcceptance(fixture, "", "DELETE");
    await tf.apply();
    expect([tf.readState(), await externalClient.listResources()]).toEqual([{}, []]);
  });

  scenario(
    "with the journal deleted, a fixed name reports the existing UID and creates no duplicate",
    async (fixture) => {
      const { tf, externalClient } = fixture;
      const [uid] = await killAfterAcceptance(fixture, buildResourceBlock());
      rmSync(tf.journalDir, { recursive: true });
      expect(await tf.applyExpectingFailure()).toMatch(
        new RegExp(`\\(name_conflict\\).*\\(name_taken\\).*id = "${uid}"`),
      );
      expect(tf.readState()).toEqual({});
      expect(await externalClient.listResources()).toHaveLength(1);
    },
  );

  scenario("a Resource that was since deleted or updated externally is not adopted", async (fixture) => {
    const { tf, externalClient } = fixture;
    await externalClient.delete((await killAfterAcceptance(fixture, buildResourceBlock()))[0]);
    await tf.apply();
    await tf.destroy();

    const [uid] = await killAfterAcceptance(fixture, GENERATED_NAME_CONFIG);
    await externalClient.update(uid, { theirs: true });
    const text = await tf.applyExpectingFailure();
    expect(text).toMatch(new RegExp(`\\(created_resource_changed\\).*id = "${uid}"`));
    expect(await externalClient.listUids()).toEqual([uid]);
    await tf.runSuggestedCommand(text.slice(text.indexOf("Error:")), "forget");
    await tf.apply();
    expect(tf.readState()[RESOURCE_ADDRESS].uid).not.toBe(uid);
  });

  scenario(
    "different private inputs block the resume, and the original inputs complete it",
    { needs: cliSupports.writeOnly },
    async (fixture) => {
      const { tf, externalClient } = fixture;
      const buildConfig = (password) =>
        buildResourceBlock(`name_prefix = "app-"\n private_inputs_wo = { PASSWORD = "${password}" }`);
      const [uid] = await killAfterAcceptance(fixture, buildConfig("the-original"));
      expect(await tf.applyExpectingFailure(buildConfig("something-else"))).toMatch(
        new RegExp(`\\(create_ownership_unknown\\).*\\(idempotency_conflict\\).*id = "${uid}"`),
      );
      await tf.apply(buildConfig("the-original"));
      expect(await externalClient.listResources()).toMatchObject([{ uid: tf.readState()[RESOURCE_ADDRESS].uid }]);
    },
  );

  scenario(
    "creates that differ only in their private inputs each resume the matching Resource",
    { needs: cliSupports.writeOnly },
    async ({ tf, host, externalClient, requests, receivedSecrets }) => {
      host.faults.delay({ method: "POST", path: "/resources", times: 4 }, 600_000);
      tf.write(
        buildResourceBlock(
          `count = 4\n name_prefix = "app-"\n private_inputs_wo = { PASSWORD = "password-\${count.index}" }`,
        ),
      );
      const cliProcess = await tf.start("apply", "-auto-approve");
      await waitUntil(
        () => requests.filter(({ method, path }) => method === "POST" && path.endsWith("/resources")).length === 4,
      );
      cliProcess.signalGroup("SIGKILL");
      await cliProcess.done;
      await tf.apply();
      expect(Object.values(tf.readState()).map(({ name }) => receivedSecrets[name].PASSWORD)).toEqual(
        [0, 1, 2, 3].map((index) => `password-${index}`),
      );
      expect(await externalClient.listResources()).toHaveLength(4);
    },
  );

  scenario(
    "a replay whose private inputs cannot be verified finds the UID in its Operation",
    { api: HOST_API_V2, needs: cliSupports.writeOnly },
    async (fixture) => {
      const { tf, host, externalClient } = fixture;
      const buildConfig = (version) =>
        buildResourceBlock(
          `name_prefix = "app-"\n private_inputs_wo = { PASSWORD = "p" }\n private_inputs_wo_version = ${version}`,
        );
      const [uid] = await killAfterAcceptance(fixture, buildConfig(1));
      host.faults.dropComparison((await externalClient.listResources())[0].lastOperation);
      expect(await tf.applyExpectingFailure(buildConfig(2))).toMatch(
        new RegExp(`\\(create_inputs_unverifiable\\).*id = "${uid}"`),
      );
      expect(await tf.apply(buildConfig(1))).toContain("(private_inputs_unverified)");
      expect([tf.listUids(), await externalClient.listUids()]).toEqual([[uid], [uid]]);
    },
  );

  scenario("takoform journal lists and forgets the entry", async (fixture) => {
    const { tf } = fixture;
    await killAfterAcceptance(fixture, buildResourceBlock());
    const [key] = /[0-9a-f-]{36}(?= open default\/it )/.exec((await tf.runTakoform("journal", "list")).text)!;
    expect(await tf.runTakoform("journal", "forget", "other")).toMatchObject({
      code: 1,
      text: expect.stringMatching(/\(journal_key_not_found\).*\bother\b/),
    });
    expect((await tf.runTakoform("journal", "forget", key)).code).toBe(0);
    expect((await tf.runTakoform("journal", "list")).text).toContain("No unfinished creates");
    expect((await tf.plan()).warnings).toBe("");
  });
});

describe("a journal entry is not shared", () => {
  scenario("between two workspaces in one directory", async (fixture) => {
    const { tf, externalClient } = fixture;
    const [uid] = await killAfterAcceptance(fixture, GENERATED_NAME_CONFIG);
    await tf.runSuccessfully("workspace", "new", "other");
    expect(await tf.apply()).toMatch(/\(orphaned_create_in_other_state\).*workspace default/);
    expect(tf.readState("terraform.tfstate.d/other/terraform.tfstate")[RESOURCE_ADDRESS].uid).not.toBe(uid);
    await tf.runSuccessfully("workspace", "select", "default");
    await tf.apply();
    expect(tf.readState()[RESOURCE_ADDRESS].uid).toBe(uid);
    expect(await externalClient.listResources()).toHaveLength(2);
  });

  scenario("between two concurrent applies", async ({ tf, host, externalClient }) => {
    const pausedOperation = host.faults.holdOperation({ action: "create" });
    const firstApply = await tf.write(GENERATED_NAME_CONFIG).start("apply", "-auto-approve", "-lock=false");
    const { resourceUid } = await pausedOperation.reached;
    await tf.runSuccessfully("apply", "-auto-approve", "-lock=false");
    const secondUid = tf.readState()[RESOURCE_ADDRESS].uid;
    pausedOperation.release();
    expect((await firstApply.done).text).toContain("Creation complete");
    expect((await externalClient.listResources()).map(({ uid }) => uid).sort()).toEqual(
      [resourceUid, secondUid].sort(),
    );
  });

  scenario(
    "with a terraform test run after a kill, including under a node shim",
    { needs: ({ minor }) => minor >= 7 },
    async (fixture) => {
      const { tf, externalClient } = fixture;
      tf.env.TAKOFORM_NODE = createForkingShim(tf);
      const [uid] = await killAfterAcceptance(fixture, GENERATED_NAME_CONFIG);
      tf.writeFile(
        "it.tftest.hcl",
        `run "own" {\n assert {\n condition = ${RESOURCE_ADDRESS}.uid != "${uid}"\n error_message = "Adopted."\n }\n}`,
      );
      await tf.runSuccessfully("test");
      await tf.apply();
      expect(await externalClient.listResources()).toMatchObject([{ uid }]);
      expect(tf.readState()[RESOURCE_ADDRESS].uid).toBe(uid);
    },
  );
});

scenario(
  "an unverifiable replay within one run polls the Operation that the error identifies",
  { api: HOST_API_V2, needs: cliSupports.writeOnly, gateway: true },
  async ({ tf, gateway, externalClient }) => {
    for (const [version, pattern] of [/^POST .*resources$/, /^PUT/].entries()) {
      let operationId;
      gateway.on(pattern, () => buildProblemResponse(409, "private_inputs_unverifiable", undefined, operationId), 1);
      gateway.on(pattern, async ({ forward }) => ((operationId = (await forward()).json.id), "reset"), 1);
      await tf.apply(
        buildResourceBlock(`private_inputs_wo = { PASSWORD = "p" }\n private_inputs_wo_version = ${version}`),
      );
    }
    expect(await externalClient.listResources()).toMatchObject([
      { uid: tf.readState()[RESOURCE_ADDRESS].uid, generation: 2 },
    ]);
  },
);

scenario("an unwritable journal causes a plan warning and does not block the apply", async ({ tf }) => {
  mkdirSync(join(tf.dir, "directory"));
  tf.env.TAKOFORM_JOURNAL_DIR = join(tf.writeFile("directory/file", ""), "journal");
  expect((await tf.plan(buildResourceBlock())).warnings).toContain("(journal_write_failed)");
  await tf.apply();
  expect((await tf.plan()).warnings).toBe("");
});
