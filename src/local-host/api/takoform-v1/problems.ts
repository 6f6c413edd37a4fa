import { STATUS_CODES } from "node:http";
import { PROBLEM_STATUS, PROBLEM_TYPE_PREFIX, type Problem, type ProblemName } from "../../../../schemas/takoform-v1";
import { stringifyJson } from "../../../json";
import { ERROR_STATUS, type ApiError, type ErrorCode } from "../../errors";
import { createResponse, type HttpResponse } from "../../http/response";

/** The title of each problem type that the Host sends, and the errors of the engine that it represents. */
const PROBLEM_TYPES: Partial<Record<ProblemName, [title: string, ...codes: ErrorCode[]]>> = {
  "invalid-request": ["Invalid request", "invalid_request", "cursor_expired", "expected_generation_required"],
  unauthenticated: ["Authentication required", "unauthenticated"],
  forbidden: ["Action not permitted", "forbidden"],
  "not-found": ["Not found", "not_found", "gone", "capability_unavailable"],
  "name-conflict": ["Name in use", "name_conflict"],
  "resource-busy": ["Operation in progress", "resource_busy"],
  "dependency-conflict": ["Dependency prevents action", "dependency_conflict"],
  "idempotency-conflict": ["Idempotency conflict", "idempotency_conflict", "private_inputs_unverifiable"],
  "offering-changed": ["Offering revision changed", "offering_changed"],
  "allowance-exhausted": ["Allowance exhausted", "allowance_exhausted"],
  "allowance-state-conflict": ["Allowance status does not permit this", "allowance_state_conflict"],
  "generation-mismatch": ["Generation changed", "generation_conflict"],
  "invalid-spec": ["Invalid content", "invalid_spec", "unsupported_form", "capability_required"],
  "reference-not-found": ["Referenced item not found", "reference_not_found"],
  "rate-limited": ["Too many requests", "rate_limited"],
  "temporarily-unavailable": ["Temporarily unavailable", "temporarily_unavailable"],
};

export function createProblemResponse({ code, message, extras }: ApiError, includeDetail: boolean): HttpResponse {
  const problem: Problem = {
    ...getProblemType(code),
    detail: includeDetail ? message : undefined,
    operationId: extras.operationId,
  };
  return createResponse(problem.status, "application/problem+json", stringifyJson(problem), extras.headers);
}

function getProblemType(code: ErrorCode): Problem {
  for (const [name, [title, ...codes]] of Object.entries(PROBLEM_TYPES))
    if (codes.includes(code))
      return { type: PROBLEM_TYPE_PREFIX + name, title, status: PROBLEM_STATUS[name as ProblemName] };
  const status = ERROR_STATUS[code];
  return { type: "about:blank", title: STATUS_CODES[status] ?? code, status };
}
