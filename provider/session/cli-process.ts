// Inspects the Terraform or OpenTofu process that started the provider.
import { getProcessInfo } from "../../src/lifecycle/journal/processes";
import { createWriterMonitor, type WriterMonitor } from "../../src/lifecycle/journal/writers";
import { parseCommandLine, type CommandLine } from "../../src/terraform-cli/command-line";
import { getWorkingDirectory, type WorkingDirectory } from "../../src/terraform-cli/state-identity";

/** The values that are read from the operating system. The model test supplies a fake. */
export interface CliProcess {
  commandLine: CommandLine;
  program: string | undefined;
  /** Identifies one CLI invocation. All provider processes that it starts have the same value. */
  runId?: string | undefined;
  directory: WorkingDirectory;
  writers: WriterMonitor;
}

export function inspectCliProcess(pid: number): CliProcess {
  const parentProcess = getProcessInfo(pid);
  const commandLine = parseCommandLine(parentProcess?.args ?? [], process.env);
  const cli = commandLine.name ? parentProcess : undefined;
  const runId = cli && `${cli.pid} ${cli.startTime}`;
  return {
    commandLine,
    program: cli?.program,
    runId,
    directory: getWorkingDirectory(),
    writers: createWriterMonitor(cli),
  };
}
