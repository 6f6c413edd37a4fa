import type { Command } from "commander";
import { createDiagnostic, printError } from ".";

/** Makes `command` and its subcommands print commander's usage errors as diagnostics. `parentNames` precede its name. */
export function reportUsageErrors(command: Command, parentNames: string[] = []): Command {
  const names = [...parentNames, command.name()];
  for (const subcommand of command.commands) reportUsageErrors(subcommand, names);
  return command.configureOutput({
    outputError(message) {
      const reason = message.replace(/^error: (.)/, (_, initial: string) => initial.toUpperCase());
      printError(createDiagnostic("invalid_usage", { reason, command: names.join(" ") }));
    },
  });
}
