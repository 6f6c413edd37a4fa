// Serves the many reads of a refresh from a few list pages. Terraform does not announce the number of reads, so the
// page count is kept proportional to the reads received or expected: a small configuration never lists a large Space.
import type { Resource } from "../client/model";
import { TimeoutError, raceWithSignal, runWithTimeout } from "../http/clock";
import { RequestError } from "../client/errors";
import type { HostClient } from "../client/host-client";
import { getFailureExpiry } from "../client/retry";
import type { LifecycleContext, TrackedResource } from "./context";
import { readLiveResource } from "./live-read";

/** Up to this many reads are sent by UID, because a list would save too few requests to justify its size. */
const MAX_UNBATCHED_READS = 5;
/** While no read is waiting for a page, one page is prefetched per this many reads. */
const READS_PER_PREFETCHED_PAGE = 5;
/**
 * Waiting for a page saves requests but not time. So a read waits only if the estimated number of remaining pages is
 * at most one per this many reads, and at most `MAX_AWAITED_PAGES`.
 */
const READS_PER_AWAITED_PAGE = 3;
const MAX_AWAITED_PAGES = 12;
/** The maximum page size. Listing larger Resources costs more time than the saved round trips. */
const MAX_PAGE_BYTES = 4 * 2 ** 20;
/** The timeout of a page request is this value plus four times the duration of a read by UID. */
const PAGE_TIMEOUT_MS = 1_000;
/** After `n` consecutive failures, a page is retried once `READS_BEFORE_RETRY ** n` reads by UID have succeeded. */
const READS_BEFORE_RETRY = 10;

class SpacePaginator {
  readonly #resourcesByUid = new Map<string, Resource>();
  /** The duration of the most recent read by UID. */
  #directReadMs = 0;
  #readCount = 0;
  #expectedReadCount = 0;
  /** The requested UIDs that are greater than `#lastListedUid`. The Host lists in ascending UID order. */
  #pendingUids: string[] = [];
  #lastListedUid = "";
  #pageCount = 0;
  /** Null once the last page has been fetched, or a page has failed with a non-retryable error. */
  #cursor: string | null | undefined;
  #pageFetch: Promise<void> | undefined;
  /** Set after a page request fails, until one succeeds. No read waits for a page while it is set. */
  #backoff: { failureCount: number; remainingReads: number; until: number } | undefined;

  constructor(
    private readonly host: HostClient,
    private readonly space: string,
  ) {}

  get batchedReadCount(): number {
    return this.#readCount > MAX_UNBATCHED_READS ? this.#readCount : 0;
  }

  /** Prefetches as many pages as `readCount` reads would fetch. */
  async prefetch(readCount: number): Promise<void> {
    const { clock } = this.host.connection;
    const startedAt = clock.now();
    if ((await this.host.getProtocol()).hasLiveReads) return;
    this.#directReadMs ||= clock.now() - startedAt;
    this.#expectedReadCount = readCount;
    this.#prefetchIfDue();
  }

  /** Returns the Resource if a page contains it. Undefined does not prove deletion, as pagination is not a snapshot. */
  async take(uid: string, signal: AbortSignal): Promise<Resource | undefined> {
    this.#readCount++;
    if (uid > this.#lastListedUid && this.#cursor !== null) this.#pendingUids.push(uid);
    while (uid > this.#lastListedUid && this.#shouldAwaitPage()) await raceWithSignal(this.#loadNextPage(), signal);
    this.#prefetchIfDue();
    const resource = this.#resourcesByUid.get(uid);
    this.#resourcesByUid.delete(uid);
    return resource;
  }

  recordDirectRead(durationMs: number): void {
    this.#directReadMs = durationMs;
    if (this.#backoff) this.#backoff.remainingReads--;
  }

  get #estimatedReadCount(): number {
    return Math.max(this.#readCount, this.#expectedReadCount);
  }

  get #isActive(): boolean {
    const { remainingReads = 0, until = 0 } = this.#backoff ?? {};
    const isPaused = remainingReads > 0 || this.host.connection.clock.now() < until;
    return this.#cursor !== null && !isPaused && this.#estimatedReadCount > MAX_UNBATCHED_READS;
  }

  /** Estimates the listed fraction of the Space from the fraction of requested UIDs that pagination has passed. */
  #shouldAwaitPage(): boolean {
    const pendingCount = this.#pendingUids.length;
    const estimatedPagesLeft = (this.#pageCount * (pendingCount + 1)) / (this.#readCount - pendingCount + 1);
    const isWithinPageLimit =
      estimatedPagesLeft <= Math.min(this.#readCount / READS_PER_AWAITED_PAGE, MAX_AWAITED_PAGES);
    return this.#isActive && !this.#backoff && isWithinPageLimit;
  }

  #prefetchIfDue(): void {
    if (this.#isActive && this.#pageCount < this.#estimatedReadCount / READS_PER_PREFETCHED_PAGE)
      void this.#loadNextPage();
  }

  #loadNextPage(): Promise<void> {
    return (this.#pageFetch ??= this.#fetchPage().finally(() => {
      this.#pageFetch = undefined;
      this.#prefetchIfDue();
    }));
  }

