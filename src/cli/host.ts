import { Command, InvalidArgumentError, Option } from "commander";
import { API_VERSIONS, type ApiVersion } from "../../schemas/grammar";
import type { RunningHost } from "../local-host";

interface Flags {
  api?: ApiVersion;
  port: number;
  data: string;
  forms?: string;
  config?: string;
  simulateEdge?: boolean;
}

export function createHostCommand(): Command {
  return new Command("host")
    .description("Run a development Host on loopback")
    .addOption(
      new Option(
        "--api <protocol>",
        "protocol to serve (default: that of the data directory; forms.takoform.com/v2 for a new one)",
      ).choices(API_VERSIONS),
    )
    .option("--port <number>", "port of the API; 0 selects a free port", parsePort, 8443)
    .option("--data <dir>", "directory for the Host's data and connection.json", ".takoform-host")
    .option("--forms <dir>", "directory with custom Form definitions")
    .option("--config <file>", "principals, capabilities and limits (default: config.json in the data directory)")
    .option("--simulate-edge", "accept the Edge Forms and enforce their management rules; runs no Worker")
    .action(runHost);
}

async function runHost({ api, port, data, forms, config, simulateEdge = false }: Flags): Promise<void> {
  const { startHost } = await import("../local-host");
  const host = await startHost({ api, port, dataDir: data, formsDir: forms, configFile: config, simulateEdge });
  const stopRequested = new Promise((resolve) => process.once("SIGINT", resolve).once("SIGTERM", resolve));
  console.log(formatStartupMessage(host, simulateEdge));
  await stopRequested;
  await host.close();
}

function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError("Expected an integer from 0 to 65535.");
}

/** Omits the token, because this output is often written to logs. */
function formatStartupMessage({ connections, context }: RunningHost, simulateEdge: boolean): string {
  const connection = connections.getConnection(context.config.principals[0]);
  const edgeNote =
    "Edge Forms are simulated: their management rules apply, assets are served and migrations applied, but no Worker runs.\n";
  const path = JSON.stringify(connections.file).replace(/([$%])\{/g, "$1$1{");
  return `Development Host listening on ${connection.endpoint} (${context.rules.api}, loopback only). Ctrl-C stops it.
${simulateEdge ? edgeNote : ""}
Connect with:

  locals {
    host = jsondecode(file(${path}))
  }

  provider "takoform" {
    endpoint = local.host.endpoint
    space    = local.host.space
    token    = local.host.token
    ca_file  = local.host.caFile
${simulateEdge ? "\n    artifact_store = local.host.artifactStore\n" : ""}  }
`;
}
