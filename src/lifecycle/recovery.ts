// Finds the Resource that an earlier run created from the same request, or blocks a create that could duplicate it.
import { hasCode } from "../client/errors";
import type { Resource } from "../client/model";
import { stringifyJson } from "../json";
import { isSameHost } from "./confirm-deletion";
import type { Claim } from "./journal/claim";
import { getEntryUid, type ScannedEntry } from "./journal/entry";
import { getInputFingerprint, type CreateInput, type Journal } from "./journal/journal";
import type { RecoveryAction } from "./journal/recovery-action";
import { verifyEntry, toPreviousCreate } from "./orphaned-creates";
import {
  LifecycleError,
  hasReason,
  type RecoveryBlockReason,
  type PreviousCreate,
  type CompletionOptions,
  type LifecycleContext,
} from "./context";
import { findResourceByEntryName, readCreatedResource, replayCreate } from "./send-create";
import type { AcceptedMutation } from "./submit";

export interface CreateRequest extends CompletionOptions {
  input: CreateInput;
  /** Whatever the user changes when the private inputs change. */
  privateInputsVersion: string;
}

export interface ResumedCreate {
  claim: Claim;
  resource: Resource;
  /** The response to a replay, if one was needed. */
  accepted: AcceptedMutation | undefined;
}

/** The entries with one request fingerprint. Terraform sends no resource addresses, so they are indistinguishable. */
interface EntryGroup {
  entries: { entry: ScannedEntry; action: RecoveryAction }[];
  /** Serializes the creates, so that none skips its matching entry while another create is testing that entry. */
  queue: Promise<unknown>;
  /** Several creates could claim one entry, or one create several. */
  isAmbiguous: boolean;
  /** Why all creates with this request are blocked, or null if they are not. Undefined before the first check. */
  block?: { blockReason: RecoveryBlockReason; creates: PreviousCreate[] } | null;
}

/** A fixed name cannot be duplicated: the Host rejects a second create, even if the token cannot read the first. */
function hasFixedName({ intent }: ScannedEntry): boolean {
  return intent.namePrefix === undefined;
}

export class Recovery {
  readonly #groups = new Map<string, EntryGroup>();
  readonly #specsBySpace = new Map<string, Promise<{ name: string; text: string }[]>>();

  constructor(readonly journal: Journal) {}

  /** Resumes a previous create with the same request. Returns undefined if a new create may be sent. */
  resume(context: LifecycleContext, request: CreateRequest): Promise<ResumedCreate | undefined> {
    const key = getInputFingerprint(request.input);
    const group = this.#groups.get(key) ?? this.#createGroup(request.input);
    if (group.entries.length === 0) return Promise.resolve(undefined);
    this.#groups.set(key, group);
    const findResumableCreate = async (): Promise<ResumedCreate | undefined> => {
      const repeated = group.block !== undefined;
      if (!repeated) group.block = await this.#findBlockingEntries(context, group);
      if (group.block) throw new LifecycleError({ kind: "recovery_blocked", ...group.block, repeated });
      return this.#claimFirstMatch(context, group, request);
    };
    return (group.queue = group.queue.then(findResumableCreate, findResumableCreate));
  }

