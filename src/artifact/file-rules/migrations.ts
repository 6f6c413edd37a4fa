// File rules for SQL migrations. The Host runs every file, so files that a migration tool would not run must not be
// published. A file that a database may already have applied is rejected rather than skipped silently, because the
// migration set would then no longer match the database's migration history.
import { SQL_MEDIA_TYPE } from "../../../schemas/manifest";
import { matchPathRules, type FileRules, type SkipReason, type PathRules } from "./file-rules";

const ROLLBACK_KEYWORD = "(?:downs?|downgrades?|undo|reverts?|rollbacks?|roll-back|backwards?|reverse)";
const ROLLBACK: SkipReason = { action: "reject", reason: "its path indicates a rollback script" };
const NOT_A_MIGRATION: SkipReason = {
  action: "reject",
  reason: "its path indicates a schema dump, seed data or a test",
};

const SKIP_RULES: PathRules = [
  [/(^|[./])down\.sql$/i, { action: "skip", reason: "it is a rollback script" }],
  [/(^|\/)\d[^/]*\.([cm]?[jt]s|py|rb|go)$/, { action: "warn", reason: "it is a program, and a Host runs only SQL" }],
  [/(?<!\.sql|\/)$/i, { action: "skip", reason: "it is not a .sql file" }],
];

const REJECT_RULES: PathRules = [
  // Matches a rollback keyword as a directory name, at either end of a file name, or between dots.
  [new RegExp(`(^|/)${ROLLBACK_KEYWORD}[\\W_]|[\\W_]${ROLLBACK_KEYWORD}(/|\\.)`, "i"), ROLLBACK],
  [/(^|\/)U\d[\d._]*(__[^/]*)?\.sql$/, ROLLBACK],
  [/(^|\/)(seeds?|seeders|fixtures?|tests?|verify|snapshots?)\//i, NOT_A_MIGRATION],
  [/(^|\/)B\d[\d._]*__/, NOT_A_MIGRATION],
];

const ROLLBACK_INFIX = new RegExp(`[\\W_]${ROLLBACK_KEYWORD}[\\W_]`, "i");
const TOOL_KEYWORD = "(?:migrate|migration|micrate|goose|rambler|name|begin|start|[+@]\\w+|\\d+)";
/** Matches a comment line that contains only the start marker of a down (rollback) section. */
const DOWN_MARKER = new RegExp(
  `^[ \\t]*(?:--|/\\*|#)[^\\w\\n]{0,80}(?:(?:${TOOL_KEYWORD}[^\\w\\n]{1,4})?${ROLLBACK_KEYWORD}` +
    "(?:[ .](?:migration|script|section|sql|notransaction|\\w+:\\w+))?|create above / drop below)[^\\w\\n]{0,80}$",
  "im",
);

export const migrationRules: FileRules = {
  fileDescription: ".sql files",
  isPublic: false,
  rejectionCode: "source_has_non_migrations",
  checkPath: (path) => matchPathRules(SKIP_RULES, path),
  createContentCheck(paths) {
    const maxNumberingScore = Math.max(...paths.map(getNumberingScore));
    const hasDuplicateNumber = (path: string): boolean =>
      paths.filter((other) => getMigrationNumber(other) === getMigrationNumber(path)).length > 1;
    return ({ path, bytes }) => {
      const pathSkipReason = matchPathRules(REJECT_RULES, path);
      if (pathSkipReason) return pathSkipReason;
      if (ROLLBACK_INFIX.test(path) && hasDuplicateNumber(path)) return ROLLBACK;
      if (getNumberingScore(path) < maxNumberingScore)
        return { action: "reject", reason: "it is not numbered like the other files" };
      return hasDownSection(bytes.toString())
        ? { action: "reject", reason: "it has a down section, which the Host would also run unless you remove it" }
        : undefined;
    };
  },
  getMediaType: () => SQL_MEDIA_TYPE,
};

/** Returns 2 if a segment of `path` starts with a number, 1 if `path` has a digit elsewhere, and otherwise 0. */
function getNumberingScore(path: string): number {
  return Number(/(^|\/)[vm]?\d/i.test(path)) + Number(/\d/.test(path));
}

function getMigrationNumber(path: string): string | undefined {
  return /\d[\d._-]*/.exec(path)?.[0].replace(/\D+$/, "");
}

/** Returns whether `sql` has a down section with statements. A section that contains only comments is harmless. */
function hasDownSection(sql: string): boolean {
  const marker = DOWN_MARKER.exec(sql);
  const downSection = marker ? sql.slice(marker.index + marker[0].length) : "";
  return /\w/.test(downSection.replace(/--.*|\/\*[^]*?(\*\/|$)/g, ""));
}
