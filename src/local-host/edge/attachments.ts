// The backends of Forms that send events to a Worker or store state for one of its classes.
import type { Resource } from "../../../schemas/host-api-v2";
import { normalizeSpec } from "../../forms";
import type { JsonObject } from "../../json";
import type { Backend } from "../backends/backend";
import { parseResource } from "../storage/resources";
import type { EndpointListeners } from "./endpoints";
import {
  createConflictError,
  listReferrersByKind,
  assertUnique,
  getSpec,
  type EdgeContext,
  type Reference,
} from "./topology";
import { findActiveDeployment, assertAttachable } from "./traffic";

interface AttachmentOptions {
  /**
   * Whether the Worker must have an active Deployment. The Forms do not specify whether an event source can be attached
   * earlier. Rejecting it reveals a missing `depends_on`.
   */
  needsDeployment: boolean;
  validate?: (resource: Resource, worker: Reference) => void;
  getObserved: (resource: Resource, isDeployed: boolean) => JsonObject;
  getOutput?: (resource: Resource) => JsonObject;
}

function createAttachmentBackend(
  context: EdgeContext,
  { needsDeployment, validate, getObserved, getOutput = () => ({}) }: AttachmentOptions,
): Backend {
  const getWorker = (resource: Resource): Reference => getSpec<"WorkerEndpoint">(resource).worker;
  const isDeployed = (resource: Resource): boolean => findActiveDeployment(context, getWorker(resource)) !== undefined;
  return {
    admit(action, resource) {
      if (action === "delete") return;
      if (needsDeployment && !isDeployed(resource)) {
        throw createConflictError(
          "The Worker has no active Deployment. Create that first, for example with depends_on.",
        );
      }
      validate?.(resource, getWorker(resource));
      assertAttachable(context, getWorker(resource), resource);
    },
    getInitialOutput: getOutput,
    apply: ({ resource }) => ({ observed: getObserved(resource, isDeployed(resource)), output: getOutput(resource) }),
  };
}

const buildAddress = (hostname: string): JsonObject => ({ hostname, url: `https://${hostname}/` });

export function createWorkerEndpointBackend(context: EdgeContext, endpoints: EndpointListeners): Backend {
  return {
    ...createAttachmentBackend(context, {
      needsDeployment: true,
      validate: (endpoint, worker) =>
        assertUnique(endpoint, listReferrersByKind(context, worker, "WorkerEndpoint"), "A Worker has one Endpoint"),
      getObserved: (_endpoint, isDeployed) => ({ tlsReady: true, activeDeploymentRouteReady: isDeployed }),
      getOutput: ({ output }) => output,
    }),
    prepare: () => endpoints.prepare(),
    getInitialOutput: () => endpoints.getNextAddress(),
    onAccepted: (resource) => endpoints.assign(resource),
    remove: ({ resource }) => endpoints.release(resource.uid),
  };
}

export function createWorkerCustomDomainBackend(context: EdgeContext): Backend {
  const { catalog, config, store } = context;
  const getHostname = (domain: Resource): string => {
    const definition = catalog.findByUrl(domain.form);
    return (definition ? normalizeSpec(definition, domain.spec) : domain.spec).hostname as string;
  };
  return createAttachmentBackend(context, {
    needsDeployment: true,
    validate(domain) {
      const spaces = config.principals.find((principal) => principal.spaces.includes(domain.space))?.spaces ?? [];
      const domains = store.resources.list({ spaces, form: domain.form }).map(parseResource);
      const existingResources = domains.filter((other) => getHostname(other) === getHostname(domain));
      assertUnique(domain, existingResources, "A hostname has one owner across all of a principal's Spaces");
    },
    getObserved: (_domain, isDeployed) => ({
      dnsControlVerified: true,
      tlsReady: true,
      activeDeploymentRouteReady: isDeployed,
    }),
    getOutput: (domain) => buildAddress(getHostname(domain)),
  });
}

export function createWorkerCronTriggerBackend(context: EdgeContext): Backend {
  return createAttachmentBackend(context, {
    needsDeployment: true,
    getObserved: (trigger, scheduleReady) => ({
      cron: getSpec<"WorkerCronTrigger">(trigger).cron,
      timezone: "UTC",
      scheduleReady,
    }),
  });
}

export function createQueueConsumerBackend(context: EdgeContext): Backend {
  const getConsumerSpec = getSpec<"QueueConsumer">;
  const listConsumers = (queue: Reference): Resource[] =>
    listReferrersByKind(context, queue, "QueueConsumer").filter(
      (other) => getConsumerSpec(other).queue.resourceUid === queue.resourceUid,
    );
  return createAttachmentBackend(context, {
    needsDeployment: true,
    validate(consumer) {
      const { queue, deadLetterQueue } = getConsumerSpec(consumer);
      assertUnique(consumer, listConsumers(queue), "A queue has one consumer");
      // The accepted dead-letter links are acyclic, so this loop terminates or reaches `queue`.
      for (
        let nextQueue = deadLetterQueue;
        nextQueue;
        nextQueue = listConsumers(nextQueue).map(getConsumerSpec)[0]?.deadLetterQueue
      ) {
        if (nextQueue.resourceUid === queue.resourceUid)
          throw createConflictError("Dead-letter queues may not form a cycle.");
      }
    },
    getObserved: () => ({ queueExists: true, workerExists: true, consumerAttached: true }),
  });
}

export function createActorNamespaceBackend(context: EdgeContext): Backend {
  const getClassName = (namespace: Resource): string => getSpec<"ActorNamespace">(namespace).className;
  return createAttachmentBackend(context, {
    needsDeployment: false,
    validate(namespace, worker) {
      const existingResources = listReferrersByKind(context, worker, "ActorNamespace").filter(
        (other) => getClassName(other) === getClassName(namespace),
      );
      assertUnique(namespace, existingResources, "A Worker's class has one ActorNamespace");
    },
    getObserved: (_namespace, ready) => ({ ready, activeActorCount: 0, pendingAlarmCount: 0, openSocketCount: 0 }),
  });
}

export function createDurableWorkflowBackend(context: EdgeContext): Backend {
  const instanceCounts = { queued: 0, running: 0, sleeping: 0, waiting: 0, complete: 0, errored: 0, terminated: 0 };
  return createAttachmentBackend(context, {
    needsDeployment: false,
    getObserved: (_workflow, ready) => ({ ready, instanceCounts }),
  });
}
