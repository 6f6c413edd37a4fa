// Writes a release: the files that a registry requires, and the index files that make the directory a network mirror.
import { existsSync, mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { version } from "../../package.json";
import { mapValues } from "../json";
import { EXECUTABLE } from "./address";
import { formatChecksums, computeLockHash, getFileMode, computeSha256, type File, type Files } from "./files";
import type { Signer } from "./signature";
import { throwDiagnostic } from "./diagnostics";

const RELEASE_NAME = `${EXECUTABLE}_${version}`;
const ZIP_OS_UNIX = 3;

/**
 * Throws if `directory` has an archive of this version for a platform outside `platforms`. Keeping that archive would
 * leave it out of the new checksums, and deleting it could break a lock file that lists it.
 */
export function assertNoOtherArchives(directory: string, platforms: string[]): void {
  const otherArchives = (existsSync(directory) ? readdirSync(directory) : []).filter(
    (name) =>
      name.startsWith(`${RELEASE_NAME}_`) && name.endsWith(".zip") && !platforms.map(getArchiveName).includes(name),
  );
  if (otherArchives.length === 0) return;
  throwDiagnostic("release_omits_archives", {
    directory,
    archives: otherArchives.map((name) => `  ${name}`).join("\n"),
  });
}

/** `providers` yields `[platform, files]` pairs. No file is written until every platform has been built. */
export async function writeRelease(
  directory: string,
  providers: Iterable<[string, Files]>,
  signer: Signer | undefined,
): Promise<void> {
  const assets: Files = {
    [`${RELEASE_NAME}_manifest.json`]: createJsonFile({ version: 1, metadata: { protocol_versions: ["6.0"] } }),
  };
  const archives: Record<string, object> = {};
  for (const [platform, provider] of providers) {
    const [url, content] = [getArchiveName(platform), await createZipArchive(provider)];
    assets[url] = { content };
    archives[platform] = { url, hashes: [computeLockHash(provider), `zh:${computeSha256(content)}`] };
  }
  const checksumText = formatChecksums(assets);
  const signatureFileName = `${RELEASE_NAME}_SHA256SUMS.sig`;
  // Write `index.json` last, so that a live mirror never lists a version whose files are not written yet.
  const files: Files = {
    ...assets,
    [`${RELEASE_NAME}_SHA256SUMS`]: { content: checksumText },
    ...(signer && { [signatureFileName]: { content: await signer.sign(checksumText) } }),
    [`${version}.json`]: createJsonFile({ archives }),
    "index.json": createJsonFile({ versions: { ...readIndexVersions(join(directory, "index.json")), [version]: {} } }),
  };
  mkdirSync(directory, { recursive: true });
  // Remove any existing signature, because it was made for the previous checksums.
  rmSync(join(directory, signatureFileName), { force: true });
  for (const [name, { content }] of Object.entries(files)) writeFileSync(join(directory, name), content);
}

function getArchiveName(platform: string): string {
  return `${RELEASE_NAME}_${platform}.zip`;
}

async function createZipArchive(files: Files): Promise<Uint8Array> {
  const { zipSync } = await import("fflate");
  // The zip format stores local time, so a local-time constant produces identical bytes in every time zone.
  const mtime = new Date(2000, 0, 1);
  return zipSync(
    mapValues(files, (file) => [Buffer.from(file.content), { mtime, os: ZIP_OS_UNIX, attrs: getFileMode(file) << 16 }]),
  );
}

function readIndexVersions(indexPath: string): object {
  if (!existsSync(indexPath)) return {};
  const text = readFileSync(indexPath, "utf8");
  try {
    return (JSON.parse(text) as { versions: object }).versions;
  } catch {
    throwDiagnostic("invalid_mirror_index", { file: indexPath });
  }
}

function createJsonFile(value: object): File {
  return { content: `${JSON.stringify(value, null, 2)}\n` };
}
