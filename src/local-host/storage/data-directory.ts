import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import type { ApiVersion } from "../../../schemas/grammar";
import { DiagnosticError } from "../../diagnostics";
import { createSetupError } from "../diagnostics";
import { isSqliteBusyError, getErrorMessage } from "../errors";
import { DEFAULT_API, PROTOCOLS, type ProtocolRules } from "../protocol";
import { readFileIfExists, writePrivateFile } from "./files";

const FORMAT_FILE = "format-version";

/** Returns the protocol that `dataDir` was created for, or `requestedApi` or the default if `dataDir` is new. */
export function selectProtocol(dataDir: string, requestedApi: ApiVersion | undefined): ProtocolRules {
  const version = runWithDataDirectory(dataDir, () => readFileIfExists(join(dataDir, FORMAT_FILE))?.trim());
  if (version === undefined) return PROTOCOLS[requestedApi ?? DEFAULT_API];
  const rules = Object.values(PROTOCOLS).find(({ dataFormat }) => dataFormat === version);
  if (!rules) throw createSetupError("host_data_format_unsupported", { dataDir, version });
  if (requestedApi === undefined || requestedApi === rules.api) return rules;
  throw createSetupError("host_api_mismatch", { dataDir, storedApi: rules.api, requestedApi });
}

/** Creates `dataDir` if necessary and locks it against other Hosts. Returns a function that releases the lock. */
export function openDataDirectory(dataDir: string, { api, dataFormat }: ProtocolRules): () => void {
  return runWithDataDirectory(dataDir, () => {
    const isNew = mkdirSync(dataDir, { recursive: true, mode: 0o700 }) !== undefined;
    // The directory contains a token and a key, and is usually inside a module's Git repository.
    if (isNew) writePrivateFile(join(dataDir, ".gitignore"), "*\n");
    const formatFile = join(dataDir, FORMAT_FILE);
    if (!existsSync(formatFile)) writePrivateFile(formatFile, `${dataFormat}\n`);
    // Another Host may have created the directory since the caller selected the protocol.
    selectProtocol(dataDir, api);
    return acquireLock(dataDir);
  });
}

function runWithDataDirectory<Result>(dataDir: string, callback: () => Result): Result {
  try {
    return callback();
  } catch (cause) {
    if (cause instanceof DiagnosticError) throw cause;
    throw createSetupError("host_data_unwritable", { dataDir, reason: getErrorMessage(cause) });
  }
}

/** Uses an SQLite lock, which the operating system releases on process exit, so a killed Host leaves no stale lock. */
function acquireLock(dataDir: string): () => void {
  const lockConnection = new DatabaseSync(join(dataDir, "lock"));
  try {
    lockConnection.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
  } catch (cause) {
    lockConnection.close();
    if (!isSqliteBusyError(cause)) throw cause;
    throw createSetupError("host_data_locked", { dataDir });
  }
  return () => lockConnection.close();
}
