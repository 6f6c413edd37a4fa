import { randomUUID } from "node:crypto";
import { mkdir, rename, rm, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { throwArtifactError } from "../error";
import type { Store } from "./store";

/** Creates a store that writes objects to a local `directory`, which a web server is expected to serve. */
export function createFileStore(directory: string): Store {
  const throwStoreError = ({ code = "" }: NodeJS.ErrnoException): never =>
    throwArtifactError("artifact_store", "artifact_store_unwritable", { directory, errorCode: code });
  return {
    async getObjectSizes(keys) {
      await mkdir(join(directory, "manifests"), { recursive: true }).catch(throwStoreError);
      const fileStats = await Promise.all(keys.map((key) => stat(join(directory, key)).catch(() => undefined)));
      return new Map(keys.flatMap((key, index) => (fileStats[index] ? [[key, fileStats[index].size]] : [])));
    },

    async put({ key, bytes }, signal) {
      const path = join(directory, key);
      // Write to `tempPath` and rename it, so that a killed process cannot leave a partial object at `key`.
      const tempPath = join(dirname(path), `.${randomUUID()}`);
      try {
        await mkdir(dirname(path), { recursive: true });
        await writeFile(tempPath, bytes, { signal });
        await rename(tempPath, path);
      } catch (cause) {
        await rm(tempPath, { force: true }).catch(() => undefined);
        signal.throwIfAborted();
        throwStoreError(cause as NodeJS.ErrnoException);
      }
    },

    isListable: () => Promise.resolve(false),
  };
}
