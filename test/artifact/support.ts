import { createHash } from "node:crypto";
import { mkdirSync, mkdtempSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { buildArtifact } from "../../src/artifact/build";
import { builtinDefinitions } from "../../src/forms";
import { installation } from "../support/workspace";

export const baseUrl = "https://cdn.example.com/app";
export const computeSha256 = (bytes) => createHash("sha256").update(bytes).digest("hex");

const getArtifactOptions = (expectedKind) => ({
  rules: builtinDefinitions.find(({ kind }) => kind === expectedKind)!.artifact!,
});
export const [workerOptions, assetOptions, migrationOptions] = [
  "WorkerBundle",
  "StaticAssetBundle",
  "SQLiteMigrationSet",
].map(getArtifactOptions);

/** Each value in `files` is the file's content, `{ link }` for a symlink, or `{ size }` for a sparse file. */
export function createDirectoryWithFiles(files) {
  const directory = mkdtempSync(join(installation.tempDirectory, "files-"));
  for (const [name, content] of Object.entries<any>(files)) {
    const path = join(directory, name);
    mkdirSync(dirname(path), { recursive: true });
    if (typeof content.link === "string") symlinkSync(content.link, path);
    else writeFileSync(path, content.size ? "" : content);
    if (content.size) truncateSync(path, content.size);
  }
  return directory;
}

export const createFileMap = (...names) => Object.fromEntries(names.map((name) => [name, "x"]));
export const buildTestArtifact = (files, overrides = {}) =>
  buildArtifact({ directory: createDirectoryWithFiles(files), baseUrl, ...assetOptions, ...overrides });
export const listPublishedPaths = (files, overrides?) =>
  buildTestArtifact(files, overrides).files.map(({ path }) => path);

export function getBuildError(files, overrides?) {
  try {
    return { published: listPublishedPaths(files, overrides) } as any;
  } catch (error) {
    return error;
  }
}
