// Determines which Versions serve a Worker, and whether they support the Resources attached to it.
import type { Resource } from "../../../schemas/host-api-v2";
import {
  createConflictError,
  getEdgeKind,
  listReferrersByKind,
  getSpec,
  type EdgeContext,
  type Reference,
} from "./topology";

interface VersionRequirement {
  description: string;
  isMetBy: (version: ReturnType<typeof getSpec<"WorkerVersion">>) => boolean;
}

const createHandlerRequirement = (name: string): VersionRequirement => ({
  description: `a ${name} handler`,
  isMetBy: ({ handlers }) => handlers.includes(name),
});
const HTTP_REQUIREMENT: VersionRequirement = {
  description: "a fetch handler or assets",
  isMetBy: ({ handlers, assets }) => handlers.includes("fetch") || assets !== undefined,
};
// The simulator does not run code, so it cannot verify that the class is exported. It checks only for a bundle.
const CLASS_REQUIREMENT: VersionRequirement = {
  description: "a bundle that exports its class",
  isMetBy: ({ bundle }) => bundle !== undefined,
};

/** Keyed by the attachment's kind. A WorkerVersion is attached to each Worker in its `serviceBindings`. */
const REQUIREMENT_BY_KIND: Record<string, VersionRequirement> = {
  WorkerEndpoint: HTTP_REQUIREMENT,
  WorkerCustomDomain: HTTP_REQUIREMENT,
  WorkerVersion: HTTP_REQUIREMENT,
  WorkerCronTrigger: createHandlerRequirement("scheduled"),
  QueueConsumer: createHandlerRequirement("queue"),
  ActorNamespace: CLASS_REQUIREMENT,
  DurableWorkflow: CLASS_REQUIREMENT,
};

/** Returns the Deployment that serves `worker`. A Deployment is active from its first success until it is deleted. */
export function findActiveDeployment(context: EdgeContext, worker: Reference): Resource | undefined {
  return listReferrersByKind(context, worker, "WorkerDeployment").find(
    ({ observedGeneration }) => observedGeneration > 0,
  );
}

export function listDeployedVersions({ store }: EdgeContext, deployment: Resource): Resource[] {
  return getSpec<"WorkerDeployment">(deployment).versions.map(({ workerVersion }) =>
    store.resources.require(workerVersion.resourceUid),
  );
}

export function listBoundWorkers(version: Resource): Reference[] {
  return getSpec<"WorkerVersion">(version).serviceBindings?.map(({ resource }) => resource) ?? [];
}

export function listAttachments(context: EdgeContext, worker: Reference): Resource[] {
  const isBound = (version: Resource): boolean =>
    listBoundWorkers(version).some(({ resourceUid }) => resourceUid === worker.resourceUid);
  return context.store.resources
    .listReferrers(worker.resourceUid)
    .filter((referrer) => getEdgeKind(context, referrer) !== "WorkerVersion" || isBound(referrer));
}

export function assertDeploymentSupports(context: EdgeContext, deployment: Resource, attachment: Resource): void {
  const requirement = REQUIREMENT_BY_KIND[getEdgeKind(context, attachment) ?? ""];
  const incompatibleVersion =
    requirement &&
    listDeployedVersions(context, deployment).find(
      (version) => !requirement.isMetBy(getSpec<"WorkerVersion">(version)),
    );
  if (incompatibleVersion)
    throw createConflictError(
      `"${attachment.name}" needs ${requirement.description} in every deployed Version, and "${incompatibleVersion.name}" has none.`,
    );
}

/** Checks `attachment` against the Deployment of `worker`, including a Deployment that is still being created. */
export function assertAttachable(context: EdgeContext, worker: Reference, attachment: Resource): void {
  for (const deployment of listReferrersByKind(context, worker, "WorkerDeployment"))
    assertDeploymentSupports(context, deployment, attachment);
}
