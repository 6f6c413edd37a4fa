import type { SkipReason } from "./file-rules/file-rules";

const MAX_LISTED_FILES = 20;

/** Formats one indented line for each of the first files, followed by the number of omitted files. */
export function formatSkippedFiles(files: [path: string, SkipReason][]): string {
  const lines = files.slice(0, MAX_LISTED_FILES).map(([path, { reason }]) => `  ${JSON.stringify(path)}: ${reason}.`);
  if (files.length > lines.length) lines.push(`  and ${files.length - lines.length} more.`);
  return lines.join("\n");
}
