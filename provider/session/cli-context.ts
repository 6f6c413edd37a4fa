// Opens the journal that the current CLI run shares with earlier runs.
import { join } from "shlex";
import { Journal } from "../../src/lifecycle/journal/journal";
import { Recovery } from "../../src/lifecycle/recovery";
import type { JournalCommandFormatter } from "../diagnostics/journal";
import type { CliProcess } from "./cli-process";
import type { CommandLine } from "../../src/terraform-cli/command-line";
import { getDefaultJournalDirectory, identifyState } from "../../src/terraform-cli/state-identity";

export interface CliContext {
  commandLine: CommandLine;
  journal: Journal;
  recovery: Recovery;
  formatJournalCommand: JournalCommandFormatter;
}

export async function openCliContext(
  cliProcess: CliProcess,
  journalDirectory: string | undefined,
): Promise<CliContext> {
  const { commandLine, program, directory, writers } = cliProcess;
  const journal = await Journal.open(journalDirectory ?? getDefaultJournalDirectory(directory), {
    writers,
    program,
    getState: () => identifyState(directory, commandLine),
  });
  const formatJournalCommand: JournalCommandFormatter = (subcommand, keys = []) => {
    const directoryArgs = journalDirectory ? ["--dir", journalDirectory] : [];
    const stateArgs = subcommand === "resume" && commandLine.statePath ? ["--state", commandLine.statePath] : [];
    return join(["takoform", "journal", subcommand, ...directoryArgs, ...stateArgs, ...keys]);
  };
  return { commandLine, journal, recovery: new Recovery(journal), formatJournalCommand };
}
