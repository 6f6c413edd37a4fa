// Lists a directory recursively. Synchronous calls take a third of the time for hundreds of small files.
import { readdirSync, realpathSync, statSync, type Dirent } from "node:fs";
import { isAbsolute, relative, sep } from "node:path";
import type { SkipReason } from "./file-rules/file-rules";
import { runFileOperation, throwArtifactError } from "./error";
import type { FileSelector } from "./selection";

export interface LocalFile {
  /** The relative path, with "/" separators and in Unicode NFC regardless of the file system's normalization. */
  path: string;
  /** The path to read the file from. It starts with the `directory` argument as the user wrote it. */
  source: string;
  byteSize: number;
}

/** Bounds a traversal that visits many entries without reaching the Form's file limit, such as nested symlinks. */
const MAX_ENTRIES = 10_000;
/** A skipped directory with more entries than this is reported as one path, not file by file. */
const MAX_SKIPPED_ENTRIES = 100;

/** Yields the files under `directory` whose paths `selection` accepts, and records the other paths in `skipped`. */
export function* listFiles(
  directory: string,
  selection: FileSelector,
  skipped: Map<string, SkipReason>,
): Generator<LocalFile> {
  const root = runFileOperation(directory, realpathSync.native) as string;
  let entryCount = 0;

  function* traverseDirectory(currentDirectory: string, prefix: string, ancestors: string[]): Generator<LocalFile> {
    for (const entry of runFileOperation(currentDirectory, readSortedEntries)) {
      if (++entryCount > MAX_ENTRIES)
        throwArtifactError("directory", "source_too_many_entries", {
          directory: JSON.stringify(directory),
          limit: MAX_ENTRIES,
        });
      const source = `${currentDirectory.replace(/\/+$/, "")}/${entry.name}`;
      const isDirectory = entry.isDirectory() || (entry.isSymbolicLink() && isLinkToDirectory(source));
      const path = prefix + entry.name.normalize() + (isDirectory ? "/" : "");
      const skipReason = selection.checkPath(path);
      if (skipReason) {
        for (const skippedPath of (entry.isDirectory() && listSkippedPaths(source, path)) || [path])
          skipped.set(skippedPath, skipReason);
        continue;
      }

      const target =
        isDirectory || entry.isSymbolicLink() ? (runFileOperation(source, realpathSync.native) as string) : "";
      if (entry.isSymbolicLink()) assertLinkTargetAllowed(source, relative(root, target), isDirectory, selection);
      if (ancestors.includes(target))
        throwArtifactError("directory", "source_symlink_cycle", { path: JSON.stringify(source) });
      if (isDirectory) yield* traverseDirectory(source, path, [...ancestors, target]);
      else yield { path, source, byteSize: getFileSize(source) };
    }
  }
  yield* traverseDirectory(directory, "", [root]);
}

function readSortedEntries(directory: string): Dirent[] {
  return readdirSync(directory, { withFileTypes: true }).sort((left, right) => (left.name < right.name ? -1 : 1));
}

/** Returns false for a broken link, which is an error only if it is selected for publishing. */
function isLinkToDirectory(link: string): boolean {
  try {
    return statSync(link).isDirectory();
  } catch {
    return false;
  }
}

function assertLinkTargetAllowed(
  source: string,
  relativeTarget: string,
  isDirectory: boolean,
  selection: FileSelector,
): void {
  const segments = relativeTarget.split(sep);
  // `relative()` returns an absolute path if the target is on another Windows drive.
  const isOutside = isAbsolute(relativeTarget) || segments[0] === "..";
  if (
    isOutside ||
    (relativeTarget && selection.checkPrivatePath(segments.join("/").normalize() + (isDirectory ? "/" : "")))
  )
    throwArtifactError("directory", "source_symlink_not_allowed", { path: JSON.stringify(source) });
}

function getFileSize(source: string): number {
  const stats = runFileOperation(source, (path) => statSync(path));
  return stats.isFile()
    ? stats.size
    : throwArtifactError("directory", "source_special_file", { path: JSON.stringify(source) });
}

/** Lists the files of a skipped `directory`. Returns undefined if it exceeds `MAX_SKIPPED_ENTRIES` or is unreadable. */
function listSkippedPaths(directory: string, prefix: string): string[] | undefined {
  const paths: string[] = [];
  const pending = [{ directory, prefix }];
  try {
    for (const parent of pending) {
      for (const entry of readSortedEntries(parent.directory)) {
        const path = parent.prefix + entry.name.normalize();
        if (entry.isDirectory()) pending.push({ directory: `${parent.directory}/${entry.name}`, prefix: `${path}/` });
        else paths.push(path);
      }
      if (paths.length + pending.length > MAX_SKIPPED_ENTRIES) return undefined;
    }
    return paths;
  } catch {
    return undefined;
  }
}
