// The durable steps of an Operation. Each step is one transaction, so a crash cannot leave a step partly applied.
import { normalizeSpec } from "../../forms";
import { BackendFailure, type Observation, type BackendTask } from "../backends/backend";
import type { HostContext } from "../context";
import { materializeDeclarations } from "../interfaces/materialize";
import { captureHold } from "../settlement/allowances";
import type { OperationRecord } from "../storage/operations";
import type { ResourceRecord } from "../storage/resources";
import { listReferencedUids } from "./references";
import { UNREADABLE_SEALED_VALUE, loadSecrets } from "./secrets";
import { isComparable, getInputRequiredReason } from "./transfer";
import { transitionOperation } from "./transitions";

const SECRET_UNAVAILABLE_FAILURE = new BackendFailure(
  "secret_unavailable",
  "The Host cannot decrypt the stored private inputs. Send an update with them.",
);

const INPUTS_EXPIRED_FAILURE = new BackendFailure(
  "private_inputs_expired",
  "The private inputs expired before they were used. Send an update with them.",
);

/** Moves a queued Operation to `running`, unless its private inputs are expired or unreadable. */
export function dispatchOperation(context: HostContext, record: OperationRecord): OperationRecord {
  const { privateInputs, operation } = record;
  const reason = privateInputs && getInputRequiredReason(context, privateInputs);
  return context.store.transaction(() => {
    if (reason) {
      if (!context.rules.waitsForPrivateInputs) return failWithoutInputs(context, record, INPUTS_EXPIRED_FAILURE);
      const inputRequired = { names: privateInputs.names, reason };
      return failIfUnverifiable(
        context,
        transitionOperation(context, record, { status: "waiting_input", inputRequired }),
      );
    }
    if (privateInputs?.transfer) {
      const { resources } = context.store;
      const { sealed } = privateInputs.transfer;
      // A Resource whose create has not succeeded has no confirmed secrets to protect.
      if (context.rules.stagesPrivateInputs && resources.require(operation.resourceUid).observedGeneration > 0) {
        const stagedRecord = { ...record, privateInputs: { ...privateInputs, staged: sealed } };
        return transitionOperation(context, stagedRecord, { status: "running" });
      }
      resources.saveSealedSecrets(operation.resourceUid, sealed);
    }
    return transitionOperation(context, record, { status: "running" });
  });
}

/**
 * Fails a waiting Operation if its comparison digest is unreadable, because no replenishment could be verified. The
 * backend was not called, so the effect is `none`.
 */
export function failIfUnverifiable(context: HostContext, waitingRecord: OperationRecord): OperationRecord {
  if (waitingRecord.privateInputs && isComparable(context, waitingRecord.privateInputs)) return waitingRecord;
  return context.store.transaction(() =>
    failWithoutInputs(
      context,
      transitionOperation(context, waitingRecord, { status: "queued" }),
      SECRET_UNAVAILABLE_FAILURE,
    ),
  );
}

/** Fails a queued Operation. If the Resource has no secrets, marks them unreadable, so that an update must send them. */
function failWithoutInputs(
  context: HostContext,
  queuedRecord: OperationRecord,
  failure: BackendFailure,
): OperationRecord {
  const { resources } = context.store;
  const uid = queuedRecord.operation.resourceUid;
  resources.saveSealedSecrets(uid, resources.getSealedSecrets(uid) ?? UNREADABLE_SEALED_VALUE);
  return recordFailure(context, transitionOperation(context, queuedRecord, { status: "running" }), failure);
}

export function buildBackendTask(context: HostContext, { operation, privateInputs }: OperationRecord): BackendTask {
  const resource = context.store.resources.require(operation.resourceUid);
  const definition = context.catalog.findByUrl(resource.form);
  const secrets = loadSecrets(context, resource, privateInputs?.staged);
  if (!secrets && operation.action !== "delete") throw SECRET_UNAVAILABLE_FAILURE;
  return {
    resource,
    spec: definition ? normalizeSpec(definition, resource.spec) : resource.spec,
    secrets: secrets ?? {},
  };
}

/**
 * Stores the backend's result. `observation` is undefined for a delete. Throws a `BackendFailure` if a required
 * Interface declaration cannot be resolved.
 */
export function recordSuccess(
  context: HostContext,
  record: OperationRecord,
  acceptedResource: ResourceRecord,
  observation: Observation | void,
): void {
  const { store, backends } = context;
  store.transaction(() => {
    const { operation } = transitionOperation(context, record, { status: "succeeded" });
    if (observation) {
      const { observed, output } = observation;
      const observedFields = {
        observed,
        output,
        observedGeneration: operation.generation,
        observedAt: operation.updatedAt,
      };
      const history = acceptedResource.history && {
        createdAt: acceptedResource.history.createdAt,
        firstConfirmedAt: acceptedResource.history.firstConfirmedAt ?? operation.updatedAt,
        confirmedSpec: acceptedResource.spec,
      };
      store.resources.save({ ...acceptedResource, ...observedFields, history, phase: "idle" });
      const { privateInputs, hold } = record;
      if (privateInputs?.staged) store.resources.saveSealedSecrets(acceptedResource.uid, privateInputs.staged);
      if (hold) captureHold(context, hold);
      store.resources.unlink(acceptedResource.uid);
      store.resources.link(acceptedResource.uid, listReferencedUids(context, acceptedResource));
      store.declarations.replace(acceptedResource, materializeDeclarations(context, acceptedResource, observation));
    } else {
      store.resources.remove(acceptedResource.uid);
    }
    backends.get(acceptedResource.form)?.onSucceeded?.(operation.action, acceptedResource);
  });
}

export function recordFailure(
  context: HostContext,
  record: OperationRecord,
  { code, message, effect }: BackendFailure,
): OperationRecord {
  const { store } = context;
  const resource = store.resources.require(record.operation.resourceUid);
  // In `reconciling`, an earlier attempt may have had an effect even if this attempt had none.
  const overallEffect = record.operation.status === "reconciling" ? "partial" : effect;
  return store.transaction(() => {
    const state = { status: "failed", effect: overallEffect, error: { code, message } } as const;
    const failedRecord = transitionOperation(context, record, state);
    const { action, updatedAt } = failedRecord.operation;
    const lastError = { code, message, action, effect: overallEffect, at: updatedAt };
    store.resources.save({
      ...resource,
      phase: "error",
      history: resource.history && { ...resource.history, lastError },
    });
    if (overallEffect === "none" && record.priorReferences) {
      store.resources.unlink(resource.uid);
      store.resources.link(resource.uid, record.priorReferences);
    }
    return failedRecord;
  });
}

export function startReconciling(context: HostContext, record: OperationRecord, message: string): OperationRecord {
  if (record.operation.status === "reconciling") return record;
  return transitionOperation(context, record, { status: "reconciling", error: { code: "outcome_unknown", message } });
}
