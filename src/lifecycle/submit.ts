// Submits one mutation, replaying the same idempotency key and body until the Host accepts or rejects it.
import { randomUUID } from "node:crypto";
import type { Action, MutationOptions, Progress } from "../client/model";
import { runWithTimeout } from "../http/clock";
import { HostError, RequestError, hasCode } from "../client/errors";
import { MAX_LIMITED_ATTEMPTS, getRetryDelay } from "../client/retry";
import { ConflictRetry } from "./conflict-retry";
import { readOperation } from "./poll-operation";
import { LifecycleError, type LifecycleContext } from "./context";

/** After an interrupt, an in-flight request has this long to return its UID. */
const INTERRUPT_GRACE_MS = 1_000;
const CONFLICT_BACKOFF_STEPS = 4;
const MAX_WINDOW_MARGIN_MS = 60_000;

export interface AcceptedMutation extends Progress {
  /** The Host recognized the key, but could no longer compare the private inputs with those of the first request. */
  unverified?: true;
}

export interface Submission<Result = Progress> {
  action: Action;
  /** The idempotency key; random by default. With one derived from the body, a re-create gets the old Operation. */
  key?: string;
  /** The time after which `key` must not be replayed. It is set if an earlier process may have sent `key`. */
  replayUntil?: number;
  /** If true, a `dependency_conflict` with an unknown cause is retried until the signal aborts. */
  waitForDependents?: boolean;
  /** Called after each `resource_busy` response. It may throw to stop the retries. */
  onBusy?(): Promise<void>;
  send(options: MutationOptions): Promise<Result>;
}

/** Returns the end of the replay window, less a margin so that the last replay arrives before the key expires. */
export function getReplayDeadline(sentAt: number, replayWindowSeconds: number): number {
  const windowMs = replayWindowSeconds * 1000;
  return sentAt + windowMs - Math.min(windowMs / 10, MAX_WINDOW_MARGIN_MS);
}

/** Throws `outcome_unknown` if the Host may have accepted the request. Any other error proves that it did not. */
export async function submitMutation<Result>(
  context: LifecycleContext,
  submission: Submission<Result>,
): Promise<Result | AcceptedMutation> {
  const { host, signal } = context;
  const { clock } = host.connection;
  const { replayWindowSeconds } = (await host.discovery({ signal })).limits;
  const { rejectsInvalidReferences } = await host.getProtocol({ signal });
  const key = submission.key ?? randomUUID();
  let { replayUntil } = submission;
  const conflictRetry = new ConflictRetry(context, submission.waitForDependents === true);

  const toSubmissionError = (cause: unknown): unknown =>
    replayUntil === undefined ? cause : new LifecycleError({ kind: "outcome_unknown" }, cause);
  const shouldRetry = async (error: RequestError, attempt: number): Promise<boolean> => {
    if (hasCode(error, "dependency_conflict")) return conflictRetry.shouldRetry();
    if (hasCode(error, "resource_busy")) {
      // For a create, this code means that a referenced Resource is busy. Diagnose it so that a timeout can name it.
      if (submission.action === "create") await conflictRetry.shouldRetry();
      return true;
    }
    // The error does not say which reference is invalid, so diagnose it before giving up.
    if (rejectsInvalidReferences && hasCode(error, "reference_not_found", "invalid_spec"))
      await context.diagnoseConflict?.();
    return error.retry === "patiently" || (error.retry === "briefly" && attempt < MAX_LIMITED_ATTEMPTS);
  };

  for (let attempt = 1; ; attempt++) {
    if (signal.aborted) throw toSubmissionError(signal.reason);
    const sentAt = clock.now();
    try {
      return await runWithTimeout(clock, { parent: signal, graceMs: INTERRUPT_GRACE_MS }, (signal) =>
        submission.send({ key, signal }),
      );
    } catch (error) {
      if (hasCode(error, "private_inputs_unverifiable") && error.operationId) {
        const originalProgress = await readOperation(context, error.operationId).catch(() => undefined);
        if (originalProgress?.operation.action === submission.action) return { ...originalProgress, unverified: true };
        throw new LifecycleError({ kind: "outcome_unknown" }, error);
      }
      const isRejected = error instanceof HostError && error.retry === "never";
      const isRequestFailure = signal.aborted || error instanceof RequestError;
      if (isRequestFailure && !isRejected && !hasCode(error, "rate_limited"))
        replayUntil ??= getReplayDeadline(sentAt, replayWindowSeconds);
      if (!(error instanceof RequestError) || !(await shouldRetry(error, attempt))) throw toSubmissionError(error);

      // Caps the backoff for a 409: retrying is cheap, and a long delay would overshoot the end of the conflict.
      const delayMs = getRetryDelay(
        error.status === 409 ? Math.min(attempt, CONFLICT_BACKOFF_STEPS) : attempt,
        error.retryAfterMs,
      );
      if (clock.now() + delayMs >= (replayUntil ?? Infinity)) throw toSubmissionError(error);
      try {
        if (hasCode(error, "resource_busy")) await submission.onBusy?.();
        await clock.sleep(delayMs, signal);
      } catch (reason) {
        throw toSubmissionError(
          signal.aborted ? new LifecycleError({ kind: "still_refused", lastError: error }, signal.reason) : reason,
        );
      }
      // Checks the deadline again, because the sleep lasts longer than `delayMs` if the machine is suspended.
      if (clock.now() >= (replayUntil ?? Infinity)) throw toSubmissionError(error);
    }
  }
}
