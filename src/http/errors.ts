// The errors of a request, independent of the API that it belongs to.

/** Whether to retry a request: `never`, `briefly` (limited attempts) or `patiently` (until the caller's deadline). */
export type RetryPolicy = "never" | "briefly" | "patiently";

export interface ResponseInfo {
  status?: number;
  retry?: RetryPolicy;
  retryAfterMs?: number;
}

/** A failed request. The message never contains a token or a private input. */
export abstract class RequestError extends Error {
  readonly status: number | undefined;
  readonly retry: RetryPolicy;
  readonly retryAfterMs: number | undefined;

  constructor(message: string, { status, retry = "never", retryAfterMs }: ResponseInfo) {
    super(message);
    this.status = status;
    this.retry = retry;
    this.retryAfterMs = retryAfterMs;
  }
}

export type TransportErrorCode =
  | "unreachable"
  | "untrusted_certificate"
  | "redirect"
  | "foreign_response"
  | "invalid_response"
  | "response_too_large"
  | "invalid_discovery";

/** No usable response was received. If the request was a mutation, the Host may still have accepted it. */
export class TransportError extends RequestError {
  override readonly name = "TransportError";

  constructor(
    readonly fault: TransportErrorCode,
    message: string,
    response: ResponseInfo = {},
  ) {
    super(message, response);
  }
}

export function isTransportError(
  error: unknown,
  code: TransportErrorCode,
): error is TransportError & { fault: TransportErrorCode } {
  return error instanceof TransportError && error.fault === code;
}

/** A setting is missing or invalid, so no request was sent. The message says how to correct it. */
export class SettingsError extends Error {
  override readonly name = "SettingsError";

  constructor(
    readonly setting:
      | "endpoint"
      | "space"
      | "token"
      | "token_file"
      | "ca_file"
      | "headers"
      | "proxy"
      | "api"
      | "allow_insecure_loopback"
      | "allowance_id"
      | "offering",
    message: string,
    /** The argument or environment variable that the user must change. */
    readonly source: string = setting,
  ) {
    super(message);
  }
}
