// Finds orphaned creates: creates of earlier runs whose Resources may not be in any Terraform state.
import { isSameHost } from "./confirm-deletion";
import { isPossiblyOrphaned, getEntryUid, type JournalEntry, type ScannedEntry } from "./journal/entry";
import type { Journal } from "./journal/journal";
import { hasSameStateLocation, getRecordedOwner } from "./journal/recovery-action";
import { hasReason, type PreviousCreate, type LifecycleContext } from "./context";
import { findResourceByEntryName, readCreatedResource, getUnexpiredReplayDeadline } from "./send-create";

const CHECK_BATCH_SIZE = 10;

export function toPreviousCreate(entry: JournalEntry, uid = getEntryUid(entry)): PreviousCreate {
  const { key, request } = entry.intent;
  return { key, space: request.space, name: request.name, uid };
}

/** Checks `entry` against the Host. If it is confirmed to have no Resource, removes it and returns undefined. */
export async function verifyEntry(
  context: LifecycleContext,
  journal: Journal,
  entry: ScannedEntry,
): Promise<PreviousCreate | undefined> {
  // Another protocol does not show the Resource, so its 404 must not remove the entry.
  if (!(await isSameHost(context, entry.intent.scope))) return toPreviousCreate(entry);
  let uid = getEntryUid(entry);
  if (uid) {
    try {
      if (await readCreatedResource(context, entry)) return toPreviousCreate(entry);
    } catch (error) {
      if (hasReason(error, "absence_unproven")) return { ...toPreviousCreate(entry), hidden: true };
      throw error;
    }
  } else {
    uid = (await findResourceByEntryName(context, entry))?.uid;
    // Within the replay window the entry is kept, because the Resource may exist but not be listed yet.
    if (uid || getUnexpiredReplayDeadline(context, entry.intent)) return toPreviousCreate(entry, uid);
  }
  await journal.removeEntry(entry);
  return undefined;
}

export interface OrphanedCreates {
  inCurrentState: PreviousCreate[];
  /** The creates of other states that share the journal directory. */
  inOtherStates: (PreviousCreate & { workspace: string | undefined })[];
}

/** Returns the orphaned creates that can be identified before the CLI has sent any resource state. */
export async function findOrphanedCreates(context: LifecycleContext, journal: Journal): Promise<OrphanedCreates> {
  const orphaned: OrphanedCreates = { inCurrentState: [], inOtherStates: [] };
  const entriesToVerify: ScannedEntry[] = [];
  // Skips entries with a record from this CLI process: one of its earlier provider processes has reported them, or
  // another may still find them in state.
  const isUnreported = ({ notInStateRecords }: JournalEntry): boolean =>
    notInStateRecords.every(({ missedBy }) => missedBy !== journal.cliId);
  for (const entry of listPossiblyOrphanedEntries(context, journal).filter(isUnreported)) {
    if (!hasSameStateLocation(entry, journal.state))
      orphaned.inOtherStates.push({ ...toPreviousCreate(entry), workspace: getRecordedOwner(entry)?.workspace });
    // After a kill, most UIDs are in state, so an entry with a UID is verified only if a plan did not find it.
    else if (entry.notInStateRecords.length === 0 && getEntryUid(entry))
      orphaned.inCurrentState.push(toPreviousCreate(entry));
    else entriesToVerify.push(entry);
  }
  orphaned.inCurrentState.push(...(await verifyEntries(context, journal, entriesToVerify)));
  return orphaned;
}

/** Returns entries that this CLI process's plan did not find in state and that match none of its planned creates. */
export function findNewlyOrphanedCreates(context: LifecycleContext, journal: Journal): Promise<PreviousCreate[]> {
  const entries = listPossiblyOrphanedEntries(context, journal)
    .filter((entry) => !isPossiblyOrphaned({ ...entry, notInStateRecords: [] }))
    .filter(({ notInStateRecords }) =>
      notInStateRecords.every(({ missedBy, creates }) => missedBy === journal.cliId && creates === 0),
    );
  return verifyEntries(context, journal, entries);
}

/** After the first failed request, the Resources of the remaining entries are assumed to exist. */
async function verifyEntries(
  context: LifecycleContext,
  journal: Journal,
  entries: ScannedEntry[],
): Promise<PreviousCreate[]> {
  const previousCreates: PreviousCreate[] = [];
  let isHostAvailable = true;
  for (let offset = 0; offset < entries.length; offset += CHECK_BATCH_SIZE) {
    const checks = entries.slice(offset, offset + CHECK_BATCH_SIZE).map(async (entry) => {
      if (!isHostAvailable) return toPreviousCreate(entry);
      return verifyEntry(context, journal, entry).catch(() => ((isHostAvailable = false), toPreviousCreate(entry)));
    });
    previousCreates.push(...(await Promise.all(checks)).filter((create) => create !== undefined));
  }
  return previousCreates;
}

function listPossiblyOrphanedEntries({ host }: LifecycleContext, journal: Journal): ScannedEntry[] {
  return journal.entries.filter(
    (entry) => isPossiblyOrphaned(entry) && entry.intent.scope.host === host.connection.origin,
  );
}
