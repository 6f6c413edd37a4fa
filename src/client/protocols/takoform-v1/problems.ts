// Maps the problem types of Takoform v1 to the error codes of the model.
import * as api from "../../../../schemas/takoform-v1";
import { getOwnProperty } from "../../../json";
import type { Secrets } from "../../../secrets/secrets";
import { createForeignResponseError, type ApiResponse } from "../../connection";
import { HostError, type ErrorCode, type RetryPolicy, type TransportError } from "../../errors";

const CODE_BY_PROBLEM_NAME: Record<api.ProblemName, ErrorCode> = {
  "invalid-request": "invalid_request",
  unauthenticated: "unauthenticated",
  "payment-required": "payment_required",
  "payment-failed": "payment_failed",
  forbidden: "forbidden",
  "not-found": "not_found",
  "name-conflict": "name_conflict",
  "resource-busy": "resource_busy",
  "dependency-conflict": "dependency_conflict",
  "idempotency-conflict": "idempotency_conflict",
  "offering-changed": "offering_changed",
  "allowance-exhausted": "allowance_exhausted",
  "allowance-state-conflict": "allowance_state_conflict",
  "generation-mismatch": "generation_conflict",
  "invalid-spec": "invalid_spec",
  "reference-not-found": "reference_not_found",
  "rate-limited": "rate_limited",
  "temporarily-unavailable": "temporarily_unavailable",
};

/**
 * The code of any other problem type, where its status has only one meaning. 404 and 409 are absent: only the
 * specification's own types may show that a Resource is gone or that a conflict can end.
 */
const CODE_BY_STATUS: Record<string, ErrorCode> = {
  401: "unauthenticated",
  405: "method_not_allowed",
  413: "request_too_large",
  415: "unsupported_media_type",
  429: "rate_limited",
  500: "internal_error",
  503: "temporarily_unavailable",
};

const INSUFFICIENT_STORAGE = 507;
const IN_FLIGHT_RETRY_DELAY_MS = 1_000;

/** Converts an unsuccessful response to an error whose text contains none of `secrets`. */
export function parseProblem(response: ApiResponse, secrets: Secrets): HostError | TransportError {
  const { status, retryAfterMs } = response;
  const problem = api.Problem.safeParse(response.json).data;
  if (status < 400 || problem?.status !== status) return createForeignResponseError(response);
  const { type, title, detail = "", operationId } = problem;
  const name = type.startsWith(api.PROBLEM_TYPE_PREFIX) ? type.slice(api.PROBLEM_TYPE_PREFIX.length) : "";
  const standardCode = getOwnProperty(CODE_BY_PROBLEM_NAME, name);
  // A type with the wrong HTTP status is not trusted. In particular, it must not imply that a Resource is deleted.
  if (standardCode && getOwnProperty(api.PROBLEM_STATUS, name) !== status) return createForeignResponseError(response);

  const code = standardCode ?? CODE_BY_STATUS[status] ?? "host_problem";
  // Without `operationId`, the Host may still be processing an earlier request with this idempotency key.
  const mayBeInFlight = code === "idempotency_conflict" && operationId === undefined;
  const typeSuffix = type === "about:blank" ? "" : ` <${type}>`;
  return new HostError(code, {
    status,
    detail: secrets.sanitize(standardCode ? detail : `${title}${typeSuffix}. ${detail}`.trim()),
    operationId,
    retry: mayBeInFlight ? "briefly" : getRetryPolicy(status),
    retryAfterMs: retryAfterMs ?? (mayBeInFlight ? IN_FLIGHT_RETRY_DELAY_MS : undefined),
  });
}

/** A quota is reported as a 4xx or as 507, and waiting does not raise it. */
function getRetryPolicy(status: number): RetryPolicy {
  return status === 408 || status === 429 || (status >= 500 && status !== INSUFFICIENT_STORAGE) ? "patiently" : "never";
}
