// The backend of Forms that have an artifact. An artifact in the Host's store is verified and copied. An artifact at
// any other URL is simulated and never fetched.
import { createHash } from "node:crypto";
import type { ArtifactRules } from "../../../schemas/form-definition";
import type { Resource } from "../../../schemas/host-api-v2";
import { MAX_MANIFEST_BYTES, SQL_MEDIA_TYPE, findFileViolation } from "../../../schemas/manifest";
import type { JsonObject } from "../../json";
import type { Backend } from "../backends/backend";
import { STORE_PATH } from "../storage/artifacts";
import { parseManifest, rejectArtifact } from "./manifest";
import { getSpec, type EdgeContext, type Reference } from "./topology";

export type ObservedFile = { path: string; sha256: string; mediaType: string; byteSize: number };
type ObjectReference = { url: string; sha256: string };

export function createArtifactBackend(context: EdgeContext): Backend {
  return {
    apply: ({ resource }) => ({ observed: observeArtifact(context, resource), output: {} }),
    remove: ({ resource }) => context.artifacts.removeCopy(resource.uid),
  };
}

export function listArtifactFiles({ store }: EdgeContext, { resourceUid }: Reference): ObservedFile[] {
  return store.resources.require(resourceUid).observed.files as ObservedFile[];
}

/** Returns the files of `artifact`, or `undefined` if it is simulated and the Host has no copy. */
export function findStoredFiles(context: EdgeContext, artifact: Reference): ObservedFile[] | undefined {
  return context.artifacts.hasCopy(artifact.resourceUid) ? listArtifactFiles(context, artifact) : undefined;
}

function observeArtifact({ catalog, artifacts, contentOrigin }: EdgeContext, resource: Resource): JsonObject {
  const { uid, form } = resource;
  const { artifact } = getSpec<"Artifact">(resource);
  const rules = catalog.findByUrl(form)?.artifact;
  if (rules && artifacts.hasCopy(uid))
    return verifyArtifact(artifact, rules, ({ sha256 }) => artifacts.read(uid, sha256));
  if (!rules || !artifact.url.startsWith(`${contentOrigin}${STORE_PATH}/`))
    return simulateArtifact(artifact.sha256, rules);

  return artifacts.saveCopy(uid, (write) =>
    verifyArtifact(artifact, rules, ({ url, sha256 }) => {
      const bytes = url.startsWith(`${contentOrigin}/`) && artifacts.readStoreObject(url.slice(contentOrigin.length));
      if (!bytes) rejectArtifact(`${url} is not in this Host's store.`);
      write(sha256, bytes);
      return bytes;
    }),
  );
}

function verifyArtifact(
  artifact: ObjectReference,
  rules: ArtifactRules,
  readObject: (object: ObjectReference) => Buffer,
): JsonObject {
  const readVerifiedObject = (object: ObjectReference, maxBytes: number): Buffer => {
    const bytes = readObject(object);
    if (bytes.length > maxBytes) rejectArtifact(`${object.url} has over ${maxBytes} bytes.`);
    if (createHash("sha256").update(bytes).digest("hex") !== object.sha256)
      rejectArtifact(`${object.url} does not match its SHA-256 digest.`);
    return bytes;
  };
  const manifest = parseManifest(readVerifiedObject(artifact, MAX_MANIFEST_BYTES), rules);
  let totalBytes = 0;
  const files = manifest.files.map(({ url, ...file }): ObservedFile => {
    const bytes = readVerifiedObject({ url, sha256: file.sha256 }, rules.maxFileBytes);
    const errorMessage = findFileViolation(rules, file.mediaType, bytes);
    if (errorMessage) rejectArtifact(`${JSON.stringify(file.path)} ${errorMessage}`);
    if ((totalBytes += bytes.length) > rules.maxTotalBytes)
      rejectArtifact(`The files have over ${rules.maxTotalBytes} bytes in total.`);
    return { ...file, byteSize: bytes.length };
  });
  return buildObservation(artifact.sha256, files, manifest.entrypoint);
}

/** Returns an observation with one empty file whose digest is the manifest's `sha256`. */
function simulateArtifact(sha256: string, rules: ArtifactRules | undefined): JsonObject {
  const isCode = rules?.holds === "modules";
  const mediaType = isCode ? rules.scriptType : rules?.holds === "migrations" ? SQL_MEDIA_TYPE : "text/html";
  return buildObservation(
    sha256,
    [{ path: "simulated", sha256, mediaType, byteSize: 0 }],
    isCode ? "simulated" : undefined,
  );
}

function buildObservation(manifestSha256: string, files: ObservedFile[], entrypoint: string | undefined): JsonObject {
  const totalBytes = files.reduce((sum, { byteSize }) => sum + byteSize, 0);
  return { manifestSha256, fileCount: files.length, totalBytes, files, ...(entrypoint && { entrypoint }) };
}
