import type { Resource } from "../../src/client/model";
import { listUnmetConditions } from "../../src/forms/readiness";
import { fromJson, type Call, type StoredResource } from "../../src/plugin-protocol";
import { isJsonEqual } from "../../src/json";
import { readResourceOrConfirmDeleted } from "../../src/lifecycle/confirm-deletion";
import { LifecycleError } from "../../src/lifecycle/context";
import { createDiagnostic } from "../diagnostics";
import { describeOperationFailure, describeWaitForInput, runWithDiagnostics } from "../diagnostics/from-error";
import { formatResourceName } from "../diagnostics/resource-name";
import type { CommonAttributes } from "../resource-types/attributes";
import { assertHostMatchesState } from "./checks/host-identity";
import { hasVanished } from "./checks/repair";
import type { ResourceContext } from "./context";
import { getSuspension } from "./state/billing";
import { getWaitConditions } from "./state/desired-state";
import { hasSpecDrifted, toDriftedSpecAttributes } from "./state/drift";
import { undoNormalization } from "./state/normalization";
import { getResultDocuments, type ResultDocuments } from "./state/result-documents";
import { filterAfterRefresh, filterRemoteResource } from "./state/secret-leaks";
import type { PriorState } from "./state/prior-state";
import { buildPrivateStateAfterRefresh } from "./state/private-state";
import { toReportedAttributes } from "./state/reported-attributes";
import { computeImmutableDigests } from "./checks/replacement";

const KNOWN_PHASES = ["idle", "pending", "deleting", "error"];

export async function refreshResource(
  context: ResourceContext,
  prior: PriorState,
  call: Call,
): Promise<StoredResource<CommonAttributes> | null> {
  const { cli, hostClients } = context.session;
  const importedResource = context.importCache.get(prior.uid);
  const errorContext = {
    verb: "read",
    subject: formatResourceName(prior),
    withholdHostText: prior.hasSecrets,
  } as const;
  const reportedResource =
    importedResource ?? (await runWithDiagnostics(errorContext, () => readRemoteResource(context, prior, call)));
  if (!reportedResource) {
    context.plannedReferences.recordReplacedUid(prior.uid);
    return null;
  }
  if (!importedResource) await cli.journal.removeEntriesForResource(reportedResource);
  const remoteResource = {
    ...reportedResource,
    spec: undoNormalization(reportedResource.spec, prior.spec, prior.privateState.normalized),
    // The Host reports an empty output for a vanished entity, which would break every reference to it.
    output: hasVanished(prior, reportedResource.observed)
      ? getResultDocuments(prior.state).output
      : reportedResource.output,
  };
  const suspension = getSuspension(remoteResource);
  context.suspensionWarnings.warnOnce(context.type, prior, suspension, call);

  const { resource, omittedPointers, changedPointers } = filterAfterRefresh(context, prior, remoteResource, call);
  const hasDrifted = hasSpecDrifted(context, prior, resource);
  const { lastOperation } = resource;
  const failure = lastOperation === prior.lastOperation ? prior.privateState.failure : undefined;
  if (["error", "pending"].includes(resource.phase))
    await warnAboutLastOperation(context, prior, resource, failure, call);
  context.remoteSpecCache.recordRefresh(prior, remoteResource.spec, hasDrifted);
  const spec = hasDrifted && toDriftedSpecAttributes(context, prior, resource, call);
  return {
    state: { ...prior.state, ...spec, ...toReportedAttributes(context.type, resource, prior.billing) },
    private: buildPrivateStateAfterRefresh(prior.privateState, {
      host: hostClients.host.connection.origin,
      lastOperation,
      suspension,
      layout: prior.mapping.digest,
      wasJustImported: Boolean(importedResource),
      overwrittenDigests: hasDrifted ? computeImmutableDigests(prior) : undefined,
      isReady: listUnmetConditions(resource, getWaitConditions(prior.state, prior.definition)).length === 0,
      omitted: omittedPointers,
      changedPointers,
    }),
  };
}

async function readRemoteResource(
  context: ResourceContext,
  prior: PriorState,
  call: Call,
): Promise<Resource | undefined> {
  const { session } = context;
  const results = getResultDocuments(prior.state);
  const matchesState = (listedResource: Resource): boolean =>
    matchesPriorState(prior, results, filterRemoteResource(context, prior, listedResource).resource);
  await assertHostMatchesState(session, prior, call);
  const { batchedReader } = session.hostClients;
  const lifecycleContext = session.createLifecycleContext(call);
  // A destroy needs only the Host's record, so it does not depend on the execution target.
  const isLive = prior.protocol.hasLiveReads && !session.isDestroying;
  const resource = await readResourceOrConfirmDeleted(lifecycleContext, prior, () =>
    isLive ? batchedReader.readLive(lifecycleContext, prior.uid) : batchedReader.read(prior, matchesState, call.signal),
  );
  if (!resource || KNOWN_PHASES.includes(resource.phase)) return resource;
  throw new LifecycleError({ kind: "phase_not_understood", phase: session.secrets.sanitize(resource.phase) });
}

/** Whether `listedResource` equals the state. A later `observedAt` is ignored: some Hosts observe continuously. */
function matchesPriorState(
  { state, generation, phase }: PriorState,
  storedResults: ResultDocuments,
  listedResource: Resource,
): boolean {
  const { observed, output } = getResultDocuments({
    observed: fromJson(listedResource.observed),
    output: fromJson(listedResource.output),
  });
  return (
    phase === "idle" &&
    listedResource.phase === phase &&
    listedResource.generation === generation &&
    listedResource.observedGeneration === state.observed_generation &&
    (listedResource.observedAt === state.observed_at ||
      Date.parse(listedResource.observedAt ?? "") > Date.parse(state.observed_at ?? "")) &&
    isJsonEqual({ observed, output }, storedResults)
  );
}

async function warnAboutLastOperation(
  { session }: ResourceContext,
  prior: PriorState,
  resource: Resource,
  failure: string | undefined,
  call: Call,
): Promise<void> {
  const { lastError, lastOperation: id } = resource;
  // The Operation is read only to improve the warning, so a failed read does not fail the refresh.
  const { operation } =
    (!failure && !lastError && (await session.hostClients.host.operation(id, call).catch(() => undefined))) || {};
  if (resource.phase === "error") {
    const failedOperation = lastError ? { ...lastError, id, error: lastError } : operation;
    const reason =
      failure ??
      (failedOperation
        ? describeOperationFailure(failedOperation, prior.hasSecrets)
        : "The Host no longer reports the reason.");
    call.warn(createDiagnostic("last_operation_failed", { resource: formatResourceName(prior), reason }));
  } else if (operation?.status === "waiting_input") {
    call.warn(
      createDiagnostic("waiting_for_private_inputs", {
        resource: formatResourceName(prior),
        reason: describeWaitForInput(operation),
      }),
    );
  }
}
