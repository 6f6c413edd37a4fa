import { Command } from "commander";
import { version } from "../../package.json";
import { createBindingsCommand } from "./bindings";
import { printError } from "./diagnostics";
import { toCommandDiagnostic } from "./diagnostics/from-error";
import { reportUsageErrors } from "./diagnostics/usage";
import { createHostCommand } from "./host";
import { createInstallCommand } from "./install";
import { createJournalCommand } from "./journal";
import { createMocksCommand } from "./mocks";
import { createPackageCommand } from "./package";
import {
  createAdoptCommand,
  createInterfacesCommand,
  createListCommand,
  createLoginCommand,
  createLogoutCommand,
  createShowCommand,
  createWhoamiCommand,
} from "./remote-commands";

// Exit without an error on EPIPE, which occurs when stdout is piped to a program such as `head`.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
  process.exit();
});

const reportError = async (error: unknown): Promise<void> => printError(await toCommandDiagnostic(error));
process.on("uncaughtException", (error) => void reportError(error).finally(() => process.exit(1)));

const program = new Command("takoform")
  .description("Tools for the Takoform provider for Terraform and OpenTofu")
  .version(version)
  .addCommand(createInstallCommand())
  .addCommand(createHostCommand())
  .addCommand(createLoginCommand())
  .addCommand(createLogoutCommand())
  .addCommand(createWhoamiCommand())
  .addCommand(createListCommand())
  .addCommand(createShowCommand())
  .addCommand(createInterfacesCommand())
  .addCommand(createAdoptCommand())
  .addCommand(createMocksCommand())
  .addCommand(createBindingsCommand())
  .addCommand(createJournalCommand())
  .addCommand(createPackageCommand());

reportUsageErrors(program).parseAsync().catch(reportError);
