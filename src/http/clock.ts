/** An injectable time source, so that tests can simulate long waits without real delays. */
export interface Clock {
  now(): number;
  /** Rejects with the signal's reason as soon as it aborts. */
  sleep(ms: number, signal?: AbortSignal): Promise<void>;
  /** Calls `callback` after `ms`. Returns a function that cancels the timer. */
  setTimer(ms: number, callback: () => void): () => void;
}

/** The maximum delay of `setTimeout`. Node fires a timer with a larger delay immediately. */
const MAX_TIMER_MS = 2 ** 31 - 1;

export const systemClock: Clock = {
  now: () => Date.now(),
  setTimer(ms, callback) {
    // Adds 1 ms because a timer can fire that much too early, which would violate Retry-After.
    const timer = setTimeout(callback, Math.min(ms + 1, MAX_TIMER_MS));
    return () => clearTimeout(timer);
  },
  sleep(ms, signal) {
    const { promise, resolve } = Promise.withResolvers<void>();
    return raceWithSignal(promise, signal).finally(this.setTimer(ms, resolve));
  },
};

/** Rejects when `signal` aborts. It does not cancel `promise`, which other callers may be awaiting. */
export function raceWithSignal<T>(promise: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (!signal) return promise;
  return new Promise((resolve, reject) => {
    const rejectOnAbort = (): void => reject(signal.reason as Error);
    if (signal.aborted) rejectOnAbort();
    signal.addEventListener("abort", rejectOnAbort, { once: true });
    promise.then(resolve, reject).finally(() => signal.removeEventListener("abort", rejectOnAbort));
  });
}

export class TimeoutError extends Error {
  override readonly name = "TimeoutError";
}

/**
 * Runs `task` with a signal that aborts after `timeoutMs`, or `graceMs` after `parent` aborts.
 * It does not use `AbortSignal.timeout` and `AbortSignal.any`, because they cannot use a virtual `clock`.
 */
export async function runWithTimeout<T>(
  clock: Clock,
  { parent, timeoutMs = Infinity, graceMs = 0 }: { parent?: AbortSignal; timeoutMs?: number; graceMs?: number },
  task: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  parent?.throwIfAborted();
  const controller = new AbortController();
  const timerCancellers = [clock.setTimer(timeoutMs, () => controller.abort(new TimeoutError("The timeout expired.")))];
  const propagateAbort = (): void => controller.abort(parent?.reason);
  const onParentAbort = graceMs
    ? () => void timerCancellers.push(clock.setTimer(graceMs, propagateAbort))
    : propagateAbort;
  parent?.addEventListener("abort", onParentAbort, { once: true });
  try {
    return await task(controller.signal);
  } finally {
    parent?.removeEventListener("abort", onParentAbort);
    for (const cancelTimer of timerCancellers) cancelTimer();
  }
}
