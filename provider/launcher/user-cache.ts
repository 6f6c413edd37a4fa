// A file cache shared by provider processes. It is in the user's cache directory, because Terraform verifies a hash of
// the provider's installation directory. The cache is only an optimization, so all of its errors are ignored.
import { mkdirSync, readFileSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import type { Cache } from "../../src/forms/catalog";

const MAX_AGE_MS = 30 * 86_400_000;

/** `buildDigest` separates the entries of different provider builds. Each file is a CRC-32 followed by the content. */
export function openUserCache(buildDigest: string): Cache {
  const cacheDirectory = runIgnoringErrors(ensurePrivateCacheDirectory);
  if (!cacheDirectory) return { read: () => undefined, write: () => {} };
  const getEntryPath = (name: string): string => join(cacheDirectory, `${buildDigest}-${name}`);
  return {
    read: (name) =>
      runIgnoringErrors(() => {
        const fileBytes = readFileSync(getEntryPath(name));
        return fileBytes.readUInt32BE() === crc32(fileBytes.subarray(4)) ? fileBytes.subarray(4) : undefined;
      }),
    write: (name, content) =>
      runIgnoringErrors(() => {
        const fileBytes = Buffer.concat([Buffer.alloc(4), content]);
        fileBytes.writeUInt32BE(crc32(content));
        writeFileSync(`${getEntryPath(name)}.${process.pid}`, fileBytes, { mode: 0o600 });
        renameSync(`${getEntryPath(name)}.${process.pid}`, getEntryPath(name));
        for (const entryPath of readdirSync(cacheDirectory).map((entry) => join(cacheDirectory, entry))) {
          if (Date.now() - statSync(entryPath).mtimeMs > MAX_AGE_MS) rmSync(entryPath);
        }
      }),
  };
}

function runIgnoringErrors<T>(operation: () => T): T | undefined {
  try {
    return operation();
  } catch {
    return undefined;
  }
}

/**
 * Creates the cache directory and returns its path, or undefined if another user owns or can access it. Cached bytecode
 * runs unverified with the user's credentials, so other users must not be able to write it.
 */
function ensurePrivateCacheDirectory(): string | undefined {
  const cacheDirectory = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "terraform-provider-takoform");
  mkdirSync(cacheDirectory, { recursive: true, mode: 0o700 });
  const { uid, mode } = statSync(cacheDirectory);
  return uid === process.getuid?.() && !(mode & 0o077) ? cacheDirectory : undefined;
}
