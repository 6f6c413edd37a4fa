// Selects the files to publish. The first rule that applies decides, in this order: `exclude`, an exact path in
// `include`, the other `include` patterns, the ignore file, and the artifact kind's `FileRules`.
import ignore from "ignore";
import { isUtf8 } from "node:buffer";
import { existsSync, readFileSync } from "node:fs";
import { quoteHclString } from "../hcl/quote-string";
import type { CandidateFile, FileRules, SkipReason } from "./file-rules/file-rules";
import { HIDDEN, detectPrivateFileByContent, detectPrivateFileByPath } from "./file-rules/private-files";
import { runFileOperation, throwArtifactError } from "./error";
import { GlobPattern } from "./patterns";
import { formatSkippedFiles } from "./skipped-files";

export interface SelectionOptions {
  directory: string;
  include?: readonly string[] | undefined;
  exclude?: readonly string[] | undefined;
}

const EXCLUDED: SkipReason = { action: "skip", reason: "exclude matches it" };
const NOT_INCLUDED: SkipReason = { action: "skip", reason: "include does not match it" };

export class FileSelector {
  readonly #include: GlobPattern[];
  readonly #exclude: GlobPattern[];
  readonly #isIgnored: (path: string) => boolean;

  constructor(
    private readonly options: SelectionOptions,
    private readonly fileRules: FileRules,
  ) {
    const { directory, include = ["**"], exclude = [] } = options;
    this.#include = include.map((text) => new GlobPattern(text, "include"));
    this.#exclude = exclude.map((text) => new GlobPattern(text, "exclude"));
    const { ignoreFile } = fileRules;
    const rules = ignoreFile ? readIgnoreFile(`${directory}/${ignoreFile}`).split(/\r\n?|\n/) : [];
    const ignoreMatcher = ignore({ allowRelativePaths: true }).add(rules);
    this.#isIgnored = (path) => ignoreMatcher.ignores(path);
  }

  /** Returns the reason to skip `path`. A directory's `path` ends in "/", and the result applies to its contents. */
  checkPath(path: string): SkipReason | undefined {
    const isDirectory = path.endsWith("/");
    if (this.#exclude.some((pattern) => pattern.matches(isDirectory ? path.slice(0, -1) : path))) return EXCLUDED;
    if (
      isDirectory
        ? this.#include.some((pattern) => pattern.startsWithDirectory(path))
        : this.#isExplicitlyIncluded(path)
    )
      return undefined;
    if (!this.#include.some((pattern) => (isDirectory ? pattern.canMatchInDirectory(path) : pattern.matches(path))))
      return NOT_INCLUDED;
    return this.checkPrivatePath(path) ?? this.fileRules.checkPath(path);
  }

  /** Returns the reason that `path` is private or ignored. It also applies to a symlink whose target is `path`. */
  checkPrivatePath(path: string): SkipReason | undefined {
    if (this.#isIgnored(path)) return { action: "skip", reason: `${this.fileRules.ignoreFile} lists it` };
    const skipReason = detectPrivateFileByPath(path);
    return skipReason === HIDDEN && this.#include.some((pattern) => pattern.matchesExplicitly(path))
      ? undefined
      : skipReason;
  }

  createContentCheck(paths: string[]): (file: CandidateFile) => SkipReason | undefined {
    const checkContent = this.fileRules.createContentCheck(paths);
    return (file) =>
      this.#isExplicitlyIncluded(file.path) ? undefined : (detectPrivateFileByContent(file) ?? checkContent(file));
  }

  /** Throws if a skipped file has the action `reject`, or if an `include` pattern matches only skipped files. */
  assertValidSelection(publishedPaths: string[], skipped: Map<string, SkipReason>): void {
    this.#assertNoRejectedFiles(skipped);
    const unmatchedPattern =
      this.options.include && this.#include.find((pattern) => !publishedPaths.some((path) => pattern.matches(path)));
    const [path, skipReason] =
      (unmatchedPattern &&
        [...skipped].find(
          ([path, candidateReason]) => candidateReason !== EXCLUDED && unmatchedPattern.matches(path),
        )) ||
      [];
    if (unmatchedPattern && skipReason) {
      throwArtifactError("include", "include_matches_only_skipped_files", {
        pattern: JSON.stringify(unmatchedPattern.text),
        path: JSON.stringify(path),
        reason: skipReason.reason,
      });
    }
  }

  #isExplicitlyIncluded(path: string): boolean {
    return this.#include.some((pattern) => pattern.path === path);
  }

  #assertNoRejectedFiles(skipped: Map<string, SkipReason>): void {
    const rejectedFiles = [...skipped].filter(([, { action }]) => action === "reject");
    const { rejectionCode } = this.fileRules;
    if (!rejectionCode || rejectedFiles.length === 0) return;
    const paths = rejectedFiles.map(([path]) => path);
    const { directory, include = ["**"], exclude = [] } = this.options;
    throwArtifactError("directory", rejectionCode, {
      directory: JSON.stringify(directory),
      files: formatSkippedFiles(rejectedFiles),
      // This list is never truncated, because users copy it. The Form's `maxFiles` limits its length.
      exclude: formatHclList([...exclude, ...paths]),
      include: formatHclList([...include, ...paths.slice(0, 1)]),
    });
  }
}

function readIgnoreFile(file: string): string {
  if (!existsSync(file)) return "";
  const bytes = runFileOperation(file, (path) => readFileSync(path));
  if (!isUtf8(bytes) || bytes.includes(0))
    throwArtifactError("directory", "ignore_file_not_utf8", { path: JSON.stringify(file) });
  return new TextDecoder().decode(bytes).normalize();
}

function formatHclList(texts: string[]): string {
  return `[${texts.map(quoteHclString).join(", ")}]`;
}
