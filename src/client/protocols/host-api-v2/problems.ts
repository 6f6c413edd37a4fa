import * as api from "../../../../schemas/host-api-v2";
import { getOwnProperty } from "../../../json";
import type { Secrets } from "../../../secrets/secrets";
import { createForeignResponseError, type ApiResponse } from "../../connection";
import { HostError, type TransportError } from "../../errors";

/** Converts an unsuccessful response to an error whose text contains none of `secrets`. */
export function parseProblem(response: ApiResponse, secrets: Secrets): HostError | TransportError {
  const { status, retryAfterMs } = response;
  const problem = api.Problem.safeParse(response.json).data;
  const expectedStatus = problem && getOwnProperty(api.PROBLEM_STATUS, problem.code);
  // A code with the wrong HTTP status is not trusted. In particular, it must not imply that a Resource is deleted.
  if (status < 400 || problem?.status !== status || (expectedStatus ?? status) !== status)
    return createForeignResponseError(response);
  return new HostError(expectedStatus ? problem.code : secrets.sanitize(problem.code), {
    status,
    detail: secrets.sanitize(problem.detail ?? ""),
    operationId: problem.operationId,
    retry: status === 429 || status >= 500 ? "patiently" : "never",
    retryAfterMs,
  });
}
