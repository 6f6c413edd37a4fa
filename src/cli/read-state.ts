// Reads the UIDs in a saved state with `show -json`. Only the CLI supports every backend and encrypted state.
import { spawnSync } from "node:child_process";
import { existsSync, statSync } from "node:fs";
import { basename } from "node:path";
import type { JournalEntry } from "../lifecycle/journal/entry";
import { getEntryPath } from "../lifecycle/journal/files";
import { throwDiagnostic } from "./diagnostics";

/**
 * Returns the CLI that wrote the newest of `entries`. The recorded path is used only if the current user owns the
 * entry's file and no other user can write it. Otherwise returns the program's name, to be resolved on PATH.
 */
export function selectCliProgram(entries: JournalEntry[]): string {
  const entry = entries.findLast(({ intent }) => /^(terraform|tofu)/.test(basename(intent.program ?? "")));
  const program = entry?.intent.program;
  if (!entry || !program) return isOnPath("terraform") ? "terraform" : "tofu";
  const { uid, mode } = statSync(getEntryPath(entry.file));
  if (uid === process.getuid?.() && !(mode & 0o022) && existsSync(program)) return program;
  return basename(program).startsWith("tofu") ? "tofu" : "terraform";
}

function isOnPath(program: string): boolean {
  return !spawnSync(program, ["-version"], { env: { ...process.env, CHECKPOINT_DISABLE: "1" } }).error;
}

export async function readSavedUids(program: string, statePath: string | undefined): Promise<Set<string>> {
  // A run that is killed before it first saves the state leaves a missing or empty file, and `show` fails on both.
  if (statePath && !statSync(statePath, { throwIfNoEntry: false })?.size) return new Set();
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("TF_CLI_ARGS")));
  const args = ["show", "-json", "-no-color", ...(statePath ? ["--", statePath] : [])];
  const { error, status, stdout, stderr } = spawnSync(program, args, { env, encoding: "utf8", maxBuffer: Infinity });
  if (error) throwDiagnostic("state_cli_unavailable", { program, reason: error.message });
  if (status !== 0) throwDiagnostic("state_cli_failed", { program, stderr: stderr.trim() });
  const stateContents = (await import("../terraform-cli/state-file")).parseStateContents(stdout);
  if (!stateContents) throwDiagnostic("state_cli_output_invalid", { program });
  return stateContents.uids;
}
