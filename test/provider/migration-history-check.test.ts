import type { ResourceContext } from "../../provider/resource/context";
import { warnIfMigrationHistoryRewritten } from "../../provider/resource/checks/migration-history-check";
import type { DesiredState } from "../../provider/resource/state/desired-state";
import type { PriorState } from "../../provider/resource/state/prior-state";
import type { Call, Diagnostic } from "../../src/plugin-protocol";

function listWarningsAfterEditing(fileCount: number): Diagnostic[] {
  const paths = Array.from({ length: fileCount }, (_, index) => `${10 + index}.sql`);
  const artifact = { files: paths.map((path) => ({ path, sha256: "edited" })) };
  const prior = {
    space: "prod",
    name: "migrations",
    definition: { artifact: { holds: "migrations", member: "artifact" } },
    state: { source_files: Object.fromEntries(paths.map((path) => [path, "original"])) },
  };
  const warnings: Diagnostic[] = [];
  warnIfMigrationHistoryRewritten(
    { session: { artifacts: { findByUrl: () => artifact } } } as unknown as ResourceContext,
    { spec: { json: {} } } as DesiredState,
    prior as unknown as PriorState,
    { warn: (warning) => void warnings.push(warning) } as Call,
  );
  return warnings;
}

test.each([
  [10, undefined],
  [13, "3"],
])("the warning for %i edited migrations lists 10 files and counts the others", (fileCount, omittedCount) => {
  const [warning] = listWarningsAfterEditing(fileCount);
  expect(warning.code).toBe("migration_history_rewritten");
  expect(warning.detail.match(/\.sql/g)).toHaveLength(10);
  expect(/(\d+) more/.exec(warning.detail)?.[1]).toBe(omittedCount);
});
