import type { Resource } from "../../../schemas/host-api-v2";
import type { JsonObject } from "../../json";
import { BackendFailure, type Backend } from "../backends/backend";
import { findStoredFiles } from "./artifacts";
import { INDEX_FILE } from "./serve-worker";
import {
  createConflictError,
  getEdgeKind,
  listReferrersByKind,
  updateObserved,
  assertUnique,
  getSpec,
  type EdgeContext,
} from "./topology";
import {
  findActiveDeployment,
  listAttachments,
  listBoundWorkers,
  assertAttachable,
  assertDeploymentSupports,
  listDeployedVersions,
} from "./traffic";

/** For each kind, the property of `observed` that indicates whether its Worker has an active Deployment. */
const DEPLOYED_FLAG_BY_KIND: Record<string, string> = {
  WorkerEndpoint: "activeDeploymentRouteReady",
  WorkerCustomDomain: "activeDeploymentRouteReady",
  WorkerCronTrigger: "scheduleReady",
  ActorNamespace: "ready",
  DurableWorkflow: "ready",
};

const getDrainSettingName = (versionUid: string): string => `drains-until ${versionUid}`;

export function createModuleWorkerBackend(context: EdgeContext): Backend {
  return { apply: ({ resource }) => ({ observed: observeWorker(context, resource.uid), output: {} }) };
}

export function createWorkerVersionBackend(context: EdgeContext): Backend {
  const { settings } = context.store;
  return {
    admit(action, version) {
      if (action !== "delete")
        return listBoundWorkers(version).forEach((worker) => assertAttachable(context, worker, version));
      if (Number(settings.get(getDrainSettingName(version.uid)) ?? 0) > Date.now()) {
        throw createConflictError(
          "The Version is still draining the invocations that began before it left its Deployment.",
        );
      }
    },
    apply({ resource, spec }) {
      const { assets } = getSpec<"WorkerVersion">(resource);
      const files = assets && findStoredFiles(context, assets.bundle);
      if (assets?.notFoundHandling === "single_page_application" && files?.every(({ path }) => path !== INDEX_FILE))
        throw new BackendFailure(
          "artifact_invalid",
          `single_page_application needs ${INDEX_FILE} in the root directory of the assets.`,
        );
      const observed = { ready: true, resolvedBindings: true, ...(spec.bundle ? { bundleVerified: true } : {}) };
      return { observed, output: {} };
    },
    remove: ({ resource }) => settings.remove(getDrainSettingName(resource.uid)),
  };
}

export function createWorkerDeploymentBackend(context: EdgeContext): Backend {
  return {
    admit(action, deployment) {
      if (action === "delete") return;
      const { worker } = getSpec<"WorkerDeployment">(deployment);
      assertUnique(deployment, listReferrersByKind(context, worker, "WorkerDeployment"), "A Worker has one Deployment");
      const otherWorkerVersion = listDeployedVersions(context, deployment).find(
        (version) => getSpec<"WorkerVersion">(version).worker.resourceUid !== worker.resourceUid,
      );
      if (otherWorkerVersion) throw createConflictError(`"${otherWorkerVersion.name}" is a Version of another Worker.`);
      for (const attachment of listAttachments(context, worker))
        assertDeploymentSupports(context, deployment, attachment);
    },

    apply({ resource }) {
      const { versions } = getSpec<"WorkerDeployment">(resource);
      const selectedVersions = versions.map(({ workerVersion, weight }) => ({ ...workerVersion, weight }));
      return { observed: { ready: true, active: true, selectedVersions }, output: {} };
    },

    onSucceeded(action, deployment) {
      // A delete cancels running invocations, so only an update leaves invocations to drain.
      if (action === "update") startDraining(context, deployment);
      const { worker } = getSpec<"WorkerDeployment">(deployment);
      updateObserved(
        context,
        context.store.resources.require(worker.resourceUid),
        observeWorker(context, worker.resourceUid),
      );
      for (const attachment of listAttachments(context, worker)) {
        const flag = DEPLOYED_FLAG_BY_KIND[getEdgeKind(context, attachment) ?? ""];
        if (flag) updateObserved(context, attachment, { [flag]: action !== "delete" });
      }
    },
  };
}

function observeWorker(context: EdgeContext, resourceUid: string): JsonObject {
  const activeDeploymentUid = findActiveDeployment(context, { resourceUid })?.uid ?? null;
  return { activeDeploymentUid, ready: activeDeploymentUid !== null };
}

/** Starts draining the Versions that an update removed. `deployment.observed` still lists the previous Versions. */
function startDraining(context: EdgeContext, deployment: Resource): void {
  const remainingUids = listDeployedVersions(context, deployment).map(({ uid }) => uid);
  for (const { resourceUid } of (deployment.observed.selectedVersions ?? []) as { resourceUid: string }[]) {
    if (!remainingUids.includes(resourceUid))
      context.store.settings.set(getDrainSettingName(resourceUid), String(Date.now() + context.drainMs));
  }
}
