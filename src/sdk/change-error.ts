import type { Operation } from "../client/model";
import { LifecycleError } from "../lifecycle/context";

/** A mutation failed and may have had an effect. A rejected request, which has no effect, is a `HostError` instead. */
export class ChangeError extends Error {
  override readonly name = "ChangeError";
  /** The reason, for example `operation_failed`, `not_ready` or `outcome_unknown`. */
  readonly code: string;
  readonly operation: Operation | undefined;

  constructor(
    failure: unknown,
    /** The UID of the Resource. For a create, it is undefined until the Host has accepted the request. */
    readonly uid: string | undefined,
  ) {
    const { reason, cause } =
      failure instanceof LifecycleError ? failure : { reason: { kind: "unfinished" }, cause: failure };
    const operation = "operation" in reason ? reason.operation : undefined;
    const lastError = "lastError" in reason ? reason.lastError : undefined;
    const error = operation?.error && `${operation.error.code}: ${operation.error.message}`;
    const detail = [error, lastError?.message, (cause as Error | undefined)?.message].filter(Boolean).join(" ");
    super(`The change${uid ? ` of ${uid}` : ""} ended with ${reason.kind}. ${detail}`.trim(), { cause });
    this.code = reason.kind;
    this.operation = operation;
  }
}
