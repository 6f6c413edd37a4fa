import { UNKNOWN, type Call, type Unknown } from "../../src/plugin-protocol";
import type { Effects } from "../../src/client";
import { Secrets } from "../../src/secrets/secrets";
import type { Cache, FormCatalog } from "../../src/forms/catalog";
import { findOrphanedCreates, findNewlyOrphanedCreates } from "../../src/lifecycle/orphaned-creates";
import type { LifecycleContext } from "../../src/lifecycle/context";
import { throwDiagnostic } from "../diagnostics";
import { runWithDiagnostics } from "../diagnostics/from-error";
import { createOrphanedCreateWarnings, createUnreadableEntryWarning } from "../diagnostics/journal";
import { toWarningDiagnostic } from "../diagnostics/warnings";
import { ArtifactManager } from "./artifact-manager";
import type { CliContext } from "./cli-context";
import { inspectCliProcess, type CliProcess } from "./cli-process";
import type { ProviderSettings } from "../configuration";
import { startPrefetch } from "./prefetch";
import type { HostClients } from "./host-clients";

/** The state of one provider process. It has no Host clients before `configure`, for example during validation. */
export class Session {
  readonly secrets = new Secrets();
  #settings: ProviderSettings | undefined;
  #cli: CliContext | undefined;
  #hostClients: HostClients | undefined;
  #artifacts: ArtifactManager | undefined;
  #hasApplied = false;
  #saveReadCount: (() => void) | undefined;

  /** `cliProcessOrPid` is the CLI's process ID, or in a test the data that would be read from that process. */
  constructor(
    private cliProcessOrPid: number | CliProcess = process.ppid,
    private readonly effects: Partial<Effects> = {},
    private readonly cache?: Cache,
  ) {}

