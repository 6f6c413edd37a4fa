// Reads, hashes and writes an in-memory representation of a directory's files.
import { createHash } from "node:crypto";
import {
  existsSync,
  mkdirSync,
  mkdtempDisposableSync,
  readFileSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, sep } from "node:path";
import { throwDiagnostic } from "./diagnostics";

export interface File {
  content: Uint8Array | string;
  executable?: boolean;
}

/** Files keyed by relative path. */
export type Files = Record<string, File>;

export function readDirectory(directory: string, shouldInclude: (path: string) => boolean = () => true): Files {
  const paths = readdirSync(directory, { recursive: true, encoding: "utf8" }).map((path) => path.replaceAll(sep, "/"));
  return Object.fromEntries(
    paths
      .filter(shouldInclude)
      .sort()
      .flatMap((path) => {
        const stats = statSync(join(directory, path));
        const executable = (stats.mode & 0o100) !== 0;
        return stats.isFile() ? [[path, { content: readFileSync(join(directory, path)), executable }]] : [];
      }),
  );
}

export function getFileMode({ executable }: File): number {
  return executable ? 0o755 : 0o644;
}

export function computeSha256(content: File["content"], encoding: "hex" | "base64" = "hex"): string {
  return createHash("sha256").update(content).digest(encoding);
}

/** Returns the checksums of `files` in `sha256sum` format, sorted by path. */
export function formatChecksums(files: Files): string {
  return Object.entries(files)
    .sort(([left], [right]) => (left < right ? -1 : 1))
    .map(([path, { content }]) => `${computeSha256(content)}  ${path}\n`)
    .join("");
}

/** Returns the `h1:` hash that `.terraform.lock.hcl` records for `files`. */
export function computeLockHash(files: Files): string {
  return `h1:${computeSha256(formatChecksums(files), "base64")}`;
}

/**
 * Makes `directory` contain exactly `files`. An up-to-date directory is not modified. Any other is replaced by renaming
 * a complete staging directory, so a process that is running from it never reads a partially written file.
 */
export function replaceDirectory(directory: string, files: Files): void {
  if (existsSync(directory) && computeFingerprint(readDirectory(directory)) === computeFingerprint(files)) return;
  mkdirSync(dirname(directory), { recursive: true });
  using staging = mkdtempDisposableSync(join(dirname(directory), ".staging-"));
  for (const [path, file] of Object.entries(files)) {
    const target = join(staging.path, "new", path);
    mkdirSync(dirname(target), { recursive: true });
    writeFileSync(target, file.content, { mode: getFileMode(file) });
  }
  if (existsSync(directory)) swapDirectory(directory, join(staging.path, "new"), `${staging.path}.old`);
  else renameSync(join(staging.path, "new"), directory);
}

/** Renames `newDirectory` to the existing `directory`, whose files stay in `backupDirectory` until that succeeds. */
function swapDirectory(directory: string, newDirectory: string, backupDirectory: string): void {
  renameSync(directory, backupDirectory);
  try {
    renameSync(newDirectory, directory);
  } catch (error) {
    try {
      renameSync(backupDirectory, directory);
    } catch {
      throwDiagnostic("directory_restore_failed", { directory, backupDirectory, reason: (error as Error).message });
    }
    throw error;
  }
  rmSync(backupDirectory, { recursive: true });
}

function computeFingerprint(files: Files): string {
  const executables = Object.keys(files).filter((path) => files[path]?.executable);
  return formatChecksums(files) + executables.sort().join("\n");
}