  #createGroup(input: CreateInput): EntryGroup {
    const entries = this.journal.findMatchingEntries(input);
    const records = entries[0]?.entry.notInStateRecords ?? [];
    // Each provider alias records its own create count, so they are summed. Without a full plan the count is unbounded.
    const latestRecords = records.filter(({ missedBy }) => missedBy === records.at(-1)?.missedBy);
    const plannedCreateCount = latestRecords.reduce(
      (sum, { creates }) => sum + creates,
      latestRecords.length > 0 ? 0 : Infinity,
    );
    const isAmbiguous = input.namePrefix !== undefined && Math.max(entries.length, plannedCreateCount) > 1;
    return { entries, isAmbiguous, queue: Promise.resolve() };
  }

  #listRemainingEntries({ entries }: EntryGroup, ...actions: RecoveryAction[]): ScannedEntry[] {
    return entries
      .filter(({ entry, action }) => this.journal.has(entry) && (actions.length === 0 || actions.includes(action)))
      .map(({ entry }) => entry);
  }

  async #findBlockingEntries(context: LifecycleContext, group: EntryGroup): Promise<EntryGroup["block"]> {
    const checks: [RecoveryBlockReason, () => Promise<PreviousCreate[]>][] = [
      ["other_endpoint", () => this.#findCreatedViaOtherEndpoint(context, this.#listRemainingEntries(group))],
      ["maybe_foreign", () => this.#findExistingResources(context, this.#listRemainingEntries(group, "maybe_foreign"))],
      ["maybe_saved", () => this.#findExistingResources(context, this.#listRemainingEntries(group, "maybe_saved"))],
      [
        "interchangeable",
        () => this.#findReferencedResources(context, group.isAmbiguous ? this.#listRemainingEntries(group) : []),
      ],
    ];
    for (const [blockReason, findCreates] of checks) {
      const creates = await findCreates();
      if (creates.length > 0) return { blockReason, creates };
    }
    return null;
  }

  /** A different endpoint is usually a different Host, but may be an alias of this one, so each name is looked up. */
  async #findCreatedViaOtherEndpoint(context: LifecycleContext, entries: ScannedEntry[]): Promise<PreviousCreate[]> {
    const previousCreates: PreviousCreate[] = [];
    for (const entry of entries) {
      if (await isSameHost(context, entry.intent.scope)) continue;
      const existingResource = await findResourceByEntryName(context, entry);
      if (existingResource && existingResource.uid === (getEntryUid(entry) ?? existingResource.uid))
        previousCreates.push(toPreviousCreate(entry, existingResource.uid));
      else this.journal.ignoreEntry(entry);
    }
    return previousCreates;
  }

  /** One existing Resource blocks the create, so after the first, only entries without a UID are looked up. */
  async #findExistingResources(context: LifecycleContext, entries: ScannedEntry[]): Promise<PreviousCreate[]> {
    const previousCreates: PreviousCreate[] = [];
    for (const entry of entries) {
      const create =
        previousCreates.length > 0 && getEntryUid(entry)
          ? toPreviousCreate(entry)
          : await verifyEntry(context, this.journal, entry);
      if (create?.hidden && hasFixedName(entry)) this.journal.ignoreEntry(entry);
      else if (create) previousCreates.push(create);
    }
    return previousCreates;
  }

  /** If the wrong create resumed a referenced Resource, it would change address while its referrer points to it. */
  async #findReferencedResources(context: LifecycleContext, entries: ScannedEntry[]): Promise<PreviousCreate[]> {
    const space = entries.find(getEntryUid)?.intent.request.space;
    if (!space) return [];
    const specs = await this.#specsBySpace.getOrInsertComputed(space, () => this.#listSpecs(context, space));
    const referencedCreates: PreviousCreate[] = [];
    for (const entry of entries) {
      const { uid, name } = toPreviousCreate(entry);
      const referrer = uid && specs.find(({ text }) => text.includes(uid) || text.includes(name))?.name;
      const create = referrer && (await verifyEntry(context, this.journal, entry));
      if (create) referencedCreates.push({ ...create, referrer });
    }
    return referencedCreates;
  }

  /** Includes the specs in the journal, because a stale list may not contain those Resources yet. */
  async #listSpecs({ host, signal }: LifecycleContext, space: string): Promise<{ name: string; text: string }[]> {
    const specs = this.journal.entries.map(({ intent: { request } }) => request);
    for await (const resource of host.resources({ space }, { signal })) specs.push(resource);
    return specs.map(({ name, spec }) => ({ name, text: stringifyJson(spec) }));
  }

  /** Claims an entry only after it is known to match, so that another provider alias can claim it otherwise. */
  async #claimFirstMatch(
    context: LifecycleContext,
    group: EntryGroup,
    request: CreateRequest,
  ): Promise<ResumedCreate | undefined> {
    let idempotencyConflict: LifecycleError | undefined;
    for (const entry of this.#listRemainingEntries(group)) {
      try {
        const resumable = await this.#resolveEntryResource(context, entry, group, request);
        const claim = resumable && (await this.journal.claim(context, entry));
        if (!claim) continue;
        if (resumable.unverified) context.notify({ kind: "private_inputs_unverified", resource: resumable.resource });
        return { ...resumable, claim };
      } catch (error) {
        if (!hasReason(error, "outcome_unknown") || !hasCode(error.cause, "idempotency_conflict")) throw error;
        idempotencyConflict ??= error;
      }
    }
    // The entry belongs to another resource, or to this one with changed private inputs. A create could be a duplicate.
    if (idempotencyConflict) throw idempotencyConflict;
    return undefined;
  }

  /** Returns undefined if `entry` has no existing Resource that can be resumed. */
  async #resolveEntryResource(
    context: LifecycleContext,
    entry: ScannedEntry,
    group: EntryGroup,
    request: CreateRequest,
  ): Promise<(Omit<ResumedCreate, "claim"> & { unverified: boolean }) | undefined> {
    const { journal } = this;
    const { key, privateInputsVersion = request.privateInputsVersion } = entry.intent;
    const createBlockedError = (blockReason: RecoveryBlockReason): LifecycleError =>
      new LifecycleError({
        kind: "recovery_blocked",
        blockReason,
        creates: [toPreviousCreate(entry)],
        repeated: false,
      });

    let accepted = entry.acceptance ? undefined : await replayCreate(context, journal, entry, request);
    const resource = await (
      entry.acceptance ? readCreatedResource(context, entry) : findResourceByEntryName(context, entry)
    ).catch((error: unknown) => {
      if (!hasReason(error, "absence_unproven")) throw error;
      if (!hasFixedName(entry)) throw createBlockedError("hidden");
      // Ignoring the entry keeps `removeEntry` below from deleting its file.
      return void journal.ignoreEntry(entry);
    });
    if (!resource) return journal.removeEntry(entry).then(() => undefined);
    if (!entry.acceptance) throw new LifecycleError({ kind: "outcome_unknown", key, existingResource: resource });
    if (resource.phase === "deleting") return void journal.ignoreEntry(entry);
    if (resource.generation > 1) throw createBlockedError("changed");
    if (!request.privateInputs) return { resource, accepted, unverified: false };

    // Only a replay can verify that the Resource was created with the same private inputs.
    accepted ??= await replayCreate(context, journal, entry, request);
    const unverified = !accepted || accepted.unverified === true;
    if (unverified && (group.isAmbiguous || privateInputsVersion !== request.privateInputsVersion))
      throw createBlockedError("unverifiable");
    return { resource, accepted, unverified };
  }
}
