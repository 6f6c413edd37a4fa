// Decides how long a mutation is retried while it conflicts with other Resources.
import type { ConflictStatus, LifecycleContext } from "./context";

/** The time, by conflict status, that this apply or another client has to start the change that ends the conflict. */
const RETRY_TIMEOUT_MS = { permanent: 0, blocked: 5_000, unknown: 10_000 };
const MIN_DIAGNOSIS_INTERVAL_MS = 2_000;
const MAX_DIAGNOSIS_INTERVAL_MS = 30_000;

export class ConflictRetry {
  #status: ConflictStatus = "unknown";
  #firstConflictAt: number | undefined;
  #lastDiagnosisAt = -Infinity;
  /**
   * Start of the retry timeout. It is reset whenever the conflict is transient, because the conflict may end between a
   * 409 and the next diagnosis.
   */
  #retryWindowStart: number | undefined;

  constructor(
    private readonly context: LifecycleContext,
    private readonly waitOnUnknownStatus: boolean,
  ) {}

  /** Call it after each 409. It diagnoses the conflict at intervals, and always before it returns false. */
  async shouldRetry(): Promise<boolean> {
    const { clock } = this.context.host.connection;
    const now = clock.now();
    const elapsedMs = now - (this.#firstConflictAt ??= now);
    const intervalMs = Math.min(MAX_DIAGNOSIS_INTERVAL_MS, Math.max(MIN_DIAGNOSIS_INTERVAL_MS, elapsedMs / 10));
    if (now - this.#lastDiagnosisAt >= intervalMs || !this.#isWithinRetryWindow(now)) {
      this.#status = (await this.context.diagnoseConflict?.()) ?? "unknown";
      this.#lastDiagnosisAt = clock.now();
    }
    return this.#isWithinRetryWindow(now);
  }

  #isWithinRetryWindow(now: number): boolean {
    const status = this.#status;
    if (status === "transient" || (status === "unknown" && this.waitOnUnknownStatus)) {
      this.#retryWindowStart = now;
      return true;
    }
    return now - (this.#retryWindowStart ??= now) < RETRY_TIMEOUT_MS[status];
  }
}
