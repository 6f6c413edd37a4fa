// Identifies the state of the current run from the CLI's data directory, environment variables and command line.
import { createHash, randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { StateIdentity } from "../../schemas/journal";
import { DiagnosticError, renderDiagnostic } from "../diagnostics";
import { mapValues, getOwnProperty, stringifyJson } from "../json";
import { BACKENDS, type BackendSettings } from "./backends";
import { TERRAFORM_CLI_DIAGNOSTICS } from "./catalog";
import type { CommandLine } from "./command-line";
import { getDataDirectory } from "./data-directory";

export interface CurrentState {
  identity: StateIdentity;
  /** `identity.backend` as format 1 computed it. Undefined if another state could have the same value. */
  legacyBackend: string | undefined;
  /** True if errored.tfstate exists: the CLI writes that file when it fails to upload the state. */
  hasErroredStateFile: boolean;
}

/** The CLI's working directory, after any `-chdir` option. */
export interface WorkingDirectory {
  path: string;
  environment: NodeJS.ProcessEnv;
}

type SettingValues = Record<string, unknown>;

/** The backend configuration that `terraform init` saves in the data directory. */
interface BackendRecord {
  backend?: { type: string; config: SettingValues | null } | null;
  state_store?: object | null;
}

export function getWorkingDirectory(): WorkingDirectory {
  return { path: process.cwd(), environment: process.env };
}

function getDataFilePath({ path, environment }: WorkingDirectory, name: string): string {
  return resolve(path, getDataDirectory(environment), name);
}

function readDataFile(directory: WorkingDirectory, name: string): string | undefined {
  const path = getDataFilePath(directory, name);
  return existsSync(path) ? readFileSync(path, "utf8").trim() : undefined;
}

export function getDefaultJournalDirectory(directory: WorkingDirectory): string {
  return resolve(
    directory.path,
    directory.environment.TAKOFORM_JOURNAL_DIR || getDataFilePath(directory, "takoform/journal"),
  );
}

export function getWorkspace(directory: WorkingDirectory): string {
  return directory.environment.TF_WORKSPACE || readDataFile(directory, "environment") || "default";
}

export function identifyState(directory: WorkingDirectory, commandLine: CommandLine): CurrentState {
  const { path, environment } = directory;
  const workspace = getWorkspace(directory);
  // `terraform test` keeps its state in memory and destroys its resources, regardless of the configured backend.
  if (commandLine.name === "test") {
    const identity = { workspace, backend: computeDigest({ test: path }), certain: true, disposable: true };
    return { identity, legacyBackend: undefined, hasErroredStateFile: false };
  }

  const { record, recordText } = readBackendRecord(directory);
  const type = record.backend?.type ?? (record.state_store ? "state_store" : "local");
  const config = record.backend?.config ?? {};
  const backend = getOwnProperty(BACKENDS, type);
  const recordedLocation = resolveSettingValues(backend?.location, config, {});
  const location = resolveSettingValues(backend?.location, config, environment);
  const stateLocation = type === "local" ? resolveLocalStatePaths(path, workspace, location, commandLine) : location;
  const isLocationDetermined = backend !== undefined && (backend.requiresOneOf?.some((name) => location[name]) ?? true);
  return {
    identity: {
      workspace,
      backend: computeDigest({ type, place: stateLocation }),
      certain: commandLine.isFullyParsed && isLocationDetermined,
      folder: ensureDirectoryId(directory),
      setup: computeDigest([
        type,
        recordedLocation,
        type === "local" && path,
        resolveSettingValues(backend?.account, config, environment),
      ]),
    },
    legacyBackend:
      computeDigest(recordedLocation) === computeDigest(location) && type !== "kubernetes"
        ? computeFormat1BackendDigest(path, recordText, commandLine)
        : undefined,
    hasErroredStateFile: existsSync(join(path, "errored.tfstate")),
  };
}

function readBackendRecord(directory: WorkingDirectory): { record: BackendRecord; recordText: string } {
  try {
    const recordText = readDataFile(directory, "terraform.tfstate") || "{}";
    const record: unknown = JSON.parse(recordText);
    if (typeof record === "object" && record !== null && !Array.isArray(record)) return { record, recordText };
  } catch {
    // The parser's message is not shown: it quotes the file, which may contain the backend's credentials.
  }
  const path = getDataFilePath(directory, "terraform.tfstate");
  throw new DiagnosticError(renderDiagnostic(TERRAFORM_CLI_DIAGNOSTICS, "backend_record_unreadable", { path }));
}

/** Strips passwords from the values: they do not identify a state, and must not be in the journal even as a hash. */
function resolveSettingValues(
  settings: BackendSettings = {},
  config: SettingValues,
  environment: NodeJS.ProcessEnv,
): SettingValues {
  return mapValues(settings, (variables, name) => {
    const value = config[name] ?? variables.map((variable) => environment[variable]).find(Boolean);
    return typeof value === "string"
      ? value.replace(/(?<=\/\/[^:/@]*):[^/]*(?=@)|(?<=password=)('[^']*'|[^\s&]*)/g, "")
      : value;
  });
}

function resolveLocalStatePaths(
  directoryPath: string,
  workspace: string,
  location: SettingValues,
  commandLine: CommandLine,
): string[] {
  const { path, workspace_dir } = location as Record<string, string | undefined>;
  const defaultPath =
    workspace === "default"
      ? path || "terraform.tfstate"
      : join(workspace_dir || "terraform.tfstate.d", workspace, "terraform.tfstate");
  const { statePath = defaultPath, stateOutPath = statePath } = commandLine;
  return [statePath, stateOutPath].map((file) => resolve(directoryPath, file));
}

/**
 * Returns a random ID that is stored in the data directory, creating it if needed. Returns undefined if it cannot be
 * created, as in a read-only directory; any other state may then be this state after a move.
 */
function ensureDirectoryId(directory: WorkingDirectory): string | undefined {
  const path = getDataFilePath(directory, "takoform/folder");
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, randomUUID(), { flag: "wx" });
  } catch {
    // The file already exists, or the directory is not writable.
  }
  return readDataFile(directory, "takoform/folder");
}

/** Computes `backend` as journal format 1 did. The keys of the hashed objects are part of that format. */
function computeFormat1BackendDigest(directoryPath: string, recordText: string, { statePath }: CommandLine): string {
  const credentialKeyPattern = /password|secret|token|credential|(access|private|encryption|customer)_key/;
  const omitCredentials = (key: string, value: unknown): unknown =>
    credentialKeyPattern.test(key) ? undefined : value;
  const { type = "local", config } = (JSON.parse(recordText, omitCredentials) as BackendRecord).backend ?? {};
  return computeDigest(type === "local" ? { folder: directoryPath, config, statePath } : { type, config });
}

function computeDigest(value: unknown): string {
  return createHash("sha256").update(stringifyJson(value)).digest("hex").slice(0, 32);
}