  async configure(settings: ProviderSettings, catalog: FormCatalog, call: Call): Promise<void> {
    this.#settings = settings;
    const { connection, journalDirectory, space } = settings;
    // Imported lazily: most provider processes only validate, and do not need the HTTP client or zod.
    const [{ openCliContext }, { createHostClients }] = await Promise.all([
      import("./cli-context"),
      import("./host-clients"),
    ]);
    // Open the journal even without a Host connection, because the plan still reveals which UIDs are in state.
    this.#cli = await openCliContext(this.#cliProcess, journalDirectory);
    if (connection === undefined || connection === UNKNOWN) return;

    // A header value may equal the Space (an organization name, for example), which must not be redacted from messages.
    this.secrets.add([
      connection.token ?? "",
      ...Object.values(connection.headers ?? {}).filter((value) => value !== space),
    ]);
    this.#hostClients = createHostClients(connection, {
      ...this.effects,
      secrets: this.secrets,
      catalog: () => Promise.resolve(catalog),
    });
    if (this.cache && typeof space === "string")
      this.#saveReadCount = startPrefetch(this.cache, this.#cliProcess, this.#hostClients, space);
    const { journal, formatJournalCommand } = this.#cli;
    for (const warning of createOrphanedCreateWarnings(
      await findOrphanedCreates(this.createLifecycleContext(call), journal),
      formatJournalCommand,
    ))
      call.warn(warning);
    for (const path of journal.unreadablePaths) call.warn(createUnreadableEntryWarning(path));
  }

  /**
   * The first ApplyResourceChange call proves that the plan completed. Warns once about journal entries whose UID that
   * plan did not find in state.
   */
  async beginChange(call: Call): Promise<void> {
    if (this.#hasApplied) return;
    this.#hasApplied = true;
    const orphanedCreates = {
      inCurrentState: await findNewlyOrphanedCreates(this.createLifecycleContext(call), this.cli.journal),
      inOtherStates: [],
    };
    for (const warning of createOrphanedCreateWarnings(orphanedCreates, this.cli.formatJournalCommand))
      call.warn(warning);
  }

  async shutDown({ completed }: { completed: boolean }): Promise<void> {
    if (completed) this.#saveReadCount?.();
    const completedFullPlan = completed && !this.#hasApplied && this.#cli?.commandLine.isFullPlan;
    await this.#cli?.journal.close({ completedFullPlan: Boolean(completedFullPlan) });
  }

  /** Records that `uid` is in the CLI's state, which removes its journal entries. */
  async recordUidInState(uid: string): Promise<void> {
    await this.#cli?.journal.removeEntriesForUid(uid);
  }

  get #cliProcess(): CliProcess {
    return typeof this.cliProcessOrPid === "number"
      ? (this.cliProcessOrPid = inspectCliProcess(this.cliProcessOrPid))
      : this.cliProcessOrPid;
  }

  get cli(): CliContext {
    return this.#cli ?? throwDiagnostic("provider_not_configured", {});
  }

  /** True if a connection setting in the provider block is unknown until apply. */
  get isOffline(): boolean {
    return this.#settings?.connection === UNKNOWN;
  }

  /** A destroy first plans the whole configuration and discards that plan, so plan checks must not fail during it. */
  get isDestroying(): boolean {
    return this.#cliProcess.commandLine.isDestroy;
  }

  get defaultSpace(): string | Unknown | undefined {
    return this.#settings?.space;
  }

  get defaultAllowanceId(): string | Unknown | undefined {
    return this.#settings?.allowanceId;
  }

  /** Whether TAKOFORM_ALLOW_DELETE lists `uid`, which overrides its deletion protection. */
  isDeleteAllowed(uid: string): boolean {
    return this.#settings?.allowedDeleteUids.includes(uid) ?? false;
  }

  get artifacts(): ArtifactManager {
    const { store = {}, connection } = this.#settings ?? {};
    return (this.#artifacts ??= new ArtifactManager(store, connection, this.secrets));
  }

  get hostClients(): HostClients {
    if (this.#hostClients) return this.#hostClients;
    if (this.isOffline) return throwDiagnostic("provider_setting_unknown", { setting: "connection" });
    return throwDiagnostic("missing_endpoint", {});
  }

  /** Returns a lifecycle context whose notices are reported as warnings of `call`. */
  createLifecycleContext(call: Call, signal: AbortSignal = call.signal): LifecycleContext {
    return { host: this.hostClients.host, signal, notify: (notice) => call.warn(toWarningDiagnostic(notice)) };
  }

  /**
   * Returns the Space of a create or a list: `configuredSpace`, the provider's default, or else the token's Principal.
   * On a protocol with Principals, it fails if either setting names another one.
   */
  async resolvePlannedSpace(configuredSpace: string | Unknown | null, call: Call): Promise<string | Unknown> {
    const space = configuredSpace ?? this.defaultSpace;
    if (this.isOffline || space === UNKNOWN) return space ?? UNKNOWN;
    const { host } = this.hostClients;
    const resolvedSpace = await runWithDiagnostics(undefined, async () => {
      await this.assertDefaultSpaceMatchesToken(call);
      return host.resolveSpace(space, call);
    });
    return resolvedSpace ?? throwDiagnostic("missing_space", {}, ["space"]);
  }

  async resolveKnownSpace(configuredSpace: string | null, call: Call): Promise<string> {
    if (this.isOffline) throwDiagnostic("provider_setting_unknown", { setting: "connection" });
    return requireKnownSpace(await this.resolvePlannedSpace(configuredSpace, call));
  }

  /** Returns the Space of an Interface read, without a request. It never defaults to the token's Principal. */
  getEffectiveSpace(configuredSpace: string | null): string {
    return requireKnownSpace(configuredSpace ?? this.defaultSpace ?? throwDiagnostic("missing_space", {}, ["space"]));
  }

  /** The provider's `space` detects a token of the wrong organization, even for a resource that has its own `space`. */
  async assertDefaultSpaceMatchesToken(options: { signal: AbortSignal }): Promise<void> {
    if (typeof this.defaultSpace === "string") await this.hostClients.host.resolveSpace(this.defaultSpace, options);
  }
}

function requireKnownSpace(space: string | Unknown): string {
  return space === UNKNOWN ? throwDiagnostic("provider_setting_unknown", { setting: "space" }) : space;
}
