// The commands that connect to a Host. Their modules load on demand, so other commands do not load the HTTP client.
import { Command, Option } from "commander";
import { API_VERSIONS } from "../../schemas/grammar";
import { createAddressOption } from "./address-option";

type ActionLoader = () => Promise<(...args: never[]) => Promise<void>>;

function createConnectedCommand(name: string, loadAction: ActionLoader): Command {
  return new Command(name)
    .option("--connection <file>", "a local Host's connection.json (default: the TAKOFORM_* variables)")
    .addOption(
      new Option("--api <protocol>", "the protocol (default: TAKOFORM_API, or the one that the Host offers)").choices(
        API_VERSIONS,
      ),
    )
    .action(async (...args: unknown[]) => {
      const [{ convertClientError }, runAction] = await Promise.all([import("./remote"), loadAction()]);
      await runAction(...(args as never[])).catch((error: unknown) => {
        throw convertClientError(error);
      });
    });
}

function createRemoteCommand(name: string, loadAction: ActionLoader): Command {
  return createConnectedCommand(name, loadAction).option(
    "--space <space>",
    "the Space; on Takoform v1, the Principal that the token must belong to (default: the Space of the connection)",
  );
}

function createNotInOption(): Option {
  return new Option(
    "--not-in <state>",
    "exclude the Resources in this state file; - means stdin; may be repeated",
  ).argParser((file, previousFiles: string[] = []) => [...previousFiles, file]);
}

export function createLoginCommand(): Command {
  return createConnectedCommand("login", async () => (await import("./login")).runLoginCommand).description(
    "Log in to a Takoform v1 Host with a browser, and save the token",
  );
}

export function createLogoutCommand(): Command {
  return createConnectedCommand("logout", async () => (await import("./login")).runLogoutCommand).description(
    "Remove the saved token of a Host, and revoke its session",
  );
}

export function createWhoamiCommand(): Command {
  return createConnectedCommand("whoami", async () => (await import("./whoami")).runWhoamiCommand)
    .description("Show the Host, the protocol, the Principal and the source of the token")
    .option("--json", "print the result as JSON");
}

export function createListCommand(): Command {
  return createRemoteCommand("list", async () => (await import("./list")).runListCommand)
    .summary("List the Resources of a Space")
    .description(
      "List the Resources of a Space. AGE is the time since a Resource was created. Host API v2 does not report that, so its column is OBSERVED, the time since the last observation.",
    )
    .option("--form <form>", "list only this kind, resource type or Form URL")
    .addOption(createNotInOption())
    .option("--json", "print the Resources as a JSON array; with --watch, as one JSON object per line")
    .option("--watch", "keep running, and print each change");
}

export function createShowCommand(): Command {
  return createRemoteCommand("show", async () => (await import("./show")).runShowCommand)
    .description("Show a Resource, its last Operation, its references and its referrers")
    .argument("<resource>", "a name, a UID, or SPACE/NAME")
    .option("--json", "print the Resource as JSON")
    .option("--watch", "keep running, and print the Resource after each change");
}

export function createInterfacesCommand(): Command {
  return createRemoteCommand("interfaces", async () => (await import("./interfaces")).runInterfacesCommand)
    .description("List the Interfaces of a Space")
    .argument("[name]", "list only the Interfaces with this name, such as http.request")
    .option("--json", "print the Interfaces as JSON");
}

export function createAdoptCommand(): Command {
  return createRemoteCommand("adopt", async () => (await import("./adopt")).runAdoptCommand)
    .description("Write configuration that imports the Resources of a Space. It does not modify the Host")
    .addOption(createNotInOption())
    .option("--out <file>", "the output file, which must not exist (default: stdout)")
    .addOption(createAddressOption())
    .option("--no-import-blocks", "for Terraform before 1.5: put a `terraform import` command above each resource");
}
