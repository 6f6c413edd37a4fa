// Reconciles the journal with the saved Terraform state, which a provider process cannot read.
import type { CurrentState } from "../../terraform-cli/state-identity";
import { REOPENED_WRITER, getEntryUid, type ScannedEntry } from "./entry";
import * as files from "./files";
import { removeStaleMarkers, type JournalSnapshot } from "./scan";
import { getOwnership } from "./recovery-action";

export interface ReopenOptions {
  directory: string;
  snapshot: JournalSnapshot;
  state: CurrentState;
  /** Returns true if the user has confirmed that `entry` belongs to this state. */
  isConfirmedByUser: (entry: ScannedEntry) => boolean;
  /** Returns the UIDs in the saved state. */
  readStateUids: () => Promise<Set<string>>;
}

export interface ReopenResult {
  /** Entries that were removed because their UIDs are in state. */
  removed: ScannedEntry[];
  /** Entries that the next create with the same request will resume. */
  reopened: ScannedEntry[];
  /** Entries that were not changed because they may belong to another state. */
  skipped: ScannedEntry[];
}

/** The caller must first check that the saved state is final: no errored.tfstate, and no running writer of this state. */
export async function reopenEntries({
  directory,
  snapshot,
  state,
  isConfirmedByUser,
  readStateUids,
}: ReopenOptions): Promise<ReopenResult> {
  const isOwnedByCurrentState = (entry: ScannedEntry): boolean =>
    getOwnership(entry, state) === "this" || isConfirmedByUser(entry);
  const stateUids = await readStateUids();
  const result: ReopenResult = { removed: [], reopened: [], skipped: [] };
  for (const entry of snapshot.entries.filter(({ writerStatus }) => writerStatus !== "running")) {
    if (stateUids.has(getEntryUid(entry) ?? "")) {
      await files.removeEntry(entry.file);
      result.removed.push(entry);
    } else if (isOwnedByCurrentState(entry)) {
      await files.appendRecord(entry.file, { owner: state.identity });
      await files.moveEntry(entry.file, REOPENED_WRITER);
      result.reopened.push(entry);
    } else result.skipped.push(entry);
  }
  await removeStaleMarkers(directory, snapshot.killedWriters);
  return result;
}
