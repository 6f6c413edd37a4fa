import type { ArtifactRules } from "../../schemas/form-definition";
import { FORBIDDEN_IN_PATH, MAX_PATH_BYTES } from "../../schemas/manifest";
import { throwArtifactError } from "./error";
import type { LocalFile } from "./list-files";

/** Throws at the first file that exceeds a limit in `rules`, so a wrong `directory` fails before any file is read. */
export function collectFilesWithinLimits(
  candidates: Iterable<LocalFile>,
  directory: string,
  rules: ArtifactRules,
): LocalFile[] {
  const throwLimitError = (limit: string): never =>
    throwArtifactError("directory", "source_too_large", { directory: JSON.stringify(directory), limit });
  const files = new Map<string, LocalFile>();
  let totalBytes = 0;
  for (const file of candidates) {
    assertFileAllowed(file, files, rules);
    files.set(file.path, file);
    totalBytes += file.byteSize;
    if (files.size > rules.maxFiles) throwLimitError(`${rules.maxFiles} files`);
    if (totalBytes > rules.maxTotalBytes) throwLimitError(formatByteSize(rules.maxTotalBytes));
  }
  return [...files.values()];
}

function assertFileAllowed(
  { path, source, byteSize }: LocalFile,
  collectedFiles: Map<string, LocalFile>,
  { maxFileBytes }: ArtifactRules,
): void {
  const values = { path: JSON.stringify(source) };
  if (FORBIDDEN_IN_PATH.test(path)) throwArtifactError("directory", "source_path_invalid", values);
  if (Buffer.byteLength(path) > MAX_PATH_BYTES)
    throwArtifactError("directory", "source_path_too_long", { ...values, limit: MAX_PATH_BYTES });
  if (collectedFiles.has(path)) throwArtifactError("directory", "source_path_duplicate", values);
  if (byteSize > maxFileBytes)
    throwArtifactError("directory", "source_file_too_large", { ...values, limit: formatByteSize(maxFileBytes) });
}

function formatByteSize(bytes: number): string {
  return bytes % 2 ** 20 === 0 ? `${bytes / 2 ** 20} MiB` : `${bytes} bytes`;
}
