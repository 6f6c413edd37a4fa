// Orphaned creates, which returned a UID that was never saved in state, and normal runs that must not be mistaken
// for them.
import { existsSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import {
  killProcessGroup,
  killAfterAcceptance,
  killAfterReturns,
  killAfterShutdown,
  buildSlowResourceBlock,
} from "../support/kill-apply";
import { RESOURCE_ADDRESS, buildResourceBlock, scenario, waitUntil, type Fixture } from "../support/scenario";
import { createTempDirectory } from "../support/workspace";

const buildGeneratedNameConfig = (count, extraArguments = "") =>
  buildResourceBlock(`count = ${count}\n name_prefix = "app-"\n ${extraArguments}`);
const buildFixedNameConfig = (count) => buildResourceBlock(`count = ${count}\n name = "app-\${count.index}"`);
const SINGLE_RESOURCE_CONFIG = buildResourceBlock(`name_prefix = "app-"`);
const extractErrors = (text) => text.slice(text.indexOf("Error:"));

async function expectConverged({ tf, externalClient }: Fixture, count) {
  expect(tf.listUids()).toEqual(await externalClient.listUids());
  expect(tf.listUids()).toHaveLength(count);
  expect(await tf.plan()).toEqual({ actions: {}, warnings: "" });
  expect(tf.listJournalFiles()).toEqual([]);
}

/** Configures the `http` backend. Both CLIs delay saving a remote state, so a kill leaves returned creates unsaved. */
const useRemoteState = ({ tf, stateServer }: Fixture, settings?) => tf.useHttpBackend(stateServer, "state", settings);

describe.each([
  ["generated", buildGeneratedNameConfig],
  ["fixed", buildFixedNameConfig],
])("with %s names", (_, buildConfig) => {
  for (const backend of ["local", "http"]) {
    scenario(`a kill after 30 of 40 creates, with ${backend} state, needs only an apply`, async (fixture) => {
      if (backend === "http") useRemoteState(fixture);
      await killAfterReturns(fixture, buildConfig(40), 30);
      await fixture.tf.runSuccessfully("apply", "-auto-approve");
      await expectConverged(fixture, 40);
    });
  }

  scenario("a kill after the provider has exited needs one journal resume command", async (fixture) => {
    const { tf, externalClient, takeMutations } = fixture;
    useRemoteState(fixture);
    await killAfterShutdown(fixture, buildConfig(5) + buildSlowResourceBlock(RESOURCE_ADDRESS), 5);
    takeMutations();
    const text = extractErrors(await tf.applyExpectingFailure());
    expect(text).toContain("(create_may_be_in_state)");
    for (const uid of await externalClient.listUids()) expect(text).toContain(uid);
    expect(await tf.runSuggestedCommand(text, "resume")).toContain("Reopened: 5");
    await tf.runSuccessfully("apply", "-auto-approve");
    expect(takeMutations()).toEqual([]);
    await expectConverged(fixture, 5);
  });
});

describe("when the provider cannot verify the state's contents, no create is sent", () => {
  /** Kills an apply of two creates. The first is then in state, but its journal entry does not record that. */
  async function killWithOneSaved(fixture: Fixture) {
    useRemoteState(fixture);
    const dependentBlock = buildResourceBlock(`name = "later"\n depends_on = [${RESOURCE_ADDRESS}]`, "later");
    await killAfterReturns(fixture, SINGLE_RESOURCE_CONFIG + dependentBlock, 1);
    const [{ uid }] = (await fixture.externalClient.listResources()).filter(({ name }) => name !== "later");
    const otherWorkspace = fixture.createWorkspace().write(SINGLE_RESOURCE_CONFIG);
    await otherWorkspace.runSuccessfully("import", RESOURCE_ADDRESS, uid);
    fixture.stateServer.states.set("state", otherWorkspace.readStateText());
    fixture.tf.write(SINGLE_RESOURCE_CONFIG + dependentBlock + buildResourceBlock(`name_prefix = "app-"`, "twin"));
    fixture.takeMutations();
    return uid;
  }

  for (const [description, args, env] of [
    ["-target", ["-target", "takoform_resource.twin"], {}],
    ["-target in TF_CLI_ARGS_apply", [], { TF_CLI_ARGS_apply: "'-target=takoform_resource.twin'" }],
  ] as const) {
    scenario(`after a kill, by an apply with ${description}`, async (fixture) => {
      const { tf, takeMutations } = fixture;
      const uid = await killWithOneSaved(fixture);
      Object.assign(tf.env, env);
      const text = extractErrors(await tf.applyExpectingFailure(undefined, ...args));
      expect([text.includes(uid), takeMutations()]).toEqual([true, []]);
      expect(await tf.runSuggestedCommand(text, "resume")).toContain("Already in state: 1");
      await tf.runSuccessfully("apply", "-auto-approve", ...args);
      tf.env.TF_CLI_ARGS_apply = undefined;
      await tf.runSuccessfully("apply", "-auto-approve");
      await expectConverged(fixture, 3);
    });
  }

  scenario("after a kill, by a saved plan", async (fixture) => {
    const { tf } = fixture;
    useRemoteState(fixture);
    await killAfterReturns(fixture, buildGeneratedNameConfig(4), 2);
    await tf.runSuccessfully("plan", "-out=plan");
    await tf.runSuggestedCommand(extractErrors(await tf.runExpectingFailure("apply", "plan")), "resume");
    await tf.runSuccessfully("plan", "-out=plan");
    await tf.runSuccessfully("apply", "plan");
    await expectConverged(fixture, 4);
  });

  scenario("after state rm, until the user runs journal forget", async ({ tf, externalClient }) => {
    await tf.write(SINGLE_RESOURCE_CONFIG).runSuccessfully("apply", "-auto-approve");
    const [uid] = tf.listUids();
    await tf.runSuccessfully("state", "rm", RESOURCE_ADDRESS);
    const text = extractErrors(await tf.applyExpectingFailure());
    expect([text.includes(uid), await externalClient.listUids()]).toEqual([true, [uid]]);
    await tf.runSuggestedCommand(text, "forget");
    await tf.apply();
    expect(await externalClient.listUids()).toEqual([uid, ...tf.listUids()].sort());
  });

  scenario("after a failed state upload, until the state is pushed", async (fixture) => {
    const { tf, stateServer } = fixture;
    useRemoteState(fixture, "retry_max = 0");
    stateServer.rejectsUploads = true;
    await tf.applyExpectingFailure(buildGeneratedNameConfig(3));
    stateServer.rejectsUploads = false;
    await tf.applyExpectingFailure();
    stateServer.states.clear();
    expect(await tf.runTakoform("journal", "resume")).toMatchObject({
      code: 1,
      text: expect.stringMatching(/\(errored_state_not_pushed\).*state push/),
    });
    await tf.runSuccessfully("state", "push", "errored.tfstate");
    rmSync(join(tf.dir, "errored.tfstate"));
    expect((await tf.plan()).actions).toEqual({});
    await expectConverged(fixture, 3);
  });

  scenario("and journal resume fails while a running apply has not saved its state", async (fixture) => {
    const { tf } = fixture;
    useRemoteState(fixture).writeFile("hang", "");
    const cliProcess = await tf
      .write(SINGLE_RESOURCE_CONFIG + buildSlowResourceBlock(RESOURCE_ADDRESS))
      .start("apply", "-auto-approve");
    await waitUntil(() => tf.listJournalFiles().length === 1 && tf.listJournalFiles()[0].includes(".returned."));
    expect(await tf.runTakoform("journal", "resume")).toMatchObject({
      code: 1,
      text: expect.stringContaining("(journal_writer_running)"),
    });
    expect((await tf.runTakoform("journal", "forget", "--all")).text).toContain("(journal_entry_in_use)");
    await killProcessGroup(cliProcess);
    expect((await tf.runTakoform("journal", "forget", "--all")).text).toContain("Forgot");
  });
});

scenario(
  "after the Host's retention expires, only a generated name is blocked, until journal forget",
  async (fixture) => {
    const { tf, host, externalClient } = fixture;
    await tf.write(SINGLE_RESOURCE_CONFIG + buildResourceBlock("", "fixed")).runSuccessfully("apply", "-auto-approve");
    for (const uid of tf.listUids()) await externalClient.delete(uid);
    host.faults.expireRetention();
    rmSync(join(tf.dir, "terraform.tfstate"));
    await tf.runSuggestedCommand(extractErrors(await tf.applyExpectingFailure()), "resume");
    expect(Object.keys(tf.readState())).toEqual(["takoform_resource.fixed"]);
    const text = extractErrors(await tf.applyExpectingFailure());
    expect(text).toContain("(created_resource_not_visible)");
    await tf.runSuggestedCommand(text, "forget");
    await tf.apply();
    await expectConverged(fixture, 2);
  },
);

// The CLI takes the backend from a saved plan, so only the provider reads the corrupt file.
scenario("a corrupt backend record stops the create of a saved plan", async ({ tf, takeMutations }) => {
  await tf.write(SINGLE_RESOURCE_CONFIG).runSuccessfully("plan", "-out=plan");
  tf.writeFile(".terraform/terraform.tfstate", "{");
  expect(await tf.runExpectingFailure("apply", "plan")).toContain("(backend_record_unreadable)");
  expect(takeMutations()).toEqual([]);
});

describe("journal resume", () => {
  scenario("reports a corrupt backend record without its content", async ({ tf }) => {
    await tf.write(SINGLE_RESOURCE_CONFIG).runSuccessfully("apply", "-auto-approve");
    for (const content of ['{"password": hunter2}', "null"]) {
      tf.writeFile(".terraform/terraform.tfstate", content);
      const { code, text } = await tf.runTakoform("journal", "resume");
      expect([code, text]).toEqual([1, expect.stringMatching(/\(backend_record_unreadable\).*terraform init/)]);
      expect(text).not.toContain("hunter2");
    }
  });

  scenario("finds objects in modules, and tainted and deposed ones", async ({ tf, host }) => {
    tf.writeFile(
      "child/main.tf",
      `terraform {\n required_providers {\n takoform = { source = "terraform.local/takoform/takoform" }\n }\n}\n${SINGLE_RESOURCE_CONFIG}`,
    );
    host.faults.failOperation({ name: "failed" });
    await tf.applyExpectingFailure(
      `module "child" { source = "./child" }\n${buildResourceBlock("", "failed")}${SINGLE_RESOURCE_CONFIG}`,
    );
    const state = JSON.parse(tf.readStateText());
    state.resources.find(({ module, name }) => !module && name === "it").instances[0].deposed = "0badcafe";
    tf.writeFile("terraform.tfstate", JSON.stringify(state));
    expect((await tf.runTakoform("journal", "resume")).text.trim()).toBe("Already in state: 3.");
  });

  scenario("is suggested with the provider's journal_dir and the apply's -state", async ({ tf, externalClient }) => {
    const buildConfig = `provider "takoform" { journal_dir = "mine" }\n${SINGLE_RESOURCE_CONFIG}`;
    await tf.write(buildConfig).runSuccessfully("apply", "-auto-approve", "-state=own.tfstate");
    expect((await tf.runTakoform("journal", "list", "--dir", "mine")).text).toContain("No unfinished creates");
    const uids = await externalClient.listUids();
    rmSync(join(tf.dir, "own.tfstate"));
    await tf.runSuggestedCommand(
      extractErrors(await tf.applyExpectingFailure(undefined, "-state=own.tfstate")),
      "resume",
    );
    await tf.apply(undefined, "-state=own.tfstate");
    expect([tf.listUids("own.tfstate"), await externalClient.listUids()]).toEqual([uids, uids]);
  });
});

describe("another state never adopts a killed create", () => {
  const stateSelectors = {
    TF_HTTP_ADDRESS({ tf, stateServer }: Fixture, name) {
      tf.useHttpBackend(stateServer).env.TF_HTTP_ADDRESS = stateServer.address(name);
    },
    "-state in TF_CLI_ARGS_apply"({ tf }: Fixture, name) {
      tf.env.TF_CLI_ARGS_apply = `-state ${name}.tfstate`;
    },
  };
  for (const [selectorName, selectState] of Object.entries(stateSelectors)) {
    scenario(`when the states differ in ${selectorName}`, async (fixture) => {
      const { tf, externalClient } = fixture;
      selectState(fixture, "first");
      const uids = await killAfterAcceptance(fixture, SINGLE_RESOURCE_CONFIG);
      selectState(fixture, "second");
      expect(extractErrors(await tf.applyExpectingFailure())).toMatch(
        new RegExp(`\\(create_may_belong_to_other_state\\).*${uids[0]}`),
      );
      expect((await tf.runTakoform("journal", "resume")).text).toContain("(journal_entries_skipped)");

      selectState(fixture, "first");
      await tf.runSuccessfully("apply", "-auto-approve");
      expect(tf.listUids("first.tfstate")).toEqual(uids);
      selectState(fixture, "second");
      await tf.runSuccessfully("apply", "-auto-approve");
      expect(await externalClient.listUids()).toEqual([...uids, ...tf.listUids("second.tfstate")].sort());
    });
  }
});

describe("the same state recovers a killed create", () => {
  scenario("when a setting of its backend has changed", async (fixture) => {
    const { tf } = fixture;
    useRemoteState(fixture, "retry_max = 1");
    await killAfterReturns(fixture, buildGeneratedNameConfig(2), 1);
    await useRemoteState(fixture, "retry_max = 3").runSuccessfully("init", "-reconfigure");
    await tf.runSuccessfully("apply", "-auto-approve");
    await expectConverged(fixture, 2);
  });

  scenario("when its directory has moved, after journal resume", async (fixture) => {
    const { tf } = fixture;
    await killAfterAcceptance(fixture, SINGLE_RESOURCE_CONFIG);
    tf.cwd = join(createTempDirectory(), "moved");
    renameSync(tf.dir, tf.cwd);
    await tf.runSuggestedCommand(extractErrors(await tf.runExpectingFailure("apply", "-auto-approve")), "resume");
    await tf.runSuccessfully("apply", "-auto-approve");
    await expectConverged(fixture, 1);
  });

  scenario(
    "when it was migrated to another backend address after a kill that followed the provider's exit",
    async (fixture) => {
      const { tf, stateServer } = fixture;
      useRemoteState(fixture);
      await killAfterShutdown(fixture, buildFixedNameConfig(2) + buildSlowResourceBlock(RESOURCE_ADDRESS), 2);
      await tf.useHttpBackend(stateServer, "moved").runSuccessfully("init", "-migrate-state", "-force-copy");
      expect(await tf.applyExpectingFailure()).toContain("(create_may_belong_to_other_state)");
      await tf.runTakoform("journal", "resume", "--all");
      await tf.runSuccessfully("apply", "-auto-approve");
      await expectConverged(fixture, 2);
    },
  );

  scenario("when its Host is reached by another host name, with an import", async (fixture) => {
    const { tf } = fixture;
    const [uid] = await killAfterAcceptance(fixture, SINGLE_RESOURCE_CONFIG);
    tf.env.TAKOFORM_ENDPOINT = tf.env.TAKOFORM_ENDPOINT!.replace(/127\.0\.0\.1|localhost/, (name) =>
      name === "localhost" ? "127.0.0.1" : "localhost",
    );
    expect(await tf.applyExpectingFailure()).toMatch(new RegExp(`\\(create_used_other_endpoint\\).*id = "${uid}"`));
    await tf.apply(`import {\n to = ${RESOURCE_ADDRESS}\n id = "${uid}"\n}\n${SINGLE_RESOURCE_CONFIG}`);
    await expectConverged(fixture, 1);
  });
});

describe("identical Resources, one of which is referenced, are never swapped", () => {
  const buildLastBlock = (dependsOn) => buildResourceBlock(`depends_on = [${dependsOn}]`, "last");
  const referrer = buildResourceBlock(`spec = { store = takoform_resource.a.uid }`, "referrer");
  const buildIdenticalBlock = (label, extraArguments = "") =>
    buildResourceBlock(`name_prefix = "db-"\n ${extraArguments}`, label);

  for (const [title, buildConfig, returnedCount] of [
    [
      "both were created",
      buildIdenticalBlock("a") +
        buildIdenticalBlock("b") +
        referrer +
        buildLastBlock("takoform_resource.b, takoform_resource.referrer"),
      3,
    ],
    [
      "only the referenced one was created",
      buildIdenticalBlock("a") +
        buildIdenticalBlock("b", "depends_on = [takoform_resource.last]") +
        referrer +
        buildLastBlock("takoform_resource.referrer"),
      2,
    ],
  ] as const) {
    scenario(`when ${title}`, async (fixture) => {
      const { tf, externalClient } = fixture;
      useRemoteState(fixture);
      await killAfterReturns(fixture, buildConfig, returnedCount);
      const { store } = (await externalClient.listResources()).find(({ name }) => name === "referrer").spec;
      expect(await tf.applyExpectingFailure()).toMatch(
        new RegExp(`\\(ambiguous_create\\).*referenced by referrer import \\{[^}]* id = "${store}"`),
      );
      tf.writeFile("import.tf", `import {\n to = takoform_resource.a\n id = "${store}"\n}`);
      await tf.runSuccessfully("apply", "-auto-approve");
      expect(tf.readState()["takoform_resource.referrer"]).toMatchObject({ generation: 1, spec: { store } });
      await expectConverged(fixture, 4);
    });
  }
});

describe("every plan reports an orphaned Resource whose create request has changed", () => {
  const buildConfig = `resource "terraform_data" "random" {}\n${buildResourceBlock(`name_prefix = "app-"\n spec = { id = terraform_data.random.id }`)}`;
  for (const [killTiming, killApply] of [
    [
      "while the provider process was running",
      (fixture) =>
        killAfterReturns(fixture, buildConfig + buildResourceBlock(`depends_on = [${RESOURCE_ADDRESS}]`, "last"), 1),
    ],
    [
      "after the provider process exited",
      (fixture) => killAfterShutdown(fixture, buildConfig + buildSlowResourceBlock(RESOURCE_ADDRESS), 1),
    ],
  ] as const) {
    scenario(`if the run was killed ${killTiming}`, async (fixture) => {
      const { tf, externalClient } = fixture;
      useRemoteState(fixture);
      await killApply(fixture);
      const { uid } = (await externalClient.listResources()).find(({ name }) => name !== "last");
      expect((await tf.runSuccessfully("apply", "-auto-approve")).text).toContain(uid);
      expect((await tf.plan()).warnings).toContain(uid);
      expect((await tf.runTakoform("journal", "list")).text).toContain(uid);
      await externalClient.delete(uid);
      expect((await tf.plan()).warnings).toBe("");
    });
  }
});

describe("normal runs are never blocked and get no recovery warning", () => {
  const runWithoutWarnings = async (tf, ...args) =>
    expect((await tf.runSuccessfully(...args)).text).not.toMatch(/\((orphaned_create|duplicate_)\w*\)/);
  const applyWithoutWarnings = (tf, hcl, ...args) =>
    runWithoutWarnings(tf.write(hcl), "apply", "-auto-approve", ...args);

  scenario("in one state", async (fixture) => {
    const { tf, host } = fixture;
    const buildConfig = (count) => buildGeneratedNameConfig(count, "lifecycle { create_before_destroy = true }");
    await applyWithoutWarnings(tf, buildConfig(2));
    await applyWithoutWarnings(tf, buildConfig(3));
    await applyWithoutWarnings(tf, buildConfig(4), "-refresh=false");
    await applyWithoutWarnings(tf, buildConfig(4), `-replace=${RESOURCE_ADDRESS}[3]`);
    await runWithoutWarnings(tf.write(buildConfig(5)), "plan", "-out=plan");
    await runWithoutWarnings(tf, "apply", "plan");
    host.faults.failOperation({ action: "create" });
    await tf.applyExpectingFailure(buildConfig(6));
    await applyWithoutWarnings(tf, buildConfig(6), "-refresh=false");
    await expectConverged(fixture, 6);
  });

  scenario(
    "in a second workspace, and in other directories that share the journal",
    async ({ createWorkspace, externalClient, stateServer }) => {
      const journalDirectory = createTempDirectory("journal");
      const workspaces = [
        createWorkspace(),
        createWorkspace(),
        createWorkspace().useHttpBackend(stateServer, "a"),
        createWorkspace().useHttpBackend(stateServer, "b"),
      ];
      for (const tf of workspaces)
        await applyWithoutWarnings(
          Object.assign(tf, { env: { ...tf.env, TAKOFORM_JOURNAL_DIR: journalDirectory } }),
          SINGLE_RESOURCE_CONFIG,
        );
      await workspaces[0].runSuccessfully("workspace", "new", "other");
      await applyWithoutWarnings(workspaces[0], SINGLE_RESOURCE_CONFIG);
      expect(await externalClient.listResources()).toHaveLength(5);
    },
  );

  scenario("with provider aliases, one of which is configured only at apply", async (fixture) => {
    const { tf, connection } = fixture;
    const buildConfig = (count) => `
      resource "terraform_data" "endpoint" {
        input            = "${connection.endpoint}"
        triggers_replace = ${count}
      }
      provider "takoform" {
        alias    = "late"
        endpoint = terraform_data.endpoint.output
      }
      ${buildGeneratedNameConfig(count)} ${buildResourceBlock(`provider = takoform.late\n count = ${count}\n name_prefix = "app-"`, "late")}`;
    await applyWithoutWarnings(tf, buildConfig(1));
    await applyWithoutWarnings(tf, buildConfig(2));
    await expectConverged(fixture, 4);
  });

  scenario("in test runs with several states", { needs: ({ minor }) => minor >= 7 }, async ({ tf, externalClient }) => {
    tf.write(SINGLE_RESOURCE_CONFIG).writeFile(
      "child/main.tf",
      `terraform {\n required_providers {\n takoform = { source = "terraform.local/takoform/takoform" }\n }\n}\n${SINGLE_RESOURCE_CONFIG}`,
    );
    tf.writeFile("it.tftest.hcl", `run "child" {\n module { source = "./child" }\n}\nrun "root" {}`);
    await applyWithoutWarnings(tf, undefined);
    await runWithoutWarnings(tf, "test");
    await runWithoutWarnings(tf, "test");
    expect(await externalClient.listUids()).toEqual(tf.listUids());
    expect(existsSync(join(tf.dir, "errored_test.tfstate"))).toBe(false);
  });
});
