// The journal covers the interval between the Host accepting a create and the CLI saving its result. An entry is
// written before the create is sent, and is kept until a later run finds its UID in state. A `Journal` is one provider
// process's view of the directory.
import { JOURNAL_FORMAT, type Acceptance, type Intent } from "../../../schemas/journal";
import type { Billing, Create, Resource } from "../../client/model";
import { getProtocolCapabilities, toStoredApi } from "../../client/protocols/capabilities";
import { stringifyJson } from "../../json";
import type { CurrentState } from "../../terraform-cli/state-identity";
import { LifecycleError, type LifecycleContext } from "../context";
import { Claim } from "./claim";
import { getCliId, getEntryUid, type JournalEntry, type ScannedEntry } from "./entry";
import * as files from "./files";
import { scanJournal, removeStaleMarkers, type JournalSnapshot } from "./scan";
import { hasSameStateLocation, getOwnership, getRecoveryAction, type RecoveryAction } from "./recovery-action";
import type { WriterMonitor } from "./writers";

/** A create request as configured: without private input values, and without `name` if the name is generated. */
export type CreateInput = Omit<Create, "name" | "privateInputs" | "allowanceId"> &
  Pick<Intent, "privateInputNames"> & { billing?: Billing | undefined } & (
    { name: string; namePrefix?: undefined } | { name?: undefined; namePrefix: string }
  );

export interface ProviderProcess {
  writers: WriterMonitor;
  /** Computes the current state's identity. It is lazy, because most provider processes never need it. */
  getState: () => CurrentState;
  /** The path of the CLI executable. */
  program: string | undefined;
}

/** It omits `billing`, which can change in place. A create must be resumed even if its Offering was revised since. */
export function getInputFingerprint({ billing, ...input }: CreateInput): string {
  return stringifyJson(input);
}

function getEntryFingerprint({ intent: { scope, request, namePrefix, privateInputNames } }: JournalEntry): string {
  const { allowanceId, ...fields } = request;
  const offering = getProtocolCapabilities(scope.api).hasSettlement ? undefined : request.offering;
  const nameFields = namePrefix === undefined ? { name: request.name } : { name: undefined, namePrefix };
  return getInputFingerprint({ ...fields, offering, ...nameFields, privateInputNames });
}

type ResourceIdentity = Pick<Resource, "uid" | "space" | "name">;

export class Journal {
  /** The entries of earlier provider processes, except those that this one has removed, claimed or ignored. */
  readonly #entries: Set<ScannedEntry>;
  /** Keyed by UID, or by `space/name` if the Host's response was never received. */
  readonly #entriesByResource: Map<string, ScannedEntry[]>;
  #entriesByFingerprint: Map<string, ScannedEntry[]> | undefined;
  readonly #plannedCreateCounts = new Map<string, number>();
  #state: CurrentState | undefined;
  #markerWrite: Promise<void> | undefined;
  #stopHeartbeat = (): void => {};

