// Reads all entries of a journal directory, and determines the status of each entry's writer.
import { existsSync } from "node:fs";
import { REOPENED_WRITER, type JournalEntry, type EntryFile, type WriterStatus, type ScannedEntry } from "./entry";
import * as files from "./files";
import type { WriterMonitor } from "./writers";

export interface JournalSnapshot {
  entries: ScannedEntry[];
  /** Entries that are corrupt or have a newer format. They are never modified. */
  unreadable: (EntryFile & { writerStatus: WriterStatus })[];
  /** The writers whose marker file remains although their process has exited. */
  killedWriters: string[];
}

export async function scanJournal(directory: string, writers: WriterMonitor): Promise<JournalSnapshot> {
  const { files: entryFiles, markedWriters } = await files.listJournalFiles(directory);
  const statusByWriter = new Map<string, Promise<WriterStatus>>();
  const getCachedWriterStatus = (
    writer: string,
    heartbeatPath = files.getMarkerPath(directory, writer),
  ): Promise<WriterStatus> =>
    statusByWriter.getOrInsertComputed(writer, () => getWriterStatus(directory, writer, heartbeatPath, writers));
  const snapshot: JournalSnapshot = { entries: [], unreadable: [], killedWriters: [] };

  const markerScans = markedWriters.map(
    async (writer) => (await getCachedWriterStatus(writer)) === "killed" && snapshot.killedWriters.push(writer),
  );
  const entryScans = entryFiles.map(async (file) => {
    // A format 1 writer has no marker file. Its heartbeat updates the mtime of its open entries instead.
    const writerStatus = await getCachedWriterStatus(file.writer, file.returned ? undefined : files.getEntryPath(file));
    try {
      const entry = files.readEntry(file);
      if (entry) snapshot.entries.push({ ...entry, writerStatus });
      else if (writerStatus !== "running") await files.removeEntry(file);
    } catch (error) {
      if (!files.isMissingFileError(error)) snapshot.unreadable.push({ ...file, writerStatus });
    }
  });
  await Promise.all([...markerScans, ...entryScans]);
  const getSortKey = ({ intent }: JournalEntry): string => intent.sentAt + intent.request.name;
  snapshot.entries.sort((left, right) => (getSortKey(left) < getSortKey(right) ? -1 : 1));
  return snapshot;
}

async function getWriterStatus(
  directory: string,
  writer: string,
  heartbeatPath: string,
  writers: WriterMonitor,
): Promise<WriterStatus> {
  if (writer !== REOPENED_WRITER && (await writers.isAlive(writer, heartbeatPath))) return "running";
  return existsSync(files.getMarkerPath(directory, writer)) ? "killed" : "ended";
}

/** Removes the marker file of each of `killedWriters` that has no entry left. */
export async function removeStaleMarkers(directory: string, killedWriters: string[]): Promise<void> {
  if (killedWriters.length === 0) return;
  const writersWithEntries = new Set((await files.listJournalFiles(directory)).files.map(({ writer }) => writer));
  for (const writer of killedWriters) if (!writersWithEntries.has(writer)) await files.removeMarker(directory, writer);
}
