// Checks that a migration set is append-only.
import { comparePaths } from "../../../src/artifact/order";
import { isValueObject, toJson, type Call } from "../../../src/plugin-protocol";
import { getValueAtPointer } from "../../../src/json";
import { createDiagnostic } from "../../diagnostics";
import { quoteString } from "../../diagnostics/from-error";
import { formatResourceName } from "../../diagnostics/resource-name";
import type { ResourceContext } from "../context";
import type { DesiredState } from "../state/desired-state";
import type { PriorState } from "../state/prior-state";

const MAX_LISTED_CHANGES = 10;

type MigrationFile = { path: string; sha256: string };

/**
 * Warns if a prior migration file was edited or removed, or a new one sorts before it. This is not an error, because a
 * failed migration has to be edited, and the set does not record which migrations have run.
 */
export function warnIfMigrationHistoryRewritten(
  { session }: ResourceContext,
  { spec }: DesiredState,
  prior: PriorState,
  call: Call,
): void {
  const rules = prior.definition?.artifact;
  if (rules?.holds !== "migrations") return;
  const files = session.artifacts.findByUrl(getValueAtPointer(spec.json[rules.member] ?? null, "/url"))?.files;
  if (!files) return;
  const priorFiles = listPriorMigrationFiles(prior);
  const changes = priorFiles.flatMap(({ path, sha256 }) => {
    const currentFile = files.find((file) => file.path === path);
    return currentFile?.sha256 === sha256 ? [] : `${quoteString(path)} has been ${currentFile ? "edited" : "removed"}`;
  });
  const insertedFile = files.slice(0, priorFiles.length).find(({ path }, index) => path !== priorFiles[index]?.path);
  if (changes.length === 0 && insertedFile)
    changes.push(`${quoteString(insertedFile.path)} now comes before earlier migrations`);
  if (changes.length === 0) return;
  const listedChanges = changes.slice(0, MAX_LISTED_CHANGES);
  if (changes.length > MAX_LISTED_CHANGES) listedChanges.push(`and ${changes.length - MAX_LISTED_CHANGES} more`);
  call.warn(
    createDiagnostic("migration_history_rewritten", {
      resource: formatResourceName(prior),
      changes: listedChanges.join(", "),
    }),
  );
}

function listPriorMigrationFiles({ state }: PriorState): MigrationFile[] {
  if (isValueObject(state.source_files)) {
    const entries = Object.entries(state.source_files).map(([path, sha256]) => ({ path, sha256 }) as MigrationFile);
    return entries.sort((left, right) => comparePaths(left.path, right.path));
  }
  const { files = [], manifestSha256 } = toJson(state.observed).json as {
    files?: MigrationFile[];
    manifestSha256?: string;
  };
  // A Host that only simulates artifacts reports a single file that has the manifest's digest. Ignore that file.
  return Array.isArray(files) ? files.filter(({ sha256 }) => sha256 !== manifestSha256) : [];
}
