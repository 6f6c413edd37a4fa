import type { ProblemCode } from "../../schemas/host-api-v2";
import type { InterfaceErrorCode } from "../../schemas/interface-api";
import { SettingsError, RequestError, type ResponseInfo } from "../http/errors";

export { RequestError, SettingsError, TransportError, isTransportError } from "../http/errors";
export type { RetryPolicy, TransportErrorCode } from "../http/errors";

/** `host_problem` is a problem type that the Host has defined itself. Its URL and title are in `detail`. */
export type ErrorCode =
  | ProblemCode
  | InterfaceErrorCode
  | "allowance_exhausted"
  | "allowance_state_conflict"
  | "host_problem"
  | "payment_failed"
  | "payment_required"
  | "reference_not_found";

/** The Host returned a well-formed error response. Branch on `code`. */
export class HostError extends RequestError {
  override readonly name = "HostError";
  readonly detail: string | undefined;
  readonly operationId: string | undefined;
  /** The Resources that were found to prevent a create, update or delete, since the Host may not name them. */
  conflictingUids: string[] = [];

  constructor(
    readonly code: ErrorCode | (string & {}),
    response: ResponseInfo & { status: number; detail?: string; operationId?: string },
  ) {
    super(`The Host returned ${response.status} ${code}${response.detail ? `: ${response.detail}` : "."}`, response);
    this.detail = response.detail;
    this.operationId = response.operationId;
  }
}

export function hasCode(error: unknown, ...codes: ErrorCode[]): error is HostError & { code: ErrorCode } {
  return error instanceof HostError && (codes as string[]).includes(error.code);
}

/** A Space is set although the protocol has none, and it differs from the Principal, so the token may be the wrong one. */
export class PrincipalMismatchError extends SettingsError {
  constructor(
    readonly space: string,
    readonly principal: string,
  ) {
    super(
      "space",
      `The Space is ${JSON.stringify(space)}, but the token belongs to the Principal ${JSON.stringify(principal)}.`,
    );
  }
}

export function assertSpaceIsPrincipal(space: string | undefined, principal: string): void {
  if (space !== undefined && space !== principal) throw new PrincipalMismatchError(space, principal);
}
