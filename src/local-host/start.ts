import { resolve } from "node:path";
import type { ApiVersion } from "../../schemas/grammar";
import { loadCatalog } from "../forms";
import type { ApiServices, Dispatcher } from "./api/dispatcher";
import { createHostApiV2Dispatcher } from "./api/host-api-v2/routes";
import { Paginator } from "./api/paginator";
import { createTakoformV1Dispatcher } from "./api/takoform-v1/dispatcher";
import { startContentServer } from "./backends/content-server";
import { buildBackendRegistry } from "./backends/registry";
import { loadConfig } from "./config";
import { Connections } from "./connection";
import type { HostContext } from "./context";
import { createSetupError } from "./diagnostics";
import { startEdgeSimulator } from "./edge";
import type { HostOptions, RunningHost } from "./types";
import { ApiRequest } from "./http/request";
import { startLoopbackServer } from "./http/server";
import { selectInterfaceApis } from "./interfaces/discovery";
import { backfillDeclarations } from "./interfaces/materialize";
import { LoginAttempts } from "./login-attempts";
import { OperationRunner } from "./operations/runner";
import { Principals } from "./principals";
import { syncAllowances } from "./settlement/allowances";
import { ArtifactStorage, getArtifactStoreSettings } from "./storage/artifacts";
import { loadServerIdentity, type ServerIdentity } from "./storage/certificate";
import { openDataDirectory, selectProtocol } from "./storage/data-directory";
import { openStore } from "./storage/store";
import { Vault } from "./storage/vault";

const DISPATCHER_FACTORIES: Record<ApiVersion, (services: ApiServices) => Dispatcher> = {
  "forms.takoform.com/v2": createHostApiV2Dispatcher,
  "takoform.com/v1": createTakoformV1Dispatcher,
};

type Defer = (cleanup: () => void | Promise<void>) => void;

/** Resolves once the Host is listening and has written `connection.json`. If it fails, it leaves nothing running. */
export async function startHost(options: HostOptions): Promise<RunningHost> {
  const cleanups: Parameters<Defer>[0][] = [];
  const defer: Defer = (cleanup) => void cleanups.unshift(cleanup);
  let closing: Promise<void> | undefined;
  const close = (): Promise<void> =>
    (closing ??= cleanups.reduce<Promise<void>>((previous, cleanup) => previous.then(cleanup), Promise.resolve()));

  try {
    const resolvedOptions = { ...options, dataDir: resolve(options.dataDir) };
    const { context, identity } = await openContext(resolvedOptions, defer);
    return Object.assign(await startApiServer(resolvedOptions, context, identity, defer), { close });
  } catch (cause) {
    await close();
    throw cause;
  }
}

async function openContext(
  options: HostOptions,
  defer: Defer,
): Promise<{ context: HostContext; identity: ServerIdentity }> {
  const {
    dataDir,
    configFile,
    formsDir,
    backends = {},
    simulateEdge,
    drainMs = 2000,
    wrapBackend = (backend) => backend,
  } = options;
  const protocol = selectProtocol(dataDir, options.api);
  if (simulateEdge && !protocol.supportsEdgeSimulation)
    throw createSetupError("host_edge_simulation_unsupported", { api: protocol.api });
  const config = loadConfig(dataDir, configFile, options, protocol);
  const { specStorageMode = protocol.specStorageMode, completeBeforeResponse = protocol.completesBeforeResponse } =
    options;
  const rules = {
    ...protocol,
    specStorageMode,
    completesBeforeResponse: completeBeforeResponse && !config.minimalResponses,
  };
  const catalog = await loadCatalog(formsDir);

  defer(openDataDirectory(dataDir, rules));
  const vault = new Vault(dataDir);
  const store = openStore(dataDir, rules.dataFormat);
  defer(() => store.close());
  const identity = await loadServerIdentity(dataDir);
  const artifacts = new ArtifactStorage(dataDir);
  const contentServer = await startContentServer(store, vault, artifacts, identity.pem, config.contentPort);
  defer(contentServer.close);

  const contentOrigin = `https://${rules.contentHostname}:${contentServer.port}`;
  const baseContext = { rules, config, catalog, store, vault, contentOrigin };
  const edge = simulateEdge
    ? await startEdgeSimulator({ ...baseContext, artifacts, dataDir, drainMs }, identity.pem)
    : undefined;
  defer(() => edge?.close());
  const registry = buildBackendRegistry(catalog, baseContext, edge?.backends, backends, config.forms);
  const context = {
    ...baseContext,
    backends: new Map([...registry].map(([form, backend]) => [form, wrapBackend(backend, form)])),
    interfaceApis: selectInterfaceApis(
      rules.materializesInterfaces && config.interfaceRoutes ? options.interfaceApis : [],
    ),
  };
  backfillDeclarations(context);
  syncAllowances(context);
  return { context, identity };
}

async function startApiServer(
  options: HostOptions,
  context: HostContext,
  { pem, caFile }: ServerIdentity,
  defer: Defer,
): Promise<Omit<RunningHost, "close">> {
  const { config, rules } = context;
  const principals = new Principals(context);
  const runner = new OperationRunner(context, options.checkpoint);
  defer(() => runner.stop());

  const paginator = new Paginator(context, options.getCursorTime);
  const services = { context, principals, runner, paginator, logins: new LoginAttempts() };
  const dispatcher = DISPATCHER_FACTORIES[rules.api](services);
  const { middleware = (request) => dispatcher.respond(request) } = options;
  const server = await startLoopbackServer({
    pem,
    port: options.port ?? 0,
    portConflictHint: "select another port with --port (0 selects a free port)",
    respond: async (message) => middleware(await ApiRequest.read(message, config.limits.maxRequestBytes), dispatcher),
  });
  defer(server.close);
  runner.sweep();

  const artifactStore = getArtifactStoreSettings(options.dataDir, context.contentOrigin);
  const connections = new Connections(options.dataDir, { endpoint: server.origin, caFile, artifactStore }, principals);
  connections.write(config.principals);
  return { ...services, connections };
}
