// A model Host, three states that share a journal, and CLI runs on them. It throws when an invariant is violated.
import { randomUUID } from "node:crypto";
import { mkdirSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { ApiVersion } from "../../schemas/grammar";
import { formatNestedDiagnostic } from "../../provider/diagnostics/nested";
import type { Diagnostic } from "../../src/diagnostics";
import { createProvider } from "../../provider/provider";
import { parseCommandLine } from "../../src/terraform-cli/command-line";
import { Session } from "../../provider/session/session";
import { toJson } from "../../src/plugin-protocol";
import { TransportError } from "../../src/client/errors";
import { stringifyJson } from "../../src/json";
import type { createSeededRandom } from "../support/random";
import {
  FORM_URL,
  HOUR_MS,
  ORIGIN,
  REPLAY_WINDOW_MS,
  SPACE,
  type ModelHost,
  type OperationBehavior,
} from "./host/engine";
import { HostApiV2Host } from "./host/host-api-v2";
import { ALLOWANCE_IDS, QUOTA_PROBLEM_TYPE, TakoformV1Host } from "./host/takoform-v1";
import * as cli from "./model-terraform";
import { createVirtualClock } from "./virtual-clock";

export interface RootModule {
  name: string;
  directory: { path: string; environment: Record<string, string> };
  /** If false, each result is saved immediately, as Terraform does with a local state. */
  savesLate: boolean;
  blocks: Map<string, cli.Block>;
  saved: cli.State;
  /** The content of errored.tfstate. */
  unsaved?: cli.State | undefined;
}

export interface Command {
  target?: string;
  refresh?: boolean;
  replace?: string;
  /** Runs `plan -out` and applies the plan file. With "elsewhere", the plan uses a different journal directory. */
  savedPlan?: "here" | "elsewhere";
}

export interface SimulationOptions {
  api: ApiVersion;
  /** A mutation: every replay has a new idempotency key. */
  freshKeys?: boolean;
  /** A mutation: no provider process sees the journal entries of another. */
  noJournal?: boolean;
}

export const UID_PATTERN = /uid-\d+-x/g;
/** Matches the token and every private input. */
const SECRET_PATTERN = /secret-number/;
const TOKEN = "secret-number-of-the-token";

const summarizeResource = ({ generation, phase, output }) => stringifyJson({ generation, phase, output });
const NEVER = new Promise<never>(() => {});

export class ModelSystem {
  readonly time = { now: Date.UTC(2030, 0) };
  readonly host: ModelHost;
  /** The same object as `host` if that speaks Takoform v1. */
  readonly v1Host: TakoformV1Host | undefined;
  readonly roots: RootModule[];
  readonly journal: string;
  readonly log: string[] = [];
  /** The sender, request and time of each Resource's create, by UID. */
  readonly origins = new Map<
    string,
    { root: RootModule; address: string; startCliProcess: number; request: string; at: number }
  >();
  /** The existing Resources that a run removed from state, with a warning, because their fixed name seemed free. */
  readonly droppedUids = new Set<string>();
  /** The provider's `allowance_id`. It is undefined if the Host has no Settlement. */
  defaultAllowanceId: string | undefined;
  faults: string[] = [];
  /** Each diagnostic of the latest command. */
  diagnostics: (Diagnostic & { severity: "error" | "warning" })[] = [];
  private readonly lastReadSummaries = new Map<string, string>();
  /** The provider's `space`, which is optional on Takoform v1. */
  private readonly space: string | undefined;
  /** The idempotency keys that the Host has rejected with its quota problem during the current create. */
  private readonly keysOverQuota = new Set<string>();
  private violation?: Error;
  private processCount = 0;
  private providerProcessCount = 0;

  constructor(
    readonly random: ReturnType<typeof createSeededRandom>,
    private readonly catalog,
    private readonly tempDirectory: string,
    private readonly options: SimulationOptions,
  ) {
    const pickBehavior = () => this.pickOperationBehavior();
    if (options.api === "takoform.com/v1")
      this.v1Host = new TakoformV1Host(this.time, pickBehavior, random.drawBoolean(0.5));
    this.host = this.v1Host ?? new HostApiV2Host(this.time, pickBehavior, random.drawBoolean(0.7));
    this.space = this.v1Host && random.drawBoolean(0.5) ? undefined : SPACE;
    this.defaultAllowanceId = this.v1Host?.hasSettlement ? ALLOWANCE_IDS[0] : undefined;
    this.journal = join(tempDirectory, "journal");
    mkdirSync(this.journal, { recursive: true });
    const createRootModule = (name, path, environment = {}): RootModule => {
      mkdirSync(join(tempDirectory, path), { recursive: true });
      const directory = { path: join(tempDirectory, path), environment };
      return { name, directory, savesLate: random.drawBoolean(0.7), blocks: new Map(), saved: new Map() };
    };
    this.roots = [
      createRootModule("blue", "one"),
      createRootModule("green", "one", { TF_WORKSPACE: "green" }),
      createRootModule("red", "two"),
    ];
    this.host.mutateExternally("create", undefined, { form: FORM_URL, name: "theirs", spec: {} });
  }

  assertInvariant(condition, message) {
    // The provider converts an error thrown during a request to a diagnostic, so the first is stored to be rethrown.
    if (!condition) throw (this.violation ??= new Error(`${message}\n\n${this.log.slice(-60).join("\n")}`));
  }

  advanceTime(ms) {
    this.time.now += ms;
    this.host.advance();
    this.log.push(`${ms / HOUR_MS} h pass`);
  }

  listUids = (state: cli.State) => [...state.values()].map((object) => object.state.uid as string);

  /** Returns the existing Resources that runs on `root` created and that are not in `state`. */
  findOrphans(root: RootModule, state = root.saved) {
    const stateUids = this.listUids(state);
    return [...this.host.resources.values()].filter(
      ({ uid }) => this.origins.get(uid)?.root === root && !stateUids.includes(uid),
    );
  }

  shouldInjectFault(fault, probability) {
    const isInjected = this.faults.includes(fault) && this.random.drawBoolean(probability);
    if (isInjected) this.log.push(`  fault: ${fault}`);
    return isInjected;
  }

  private pickOperationBehavior(): OperationBehavior {
    return {
      durationMs: this.shouldInjectFault("slow", 0.2) ? HOUR_MS : 1500,
      fails: this.shouldInjectFault("failing", 0.2),
      losesPrivateInputs: this.shouldInjectFault("waiting", 0.4),
    };
  }

  /** Runs one `apply`, or a saved plan and its apply. Returns undefined if the process was killed. */
  async apply(root: RootModule, command: Command = {}): Promise<{ ok: boolean; changes: number } | undefined> {
    this.log.push(`apply ${root.name} ${JSON.stringify(command)}`);
    this.diagnostics = [];
    this.lastReadSummaries.clear();
    this.host.setListLag(this.shouldInjectFault("lagging lists", 0.6));
    this.host.hidden = new Set(this.shouldInjectFault("narrower token", 0.4) ? this.pickHiddenUids() : []);
    const stateUids = this.listUids(root.saved);
    let kill;
    const killed = new Promise<undefined>((resolve) => (kill = () => (resolve(undefined), NEVER)));
    const result = await Promise.race([this.planAndApply(root, command, kill), killed]);
    this.assertInvariant(!this.violation, "");
    this.host.setListLag(false);
    this.host.hidden = new Set();

    const allStateUids = this.roots.flatMap(({ saved }) => this.listUids(saved));
    this.assertInvariant(new Set(allStateUids).size === allStateUids.length, "A Resource has two owners.");
    this.assertInvariant(
      this.listUids(root.saved).every((uid) => this.origins.get(uid)?.root === root),
      "A Resource of another root module was adopted.",
    );
    this.assertInvariant(
      stateUids.every(
        (uid) => allStateUids.includes(uid) || !this.host.resources.has(uid) || this.droppedUids.has(uid),
      ),
      "A Resource was dropped from state.",
    );
    this.checkStoredSecrets(root);
    return result;
  }

  private checkStoredSecrets({ saved, unsaved = saved }: RootModule) {
    const journalTexts = readdirSync(this.journal).map((name) => readFileSync(join(this.journal, name), "utf8"));
    const stateTexts = [...unsaved.values()].map((object) => stringifyJson(toJson(object.state).json) + object.private);
    this.assertInvariant(!SECRET_PATTERN.test(journalTexts.join() + stateTexts.join()), "A secret was stored.");
  }

  /**
   * Takoform v1 returns the same responses for a Resource that the token cannot read as for one that was deleted long
   * ago. So such a Resource may be removed from state with a warning, but only if its fixed name prevents a duplicate.
   * It then counts as an orphan, so `checkCreate` asserts that no duplicate follows.
   */
  private recordAbsenceWarning({ detail }: Diagnostic) {
    const [uid] = detail.match(UID_PATTERN)!;
    const hasFixedName = JSON.parse(this.origins.get(uid)!.request).name === this.host.resources.get(uid)?.name;
    if (this.v1Host && hasFixedName && this.host.hidden.has(uid)) this.droppedUids.add(uid);
  }

  /** Injects the faults of Takoform v1 that last for one CLI process, so a saved plan and its apply can differ. */
  private injectProcessFaults(host: TakoformV1Host) {
    host.isOtherPrincipal = this.shouldInjectFault("other principal", 0.2);
    host.isQuotaReached = this.shouldInjectFault("quota", 0.2);
    const uids = this.shouldInjectFault("unreachable target", 0.3) ? [...host.resources.keys()] : [];
    host.unreachable = new Set(uids.filter(() => this.random.drawBoolean(0.5)));
  }

  /**
   * Picks UIDs to hide from the token. Old orphans are excluded, because after the replay window a hidden Resource that
   * is in no state is indistinguishable from a deleted one.
   */
  private pickHiddenUids() {
    const saved = this.roots.flatMap((root) => this.listUids(root.saved));
    return [...this.origins]
      .filter(([uid, { at }]) => this.time.now - at < REPLAY_WINDOW_MS / 2 || saved.includes(uid))
      .flatMap(([uid]) => (this.random.drawBoolean(0.4) ? uid : []));
  }

  private async planAndApply(root: RootModule, command: Command, kill) {
    const { target, savedPlan } = command;
    const targetArguments = target ? [`-target=${target}`] : [];
    const journal = savedPlan === "elsewhere" ? join(this.tempDirectory, "elsewhere") : this.journal;
    let environment = this.startCliProcess(
      root,
      savedPlan ? ["plan", "-out=plan", ...targetArguments] : ["apply", ...targetArguments],
      kill,
      journal,
    );
    const plan = await cli.runPlan(environment, root.blocks, root.saved, command);
    if (!plan) return { ok: false, changes: 0 };

    if (savedPlan) environment = this.startCliProcess(root, ["apply", "plan"], kill);
    const { state, ok } = await cli.runApply(environment, root.blocks, plan);
    if (this.shouldInjectFault("killed after shutdown", 0.3)) await kill();
    if (!this.shouldInjectFault("upload fails", 0.3)) root.saved = state;
    else writeFileSync(join(root.directory.path, "errored.tfstate"), ((root.unsaved = state), ""));
    return { ok: ok && !root.unsaved, changes: plan.changes.length };
  }

  async import(root: RootModule, address: string, uid: string) {
    this.log.push(`import ${root.name}.${address} ${uid}`);
    const environment = this.startCliProcess(root, ["import", address, uid], () => NEVER);
    root.saved = new Map(root.saved).set(address, await cli.importObject(environment, root.blocks.get(address)!, uid));
  }

  /** Starts a model CLI process. All earlier processes count as terminated. */
  private startCliProcess(root: RootModule, args: string[], kill, journal = this.journal): cli.CliEnvironment {
    const process = ++this.processCount;
    const interrupt = new AbortController();
    if (this.v1Host) this.injectProcessFaults(this.v1Host);
    const createRecorder = (severity: "error" | "warning") => (diagnostic: Diagnostic) => {
      // A simulated kill stops only one request, so other requests of a terminated process may still report later.
      if (process !== this.processCount) return;
      const text = formatNestedDiagnostic(diagnostic);
      this.assertInvariant(diagnostic.code, `A diagnostic has no code: ${text}`);
      this.assertInvariant(
        !text.includes("(provider_internal_error)") && !SECRET_PATTERN.test(text),
        `A diagnostic shows a bug or a secret: ${text}`,
      );
      this.log.push(`  ${severity}: ${text.slice(0, 300).replace(/\s+/g, " ")}`);
      this.diagnostics.push({ ...diagnostic, severity });
      if (diagnostic.code === "resource_absent") this.recordAbsenceWarning(diagnostic);
      // Its next step is `journal forget`, which leads to a duplicate if the conflict has another cause.
      if (diagnostic.code === "create_private_inputs_changed")
        this.assertInvariant(
          cli.getPrivateInputs(root.blocks.get(currentCreate.address)!),
          "An error reported changed private inputs for a block that has none.",
        );
    };
    let currentCreate: { address: string; state: cli.State };
    const onAccepted = ({ action, uid }) => {
      if (action === "create") this.checkCreate(root, process, currentCreate, uid);
      else this.assertInvariant(this.origins.get(uid)?.root === root, "A Resource of another root module was changed.");
    };
    const effects = {
      exchange: this.createExchange(interrupt, kill, onAccepted),
      clock: createVirtualClock(this.time),
    };

    return {
      call: { signal: interrupt.signal, error: createRecorder("error"), warn: createRecorder("warning") },
      shuffle: (items) =>
        items
          .map((item) => ({ item, at: this.random.drawInteger(1000) }))
          .sort((a, b) => a.at - b.at)
          .map(({ item }) => item),
      hasUnrelatedFailure: () => this.shouldInjectFault("plan fails", 0.3),
      startProvider: async (_alias, call) => {
        const self = `model_${process}_0_${++this.providerProcessCount}-1`;
        const writers = {
          self,
          startHeartbeat: () => () => {},
          isAlive: async (writer) => writer.startsWith(`model_${process}_`),
        };
        const { directory } = root;
        const session = new Session(
          { commandLine: parseCommandLine(args, {}), program: undefined, directory, writers },
          effects,
        );
        const journalDirectory = this.options.noJournal ? join(this.tempDirectory, self) : journal;
        await session.configure(
          {
            connection: { endpoint: ORIGIN, token: TOKEN },
            space: this.space,
            allowanceId: this.defaultAllowanceId,
            journalDirectory,
            store: {},
          },
          this.catalog,
          call,
        );
        return createProvider(this.catalog, session);
      },
      onCreate: (address, state) => {
        currentCreate = { address, state };
        this.keysOverQuota.clear();
      },
      onRead: (before, after) => after && this.checkRead(before.state, after.state),
      onResult: async (state) => {
        this.checkAddresses(state);
        if (this.shouldInjectFault("killed unsaved", 0.15)) await kill();
        if (!root.savesLate || this.random.drawBoolean(0.15)) root.saved = new Map(state);
      },
    };
  }

  private createExchange(interrupt: AbortController, kill, onAccepted) {
    let wasLastSpurious404 = false;
    return async (request) => {
      const mutates = request.method !== "GET";
      // A read has few retries, so its fault rate is low enough not to exhaust them.
      const rate = mutates ? 0.15 : 0.01;
      const connectionError = new TransportError("unreachable", "The connection broke.", { retry: "patiently" });
      if (this.shouldInjectFault("interrupt", 0.04)) interrupt.abort();
      if (this.shouldInjectFault("killed before", 0.04)) return kill();
      if (this.shouldInjectFault("unsent", rate)) throw connectionError;
      if (this.shouldInjectFault("429", rate)) return this.host.buildError("rate_limited", { "retry-after": "3" });
      const [, targetId] = /\/(?:resources|operations)\/([^?]+)/.exec(request.path) ?? [];
      if (targetId) {
        // Two consecutive 404s and a list without the Resource are indistinguishable from a deletion, so avoid that.
        wasLastSpurious404 =
          !(wasLastSpurious404 && this.host.isLagging) && this.shouldInjectFault("spurious 404", 0.2);
        if (wasLastSpurious404) return this.host.buildError("not_found");
      }

      const headers = this.options.freshKeys
        ? { ...request.headers, "idempotency-key": randomUUID() }
        : request.headers;
      const key = headers["idempotency-key"];
      this.assertInvariant(!this.keysOverQuota.has(key), "A create was retried after a quota problem.");
      if (mutates && this.v1Host && this.shouldInjectFault("offering revised", 0.1)) this.v1Host.offeringRevision++;
      const acceptedBefore = this.host.accepted.length;
      const response = this.host.handle({ ...request, headers });
      if (mutates)
        this.log.push(
          `  ${request.method} ${request.path} ${response.status} ${/uid-\d+-x|(?<="title":")\w+/.exec(String(response.body))}`,
        );
      const read = this.host.resources.get(targetId);
      if (read && !mutates && response.status === 200) this.lastReadSummaries.set(read.uid, summarizeResource(read));
      this.host.accepted.slice(acceptedBefore).forEach(onAccepted);
      if (this.v1Host && this.host.accepted.length > acceptedBefore && this.shouldInjectFault("in flight", 0.15)) {
        this.v1Host.keepInFlight(key, this.random.pick([2000, 2000, 60_000]));
        throw connectionError;
      }
      if (this.shouldInjectFault("killed after", mutates ? 0.3 : 0.04)) return kill();
      if (this.shouldInjectFault("response dropped", rate)) throw connectionError;
      if (this.shouldInjectFault("500 after", rate)) return this.host.buildError("internal_error");
      if (this.shouldInjectFault("html after", rate)) return { status: 502, headers: {}, body: Buffer.from("<html>") };
      if (mutates && response.body.includes(QUOTA_PROBLEM_TYPE)) this.keysOverQuota.add(key);
      return response;
    };
  }

  /** Asserts that a create does not duplicate an orphaned Resource that was created by an identical request. */
  private checkCreate(root: RootModule, process: number, { address, state }, uid: string) {
    const { spec, secret } = this.host.resources.get(uid);
    const request = stringifyJson({ name: root.blocks.get(address)!.name, spec, secret });
    const duplicate = this.findOrphans(root, state).find(({ uid, phase }) => {
      const origin = this.origins.get(uid)!;
      // Within one run, a create with an unknown result does not block identical creates at other addresses.
      return (
        phase !== "deleting" &&
        origin.request === request &&
        (origin.startCliProcess !== process || origin.address === address)
      );
    });
    const isReplay = duplicate === undefined || this.isValidReplay(root, state, request);
    this.assertInvariant(isReplay, `${uid} duplicates ${duplicate?.uid}.`);
    this.origins.set(uid, { root, address, startCliProcess: process, request, at: this.time.now });
  }

  /**
   * Resuming an entry whose request never reached the Host sends that request. This is valid if more blocks need a
   * Resource for `request` than there are matching orphans.
   */
  private isValidReplay(root: RootModule, state: cli.State, request: string) {
    const { name, spec, secret } = JSON.parse(request);
    const { target, ...specWithoutTarget } = spec;
    const requestingBlocks = [...root.blocks].filter(
      ([address, block]) =>
        !state.has(address) &&
        stringifyJson([
          block.name,
          this.host.normalizeSpec(block.spec),
          cli.getPrivateInputs(block) && stringifyJson(cli.getPrivateInputs(block)),
          state.get(block.refersTo!)?.state.uid ?? null,
        ]) === stringifyJson([name, specWithoutTarget, secret ?? null, target ?? null]),
    );
    const matchingOrphans = this.findOrphans(root, state).filter(
      ({ uid, phase }) => phase !== "deleting" && this.origins.get(uid)!.request === request,
    );
    return matchingOrphans.length < requestingBlocks.length;
  }

  /** Asserts that a refresh returns either the prior state or the Host's latest response to a read by UID. */
  private checkRead(before, after) {
    const [summaryBefore, summaryAfter] = [before, after].map((state) =>
      summarizeResource({ ...state, output: toJson(state.output).json }),
    );
    this.assertInvariant(
      summaryAfter === summaryBefore || summaryAfter === this.lastReadSummaries.get(after.uid),
      `The refresh of ${after.uid} gave the outdated ${summaryAfter}.`,
    );
  }

  private checkAddresses(state: cli.State) {
    for (const [address, object] of state) {
      const origin = this.origins.get(object.state.uid);
      if (!origin || address.split("~")[0] === origin.address) continue;
      const isReferredTo = [...this.host.resources.values()].some(({ spec }) => spec.target === object.state.uid);
      this.assertInvariant(
        !isReferredTo || this.host.isLagging || this.host.hidden.size > 0,
        `${object.state.uid} was swapped.`,
      );
      origin.address = address;
    }
  }
}
