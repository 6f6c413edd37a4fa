// Simulates the management rules of the Edge Forms. It runs no Worker code and reads only the local artifact store.
import type { Backend } from "../backends/backend";
import { createArtifactBackend } from "./artifacts";
import {
  createActorNamespaceBackend,
  createDurableWorkflowBackend,
  createQueueConsumerBackend,
  createWorkerCronTriggerBackend,
  createWorkerCustomDomainBackend,
  createWorkerEndpointBackend,
} from "./attachments";
import { createRecordOnlyBackends } from "./record-only";
import { EndpointListeners } from "./endpoints";
import { createMigrationApplicationBackend, createSqliteDatabaseBackend } from "./migrations";
import type { EdgeContext } from "./topology";
import { createModuleWorkerBackend, createWorkerDeploymentBackend, createWorkerVersionBackend } from "./workers";

export { EDGE_FORMS_URL_PREFIX } from "./topology";

export async function startEdgeSimulator(
  context: EdgeContext,
  pem: string,
): Promise<{ backends: Record<string, Backend>; close(): Promise<void> }> {
  const endpoints = new EndpointListeners(context, pem);
  await endpoints.reopen();
  return { backends: createEdgeBackends(context, endpoints), close: () => endpoints.close() };
}

/** Returns the backends keyed by kind. All versions of a kind share one, because only their definitions differ. */
function createEdgeBackends(context: EdgeContext, endpoints: EndpointListeners): Record<string, Backend> {
  return {
    ...createRecordOnlyBackends(),
    WorkerBundle: createArtifactBackend(context),
    StaticAssetBundle: createArtifactBackend(context),
    SQLiteMigrationSet: createArtifactBackend(context),
    SQLiteDatabase: createSqliteDatabaseBackend(context),
    SQLiteMigrationApplication: createMigrationApplicationBackend(context),
    ModuleWorker: createModuleWorkerBackend(context),
    WorkerVersion: createWorkerVersionBackend(context),
    WorkerDeployment: createWorkerDeploymentBackend(context),
    WorkerEndpoint: createWorkerEndpointBackend(context, endpoints),
    WorkerCustomDomain: createWorkerCustomDomainBackend(context),
    WorkerCronTrigger: createWorkerCronTriggerBackend(context),
    QueueConsumer: createQueueConsumerBackend(context),
    ActorNamespace: createActorNamespaceBackend(context),
    DurableWorkflow: createDurableWorkflowBackend(context),
  };
}
