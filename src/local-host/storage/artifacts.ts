// The artifact store that providers upload to, and the Host's per-Resource copies of artifacts read from that store.
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { OBJECT_KEY } from "../../../schemas/manifest";

const STORE_DIRECTORY = "artifact-store";
/** A Space name cannot start with "_", so this path cannot shadow a site. */
export const STORE_PATH = "/_artifacts";
/** Matches an object key with an optional user-defined prefix of up to 8 path segments. */
const OBJECT_PATH = new RegExp(`^${STORE_PATH}/((?:\\w[\\w.-]{0,254}/){0,8}(?:${OBJECT_KEY.source}))$`);

export function getArtifactStoreSettings(dataDir: string, contentOrigin: string): { url: string; base_url: string } {
  return { url: pathToFileURL(join(dataDir, STORE_DIRECTORY)).href, base_url: contentOrigin + STORE_PATH };
}

export class ArtifactStorage {
  constructor(private readonly dataDir: string) {}

  /** Returns the store object at `urlPath`, or `undefined` if the path is invalid or the object does not exist. */
  readStoreObject(urlPath: string): Buffer | undefined {
    const key = OBJECT_PATH.exec(urlPath)?.[1];
    const file = key && join(this.dataDir, STORE_DIRECTORY, key);
    return file && existsSync(file) ? readFileSync(file) : undefined;
  }

  hasCopy(uid: string): boolean {
    return existsSync(this.#getCopyDirectory(uid));
  }

  read(uid: string, sha256: string): Buffer {
    return readFileSync(join(this.#getCopyDirectory(uid), sha256));
  }

  /** Saves the files that `populate` writes as the copy for `uid`. A directory rename makes the save atomic. */
  saveCopy<T>(uid: string, populate: (write: (sha256: string, bytes: Buffer) => void) => T): T {
    const tempDirectory = `${this.#getCopyDirectory(uid)}.draft`;
    mkdirSync(tempDirectory, { recursive: true });
    try {
      const result = populate((sha256, bytes) => writeFileSync(join(tempDirectory, sha256), bytes));
      renameSync(tempDirectory, this.#getCopyDirectory(uid));
      return result;
    } finally {
      rmSync(tempDirectory, { recursive: true, force: true });
    }
  }

  removeCopy(uid: string): void {
    rmSync(this.#getCopyDirectory(uid), { recursive: true, force: true });
  }

  #getCopyDirectory(uid: string): string {
    return join(this.dataDir, "artifacts", uid);
  }
}
