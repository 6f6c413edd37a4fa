// Converts the engine's records to the objects of the protocol.
import type { Operation, Resource } from "../../../../schemas/takoform-v1";
import type { HostContext } from "../../context";
import { getResourceSettlement } from "../../settlement/billing";
import { isTerminal, type Hold, type OperationRecord } from "../../storage/operations";
import type { ResourceHistory, ResourceRecord } from "../../storage/resources";

export function toResource(context: HostContext, record: ResourceRecord): Resource {
  const { uid, form, name, generation, observedAt, phase, spec, observed, output, lastOperation } = record;
  const { createdAt, confirmedSpec, lastError = null } = record.history as ResourceHistory;
  return {
    uid,
    form,
    name,
    clientReference: record.clientReference ?? null,
    generation,
    confirmed: confirmedSpec ? { generation: record.observedGeneration, spec: confirmedSpec } : null,
    observedAt,
    phase,
    spec,
    observed,
    output,
    lastOperation,
    lastError: phase === "error" ? lastError : null,
    createdAt,
    settlement: context.config.capabilities.offerings ? getResourceSettlement(context, record) : undefined,
  };
}

export function toOperation({
  operation,
  hold,
}: OperationRecord): Operation & { settlement?: Hold & { status: string } } {
  const { id, resourceUid, action, generation, status, effect, createdAt, updatedAt, error } = operation;
  const holdStatus = status === "succeeded" ? "captured" : status === "failed" ? "released" : "held";
  return {
    id,
    resourceUid,
    action,
    generation,
    status: isTerminal(operation) ? status : "pending",
    reconciling: status === "reconciling",
    // A pending Operation may have effect `unknown` only while it is reconciling, and `none` only if it touched nothing.
    effect: status === "running" ? "partial" : effect,
    createdAt,
    updatedAt,
    error,
    settlement: hold && { ...hold, status: holdStatus },
  };
}
