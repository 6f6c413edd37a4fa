// Simulates a user who makes random edits, applies them with injected faults, and then follows only the diagnostics.
import { existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Diagnostic } from "../../src/diagnostics";
import { parseCommandLine } from "../../src/terraform-cli/command-line";
import { identifyState } from "../../src/terraform-cli/state-identity";
import { stringifyJson } from "../../src/json";
import { listJournalFiles, removeEntry } from "../../src/lifecycle/journal/files";
import { reopenEntries } from "../../src/lifecycle/journal/reopen";
import { scanJournal } from "../../src/lifecycle/journal/scan";
import { createSeededRandom } from "../support/random";
import { HOUR_MS, REPLAY_WINDOW_MS } from "./host/engine";
import { ALLOWANCE_IDS } from "./host/takoform-v1";
import { getPrivateInputs, type Block } from "./model-terraform";
import { ModelSystem, UID_PATTERN, type Command, type RootModule, type SimulationOptions } from "./model-system";

const TRANSIENT_FAULTS = ["unsent", "response dropped", "429", "500 after", "html after", "in flight"];
const KILL_FAULTS = ["killed before", "killed after", "killed unsaved", "killed after shutdown"];
const PERSISTENT_FAULTS = [
  "interrupt",
  "slow",
  "failing",
  "waiting",
  "plan fails",
  "upload fails",
  "quota",
  "offering revised",
];
const INCONSISTENT_READ_FAULTS = [
  "spurious 404",
  "narrower token",
  "lagging lists",
  "other principal",
  "unreachable target",
];
const FAULT_SETS = [
  TRANSIENT_FAULTS,
  KILL_FAULTS,
  KILL_FAULTS,
  INCONSISTENT_READ_FAULTS,
  [...KILL_FAULTS, "lagging lists"],
  [...TRANSIENT_FAULTS, ...KILL_FAULTS, ...PERSISTENT_FAULTS, ...INCONSISTENT_READ_FAULTS],
];
/** Failed updates and hidden Resources have more rules on Takoform v1, and the last of `FAULT_SETS` rarely reaches them. */
const TAKOFORM_V1_FAULT_SETS = [
  ...FAULT_SETS,
  ["slow", "failing", "waiting", "quota", "killed unsaved"],
  [...KILL_FAULTS, "narrower token"],
];
/** The addresses "a" to "c" can be reference targets, and "f" to "h" can refer to them. */
const ADDRESSES = [..."abcdefgh"];
/** A file system in memory, where there is one. */
const TEMP_ROOT = existsSync("/dev/shm") ? "/dev/shm" : tmpdir();
const KEY_PATTERN = /[0-9a-f-]{36}/g;

/** Whether `code` is that of `diagnostic`, or of a diagnostic that is nested in its detail. */
const includesCode = (diagnostic: Diagnostic, code: string) =>
  diagnostic.code === code || diagnostic.detail.includes(`(${code})`);

class Simulation {
  /** The UIDs for which the provider may ask for an import instead of recovering the Resource automatically. */
  private readonly recoveryExemptUids = new Set<string>();

  constructor(private readonly system: ModelSystem) {}

  async run() {
    const { system } = this;
    const { random } = system;
    let [root] = system.roots;
    // A refresh uses list pages only when there are more than a few Resources.
    if (random.drawBoolean(0.3)) for (const address of ADDRESSES) this.edit(root, address);
    for (let step = 0; step < 5; step++) {
      if (random.drawBoolean(0.5)) root = random.pick(system.roots);
      for (let edits = random.pick([1, 1, 3, 8]); edits > 0; edits--) this.edit(root);
      if (random.drawBoolean(0.35)) {
        await this.applyWithoutFaults(root);
        continue;
      }
      if (random.drawBoolean(0.3)) this.makeExternalChange(root);
      for (let count = 1 + random.drawInteger(2); count > 0; count--) {
        system.faults = random.pick(system.v1Host ? TAKOFORM_V1_FAULT_SETS : FAULT_SETS);
        await system.apply(root, this.pickCommand(root));
        system.faults = [];
        await this.handleFailedUpload(root);
        if (random.drawBoolean(0.15)) this.makeExternalChange(root);
        if (system.v1Host?.hasSettlement) this.changeSettlement(root);
        if (random.drawBoolean(0.1)) this.expireReplayWindow();
        // The other root modules have identical blocks with `name_prefix`, and must not resume this one's entries.
        if (random.drawBoolean(0.2)) await system.apply(random.pick(system.roots.filter((other) => other !== root)));
      }
      await this.applyUntilConverged(root);
    }
  }

