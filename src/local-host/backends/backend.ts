import type { Action, Resource } from "../../../schemas/host-api-v2";
import type { JsonObject } from "../../json";

export type Secrets = Record<string, string>;

export interface BackendTask {
  /** The Resource as accepted, with the new spec and generation. */
  readonly resource: Resource;
  /** The Resource's spec with the Form's defaults filled in. */
  readonly spec: JsonObject;
  /** All current private inputs of the Resource, whether sent with this Operation or an earlier one. */
  readonly secrets: Secrets;
}

export interface Observation {
  observed: JsonObject;
  output: JsonObject;
  /** The value of `resource_uri` inputs in the Form's Interfaces. Default: the Resource's public URL. */
  resourceUri?: string;
}

/**
 * Implements a Form. After a crash or an unexpected error the Host runs the same task again, so `apply` and `remove`
 * must be idempotent for one UID. They fail the Operation by throwing a `BackendFailure`.
 */
export interface Backend {
  apply(task: BackendTask): Observation | Promise<Observation>;
  remove?(task: BackendTask): void | Promise<void>;
  /** Reads the live state without changing it. Throws if it cannot. Default: the recorded state is the live state. */
  observe?(resource: Resource): Observation | Promise<Observation>;
  /**
   * Throws an `ApiError` to reject a change before acceptance. Previews call it too, so it must have no side effect.
   */
  admit?(action: Action, resource: Resource): void;
  /** Awaited immediately before a create is accepted or rejected, to allocate what `getInitialOutput` needs. */
  prepare?(): Promise<void>;
  /** Returns the `output` that the Resource has as soon as its create is accepted. */
  getInitialOutput?(resource: Resource): JsonObject;
  /** Called after a create is accepted, before any other request is handled. */
  onAccepted?(resource: Resource): void;
  /** Called in the transaction that records a success, to update the `observed` values of other Resources. */
  onSucceeded?(action: Action, resource: Resource): void;
}

/** The backend call definitely failed. `message` is sent to the client, so it must not contain a secret. */
export class BackendFailure extends Error {
  override readonly name = "BackendFailure";

  constructor(
    readonly code: string,
    message: string,
    readonly effect: "none" | "partial" | "unknown" = "none",
  ) {
    super(message);
  }
}

/** The backend call may or may not have taken effect. The Host retries after `resolved` settles. */
export class UnknownOutcomeError extends Error {
  override readonly name = "UnknownOutcomeError";

  constructor(readonly resolved: Promise<unknown>) {
    super("The backend has not confirmed the outcome.");
  }
}

/** The backend of a Form that has only a definition. The Host stores the Resource and does nothing else. */
export const recordOnlyBackend: Backend = { apply: () => ({ observed: {}, output: {} }) };
