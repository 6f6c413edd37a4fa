// The in-memory form of a journal entry. It imports no schema at runtime, so it does not slow down validation.
import type { Acceptance, Intent, NotInStateRecord, StateIdentity } from "../../../schemas/journal";

export interface EntryFile {
  directory: string;
  key: string;
  /** The ID of the provider process that last owned the entry. */
  writer: string;
  /** The UID, once it has been returned to the caller. While it is undefined, the entry is open. */
  returned?: string | undefined;
}

export interface JournalEntry {
  file: EntryFile;
  intent: Intent;
  acceptance: Acceptance | undefined;
  notInStateRecords: NotInStateRecord[];
  /** The latest recorded owner. Undefined if it is still `intent.scope`; null if two states may own the entry. */
  owner: StateIdentity | null | undefined;
}

export type WriterStatus = "running" | "killed" | "ended";

export interface ScannedEntry extends JournalEntry {
  writerStatus: WriterStatus;
}

/** The `writer` of an entry that a user has reopened with `takoform journal resume`. */
export const REOPENED_WRITER = "reopened";

export function getEntryUid({ file, acceptance }: JournalEntry): string | undefined {
  return file.returned ?? acceptance?.uid;
}

/** True if the writer has exited, and it was killed, returned no UID, or a plan did not find the UID in state. */
export function isPossiblyOrphaned({ file, writerStatus, notInStateRecords }: ScannedEntry): boolean {
  return writerStatus !== "running" && (!file.returned || writerStatus === "killed" || notInStateRecords.length > 0);
}

/** Returns the prefix of `writer` that all provider processes of one CLI process share. */
export function getCliId(writer: string): string {
  return writer.split("_", 3).join("_");
}
