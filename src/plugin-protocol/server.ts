// The lifecycle of the plugin process: handshake, mutual TLS, signals and exit.
import { Server, ServerCredentials } from "@grpc/grpc-js";
import { writeSync } from "node:fs";
import { GRPCControllerService, type GRPCControllerServer } from "../../schemas/generated/plugin";
import { ProviderService } from "../../schemas/generated/tfplugin6";
import { formatTitle, renderDiagnostic } from "../diagnostics";
import { PLUGIN_PROTOCOL_DIAGNOSTICS } from "./catalog";
import { startListener } from "./listener";
import { createProviderService, type Plugin } from "./service";

const MAGIC_COOKIE = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2";
/** A plan request has three copies of a resource, so gRPC's 4 MiB default is too small. Go providers use this limit. */
const MAX_MESSAGE_BYTES = 256 * 2 ** 20;
const PARENT_CHECK_INTERVAL_MS = 200;

/** Serves `plugin` to the CLI that started this process, until the CLI requests a shutdown or exits. */
export async function servePlugin(plugin: Plugin, isCliRunning: () => boolean): Promise<void> {
  const { TF_PLUGIN_MAGIC_COOKIE, PLUGIN_PROTOCOL_VERSIONS = "6", PLUGIN_CLIENT_CERT } = process.env;
  if (TF_PLUGIN_MAGIC_COOKIE !== MAGIC_COOKIE) exitWithDiagnostic("plugin_started_directly");
  if (!PLUGIN_PROTOCOL_VERSIONS.split(",").includes("6")) exitWithDiagnostic("plugin_protocol_unsupported");
  superviseProcess(isCliRunning);

  const server = new Server({ "grpc.max_receive_message_length": MAX_MESSAGE_BYTES, "grpc.enable_channelz": 0 });
  const { methods, shutDown } = createProviderService(plugin, exitProcess);
  const controller: GRPCControllerServer = {
    shutdown(_, callback) {
      const respondAndExit = (): void => {
        callback(null, {});
        setImmediate(exitProcess);
      };
      shutDown().then(respondAndExit, respondAndExit);
    },
  };
  server.addService(ProviderService, methods);
  server.addService(GRPCControllerService, controller);

  // The listener terminates TLS, so gRPC receives only authenticated connections.
  const injector = server.createConnectionInjector(ServerCredentials.createInsecure());
  const { network, address, certificate } = await startListener(PLUGIN_CLIENT_CERT, (connection) =>
    injector.injectConnection(connection),
  );
  writeSync(1, `1|6|${network}|${address}|grpc|${certificate?.toString("base64").replace(/=+$/, "") ?? ""}\n`);
}

function exitProcess(): never {
  process.exit(0);
}

function exitWithError(message: string): never {
  writeSync(2, `${message}\n`);
  process.exit(1);
}

function exitWithDiagnostic(code: "plugin_started_directly" | "plugin_protocol_unsupported"): never {
  const diagnostic = renderDiagnostic(PLUGIN_PROTOCOL_DIAGNOSTICS, code, {});
  return exitWithError(`${formatTitle(diagnostic)}\n\n${diagnostic.detail}`);
}

function superviseProcess(isCliRunning: () => boolean): void {
  // Ctrl-C and a job runner's SIGTERM reach the whole process group. The CLI then calls StopProvider, and needs the
  // responses to in-flight calls in order to save their state.
  process.on("SIGINT", () => {}).on("SIGTERM", () => {});
  // The CLI shows a line that starts with "panic:" even without TF_LOG.
  process.on("uncaughtException", (cause) => exitWithError(`panic: ${cause.stack}`));
  const parentPid = process.ppid;
  // The parent is the launcher script, which outlives the CLI, so the CLI's PID is polled too. That PID is not visible
  // if `node` is a shim that starts a container.
  const isCliVisible = isCliRunning();
  setInterval(
    () => (process.ppid !== parentPid || (isCliVisible && !isCliRunning())) && exitProcess(),
    PARENT_CHECK_INTERVAL_MS,
  );
}
