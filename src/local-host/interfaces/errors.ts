import { randomUUID } from "node:crypto";
import { INTERFACE_ERROR_STATUS, type InterfaceErrorCode } from "../../../schemas/interface-api";
import type { ApiError, ErrorCode } from "../errors";
import { createJsonResponse, createProblemResponse, type HttpResponse } from "../http/response";

/** The Interface API has no error code for an unsupported method, so `method_not_allowed` is reported as not found. */
const INTERFACE_CODE_BY_PROBLEM_CODE: Partial<Record<ErrorCode, InterfaceErrorCode>> = {
  invalid_request: "invalid_argument",
  unauthenticated: "unauthenticated",
  forbidden: "permission_denied",
  not_found: "resource_not_found",
  method_not_allowed: "resource_not_found",
  resource_busy: "resource_busy",
  internal_error: "internal_error",
  temporarily_unavailable: "backend_unavailable",
};

export function createInterfaceErrorResponse(
  code: InterfaceErrorCode,
  message: string,
  headers?: HttpResponse["headers"],
): HttpResponse {
  const retryable = code === "resource_busy" || code === "backend_unavailable";
  const error = { code, message, requestId: randomUUID(), retryable };
  return createJsonResponse({ error }, INTERFACE_ERROR_STATUS[code], headers);
}

export function toInterfaceErrorResponse(apiError: ApiError): HttpResponse {
  const code = INTERFACE_CODE_BY_PROBLEM_CODE[apiError.code];
  return code
    ? createInterfaceErrorResponse(code, apiError.message, apiError.extras.headers)
    : createProblemResponse(apiError);
}
