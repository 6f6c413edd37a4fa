import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import type { ArtifactRules } from "../../schemas/form-definition";
import { MAX_MANIFEST_BYTES, MAX_URL_LENGTH, findFileViolation } from "../../schemas/manifest";
import { stringifyJson } from "../json/stringify";
import { normalizeBaseUrl } from "./base-url";
import { getFileRules } from "./file-rules";
import type { FileRules, SkipReason } from "./file-rules/file-rules";
import { chooseEntrypoint } from "./entrypoint";
import { runFileOperation, throwArtifactError } from "./error";
import { listFiles, type LocalFile } from "./list-files";
import { collectFilesWithinLimits } from "./limits";
import { comparePaths } from "./order";
import { GlobPattern } from "./patterns";
import { FileSelector, type SelectionOptions } from "./selection";

export interface ArtifactRequest extends SelectionOptions {
  rules: ArtifactRules;
  baseUrl: string;
  entrypoint?: string | undefined;
  /** Media type overrides, keyed by glob pattern. If several patterns match a file, the longest one applies. */
  mediaTypes?: Record<string, string> | undefined;
}

export interface ArtifactFile extends LocalFile {
  /** The object key under the base URL. */
  key: string;
  url: string;
  sha256: string;
  mediaType: string;
}

export interface Artifact {
  manifestJson: string;
  manifestKey: string;
  url: string;
  sha256: string;
  /** The published files, in manifest order. */
  files: ArtifactFile[];
  /** The files that are not published, keyed by path. A path that ends in "/" represents an entire directory. */
  skipped: Map<string, SkipReason>;
  isPublic: boolean;
}

/**
 * Builds the manifest and file list for `request.directory` from the Form's artifact rules. The manifest depends
 * on the files' relative paths, their contents and the base URL, but not on timestamps or the directory's location.
 */
export function buildArtifact(request: ArtifactRequest): Artifact {
  const { rules } = request;
  const fileRules = getFileRules(rules);
  const baseUrl = normalizeBaseUrl(request.baseUrl);
  if (rules.holds !== "modules" && request.entrypoint !== undefined)
    throwArtifactError("entrypoint", "entrypoint_not_supported", { contents: rules.holds });

  const skipped = new Map<string, SkipReason>();
  const files = collectArtifactFiles({ ...request, baseUrl }, fileRules, skipped);
  if (files.length === 0) throwEmptyDirectoryError(request.directory, fileRules, skipped);
  const listScriptPaths = (type: string): string[] =>
    files.flatMap(({ path, mediaType }) => (mediaType === type ? path : []));
  const manifestJson = stringifyJson({
    entrypoint:
      rules.holds === "modules" ? chooseEntrypoint(listScriptPaths(rules.scriptType), request.entrypoint) : undefined,
    files: files.map(({ path, url, sha256, mediaType }) => ({ path, url, sha256, mediaType })),
  });
  if (Buffer.byteLength(manifestJson) > MAX_MANIFEST_BYTES) throwArtifactError("base_url", "manifest_too_large", {});

  const sha256 = computeSha256(manifestJson);
  const manifestKey = `manifests/${sha256}.json`;
  const { isPublic } = fileRules;
  return { manifestJson, manifestKey, url: buildObjectUrl(baseUrl, manifestKey), sha256, files, skipped, isPublic };
}

function collectArtifactFiles(
  request: ArtifactRequest,
  fileRules: FileRules,
  skipped: Map<string, SkipReason>,
): ArtifactFile[] {
  const { directory, rules, baseUrl, mediaTypes = {} } = request;
  const selection = new FileSelector(request, fileRules);
  const localFiles = collectFilesWithinLimits(listFiles(directory, selection, skipped), directory, rules);
  localFiles.sort((left, right) => comparePaths(left.path, right.path));
  const findSkipReason = selection.createContentCheck(localFiles.map(({ path }) => path));
  const mediaTypeOverrides = Object.entries(mediaTypes)
    .sort(([left], [right]) => right.length - left.length)
    .map(([text, type]) => ({ pattern: new GlobPattern(text, "media_types"), type }));

  const files = localFiles.flatMap(({ path, source }): ArtifactFile[] => {
    const file = { path, bytes: readFile(source) };
    const skipReason = findSkipReason(file);
    if (skipReason) skipped.set(path, skipReason);
    if (skipReason) return [];

    const overrideType = mediaTypeOverrides.find(({ pattern }) => pattern.matches(path))?.type;
    const mediaType = overrideType ?? fileRules.getMediaType(file);
    const reason = findFileViolation(rules, mediaType, file.bytes);
    if (reason) {
      const values = { path: JSON.stringify(source), reason };
      if (overrideType) throwArtifactError("media_types", "invalid_media_type_override", values);
      throwArtifactError("directory", "source_content_invalid", values);
    }
    const sha256 = computeSha256(file.bytes);
    // The key includes a hash of `path`, so identical files get distinct keys. Otherwise, when a user manages the
    // uploads, destroying one file's object would also delete the other's.
    const key = `files/${sha256}-${computeSha256(path).slice(0, 12)}`;
    return [{ path, source, key, url: buildObjectUrl(baseUrl, key), sha256, mediaType, byteSize: file.bytes.length }];
  });
  selection.assertValidSelection(
    files.map(({ path }) => path),
    skipped,
  );
  return files;
}

function throwEmptyDirectoryError(
  directory: string,
  { fileDescription }: FileRules,
  skipped: Map<string, SkipReason>,
): never {
  const [[path, skipReason] = []] = skipped;
  const skippedExample = skipReason ? `${JSON.stringify(path)} is skipped because ${skipReason.reason}.` : "";
  throwArtifactError("directory", "source_empty", {
    directory: JSON.stringify(directory),
    fileDescription,
    skippedExample,
  });
}

function buildObjectUrl(baseUrl: string, key: string): string {
  const url = `${baseUrl}/${key}`;
  if (url.length <= MAX_URL_LENGTH) return url;
  return throwArtifactError("base_url", "base_url_too_long", { limit: MAX_URL_LENGTH });
}

function readFile(source: string): Buffer {
  return runFileOperation(source, (path) => readFileSync(path));
}

/** Reads `source`. Throws if its content no longer matches the `sha256` that the manifest lists. */
export function readVerifiedContent({ source, sha256 }: ArtifactFile): Buffer {
  const bytes = readFile(source);
  if (computeSha256(bytes) === sha256) return bytes;
  return throwArtifactError("directory", "source_changed", { path: JSON.stringify(source) });
}

export function computeSha256(content: string | Uint8Array): string {
  return createHash("sha256").update(content).digest("hex");
}
