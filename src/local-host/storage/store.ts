import { join } from "node:path";
import { createSetupError } from "../diagnostics";
import { getErrorMessage } from "../errors";
import { CONTENT_SCHEMA, ContentRepository } from "./content";
import { Database } from "./database";
import { DECLARATIONS_SCHEMA, DeclarationRepository } from "./declarations";
import { IDEMPOTENCY_KEYS_TABLE, IdempotencyKeyRepository } from "./idempotency-keys";
import { OPERATIONS_SCHEMA, OperationRepository } from "./operations";
import { RESOURCES_SCHEMA, ResourceRepository } from "./resources";
import { SESSIONS_TABLE, SessionRepository } from "./sessions";
import { SETTINGS_SCHEMA, SettingsRepository } from "./settings";

export interface Store {
  readonly resources: ResourceRepository;
  readonly operations: OperationRepository;
  readonly declarations: DeclarationRepository;
  readonly content: ContentRepository;
  readonly settings: SettingsRepository;
  readonly idempotencyKeys: IdempotencyKeyRepository;
  readonly sessions: SessionRepository;
  /** Deletes the terminal Operations and idempotency keys whose retention ended before `time`. */
  discardExpired(time: number): void;
  transaction<Result>(callback: () => Result): Result;
  close(): void;
}

export const DATABASE_FILE = "host.db";
const SCHEMA = [RESOURCES_SCHEMA, OPERATIONS_SCHEMA, DECLARATIONS_SCHEMA, CONTENT_SCHEMA, SETTINGS_SCHEMA].join("");

/** Format 1 lacks two tables, and its protocol never writes to them. Temporary ones leave its file unchanged. */
function buildSchema(dataFormat: string): string {
  const createTable = dataFormat === "1" ? "CREATE TEMP TABLE" : "CREATE TABLE IF NOT EXISTS";
  return SCHEMA + createTable + IDEMPOTENCY_KEYS_TABLE + createTable + SESSIONS_TABLE;
}

export function openStore(dataDir: string, dataFormat: string): Store {
  const database = openDatabase(join(dataDir, DATABASE_FILE), buildSchema(dataFormat));
  const operations = new OperationRepository(database);
  const idempotencyKeys = new IdempotencyKeyRepository(database);
  return {
    resources: new ResourceRepository(database),
    operations,
    idempotencyKeys,
    sessions: new SessionRepository(database),
    declarations: new DeclarationRepository(database),
    content: new ContentRepository(database),
    settings: new SettingsRepository(database),
    discardExpired(time) {
      operations.discardExpired(time);
      idempotencyKeys.discardExpired(time);
    },
    transaction: (callback) => database.transaction(callback),
    close: () => database.close(),
  };
}

function openDatabase(file: string, schema: string): Database {
  try {
    return new Database(file, schema);
  } catch (cause) {
    throw createSetupError("host_database_unreadable", { file, reason: getErrorMessage(cause) });
  }
}
