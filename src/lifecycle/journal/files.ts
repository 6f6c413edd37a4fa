// Journal file I/O. A file name encodes the entry's status and writer, so one atomic rename claims or returns an entry.
import { constants, readFileSync } from "node:fs";
import { mkdir, open, readdir, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Intent, JournalRecord } from "../../../schemas/journal";
import { parseJson, stringifyJson } from "../../json";
import type { JournalEntry, EntryFile } from "./entry";

/** The `@<writer>` part is optional, because format 1 did not record the writer of a returned entry. */
const ENTRY_NAME = /^([0-9a-f-]{36})\.(?:open\.(.+)|returned\.([^@]+)(?:@(.+))?)\.jsonl$/;
const MARKER_SUFFIX = ".launch";

export function getEntryPath({ directory, key, writer, returned }: EntryFile): string {
  const status = returned ? `returned.${returned}${writer && `@${writer}`}` : `open.${writer}`;
  return join(directory, `${key}.${status}.jsonl`);
}

/** A provider process removes its marker file on a normal exit, so a remaining marker shows that it was killed. */
export function getMarkerPath(directory: string, writer: string): string {
  return join(directory, writer + MARKER_SUFFIX);
}

export function isMissingFileError(error: unknown): boolean {
  return ["ENOENT", "ENOTDIR"].includes((error as NodeJS.ErrnoException).code ?? "");
}

/** Lists the entry files in `directory`, and the writers that have a marker file. */
export async function listJournalFiles(directory: string): Promise<{ files: EntryFile[]; markedWriters: string[] }> {
  const names = await readdir(directory).catch((error: unknown) => {
    if (isMissingFileError(error)) return [];
    throw error;
  });
  return {
    files: names.flatMap((name) => {
      const [, key, openWriter, returned, returnedWriter = ""] = ENTRY_NAME.exec(name) ?? [];
      return key ? { directory, key, writer: openWriter ?? returnedWriter, returned } : [];
    }),
    markedWriters: names
      .filter((name) => name.endsWith(MARKER_SUFFIX))
      .map((name) => name.slice(0, -MARKER_SUFFIX.length)),
  };
}

/** Returns undefined if the intent line is incomplete, meaning that no request was sent. Throws if it is invalid. */
export function readEntry(file: EntryFile): JournalEntry | undefined {
  const [intentLine = "", ...recordLines] = readFileSync(getEntryPath(file), "utf8").split("\n");
  if (recordLines.length === 0) return undefined;
  const intent = Intent.parse(parseJson(Buffer.from(intentLine)));
  const records = recordLines.filter(Boolean).flatMap(parseRecord);
  return {
    file,
    intent,
    acceptance: records.find((record) => "uid" in record),
    notInStateRecords: records.filter((record) => "missedBy" in record).filter(({ heldBy }) => heldBy === file.writer),
    owner: records.findLast((record) => "owner" in record)?.owner,
  };
}

/** Skips a truncated record, which is safe: a replay recovers an acceptance, and other missing records only block. */
function parseRecord(line: string): JournalRecord[] {
  try {
    return [JournalRecord.parse(parseJson(line))];
  } catch {
    return [];
  }
}

/** Writes `intent` and syncs it to disk, so that it survives a power failure. */
export async function writeIntent(file: EntryFile, intent: Intent): Promise<void> {
  await mkdir(file.directory, { recursive: true, mode: 0o700 });
  await writeFile(getEntryPath(file), `${stringifyJson(intent)}\n`, { flag: "wx", mode: 0o600, flush: true });
  await syncDirectory(file.directory);
}

/** Never creates the file: if it is missing, another process has claimed or removed the entry. */
export async function appendRecord(file: EntryFile, record: JournalRecord): Promise<void> {
  // The leading newline separates this record from a preceding truncated one.
  await writeFile(getEntryPath(file), `\n${stringifyJson(record)}\n`, {
    flag: constants.O_WRONLY | constants.O_APPEND,
  });
}

/**
 * Renames the entry. If several processes rename it concurrently, exactly one owns it afterwards. On Windows the other
 * renames may succeed too; those processes detect the conflict at their next file access, before they return a UID.
 */
export async function moveEntry(file: EntryFile, writer: string, returned?: string): Promise<EntryFile> {
  const movedFile = { ...file, writer, returned };
  await rename(getEntryPath(file), getEntryPath(movedFile));
  await syncDirectory(file.directory);
  return movedFile;
}

export async function removeEntry(file: EntryFile): Promise<void> {
  await rm(getEntryPath(file), { force: true });
}

export async function writeMarker(directory: string, writer: string): Promise<void> {
  await mkdir(directory, { recursive: true, mode: 0o700 });
  // The file is not empty, so that a full disk is detected here.
  await writeFile(getMarkerPath(directory, writer), `${writer}\n`, { mode: 0o600 });
}

export async function removeMarker(directory: string, writer: string): Promise<void> {
  await rm(getMarkerPath(directory, writer), { force: true });
}

async function syncDirectory(directory: string): Promise<void> {
  const handle = await open(directory);
  // Some file systems do not support syncing a directory, and there is no alternative, so errors are ignored.
  await handle.sync().catch(() => {});
  await handle.close();
}
