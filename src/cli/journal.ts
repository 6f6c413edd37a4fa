import { Command, Option } from "commander";
import { resolve } from "node:path";
import { parseCommandLine } from "../terraform-cli/command-line";
import { getWorkingDirectory, getDefaultJournalDirectory, identifyState } from "../terraform-cli/state-identity";
import { isPossiblyOrphaned, getEntryUid, type ScannedEntry } from "../lifecycle/journal/entry";
import { removeEntry } from "../lifecycle/journal/files";
import { reopenEntries } from "../lifecycle/journal/reopen";
import { scanJournal, removeStaleMarkers, type JournalSnapshot } from "../lifecycle/journal/scan";
import { getOwnership } from "../lifecycle/journal/recovery-action";
import { createWriterMonitor } from "../lifecycle/journal/writers";
import { createDiagnostic, printError, printWarning, throwDiagnostic } from "./diagnostics";
import { selectCliProgram, readSavedUids } from "./read-state";
import { Table, buildHeaderRow } from "./terminal";

interface Flags {
  dir?: string;
  all?: boolean;
  cli?: string;
  state?: string;
}

export function createJournalCommand(): Command {
  const createDirectoryOption = (): Option =>
    new Option(
      "--dir <dir>",
      "the provider's journal_dir (default: TAKOFORM_JOURNAL_DIR, or the journal of the root module in the working directory)",
    );
  const command = new Command("journal").description(
    "List, resume or forget creates that may be missing from the state",
  );
  command
    .command("list")
    .description("List the unfinished creates")
    .addOption(createDirectoryOption())
    .option("--all", "also list successful creates that no plan has found in the state yet")
    .action(listEntries);
  command
    .command("resume")
    .description("Make the next apply resume each create that is missing from the state. Run it in the root module")
    .argument("[keys...]", "keys of entries that belong to this state, if the provider cannot verify that")
    .addOption(createDirectoryOption())
    .option(
      "--all",
      "assume that every entry of this workspace belongs to this state, such as after moving the directory",
    )
    .option("--cli <program>", "terraform or tofu (default: the CLI that wrote the entries)")
    .option("--state <file>", "the state file, if the apply uses the -state option")
    .action(resumeEntries);
  command
    .command("forget")
    .description("Remove entries. Their Resources stay on the Host, and no apply will resume them")
    .argument("[keys...]", "keys from the output of `takoform journal list`")
    .addOption(createDirectoryOption())
    .option("--all", "remove every entry that no running apply is using")
    .action(forgetEntries);
  return command;
}

async function loadJournal(
  { dir }: Flags,
  keys: string[] = [],
): Promise<{ directory: string; snapshot: JournalSnapshot }> {
  const directory = dir === undefined ? getDefaultJournalDirectory(getWorkingDirectory()) : resolve(dir);
  const snapshot = await scanJournal(directory, createWriterMonitor());
  const existingKeys = new Set(
    [...snapshot.entries.map(({ file }) => file), ...snapshot.unreadable].map(({ key }) => key),
  );
  const missingKeys = keys.filter((key) => !existingKeys.has(key));
  if (missingKeys.length > 0) throwDiagnostic("journal_key_not_found", { directory, keys: missingKeys.join(", ") });
  return { directory, snapshot };
}

async function listEntries(flags: Flags): Promise<void> {
  const { directory, snapshot } = await loadJournal(flags);
  const listedEntries = snapshot.entries.filter(
    (entry) => flags.all || isPossiblyOrphaned(entry) || !entry.file.returned,
  );
  const rows = [...listedEntries.map(toTableRow), ...snapshot.unreadable.map(({ key }) => [key, "unreadable"])];
  if (rows.length === 0) return console.log(`No unfinished creates in ${directory}.`);
  new Table().print([buildHeaderRow("KEY", "STATUS", "RESOURCE", "UID", "WORKSPACE", "HOST", "SENT"), ...rows]);
}

function toTableRow(entry: ScannedEntry): string[] {
  const { key, request, scope, sentAt } = entry.intent;
  const status = entry.writerStatus === "running" ? "running" : entry.file.returned ? "returned" : "open";
  const resource = `${request.space}/${request.name}`;
  return [key, status, resource, getEntryUid(entry) ?? "unknown", scope.workspace, scope.host, sentAt];
}

async function resumeEntries(keys: string[], flags: Flags): Promise<void> {
  const { directory, snapshot } = await loadJournal(flags, keys);
  if (snapshot.entries.length === 0)
    return console.log(
      `Nothing to resume in ${directory}. If that is the wrong journal, run this command in the root module, or pass --dir.`,
    );
  const commandLine = parseCommandLine(["apply", ...(flags.state ? [`-state=${flags.state}`] : [])], process.env);
  const state = identifyState(getWorkingDirectory(), commandLine);
  const isConfirmedByUser = (entry: ScannedEntry): boolean =>
    keys.includes(entry.file.key) || (flags.all === true && getOwnership(entry, state) !== "other");
  if (state.hasErroredStateFile) throwDiagnostic("errored_state_not_pushed", {});
  const runningEntries = snapshot.entries.filter(({ writerStatus }) => writerStatus === "running");
  if (runningEntries.some((entry) => getOwnership(entry, state) === "this" || isConfirmedByUser(entry)))
    throwDiagnostic("journal_writer_running", {});
  const {
    removed: entriesInState,
    reopened: reopenedEntries,
    skipped: skippedEntries,
  } = await reopenEntries({
    directory,
    snapshot,
    state,
    isConfirmedByUser,
    readStateUids: () => readSavedUids(flags.cli ?? selectCliProgram(snapshot.entries), commandLine.statePath),
  });
  if (entriesInState.length > 0) console.log(`Already in state: ${entriesInState.length}.`);
  if (reopenedEntries.length > 0) console.log(`Reopened: ${reopenedEntries.length}. The next apply resumes them.`);
  if (skippedEntries.length === 0) return;
  printWarning(createDiagnostic("journal_entries_skipped", {}));
  new Table().print(skippedEntries.map(toTableRow));
}

async function forgetEntries(keys: string[], flags: Flags): Promise<void> {
  if (keys.length === 0 && !flags.all) throwDiagnostic("journal_key_required", {});
  const { directory, snapshot } = await loadJournal(flags, keys);
  const files = [
    ...snapshot.entries.map(({ file, writerStatus }) => ({ ...file, writerStatus })),
    ...snapshot.unreadable,
  ];
  for (const file of files.filter(({ key }) => flags.all || keys.includes(key))) {
    if (file.writerStatus === "running") {
      printError(createDiagnostic("journal_entry_in_use", { key: file.key }));
    } else {
      await removeEntry(file);
      console.log(`Forgot ${file.key}.`);
    }
  }
  await removeStaleMarkers(directory, snapshot.killedWriters);
}