  async #fetchPage(): Promise<void> {
    const { host, space } = this;
    try {
      await host.discovery();
      const { items, nextCursor } = await runWithTimeout(
        host.connection.clock,
        { timeoutMs: PAGE_TIMEOUT_MS + 4 * this.#directReadMs },
        (signal) =>
          host.resourcePage(
            { space },
            { cursor: this.#cursor ?? undefined, maxResponseBytes: MAX_PAGE_BYTES, retry: "never", signal },
          ),
      );
      for (const resource of items) this.#resourcesByUid.set(resource.uid, resource);
      this.#pageCount++;
      this.#cursor = nextCursor;
      this.#lastListedUid = items.at(-1)?.uid ?? this.#lastListedUid;
      this.#pendingUids = this.#pendingUids.filter((uid) => uid > this.#lastListedUid);
      this.#backoff = undefined;
    } catch (error) {
      // The error is not propagated, because the fallback reads by UID return the correct result or error.
      if (error instanceof TimeoutError) this.#startBackoff();
      else if (error instanceof RequestError && error.retry !== "never") this.#startBackoff(error.retryAfterMs);
      else this.#cursor = null;
    }
  }

  #startBackoff(retryAfterMs = 0): void {
    const failureCount = (this.#backoff?.failureCount ?? 0) + 1;
    const until = this.host.connection.clock.now() + retryAfterMs;
    this.#backoff = { failureCount, remainingReads: READS_BEFORE_RETRY ** failureCount, until };
  }
}

export class BatchedReader {
  readonly #paginators = new Map<string, SpacePaginator>();
  readonly #invalidatedUids = new Set<string>();
  #cachedFailure: { error: RequestError; until: number } | undefined;

  constructor(private readonly host: HostClient) {}

  /** A list may be stale, so a listed Resource is used only if `matchesState` is true. Otherwise it is read by UID. */
  async read(
    { uid, space }: Pick<TrackedResource, "uid" | "space">,
    matchesState: (listedResource: Resource) => boolean,
    signal: AbortSignal,
  ): Promise<Resource> {
    const { clock } = this.host.connection;
    this.#throwCachedFailure();
    const paginator = this.#getPaginator(space);
    const listedResource = await paginator.take(uid, signal);
    if (listedResource && !this.#invalidatedUids.has(uid) && matchesState(listedResource)) return listedResource;

    const startedAt = clock.now();
    const resource = await this.#cacheFailure(() => this.host.resource(uid, { signal }));
    paginator.recordDirectRead(clock.now() - startedAt);
    return resource;
  }

  /** Reads the state of the execution target, which no list page has. */
  async readLive(context: LifecycleContext, uid: string): Promise<Resource> {
    this.#throwCachedFailure();
    return this.#cacheFailure(() => readLiveResource(context, uid));
  }

  /** Call it before mutating the Resource `uid`. Later reads of it bypass the list pages. */
  invalidate(uid: string): void {
    this.#invalidatedUids.add(uid);
  }

  /** Starts fetching pages for `readCount` future reads. Errors are ignored, because those reads will report them. */
  prefetch(space: string, readCount: number): void {
    this.#getPaginator(space)
      .prefetch(readCount)
      .catch(() => {});
  }

  /** Returns the number of reads in `space` so far, or 0 if it does not exceed `MAX_UNBATCHED_READS`. */
  getReadCount(space: string): number {
    return this.#getPaginator(space).batchedReadCount;
  }

  #throwCachedFailure(): void {
    if (this.#cachedFailure && this.host.connection.clock.now() < this.#cachedFailure.until)
      throw this.#cachedFailure.error;
  }

  /** After an outage the plan has already failed, and every other read would only repeat the same retries. */
  async #cacheFailure(readResource: () => Promise<Resource>): Promise<Resource> {
    const { clock } = this.host.connection;
    const startedAt = clock.now();
    try {
      return await readResource();
    } catch (error) {
      if (error instanceof RequestError && error.retry === "patiently")
        this.#cachedFailure = { error, until: getFailureExpiry(startedAt, clock.now()) };
      throw error;
    }
  }

  #getPaginator(space: string): SpacePaginator {
    return this.#paginators.getOrInsertComputed(space, () => new SpacePaginator(this.host, space));
  }
}
