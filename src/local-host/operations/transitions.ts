import type { Effect, Operation, Status } from "../../../schemas/host-api-v2";
import type { HostContext } from "../context";
import { isTerminal, type OperationRecord } from "../storage/operations";

type OperationError = NonNullable<Operation["error"]>;

/** Each Operation status with the fields that are valid in that status. */
type OperationState =
  | { status: "queued" | "running" | "succeeded" }
  | { status: "waiting_input"; inputRequired: NonNullable<Operation["inputRequired"]> }
  | { status: "reconciling"; error: OperationError }
  | { status: "failed"; effect: "none" | "partial" | "unknown"; error: OperationError };

const TRANSITION_RULES: Record<Status, { effect: Effect; next: Status[] }> = {
  queued: { effect: "none", next: ["running", "waiting_input"] },
  running: { effect: "unknown", next: ["succeeded", "failed", "reconciling", "waiting_input"] },
  waiting_input: { effect: "none", next: ["queued"] },
  reconciling: { effect: "unknown", next: ["running", "succeeded", "failed"] },
  succeeded: { effect: "complete", next: [] },
  failed: { effect: "none", next: [] },
};

/** Validates and saves a status change. Every change of an Operation's status must use this function. */
export function transitionOperation(
  { store, config }: HostContext,
  record: OperationRecord,
  state: OperationState,
): OperationRecord {
  const { error, inputRequired, ...baseOperation } = record.operation;
  if (!TRANSITION_RULES[baseOperation.status].next.includes(state.status)) {
    throw new Error(`Operation ${baseOperation.id} cannot go from ${baseOperation.status} to ${state.status}.`);
  }
  const now = new Date();
  const operation = {
    ...baseOperation,
    effect: TRANSITION_RULES[state.status].effect,
    ...state,
    updatedAt: now.toISOString(),
  };
  if (isTerminal(operation)) {
    operation.retainUntil = computeRetainUntil(
      now,
      Math.max(record.replayWindowSeconds, config.limits.replayWindowSeconds),
    );
  }
  const nextRecord = { ...record, operation };
  // Only a queued Operation needs `transfer`, so discard the sealed values in every other status. Only an
  // unfinished one needs `staged`.
  if (nextRecord.privateInputs && state.status !== "queued")
    nextRecord.privateInputs = {
      ...nextRecord.privateInputs,
      transfer: undefined,
      staged: isTerminal(operation) ? undefined : nextRecord.privateInputs.staged,
    };
  store.operations.save(nextRecord);
  return nextRecord;
}

export function computeRetainUntil(startTime: Date, windowSeconds: number): string {
  return new Date(startTime.getTime() + windowSeconds * 1000).toISOString();
}
