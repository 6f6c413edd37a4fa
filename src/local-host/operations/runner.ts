import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import type { Operation, Resource } from "../../../schemas/host-api-v2";
import { BackendFailure, UnknownOutcomeError, recordOnlyBackend } from "../backends/backend";
import type { HostContext } from "../context";
import { assertInterfacesResolvable } from "../interfaces/materialize";
import { isTerminal, type OperationRecord } from "../storage/operations";
import {
  failIfUnverifiable,
  dispatchOperation,
  recordFailure,
  startReconciling,
  recordSuccess,
  buildBackendTask,
} from "./steps";
import { getInputRequiredReason } from "./transfer";

const SWEEP_INTERVAL_MS = 1000;
const RETRY_DELAY_MS = 1000;

/**
 * `queued` is before dispatch, `dispatched` is before the backend call, and `applied` is after the backend call
 * succeeds but before the result is stored.
 */
export type Stage = "queued" | "dispatched" | "applied";

/** A hook awaited at each stage. After `queued`, it may throw the same errors as a backend. */
export type Checkpoint = (stage: Stage, operation: Operation, resource: Resource) => Promise<void> | void;

/** Runs accepted Operations to completion in the background, with at most one active run per Operation. */
export class OperationRunner {
  private readonly activeRuns = new Map<string, Promise<void>>();
  private readonly sweepTimer = setInterval(() => this.sweep(), SWEEP_INTERVAL_MS).unref();
  private isStopped = false;

  constructor(
    private readonly context: HostContext,
    private readonly checkpoint: Checkpoint = () => undefined,
  ) {}

  /** Starts the Operation if it is queued, and returns the state of `record` to send in the response. */
  async start(record: OperationRecord): Promise<OperationRecord> {
    if (record.operation.status !== "queued") return record;
    const completion = this.run(record.operation);
    if (!this.context.rules.completesBeforeResponse) return record;
    // An Operation that needs no I/O completes in microtasks, before the next event loop iteration.
    await Promise.race([completion, nextTurn()]);
    return this.getCurrentRecord(record.operation.id) ?? record;
  }

  /** Resolves when the Operation is terminal or its status is `waiting_input`. */
  run({ id }: Operation): Promise<void> {
    const completion =
      this.activeRuns.get(id) ??
      this.advance(id)
        .catch((cause: unknown) => this.logUnexpectedError(id, cause))
        .finally(() => this.activeRuns.delete(id));
    this.activeRuns.set(id, completion);
    return completion;
  }

  /**
   * Deletes Operations whose retention has ended, moves those with expired private inputs to `waiting_input`, and
   * resumes the other unfinished ones, such as those interrupted by a restart.
   */
  sweep(): void {
    const { operations } = this.context.store;
    this.context.store.discardExpired(Date.now());
    for (const record of operations.listUnfinished()) {
      const { operation, privateInputs } = record;
      const isStale =
        operation.status === "queued" && privateInputs && getInputRequiredReason(this.context, privateInputs);
      if (isStale) dispatchOperation(this.context, record);
      else void this.run(operation);
    }
  }

  /** Stops without waiting. Running Operations are left as after a crash, and the next start reconciles them. */
  stop(): void {
    this.isStopped = true;
    clearInterval(this.sweepTimer);
  }

  private async advance(id: string): Promise<void> {
    const { context } = this;
    const initialRecord = this.getCurrentRecord(id);
    if (initialRecord?.operation.status === "queued") {
      await this.checkpoint(
        "queued",
        initialRecord.operation,
        context.store.resources.require(initialRecord.operation.resourceUid),
      );
    }

    let record = this.getCurrentRecord(id);
    if (!record || isTerminal(record.operation)) return;
    if (record.operation.status === "waiting_input") return void failIfUnverifiable(context, record);
    record =
      record.operation.status === "queued"
        ? dispatchOperation(context, record)
        : startReconciling(context, record, "The Host restarted after dispatch and is reconciling the outcome.");
    while (record?.operation.status === "running" || record?.operation.status === "reconciling") {
      await this.invokeBackend(record).catch((cause: unknown) => this.handleBackendError(id, cause));
      record = this.getCurrentRecord(id);
    }
  }

  private async invokeBackend(record: OperationRecord): Promise<void> {
    const { context } = this;
    const { operation } = record;
    const task = buildBackendTask(context, record);
    const backend =
      context.backends.get(task.resource.form) ?? (operation.action === "delete" ? recordOnlyBackend : undefined);
    if (!backend) throw new BackendFailure("backend_unavailable", "The Host no longer supports this Form.");
    if (operation.action !== "delete") assertInterfacesResolvable(context, task.resource);

    await this.checkpoint("dispatched", operation, task.resource);
    if (this.isStopped) return;
    const observation = await (operation.action === "delete" ? backend.remove?.(task) : backend.apply(task));
    await this.checkpoint("applied", operation, task.resource);

    const latestRecord = this.getCurrentRecord(operation.id);
    if (latestRecord)
      recordSuccess(context, latestRecord, task.resource, operation.action === "delete" ? undefined : observation);
  }

  private async handleBackendError(id: string, cause: unknown): Promise<void> {
    const record = this.getCurrentRecord(id);
    if (!record) return;
    if (cause instanceof BackendFailure) return void recordFailure(this.context, record, cause);
    if (!(cause instanceof UnknownOutcomeError)) this.logUnexpectedError(id, cause);
    startReconciling(this.context, record, "The backend has not confirmed the outcome. The Host is retrying.");
    await (cause instanceof UnknownOutcomeError ? cause.resolved : sleep(RETRY_DELAY_MS, undefined, { ref: false }));
  }

  /** Call after every `await`, because the record may have changed. Returns `undefined` after `stop`. */
  private getCurrentRecord(id: string): OperationRecord | undefined {
    return this.isStopped ? undefined : this.context.store.operations.get(id);
  }

  /** Logs only the error's name and stack frames, because a backend's error message may contain a secret. */
  private logUnexpectedError(id: string, cause: unknown): void {
    const { name = "error", stack = "" } = Object(cause) as Partial<Error>;
    const frames = stack.split("\n").filter((line) => line.startsWith("    at "));
    console.error([`Operation ${id} failed with an unexpected ${name}`, ...frames].join("\n"));
  }
}