  private edit(root: RootModule, address = this.system.random.pick(ADDRESSES)) {
    const { random } = this.system;
    const block = root.blocks.get(address);
    const createBlock = (): Block => {
      const name = random.pick([`${root.name}.${address}`, "app-", "app-"]);
      return {
        name,
        spec: { key: 0, value: 0, tags: ["y", "x"] },
        refersTo: address > "e" ? random.pick([...root.blocks.keys()].filter((other) => other < "d")) : undefined,
        // A Host keeps a Resource's private inputs, so a block that is added again keeps the version in state.
        secretVersion: root.saved.get(address)?.state.private_inputs_wo_version ?? random.pick([null, null, 1]),
        allowanceId: null,
        alias: random.drawBoolean(0.8) ? "default" : "second",
        createBeforeDestroy: name === "app-" && random.drawBoolean(0.5),
      };
    };
    const isReferredTo = [...root.blocks.values()].some(({ refersTo }) => refersTo === address);
    let changed = !block
      ? createBlock()
      : random.pick([
          isReferredTo ? block : undefined,
          { ...block, spec: { ...block.spec, value: block.spec.value + 1 } },
          { ...block, spec: { ...block.spec, key: block.spec.key + 1 } },
          { ...block, secretVersion: block.secretVersion && block.secretVersion + 1 },
        ]);
    if (changed && this.system.v1Host?.hasSettlement && random.drawBoolean(0.3))
      changed = { ...changed, allowanceId: this.pickOpenAllowanceId() };
    if (changed) root.blocks.set(address, changed);
    else root.blocks.delete(address);
    this.system.log.push(`${root.name}.${address} = ${JSON.stringify(changed)}`);
  }

  /** Asserts that an apply has no diagnostics. No plan follows it, so its journal entries remain for the next run. */
  private async applyWithoutFaults(root: RootModule) {
    const { system } = this;
    const replaceable = [...root.blocks.keys()];
    const command = system.random.pick<Command>([
      {},
      { refresh: false },
      { savedPlan: "here" },
      { replace: system.random.pick(replaceable) },
    ]);
    const result = await system.apply(root, command);
    system.assertInvariant(
      result?.ok && system.diagnostics.length === 0,
      "An apply without faults reported an error or a warning.",
    );
    this.assertConverged(root);
  }

  private pickCommand(root: RootModule): Command {
    const { random } = this.system;
    const address = random.pick([...root.blocks.keys()]);
    return random.pick<Command>([
      {},
      {},
      {},
      { refresh: false },
      { target: [...root.blocks.keys()].find((candidate) => !root.saved.has(candidate)) ?? address },
      { savedPlan: "here" },
      { savedPlan: "elsewhere" },
      { replace: address },
    ]);
  }

  private makeExternalChange(root: RootModule) {
    const { system } = this;
    const [address, object] = system.random.pick([...root.saved].filter(([address]) => !address.includes("~"))) ?? [];
    const action = system.random.pick(["PUT", "DELETE", "taint", "state rm"]);
    const target = this.pickResource(root);
    system.log.push(`${action} ${action === "PUT" || action === "DELETE" ? target?.uid : object?.state.uid}`);
    if (action === "taint" && object) root.saved = new Map(root.saved).set(address!, { ...object, tainted: true });
    if (action === "state rm" && object) this.removeFromState(root, address!);
    if (!target || (action !== "PUT" && action !== "DELETE")) return;
    this.recoveryExemptUids.add(target.uid);
    if (action === "PUT") system.host.mutateExternally("update", target, { spec: { key: -1, value: -1 } });
    else system.host.mutateExternally("delete", target);
  }

  private pickResource(root: RootModule) {
    const { host, origins, random } = this.system;
    return random.pick([...host.resources.values()].filter(({ uid }) => origins.get(uid)?.root === root));
  }

  private pickOpenAllowanceId() {
    return this.system.random.pick(ALLOWANCE_IDS.slice(1));
  }

  /** Changes what a create is billed under, which may happen between a kill and the run that resumes the create. */
  private changeSettlement(root: RootModule) {
    const { system } = this;
    const { random, log } = system;
    const host = system.v1Host!;
    if (random.drawBoolean(0.4)) log.push(`the Offering has revision ${++host.offeringRevision}`);
    if (random.drawBoolean(0.1)) {
      host.closedAllowanceIds.add(ALLOWANCE_IDS[0]);
      system.defaultAllowanceId = this.pickOpenAllowanceId();
      log.push(`the provider uses ${system.defaultAllowanceId}`);
    }
    const target = random.drawBoolean(0.2) && this.pickResource(root);
    if (!target) return;
    log.push(`another client changes the billing of ${target.uid}`);
    this.recoveryExemptUids.add(target.uid);
    host.changeBillingExternally(target, this.pickOpenAllowanceId());
  }

