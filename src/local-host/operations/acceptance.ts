import { isEquivalentSpec } from "../../forms";
import type { Secrets } from "../backends/backend";
import type { HostContext } from "../context";
import { ApiError } from "../errors";
import type { Caller } from "../principals";
import { authorizeCharge } from "../settlement/billing";
import { isTerminal, type OperationRecord } from "../storage/operations";
import { requireOperation } from "./authorization";
import { admitChange, authorizeChange, type Change } from "./admission";
import { computeFingerprint, findReplay, registerKey } from "./idempotency";
import { listReferencedUids } from "./references";
import { hasSameInputs, createPrivateInputRecord } from "./transfer";
import { computeRetainUntil, transitionOperation } from "./transitions";

/**
 * Returns the Operation for `change`: the original one if `key` is a replay, otherwise a new one. The function is
 * synchronous, so concurrent duplicates create only one Operation. The key, Resource and Operation are saved in one
 * transaction.
 */
export function acceptChange(context: HostContext, principal: Caller, key: string, change: Change): OperationRecord {
  const { store, config, rules } = context;
  authorizeChange(context, principal, change);
  const originalRecord = findReplay(context, principal, key, change)?.record;
  if (originalRecord) return originalRecord;

  const { action, resource, privateInputs } = admitChange(context, principal, change);
  const { replayWindowSeconds } = config.limits;
  const now = new Date();
  const record: OperationRecord = {
    operation: {
      id: resource.lastOperation,
      resourceUid: resource.uid,
      action,
      generation: resource.generation,
      status: "queued",
      effect: "none",
      createdAt: now.toISOString(),
      updatedAt: now.toISOString(),
      retainUntil: computeRetainUntil(now, replayWindowSeconds),
    },
    space: resource.space,
    principal: principal.name,
    key,
    fingerprint: computeFingerprint(change),
    replayWindowSeconds,
    privateInputs: privateInputs && createPrivateInputRecord(context, privateInputs),
    clientReference: resource.clientReference,
    priorReferences: rules.releasesReferencesOnFailure ? store.resources.listTargets(resource.uid) : undefined,
    hold: action === "delete" ? undefined : authorizeCharge(context, principal, resource),
  };
  store.transaction(() => {
    store.resources.save(resource);
    // Keep the previous links until the change succeeds, because the backend may still be using their targets.
    if (action !== "delete") store.resources.link(resource.uid, listReferencedUids(context, resource));
    store.operations.save(record);
  });
  if (action === "create") context.backends.get(resource.form)?.onAccepted?.(resource);
  return record;
}

/**
 * Accepts an update that would change nothing, by registering `key` without creating an Operation. Returns `false` if
 * the update needs `acceptChange`.
 */
export function acceptUnchangedUpdate(
  context: HostContext,
  principal: Caller,
  key: string,
  change: Extract<Change, { action: "update" }>,
): boolean {
  authorizeChange(context, principal, change);
  const replay = findReplay(context, principal, key, change);
  if (replay) return !replay.record;

  const { spec, privateInputs, force } = change.input;
  const current = context.store.resources.get(change.uid);
  if (current?.phase !== "idle" || privateInputs || force) return false;
  if (!isEquivalentSpec(context.catalog.findByUrl(current.form), current.spec, spec)) return false;
  admitChange(context, principal, change);
  registerKey(context, principal, key, change);
  return true;
}

/** Requeues a `waiting_input` Operation with its original `inputs`. Has no effect in other non-terminal statuses. */
export function replenishPrivateInputs(
  context: HostContext,
  principal: Caller,
  id: string,
  inputs: Secrets,
): OperationRecord {
  const record = requireOperation(context.store, principal, id);
  if (!hasSameInputs(context, record, inputs)) {
    throw new ApiError("private_inputs_conflict", "These are not the Operation's original private inputs.");
  }
  if (isTerminal(record.operation)) throw new ApiError("operation_terminal", "The Operation has already finished.");
  if (record.operation.status !== "waiting_input") return record;
  return transitionOperation(
    context,
    { ...record, privateInputs: createPrivateInputRecord(context, inputs) },
    { status: "queued" },
  );
}
