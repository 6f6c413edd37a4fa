// The context, result and error types that all lifecycle steps share.
import type { ApiVersion } from "../../schemas/grammar";
import type { RequestError } from "../client/errors";
import type { HostClient } from "../client/host-client";
import type { Operation, Phase, Resource } from "../client/model";
import type { JsonObject } from "../json";

export interface LifecycleContext {
  host: HostClient;
  /** Aborts every wait, on either a timeout or an interrupt. */
  signal: AbortSignal;
  notify: (notice: LifecycleWarning) => void;
  /** Diagnoses a dependency conflict with other Resources. It never throws. */
  diagnoseConflict?: () => Promise<ConflictStatus>;
}

/** Whether waiting will resolve a conflict. It is `blocked` if that requires a change that has not been started. */
export type ConflictStatus = "transient" | "blocked" | "permanent" | "unknown";

/** The fields of a Resource that are recorded in Terraform state. */
export interface TrackedResource {
  uid: string;
  space: string;
  name: string;
  generation: number;
  phase: string;
  /** The origin of the Host from which the Resource was last read. */
  host: string | undefined;
  /** The protocol through which the Resource was created or imported, as `toStoredApi` returns it. */
  api: ApiVersion | undefined;
  /** The name is known to be configured and not generated, so another create would get `name_conflict`. */
  hasFixedName: boolean;
  lastOperation: string | undefined;
}

export interface CompletionOptions {
  privateInputs: Record<string, string> | undefined;
  /** The expected value at each JSON Pointer into `observed`. */
  waitFor: JsonObject;
}

/** The result of a mutation that the Host accepted. It must be saved even if there is a `failure`. */
export interface MutationResult {
  uid: string;
  /** The Operation's generation, never that of a later read, because state pairs it with the spec that was sent. */
  generation: number;
  lastOperation: string;
  phase: Phase;
  /** The most recent read of the Resource after the Operation succeeded. */
  observation?: Resource;
  failure?: unknown;
}

/** The fields of a journal entry that diagnostics display. */
export interface PreviousCreate {
  key: string;
  space: string;
  name: string;
  uid: string | undefined;
  /** The name of a Resource that references the created Resource. */
  referrer?: string;
  /** The Host returns 404 for the UID, but its deletion could not be confirmed. */
  hidden?: true;
}

/** Why a create can neither resume a previous create nor create a new Resource. */
export type RecoveryBlockReason =
  "maybe_saved" | "maybe_foreign" | "other_endpoint" | "interchangeable" | "changed" | "hidden" | "unverifiable";

export type LifecycleErrorReason =
  | { kind: "operation_failed"; operation: Operation }
  | { kind: "inputs_needed"; operation: Operation }
  | { kind: "status_not_understood"; operation: Operation }
  | { kind: "operation_expired"; operationId: string }
  /** Polling stopped before the Operation finished. The error's `cause` is the reason. */
  | { kind: "unfinished"; operation: Operation }
  /** The Host returned `lastError` until the retries were aborted. The error's `cause` is the abort reason. */
  | { kind: "still_refused"; lastError: RequestError }
  /** The wait was aborted while `existingResource`, which has the requested name, was being deleted. */
  | { kind: "name_not_released"; existingResource: Resource }
  | { kind: "not_ready"; unmetPointers: string[] }
  | { kind: "changed_elsewhere"; generation: number }
  | { kind: "phase_not_understood"; phase: string }
  | { kind: "absence_unproven"; recordedHost: string | undefined }
  /** `isFromPreviousRun` is true if the journal has an entry for the create of `existingResource`. */
  | { kind: "name_taken"; existingResource: Resource | undefined; isFromPreviousRun: boolean }
  /** The request may have been accepted. For a create, `key` identifies its journal entry. */
  | { kind: "outcome_unknown"; key?: string; existingResource?: Resource | undefined }
  /** `repeated` is true if the same entries have already blocked another create in this provider process. */
  | { kind: "recovery_blocked"; blockReason: RecoveryBlockReason; creates: PreviousCreate[]; repeated: boolean }
  /** An entry that should be resumed cannot be claimed, because `directory` is not writable. */
  | { kind: "journal_unwritable"; directory: string }
  | { kind: "resumed_elsewhere"; uid: string };

export class LifecycleError extends Error {
  override readonly name = "LifecycleError";

  constructor(
    readonly reason: LifecycleErrorReason,
    cause?: unknown,
  ) {
    super(reason.kind, { cause });
  }
}

export function hasReason<Kind extends LifecycleErrorReason["kind"]>(
  error: unknown,
  kind: Kind,
): error is LifecycleError & { reason: { kind: Kind } } {
  return error instanceof LifecycleError && error.reason.kind === kind;
}

export type LifecycleWarning =
  | { kind: "journal_unwritable"; directory: string; code: string }
  /** The Resource is treated as deleted on the basis of a 404 rather than a 410. */
  | { kind: "absent"; resource: Pick<TrackedResource, "uid" | "space" | "name"> }
  /** A live read failed with `error`, so the Resource is what the Host had recorded. */
  | { kind: "target_unreachable"; resource: Resource; error: RequestError }
  | { kind: "private_inputs_unverified"; resource: Resource };