  /** Models `terraform state rm`. If no journal entry has the UID, the user also deletes the Resource manually. */
  private removeFromState(root: RootModule, address: string) {
    const { uid } = root.saved.get(address)!.state;
    root.saved = new Map([...root.saved].filter(([other]) => other !== address));
    this.recoveryExemptUids.add(uid);
    if (!readdirSync(this.system.journal).some((name) => name.includes(uid))) this.deleteManually(uid);
  }

  private deleteManually(uid: string) {
    const { system } = this;
    system.log.push(`the user deletes ${uid}`);
    system.advanceTime(HOUR_MS);
    system.host.mutateExternally("delete", system.host.resources.get(uid));
    system.advanceTime(HOUR_MS);
  }

  private expireReplayWindow() {
    const { system } = this;
    system.advanceTime(2 * REPLAY_WINDOW_MS);
    for (const root of system.roots) for (const { uid } of system.findOrphans(root)) this.recoveryExemptUids.add(uid);
  }

  /** The user either pushes errored.tfstate or discards it, possibly after one more apply. */
  private async handleFailedUpload(root: RootModule) {
    const { system } = this;
    const { unsaved } = root;
    if (!unsaved) return;
    const choice = system.random.drawInteger(4);
    if (choice < 2) root.saved = unsaved;
    else if (choice === 2) await system.apply(root);
    root.unsaved = undefined;
    rmSync(join(root.directory.path, "errored.tfstate"));
  }

  /** Asserts that applies without faults make the Host and the state match the configuration. */
  private async applyUntilConverged(root: RootModule) {
    const { system } = this;
    system.advanceTime(2 * HOUR_MS);
    for (let attempt = 0; ; attempt++) {
      system.assertInvariant(attempt < 10, "Applies without faults do not converge.");
      const { ok, changes } = (await system.apply(root))!;
      if (!ok) await this.followRemediation(root, { mayRetry: attempt < 5 });
      else if (changes === 0 && !(await this.deleteOrphans(root))) break;
    }
    this.assertConverged(root);
  }

  /** Unless `mayRetry` is true, the user follows every next step, so that chance cannot use up all attempts. */
  private async followRemediation(root: RootModule, { mayRetry }: { mayRetry: boolean }) {
    const { system } = this;
    // `recovery_blocked` only refers to another error of the same run.
    const errors = system.diagnostics.filter(
      ({ severity, code }) => severity === "error" && code !== "recovery_blocked",
    );
    system.assertInvariant(errors.length > 0, "An apply without faults failed, and no error has a next step.");
    for (const error of errors) {
      // The entry may belong to a block with an identical request, which claims it first in a different order.
      if (mayRetry && includesCode(error, "idempotency_conflict") && system.random.drawBoolean(0.6)) continue;
      await this.followNextStep(root, error);
    }
  }

