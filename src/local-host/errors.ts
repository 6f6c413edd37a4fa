import { PROBLEM_STATUS } from "../../schemas/host-api-v2";

/** The HTTP status of each error of the engine: the codes of Host API v2, and those that only Takoform v1 needs. */
export const ERROR_STATUS = {
  ...PROBLEM_STATUS,
  reference_not_found: 422,
  allowance_exhausted: 409,
  allowance_state_conflict: 409,
} as const;
export type ErrorCode = keyof typeof ERROR_STATUS;

/** Rejects a request before it has any effect. `detail` is sent to the client, so it must not contain a secret. */
export class ApiError extends Error {
  override readonly name = "ApiError";

  constructor(
    readonly code: ErrorCode,
    detail: string,
    readonly extras: { operationId?: string; headers?: Record<string, string> } = {},
  ) {
    super(detail);
  }
}

export function getErrorMessage(cause: unknown): string {
  return (cause as Error).message;
}

/** The code of a system error, such as `EADDRINUSE`. */
export function getErrorCode(cause: unknown): string | undefined {
  return (cause as NodeJS.ErrnoException).code;
}

const SQLITE_BUSY = 5;

/** Returns whether `cause` is SQLITE_BUSY. Only the low byte is compared, so that extended result codes match too. */
export function isSqliteBusyError(cause: unknown): boolean {
  return (((cause as { errcode?: number }).errcode ?? 0) & 0xff) === SQLITE_BUSY;
}
