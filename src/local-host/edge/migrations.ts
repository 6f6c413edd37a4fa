// Each SQLiteDatabase is one file, which also contains the history table of its applied migrations.
import { mkdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import type { Resource } from "../../../schemas/host-api-v2";
import { isJsonEqual } from "../../json";
import { BackendFailure, type Backend } from "../backends/backend";
import { isSqliteBusyError, getErrorMessage } from "../errors";
import { runInTransaction } from "../storage/database";
import { listArtifactFiles } from "./artifacts";
import { HISTORY_TABLE, findForbiddenSql } from "./migration-sql";
import { listReferrersByKind, updateObserved, getSpec, type EdgeContext } from "./topology";

type MigrationEntry = { path: string; sha256: string };

export function createSqliteDatabaseBackend(context: EdgeContext): Backend {
  return {
    apply: () => ({ observed: { databaseExists: true }, output: {} }),
    remove: ({ resource }) => rmSync(getDatabasePath(context, resource.uid), { force: true }),
  };
}

export function createMigrationApplicationBackend(context: EdgeContext): Backend {
  return {
    apply({ resource }) {
      const { database, migrationSet } = getSpec<"SQLiteMigrationApplication">(resource);
      const entries = listArtifactFiles(context, migrationSet).map(({ path, sha256 }) => ({ path, sha256 }));
      if (context.artifacts.hasCopy(migrationSet.resourceUid)) runMigrations(context, resource, entries);
      const observed = {
        databaseUid: database.resourceUid,
        migrationSetUid: migrationSet.resourceUid,
        appliedEntries: entries,
        targetEntries: entries,
        ready: true,
      };
      return { observed, output: {} };
    },
  };
}

function getDatabasePath({ dataDir }: EdgeContext, uid: string): string {
  return join(dataDir, "databases", `${uid}.sqlite`);
}

function runMigrations(context: EdgeContext, application: Resource, entries: MigrationEntry[]): void {
  const { database, migrationSet } = getSpec<"SQLiteMigrationApplication">(application);
  const version = context.catalog.findByUrl(application.form)?.version ?? "";
  const file = getDatabasePath(context, database.resourceUid);
  mkdirSync(dirname(file), { recursive: true });
  using connection = new DatabaseSync(file);
  let effect: BackendFailure["effect"] = "none";
  let currentStep = "Reading the migration history";
  try {
    connection.exec(`CREATE TABLE IF NOT EXISTS ${HISTORY_TABLE} (path TEXT, sha256 TEXT)`);
    const history = connection
      .prepare(`SELECT path, sha256 FROM ${HISTORY_TABLE} ORDER BY rowid`)
      .all() as MigrationEntry[];
    assertHistoryMatches(history, entries);
    for (const entry of entries.slice(history.length)) {
      currentStep = JSON.stringify(entry.path);
      const sql = context.artifacts.read(migrationSet.resourceUid, entry.sha256).toString();
      const forbiddenSql = findForbiddenSql(sql, version);
      if (forbiddenSql) throw new Error(`the Form forbids ${forbiddenSql} in a migration`);
      runInTransaction(connection, () => {
        connection.exec(sql);
        connection.prepare(`INSERT INTO ${HISTORY_TABLE} VALUES (:path, :sha256)`).run(entry);
      });
      effect = "partial";
      updateSiblingApplications(context, application, entries.slice(0, history.push(entry)));
    }
  } catch (cause) {
    if (cause instanceof BackendFailure) throw cause;
    const code = isSqliteBusyError(cause) ? "database_busy" : "migration_sql_error";
    throw new BackendFailure(code, `${currentStep} failed: ${getErrorMessage(cause)}.`, effect);
  }
}

function assertHistoryMatches(history: MigrationEntry[], entries: MigrationEntry[]): void {
  const mismatchIndex = history.findIndex(({ path, sha256 }, index) => !isJsonEqual({ path, sha256 }, entries[index]));
  const { path } = history[mismatchIndex] ?? {};
  if (path === undefined) return;
  const difference =
    entries[mismatchIndex]?.path === path ? "has different content for it" : "does not have it at that index";
  throw new BackendFailure(
    "migration_history_conflict",
    `The database has run ${JSON.stringify(path)} as migration ${mismatchIndex + 1}, and the set ${difference}. No SQL was run.`,
  );
}

/** Updates every Application of the database. One is ready only if `appliedEntries` equals its `targetEntries`. */
function updateSiblingApplications(
  context: EdgeContext,
  application: Resource,
  appliedEntries: MigrationEntry[],
): void {
  const { database } = getSpec<"SQLiteMigrationApplication">(application);
  for (const sibling of listReferrersByKind(context, database, "SQLiteMigrationApplication"))
    updateObserved(context, sibling, {
      appliedEntries,
      ready: isJsonEqual(sibling.observed.targetEntries, appliedEntries),
    });
}