  /** Chooses the action by the code. Its arguments come from the commands and import blocks in the detail. */
  private async followNextStep(root: RootModule, error: Diagnostic) {
    const { code, detail } = error;
    switch (code) {
      case "create_may_be_in_state":
      case "create_may_belong_to_other_state":
        return this.resume(root, /takoform journal resume.*/.exec(detail)![0].match(KEY_PATTERN) ?? []);
      case "ambiguous_create":
      case "create_inputs_unverifiable":
      case "create_ownership_unknown":
      case "create_used_other_endpoint":
      case "created_resource_changed":
      case "name_conflict": {
        const uids = detail.match(/(?<=id = ")uid-\d+-x/g) ?? [];
        this.system.assertInvariant(uids.length > 0, `The error ${code} has no import block.`);
        for (const uid of uids) await this.importOrDelete(root, uid, error);
        return;
      }
      case "absence_unproven":
        return this.removeDeletedFromState(root, detail.match(UID_PATTERN)![0]);
      case "create_private_inputs_changed":
        return this.forget(detail.match(KEY_PATTERN)!);
      default:
        // The Operation of a resumed create may have failed while faults were being injected.
        this.system.assertInvariant(
          includesCode(error, "failed_resource_tainted"),
          `The error ${code} has no next step that the model can follow.`,
        );
    }
  }

  private async resume(root: RootModule, keys: string[]) {
    const { system } = this;
    system.log.push(`journal resume ${keys.join(" ")}`);
    // A root module converges before the next one gets faults, so no entry of another state can block this one.
    system.assertInvariant(keys.length === 0, "An entry of this state was attributed to another state.");
    const writers = { self: "command", startHeartbeat: () => () => {}, isAlive: async () => false };
    await reopenEntries({
      directory: system.journal,
      snapshot: await scanJournal(system.journal, writers),
      state: identifyState(root.directory, parseCommandLine(["apply"], {})),
      isConfirmedByUser: () => false,
      readStateUids: async () => new Set(system.listUids(root.saved)),
    });
  }

  private async importOrDelete(root: RootModule, uid: string, error: Diagnostic) {
    const { system } = this;
    if (!system.host.resources.has(uid) || system.listUids(root.saved).includes(uid)) return;
    const { address, request } = system.origins.get(uid)!;
    const block = root.blocks.get(address);
    const { name, spec, secret } = JSON.parse(request);
    const requestChanged = spec.target !== undefined && !system.listUids(root.saved).includes(spec.target);
    const isImportUnavoidable =
      requestChanged || error.code === "ambiguous_create" || includesCode(error, "idempotency_conflict");
    system.assertInvariant(
      isImportUnavoidable || this.recoveryExemptUids.has(uid) || system.droppedUids.has(uid),
      `${uid} should have been recovered with no import.`,
    );
    const matchesBlock =
      block?.name === name &&
      secret === (getPrivateInputs(block!) ? stringifyJson(getPrivateInputs(block!)) : undefined);
    if (matchesBlock && !root.saved.has(address)) await system.import(root, address, uid);
    else this.deleteManually(uid);
  }

  private removeDeletedFromState(root: RootModule, uid: string) {
    this.system.assertInvariant(
      !this.system.host.resources.has(uid),
      `An error suggested removing ${uid} from state, but it exists.`,
    );
    root.saved = new Map([...root.saved].filter(([, object]) => object.state.uid !== uid));
  }

  /** Asserts that the next plan reports each orphaned Resource, then deletes it. Returns whether there were any. */
  private async deleteOrphans(root: RootModule) {
    const { system } = this;
    const orphans = system.findOrphans(root);
    if (orphans.length === 0) return this.forgetUnsent();
    await system.apply(root);
    // Without resource blocks the CLI starts no provider, so only `takoform journal list` can report the orphans.
    const reportedTexts =
      root.blocks.size > 0 ? system.diagnostics.map(({ detail }) => detail) : readdirSync(system.journal);
    for (const { uid } of orphans) {
      system.assertInvariant(
        reportedTexts.join().includes(uid) || system.droppedUids.has(uid),
        `${uid} is in no state, and was not named.`,
      );
      this.deleteManually(uid);
    }
    return true;
  }

  /** Forgets the reported entries without a UID: the Host never received the request, and no block sends it now. */
  private async forgetUnsent() {
    const keys = this.system.diagnostics.flatMap(({ detail }) =>
      [...detail.matchAll(/UID unknown, key (\S{36})$/gm)].map(([, key]) => key),
    );
    await this.forget(keys);
    return false;
  }

  private async forget(keys: string[]) {
    const { files } = await listJournalFiles(this.system.journal);
    for (const file of files.filter(({ key }) => keys.includes(key))) await removeEntry(file);
  }

  private assertConverged(root: RootModule) {
    const { system } = this;
    system.assertInvariant(
      system.findOrphans(root).length === 0 && root.saved.size === root.blocks.size,
      "The Host and the state differ.",
    );
    for (const [address, block] of root.blocks) {
      const { spec, secret, phase, settlement } = system.host.resources.get(root.saved.get(address)!.state.uid);
      const { allowanceId } = settlement ?? {};
      const expected = {
        spec: system.host.normalizeSpec({ ...block.spec, target: root.saved.get(block.refersTo!)?.state.uid }),
        secret: getPrivateInputs(block) ? stringifyJson(getPrivateInputs(block)) : undefined,
        phase: "idle",
        allowanceId: block.allowanceId ?? allowanceId,
      };
      system.assertInvariant(
        stringifyJson({ spec, secret, phase, allowanceId }) === stringifyJson(expected),
        `${address} is not as configured.`,
      );
    }
  }
}

export async function runSimulation(seed, catalog, options: SimulationOptions) {
  const directory = mkdtempSync(join(TEMP_ROOT, "takoform-model-"));
  // Most injected faults create an error, and capturing its stack is slow. The log of a failure shows its cause.
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    await new Simulation(new ModelSystem(createSeededRandom(seed), catalog, directory, options)).run();
  } catch (error) {
    throw Object.assign(error as Error, { message: `Seed ${seed}: ${(error as Error).message}` });
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
    rmSync(directory, { recursive: true, force: true });
  }
}
