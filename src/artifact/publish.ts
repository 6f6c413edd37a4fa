import { setMaxListeners } from "node:events";
import pLimit from "p-limit";
import type { Secrets } from "../secrets/secrets";
import { normalizeBaseUrl } from "./base-url";
import { readVerifiedContent, type Artifact, type ArtifactFile } from "./build";
import { throwArtifactError } from "./error";
import { BaseUrlVerifier } from "./verify-base-url";
import { createFileStore } from "./stores/file-store";
import { parseLocation } from "./stores/location";
import type { S3Settings } from "./stores/s3-store";
import { PARALLEL_REQUESTS, type Store } from "./stores/store";

export interface StoreSettings extends S3Settings {
  url: string;
  baseUrl: string;
}

/** A file is buffered in memory during its upload, so files above this size have a lower concurrency limit. */
const LARGE_FILE_BYTES = 2 ** 19;
const PARALLEL_LARGE_FILES = 2;

/** A provider process uses one instance for all artifacts, so that they share connections and concurrency limits. */
export class Publisher {
  readonly #smallFileLimit = pLimit(PARALLEL_REQUESTS);
  readonly #largeFileLimit = pLimit(PARALLEL_LARGE_FILES);

  private constructor(
    private readonly store: Store,
    private readonly verifier: BaseUrlVerifier,
  ) {}

  static async open(settings: StoreSettings, secrets: Secrets): Promise<Publisher> {
    const location = parseLocation(settings.url);
    const store =
      "directory" in location
        ? createFileStore(location.directory)
        : await (await import("./stores/s3-store")).createS3Store(location, settings, secrets);
    return new Publisher(store, new BaseUrlVerifier(normalizeBaseUrl(settings.baseUrl), settings.caFile));
  }

  /**
   * Uploads the objects that the store lacks. The manifest is uploaded last, so that it never lists a missing file.
   * Returns the reason if the manifest could not be verified through `base_url`.
   */
  async publish(artifact: Artifact, signal: AbortSignal): Promise<string | undefined> {
    const { files, manifestKey, manifestJson, isPublic } = artifact;
    const manifest = { key: manifestKey, bytes: Buffer.from(manifestJson), mediaType: "application/json" };
    setMaxListeners(0, signal);
    const [sizes] = await Promise.all([
      this.store.getObjectSizes([...files.map(({ key }) => key), manifestKey], signal),
      isPublic || this.#assertNotListable(signal),
    ]);
    const isMissing = (key: string, expectedSize: number): boolean => {
      const actualSize = sizes.get(key) ?? expectedSize;
      if (actualSize === expectedSize) return !sizes.has(key);
      return throwArtifactError("artifact_store", "artifact_store_object_mismatch", { key, actualSize, expectedSize });
    };

    await this.#uploadFiles(
      files.filter(({ key, byteSize }) => isMissing(key, byteSize)),
      signal,
    );
    if (isMissing(manifestKey, manifest.bytes.length)) await this.store.put(manifest, signal);
    return this.verifier.verifyManifest(artifact, signal);
  }

  async #uploadFiles(files: ArtifactFile[], signal: AbortSignal): Promise<void> {
    let hasEnded = false;
    const uploadFile = async (file: ArtifactFile): Promise<void> => {
      if (!hasEnded) await this.store.put({ ...file, bytes: readVerifiedContent(file) }, signal);
    };
    await Promise.all(
      files.map((file) =>
        (file.byteSize > LARGE_FILE_BYTES ? this.#largeFileLimit : this.#smallFileLimit)(uploadFile, file),
      ),
    ).finally(() => (hasEnded = true));
  }

  async #assertNotListable(signal: AbortSignal): Promise<void> {
    const [isListableByApi, listingUrl] = await Promise.all([
      this.store.isListable(signal),
      this.verifier.findListingUrl(this.store.bucket, signal),
    ]);
    if (isListableByApi) throwArtifactError("artifact_store", "artifact_store_listable", {});
    if (listingUrl) throwArtifactError("artifact_store", "base_url_listable", { listingUrl });
  }
}
