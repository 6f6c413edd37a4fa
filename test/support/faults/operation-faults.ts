import type { Action, Operation, Resource } from "../../../schemas/host-api-v2";
import { BackendFailure, UnknownOutcomeError } from "../../../src/local-host/backends/backend";
import type { Checkpoint, Stage } from "../../../src/local-host/operations/runner";
import { UNREADABLE_SEALED_VALUE } from "../../../src/local-host/operations/secrets";
import type { PrivateInputRecord } from "../../../src/local-host/storage/operations";
import type { Store } from "../../../src/local-host/storage/store";
import { FaultRules, type RepeatOptions } from "./rules";

export interface OperationMatch extends RepeatOptions {
  action?: Action;
  /** The Resource's name. */
  name?: string;
  form?: string;
}

export interface FailureOptions {
  /** With `partial` or `unknown` (Takoform v1 only), the backend call completes before the Operation fails. */
  effect?: "none" | "partial" | "unknown";
  code?: string;
  message?: string;
}

export interface Hold {
  /** Resolves with the first Operation that is paused. */
  readonly reached: Promise<Operation>;
  /** Resumes all paused Operations and disables the hold. */
  readonly release: () => void;
}

interface CheckpointEvent {
  stage: Stage;
  operation: Operation;
  resource: Resource;
}
type OperationFault = (operation: Operation) => Promise<void> | void;

/** Injects faults at the checkpoints of `OperationRunner`. */
export class OperationFaults {
  private readonly rules = new FaultRules<CheckpointEvent, OperationFault>();
  private readonly releases: (() => void)[] = [];

  constructor(private readonly getStore: () => Store) {}

  readonly checkpoint: Checkpoint = (stage, operation, resource) =>
    this.rules.take({ stage, operation, resource })?.(operation);

  fail(
    match: OperationMatch,
    { effect = "none", code = "backend_failed", message = "A fault was injected." }: FailureOptions = {},
  ): void {
    this.add(match, effect === "none" ? "dispatched" : "applied", () => {
      throw new BackendFailure(code, message, effect);
    });
  }

  hold(match: OperationMatch, stage: Stage = "dispatched"): Hold {
    return this.addHold(match, stage, (released) => released);
  }

  injectUnknownOutcome(match: OperationMatch): Hold {
    return this.addHold(match, "applied", (released) => Promise.reject(new UnknownOutcomeError(released)));
  }

  expireSecrets(match: OperationMatch): void {
    const hasSecrets = ({ id }: Operation): boolean => this.getStore().operations.get(id)?.privateInputs !== undefined;
    this.add(match, "queued", ({ id }) => this.updatePrivateInputs(id, { transfer: undefined }), hasSecrets);
  }

  dropComparison(operationId: string): void {
    this.updatePrivateInputs(operationId, { comparison: UNREADABLE_SEALED_VALUE });
  }

  clear(): void {
    this.rules.clear();
    for (const releaseHold of this.releases.splice(0)) releaseHold();
  }

  private updatePrivateInputs(id: string, change: Partial<PrivateInputRecord>): void {
    const record = this.getStore().operations.get(id);
    if (!record?.privateInputs) throw new Error(`There is no Operation ${id} with private inputs.`);
    this.getStore().operations.save({ ...record, privateInputs: { ...record.privateInputs, ...change } });
  }

  private addHold(match: OperationMatch, stage: Stage, onReached: (released: Promise<void>) => Promise<void>): Hold {
    const { promise: reached, resolve: resolveReached } = Promise.withResolvers<Operation>();
    const { promise: released, resolve: resolveReleased } = Promise.withResolvers<void>();
    let isActive = true;
    const releaseHold = (): void => {
      isActive = false;
      resolveReleased();
    };
    const injectFault: OperationFault = (operation) => {
      resolveReached(operation);
      return onReached(released);
    };
    this.add(match, stage, injectFault, () => isActive);
    this.releases.push(releaseHold);
    return { reached, release: releaseHold };
  }

  private add(
    match: OperationMatch,
    targetStage: Stage,
    injectFault: OperationFault,
    predicate?: (operation: Operation) => boolean,
  ): void {
    const matchesEvent = ({ stage, operation, resource }: CheckpointEvent): boolean =>
      stage === targetStage &&
      (match.action ?? operation.action) === operation.action &&
      (match.name ?? resource.name) === resource.name &&
      (match.form ?? resource.form) === resource.form &&
      (predicate?.(operation) ?? true);
    this.rules.add(match, matchesEvent, injectFault);
  }
}
