import { fileURLToPath } from "node:url";
import { throwArtifactError } from "../error";

export type StoreLocation = { directory: string } | BucketLocation;

export interface BucketLocation {
  bucket: string;
  /** The key prefix. It is either empty or ends in "/". */
  prefix: string;
}

const S3_URL = /^s3:\/\/([\w.-]{1,255})(?:\/([^?#]*))?$/i;

/** Parses an `s3://` or `file://` URL. The error omits the URL, whose userinfo or query may be a credential. */
export function parseLocation(text: string): StoreLocation {
  const url = text.trim();
  const [, bucket, path = ""] = S3_URL.exec(url) ?? [];
  const segments = path.split("/").filter(Boolean);
  if (bucket && !segments.some((segment) => /^\.\.?$/.test(segment)))
    return { bucket, prefix: segments.map((segment) => `${segment}/`).join("") };
  try {
    if (/^file:\/\/(localhost)?\/[^?#]*$/i.test(url)) return { directory: fileURLToPath(url) };
  } catch {
    // `fileURLToPath` throws on an invalid percent-encoding. Report it with the error below.
  }
  return throwArtifactError("artifact_store", "invalid_artifact_store_url", {});
}
