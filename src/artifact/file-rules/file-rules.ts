/** The reason that a file is not published, and how to report it. */
export interface SkipReason {
  /** A clause that completes the message "skipped because …". */
  reason: string;
  /** `skip` omits the file silently, `warn` adds a warning, and `reject` fails until `include` or `exclude` lists it. */
  action: "skip" | "warn" | "reject";
}

export interface CandidateFile {
  path: string;
  bytes: Buffer;
}

/** The rules that select files and assign media types for one kind of artifact: modules, assets or migrations. */
export interface FileRules {
  /** The plural noun for the files in error messages, such as "modules". */
  fileDescription: string;
  /** Whether the files are intended to be publicly readable. */
  isPublic: boolean;
  /** The error for files whose action is `reject`. Undefined if these rules reject no file. */
  rejectionCode?: "source_has_server_code" | "source_has_non_migrations";
  /** The name of an ignore file in the root directory, in `.gitignore` syntax. */
  ignoreFile?: string;
  /** Returns the reason to skip `path`, if any. A directory's `path` ends in "/". */
  checkPath(path: string): SkipReason | undefined;
  /** Returns a function that checks one file's content. `paths` lists every file that passed the path checks. */
  createContentCheck(paths: string[]): (file: CandidateFile) => SkipReason | undefined;
  getMediaType(file: CandidateFile): string;
}

export type PathRules = [RegExp, SkipReason][];

export function matchPathRules(rules: PathRules, path: string): SkipReason | undefined {
  return rules.find(([pattern]) => pattern.test(path))?.[1];
}
