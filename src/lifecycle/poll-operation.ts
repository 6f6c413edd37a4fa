// Polls an accepted Operation until it finishes, and then polls the Resource until it is ready.
import { hasCode } from "../client/errors";
import type { Operation, Progress, Resource } from "../client/model";
import { getPollDelay } from "../client/retry";
import { listUnmetConditions } from "../forms/readiness";
import { type JsonObject } from "../json";
import { retryOnceOnNotFound } from "./confirm-deletion";
import {
  LifecycleError,
  hasReason,
  type CompletionOptions,
  type MutationResult,
  type LifecycleContext,
} from "./context";
import { readLiveResource } from "./live-read";

/** How long an unknown status is polled. One from a later API version may be transient, but may also be terminal. */
const UNKNOWN_STATUS_TIMEOUT_MS = 10_000;
const NON_TERMINAL_STATUSES: readonly string[] = ["queued", "running", "waiting_input", "reconciling"];

export async function readOperation(context: LifecycleContext, id: string): Promise<Progress> {
  try {
    return await retryOnceOnNotFound(context, () =>
      context.host.operation(id, { signal: context.signal, retry: "patiently" }),
    );
  } catch (error) {
    throw hasCode(error, "not_found", "gone")
      ? new LifecycleError({ kind: "operation_expired", operationId: id })
      : error;
  }
}

/** Polls the Operation until it succeeds. Throws a `LifecycleError` in every other case. */
export async function waitForOperation(
  context: LifecycleContext,
  accepted: Progress,
  privateInputs?: CompletionOptions["privateInputs"],
): Promise<void> {
  const { clock } = context.host.connection;
  const startedAt = clock.now();
  let { operation, retryAfterMs } = accepted;
  let lastKnownStatusAt = startedAt;
  try {
    while (operation.status !== "succeeded" || operation.effect !== "complete") {
      if (operation.status === "failed") throw new LifecycleError({ kind: "operation_failed", operation });
      if (NON_TERMINAL_STATUSES.includes(operation.status)) lastKnownStatusAt = clock.now();
      if (clock.now() - lastKnownStatusAt >= UNKNOWN_STATUS_TIMEOUT_MS) {
        throw new LifecycleError({ kind: "status_not_understood", operation });
      }
      if (operation.status === "waiting_input") await resendPrivateInputs(context, operation, privateInputs);
      await clock.sleep(getPollDelay(clock.now() - startedAt, retryAfterMs), context.signal);
      ({ operation, retryAfterMs = retryAfterMs } = await readOperation(context, operation.id));
    }
  } catch (error) {
    throw error instanceof LifecycleError ? error : new LifecycleError({ kind: "unfinished", operation }, error);
  }
}

async function resendPrivateInputs(
  { host, signal }: LifecycleContext,
  operation: Operation,
  privateInputs: CompletionOptions["privateInputs"],
): Promise<void> {
  if (!privateInputs) throw new LifecycleError({ kind: "inputs_needed", operation });
  try {
    await host.replenish(operation.id, privateInputs, { signal, retry: "patiently" });
  } catch (error) {
    // `operation_terminal` means that the Operation has just finished. The next poll returns its result.
    if (!hasCode(error, "operation_terminal")) throw error;
  }
}

/** Polls the Resource until it matches `waitFor`. Never throws: an error is returned as `failure`. */
export async function waitUntilReady(
  context: LifecycleContext,
  result: MutationResult,
  waitFor: JsonObject,
  initialObservation?: Resource,
): Promise<MutationResult> {
  const { host, signal } = context;
  const { clock } = host.connection;
  const startedAt = clock.now();
  const readResource = (): Promise<Resource> =>
    retryOnceOnNotFound(context, () => host.resource(result.uid, { signal, retry: "patiently" }));
  // A Host with live reads need not update its record by itself.
  const pollResource = (): Promise<Resource> =>
    retryOnceOnNotFound(context, () => readLiveResource(context, result.uid, "patiently"));
  let observation = initialObservation;
  let unmetPointers: string[] = [];
  try {
    for (observation ??= await readResource(); ; observation = await pollResource()) {
      unmetPointers = listUnmetConditions({ ...observation, generation: result.generation }, waitFor);
      if (unmetPointers.length === 0) return { ...result, observation };
      if (observation.generation > result.generation) {
        throw new LifecycleError({ kind: "changed_elsewhere", generation: observation.generation });
      }
      await clock.sleep(getPollDelay(clock.now() - startedAt), signal);
    }
  } catch (error) {
    const wasWaiting = unmetPointers.length > 0 && !(error instanceof LifecycleError);
    return {
      ...result,
      observation,
      failure: wasWaiting ? new LifecycleError({ kind: "not_ready", unmetPointers }, error) : error,
    };
  }
}

/** Waits for an accepted create or update to succeed and be ready. Never throws: an error is returned as `failure`. */
export async function completeMutation(
  context: LifecycleContext,
  accepted: Progress,
  options: CompletionOptions,
): Promise<MutationResult> {
  const { resourceUid: uid, generation, id: lastOperation } = accepted.operation;
  try {
    await waitForOperation(context, accepted, options.privateInputs);
  } catch (failure) {
    return {
      uid,
      generation,
      lastOperation,
      phase: hasReason(failure, "operation_failed") ? "error" : "pending",
      failure,
    };
  }
  return waitUntilReady(context, { uid, generation, lastOperation, phase: "idle" }, options.waitFor);
}
