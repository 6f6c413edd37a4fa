// Decides how a create treats a journal entry with the same request. The CLIs save state late, even after the provider
// has exited, so the UID of a returned create may be in this state, in no state, or in one that this run cannot see.
import type { StateIdentity } from "../../../schemas/journal";
import type { CurrentState } from "../../terraform-cli/state-identity";
import { REOPENED_WRITER, getCliId, isPossiblyOrphaned, type JournalEntry, type ScannedEntry } from "./entry";

/** Which state an entry belongs to. `elsewhere` is a state at another location, with no sign of a migration here. */
export type Ownership = "this" | "other" | "elsewhere" | "unknown";

export function getOwnership(entry: JournalEntry, state: CurrentState): Ownership {
  const { identity } = state;
  const recordedIdentity = getRecordedOwner(entry);
  if (!recordedIdentity) return "unknown";
  if (recordedIdentity.workspace !== identity.workspace) return "other";
  if (hasSameStateLocation(entry, state)) {
    const { certain: wasCertain = true, setup = identity.setup } = recordedIdentity;
    const isCertain = identity.certain && wasCertain && setup === identity.setup;
    return isCertain || entry.file.writer === REOPENED_WRITER ? "this" : "unknown";
  }
  if (recordedIdentity.disposable || identity.disposable) return "other";
  const mayHaveMoved =
    !recordedIdentity.setup ||
    (recordedIdentity.folder === identity.folder && recordedIdentity.setup !== identity.setup);
  return mayHaveMoved ? "unknown" : "elsewhere";
}

export function hasSameStateLocation(entry: JournalEntry, { identity, legacyBackend }: CurrentState): boolean {
  const recordedIdentity = getRecordedOwner(entry);
  return (
    recordedIdentity?.workspace === identity.workspace &&
    [identity.backend, legacyBackend].includes(recordedIdentity.backend)
  );
}

export function getRecordedOwner({ intent, owner = intent.scope }: JournalEntry): StateIdentity | null {
  return owner;
}

/** `maybe_saved` and `maybe_foreign` block the create: the Resource may be in this state, or in another state. */
export type RecoveryAction = "ignore" | "resume" | "maybe_saved" | "maybe_foreign";

export function getRecoveryAction(entry: ScannedEntry, state: CurrentState, cliId: string): RecoveryAction {
  const { file, writerStatus, notInStateRecords } = entry;
  const ownership = getOwnership(entry, state);
  if (getCliId(file.writer) === cliId || ownership === "other") return "ignore";
  if (ownership === "elsewhere" && !isPossiblyOrphaned(entry)) return "ignore";

  // A UID that was never returned to the CLI cannot be in any state.
  if (!file.returned) return writerStatus === "running" ? "ignore" : ownership === "this" ? "resume" : "maybe_foreign";
  if (state.identity.disposable) return "ignore";
  if (ownership !== "this") return "maybe_foreign";
  // A plan that fails partway skips resources and still exits normally. So only a record from this CLI process counts:
  // its plan has led to this apply, and therefore completed.
  const isProvenOrphaned =
    writerStatus === "killed" &&
    !state.hasErroredStateFile &&
    notInStateRecords.some(({ missedBy }) => missedBy === cliId);
  return isProvenOrphaned ? "resume" : "maybe_saved";
}
