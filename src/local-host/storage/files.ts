import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";

/** Writes `contents` to `path` atomically, with mode 0600. */
export function writePrivateFile(path: string, contents: string): void {
  const tempPath = `${path}.draft`;
  writeFileSync(tempPath, contents, { mode: 0o600 });
  renameSync(tempPath, path);
}

export function readFileIfExists(path: string): string | undefined {
  return existsSync(path) ? readFileSync(path, "utf8") : undefined;
}
