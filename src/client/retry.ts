import type { Clock } from "../http/clock";
import { RequestError, type RetryPolicy } from "./errors";

export interface RequestOptions {
  signal?: AbortSignal;
  /** Retries of transient errors: `briefly` (default) limits attempts; `patiently` retries until `signal` aborts. */
  retry?: RetryPolicy;
}

export const MAX_LIMITED_ATTEMPTS = 5;
const MIN_POLL_MS = 1_000;
const MAX_POLL_MS = 10_000;
const MAX_BACKOFF_MS = 10_000;
/** The total time for which a read is retried, including Retry-After delays, unless `retry` is `patiently`. */
const READ_RETRY_BUDGET_MS = 60_000;
const MIN_FAILURE_TTL_MS = 30_000;

/** Returns the delay in ms after attempt number `attempt`: exponential backoff with jitter, at least `retryAfterMs`. */
export function getRetryDelay(attempt: number, retryAfterMs = 0, random: () => number = Math.random): number {
  return Math.max(retryAfterMs, (0.5 + random() / 2) * Math.min(MAX_BACKOFF_MS, 125 * 2 ** attempt));
}

/** Returns the polling interval in ms. It grows with `elapsedMs`, so polling adds about 10% to a long Operation. */
export function getPollDelay(elapsedMs: number, retryAfterMs = 0): number {
  return Math.max(retryAfterMs, MIN_POLL_MS, Math.min(MAX_POLL_MS, elapsedMs / 10));
}

/** Calls `send`, which must be idempotent, and retries transient errors according to `retry`. */
export async function retryRead<T>(
  clock: Clock,
  { signal, retry }: RequestOptions,
  send: () => Promise<T>,
): Promise<T> {
  const startedAt = clock.now();
  for (let attempt = 1; ; attempt++) {
    try {
      return await send();
    } catch (error) {
      if (!(error instanceof RequestError) || error.retry === "never" || retry === "never") throw error;
      const delayMs = getRetryDelay(attempt, error.retryAfterMs);
      const hasAttemptsLeft = error.status === 429 || attempt < MAX_LIMITED_ATTEMPTS;
      const isWithinBudget = hasAttemptsLeft && clock.now() + delayMs - startedAt <= READ_RETRY_BUDGET_MS;
      if (!isWithinBudget && !(retry === "patiently" && error.retry === "patiently")) throw error;
      await clock.sleep(delayMs, signal);
    }
  }
}

/** Returns when a cached failure expires. Caching keeps reads from each having to wait for an unavailable Host. */
export function getFailureExpiry(startedAt: number, failedAt: number): number {
  return failedAt + Math.max(MIN_FAILURE_TTL_MS, 5 * (failedAt - startedAt));
}

/** Memoizes `load` by key. A success is cached permanently, and a failure until `getFailureExpiry`. */
export function createCachedLoader<T>(clock: Clock, load: (key: string) => Promise<T>): (key?: string) => Promise<T> {
  const cache = new Map<string, { result: Promise<T>; expiresAt: number }>();
  return (key = "") => {
    const cached = cache.get(key);
    if (cached && clock.now() < cached.expiresAt) return cached.result;
    const startedAt = clock.now();
    const entry = { result: load(key), expiresAt: Infinity };
    entry.result.catch(() => (entry.expiresAt = getFailureExpiry(startedAt, clock.now())));
    cache.set(key, entry);
    return entry.result;
  };
}
