// A store for Amazon S3 and S3-compatible services.
import type { S3ClientConfig, S3ServiceException } from "@aws-sdk/client-s3";
import pLimit from "p-limit";
import type { Secrets } from "../../secrets/secrets";
import { throwArtifactError } from "../error";
import { HeadObjectCommand, ListObjectsV2Command, PutObjectCommand, S3Client } from "./aws-sdk";
import type { BucketLocation } from "./location";
import { createRequestHandler } from "./s3-transport";
import { PARALLEL_REQUESTS, type Store } from "./store";

export interface S3Settings {
  endpoint?: string | undefined;
  region?: string | undefined;
  profile?: string | undefined;
  caFile?: string | undefined;
}

/** Used if no region is configured. AWS redirects to the bucket's region, and compatible services accept this one. */
const FALLBACK_REGION = "us-east-1";
const CODE_BY_ERROR_NAME = [
  [/^(NoSuchBucket|InvalidBucketName)/, "s3_bucket_not_found"],
  [/Expired/i, "s3_credentials_expired"],
  [/Credentials|AccessKey|Signature|Token/, "s3_credentials_invalid"],
  [/^AccessDenied/, "s3_access_denied"],
  [/Region|Redirect|AuthorizationHeaderMalformed/, "s3_region_mismatch"],
] as const;

export async function createS3Store(location: BucketLocation, settings: S3Settings, secrets: Secrets): Promise<Store> {
  const { bucket: Bucket, prefix } = location;
  const throwStoreError = (error: Error, signal?: AbortSignal): never => {
    signal?.throwIfAborted();
    const code = CODE_BY_ERROR_NAME.find(([pattern]) => pattern.test(error.name))?.[1] ?? "s3_request_failed";
    const reason = secrets.sanitize(`${error.name}: ${error.message}`).replace(/\.?$/, ".");
    return throwArtifactError("artifact_store", code, { store: `s3://${Bucket}/${prefix}`, reason });
  };
  const { client, anonymous } = await createS3Clients(settings, secrets).catch(throwStoreError);

  /**
   * Fills `sizes` from ListObjectsV2 pages, and returns the keys that those pages did not cover. Pagination continues
   * only while the last page's keys and the remaining keys both outnumber one batch of parallel HeadObject requests.
   */
  async function listObjectSizes(
    sortedKeys: string[],
    sizes: Map<string, number>,
    abortSignal: AbortSignal,
  ): Promise<string[]> {
    const listInput = { Bucket, Prefix: prefix, StartAfter: prefix + sortedKeys[0]?.slice(0, -1) };
    const { Contents = [], IsTruncated } = await client.send(new ListObjectsV2Command(listInput), { abortSignal });
    for (const { Key = "", Size = 0 } of Contents) sizes.set(Key.slice(prefix.length), Size);
    const remainingKeys = IsTruncated ? sortedKeys.filter((key) => prefix + key > (Contents.at(-1)?.Key ?? "")) : [];
    const shouldContinueListing =
      Math.min(remainingKeys.length, sortedKeys.length - remainingKeys.length) > PARALLEL_REQUESTS;
    return shouldContinueListing ? listObjectSizes(remainingKeys, sizes, abortSignal) : remainingKeys;
  }

  return {
    bucket: Bucket,

    async getObjectSizes(keys, abortSignal) {
      const sizes = new Map<string, number>();
      const fetchObjectSize = async (key: string): Promise<void> => {
        const { ContentLength = 0 } = await client.send(new HeadObjectCommand({ Bucket, Key: prefix + key }), {
          abortSignal,
        });
        sizes.set(key, ContentLength);
      };
      const unlistedKeys = await listObjectSizes(keys.toSorted(), sizes, abortSignal).catch((error: Error) =>
        error.name === "AccessDenied" ? keys : throwStoreError(error, abortSignal),
      );
      const limit = pLimit(PARALLEL_REQUESTS);
      // Ignore errors: without s3:ListBucket, a missing object returns 403. A persistent error surfaces in `put`.
      await Promise.allSettled(unlistedKeys.map((key) => limit(fetchObjectSize, key)));
      return sizes;
    },

    async put({ key, bytes, mediaType }, abortSignal) {
      const object = { Bucket, Key: prefix + key, Body: bytes, ContentType: mediaType };
      const putObject = (IfNoneMatch?: "*"): Promise<unknown> =>
        client.send(new PutObjectCommand({ ...object, IfNoneMatch }), { abortSignal });
      await putObject("*")
        .catch((error: Error) => (error.name === "NotImplemented" ? putObject() : Promise.reject(error)))
        .catch((error: S3ServiceException) => {
          // The object already exists (412), or another process is writing it concurrently.
          const alreadyExists = error.$metadata?.httpStatusCode === 412 || error.name === "ConditionalRequestConflict";
          if (!alreadyExists) throwStoreError(error, abortSignal);
        });
    },

    async isListable(abortSignal) {
      // A bucket policy may allow listing for specific prefixes only, so try each prefix that covers the store.
      const attempts = [...new Set(["", prefix, `${prefix}files/`, `${prefix}manifests/`])].map((Prefix) =>
        anonymous.send(new ListObjectsV2Command({ Bucket, Prefix, MaxKeys: 1 }), { abortSignal }),
      );
      return (await Promise.allSettled(attempts)).some(
        (attempt) => attempt.status === "fulfilled" && attempt.value.Name,
      );
    },
  };
}

async function createS3Clients(
  settings: S3Settings,
  secrets: Secrets,
): Promise<Record<"client" | "anonymous", S3Client>> {
  const { AWS_ENDPOINT_URL_S3, AWS_ENDPOINT_URL, AWS_CA_BUNDLE } = process.env;
  const { endpoint, profile, caFile } = settings;
  const config: S3ClientConfig = {
    endpoint,
    profile,
    region: settings.region ?? (await new S3Client({ profile }).config.region().catch(() => FALLBACK_REGION)),
    followRegionRedirects: true,
    // A self-hosted endpoint rarely has a DNS name for each bucket.
    forcePathStyle: Boolean(endpoint ?? AWS_ENDPOINT_URL_S3 ?? AWS_ENDPOINT_URL),
    // The request signature already covers the content, and several services reject the SDK's newer checksums.
    requestChecksumCalculation: "WHEN_REQUIRED",
    requestHandler: createRequestHandler(AWS_CA_BUNDLE || caFile),
    maxAttempts: 5,
  };
  const client = new S3Client(config);
  const { secretAccessKey, sessionToken = "" } = await client.config.credentials();
  secrets.add([secretAccessKey, sessionToken]);
  const unsignedConfig = {
    credentials: { accessKeyId: "", secretAccessKey: "" },
    signer: { sign: <T>(request: T) => Promise.resolve(request) },
  };
  return { client, anonymous: new S3Client({ ...config, ...unsignedConfig }) };
}