  private constructor(
    readonly directory: string,
    private readonly providerProcess: ProviderProcess,
    private readonly snapshot: JournalSnapshot,
  ) {
    this.#entries = new Set(snapshot.entries);
    this.#entriesByResource = Map.groupBy(snapshot.entries, (entry) => {
      const { space, name } = entry.intent.request;
      return getEntryUid(entry) ?? `${space}/${name}`;
    });
  }

  /** Ignores scan errors: a directory that cannot be listed cannot be written either, which `prepare` reports. */
  static async open(directory: string, providerProcess: ProviderProcess): Promise<Journal> {
    const snapshot = await scanJournal(directory, providerProcess.writers).catch(() => ({
      entries: [],
      unreadable: [],
      killedWriters: [],
    }));
    return new Journal(directory, providerProcess, snapshot);
  }

  get state(): CurrentState {
    return (this.#state ??= this.providerProcess.getState());
  }

  get cliId(): string {
    return getCliId(this.providerProcess.writers.self);
  }

  get entries(): ScannedEntry[] {
    return [...this.#entries];
  }

  get unreadablePaths(): string[] {
    return this.snapshot.unreadable.map(files.getEntryPath);
  }

  has(entry: ScannedEntry): boolean {
    return this.#entries.has(entry);
  }

  /** Returns the entries with the same request as `input` whose recovery action is not `ignore`. */
  findMatchingEntries(input: CreateInput): { entry: ScannedEntry; action: RecoveryAction }[] {
    if (this.#entries.size === 0) return [];
    this.#entriesByFingerprint ??= Map.groupBy(this.#entries, getEntryFingerprint);
    return (this.#entriesByFingerprint.get(getInputFingerprint(input)) ?? [])
      .map((entry) => ({ entry, action: getRecoveryAction(entry, this.state, this.cliId) }))
      .filter(({ entry, action }) => this.has(entry) && action !== "ignore");
  }

  /** Returns true if the journal has an entry for the create of `resource`. */
  hasEntryFor(resource: ResourceIdentity): boolean {
    return this.#findEntriesForResource(resource).length > 0;
  }

  /** Writes the marker file and starts its heartbeat. If that fails, reports `journal_unwritable` once. */
  prepare(notify: LifecycleContext["notify"]): Promise<void> {
    const { directory, providerProcess } = this;
    return (this.#markerWrite ??= files.writeMarker(directory, providerProcess.writers.self).then(
      () =>
        void (this.#stopHeartbeat = providerProcess.writers.startHeartbeat(
          files.getMarkerPath(directory, providerProcess.writers.self),
        )),
      (error: unknown) => this.#reportUnwritable(notify, error),
    ));
  }

  recordPlannedCreate(input: CreateInput): void {
    if (this.#entries.size === 0) return;
    const fingerprint = getInputFingerprint(input);
    this.#plannedCreateCounts.set(fingerprint, (this.#plannedCreateCounts.get(fingerprint) ?? 0) + 1);
  }

  async createEntry(context: LifecycleContext, details: Omit<Intent, "format" | "scope" | "program">): Promise<Claim> {
    const { writers, program } = this.providerProcess;
    const api = toStoredApi(await context.host.getProtocol(context));
    const scope = { ...this.state.identity, host: context.host.connection.origin, api };
    const intent: Intent = { format: JOURNAL_FORMAT, scope, program, ...details };
    const file = { directory: this.directory, key: intent.key, writer: writers.self };
    await this.prepare(context.notify);
    await files.writeIntent(file, intent).catch((error: unknown) => this.#reportUnwritable(context.notify, error));
    return new Claim({ file, intent, acceptance: undefined, notInStateRecords: [], owner: undefined });
  }

  async recordAcceptance(entry: JournalEntry, acceptance: Acceptance): Promise<void> {
    if (entry.acceptance) return;
    entry.acceptance = acceptance;
    await files.appendRecord(entry.file, acceptance).catch(() => {});
  }

  /** Takes ownership of `entry`. Returns undefined if another process has claimed or removed it since the scan. */
  async claim(context: LifecycleContext, entry: ScannedEntry): Promise<Claim | undefined> {
    await this.prepare(context.notify);
    try {
      const file = await files.moveEntry(entry.file, this.providerProcess.writers.self);
      await files.appendRecord(file, { owner: this.state.identity });
      this.ignoreEntry(entry);
      return new Claim({ ...entry, file });
    } catch (error) {
      if (!files.isMissingFileError(error))
        throw new LifecycleError({ kind: "journal_unwritable", directory: this.directory }, error);
      this.ignoreEntry(entry);
      return undefined;
    }
  }

  /** Removes `entry` from this process's view. The file stays on disk. */
  ignoreEntry(entry: ScannedEntry): void {
    this.#entries.delete(entry);
  }

  async removeEntry(entry: ScannedEntry): Promise<void> {
    if (this.#entries.delete(entry)) await files.removeEntry(entry.file).catch(() => {});
  }

  /** Removes the entries for `uid`. Call it when `uid` is in state, which makes them unnecessary. */
  async removeEntriesForUid(uid: string): Promise<void> {
    for (const entry of this.#entriesByResource.get(uid) ?? []) await this.removeEntry(entry);
  }

  /**
   * Removes the entries for a Resource that is in state and that the Host has just returned. Only then is a match by
   * name valid: otherwise the Resource in state may have been deleted and its name reused.
   */
  async removeEntriesForResource(resource: ResourceIdentity): Promise<void> {
    for (const entry of this.#findEntriesForResource(resource)) await this.removeEntry(entry);
  }

  /** Marks the entries for `resource` as returned, because an import passes the UID to the CLI as a create does. */
  async markImported(resource: ResourceIdentity): Promise<void> {
    for (const entry of this.#findEntriesForResource(resource)) {
      this.ignoreEntry(entry);
      // The import may never be applied, so the owner is unknown: it is either this state or the original one.
      if (getOwnership(entry, this.state) !== "this")
        await files.appendRecord(entry.file, { owner: null }).catch(() => {});
      await files.moveEntry(entry.file, this.providerProcess.writers.self, resource.uid).catch(() => {});
    }
  }

  /** Call it on normal exit. If `completedFullPlan`, appends a `NotInStateRecord` to each entry not found in state. */
  async close({ completedFullPlan }: { completedFullPlan: boolean }): Promise<void> {
    const { directory, providerProcess } = this;
    this.#stopHeartbeat();
    if (this.#markerWrite) await files.removeMarker(directory, providerProcess.writers.self).catch(() => {});
    const entriesNotInState = completedFullPlan ? this.entries.filter((entry) => this.#isExpectedInState(entry)) : [];
    const recordWrites = entriesNotInState.map((entry) => {
      const creates = this.#plannedCreateCounts.get(getEntryFingerprint(entry)) ?? 0;
      return files.appendRecord(entry.file, { missedBy: this.cliId, heldBy: entry.file.writer, creates });
    });
    await Promise.allSettled([...recordWrites, removeStaleMarkers(directory, this.snapshot.killedWriters)]);
  }

  #isExpectedInState(entry: ScannedEntry): boolean {
    return entry.writerStatus !== "running" && hasSameStateLocation(entry, this.state);
  }

  #findEntriesForResource({ uid, space, name }: ResourceIdentity): ScannedEntry[] {
    const entriesWithoutUid = this.#entriesByResource
      .get(`${space}/${name}`)
      ?.filter(({ writerStatus }) => writerStatus !== "running");
    return [...(this.#entriesByResource.get(uid) ?? []), ...(entriesWithoutUid ?? [])].filter((entry) =>
      this.has(entry),
    );
  }

  #reportUnwritable(notify: LifecycleContext["notify"], error: unknown): void {
    const code = (error as NodeJS.ErrnoException).code ?? "unknown";
    notify({ kind: "journal_unwritable", directory: this.directory, code });
  }
}
