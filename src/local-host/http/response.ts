import { STATUS_CODES } from "node:http";
import type { Problem } from "../../../schemas/host-api-v2";
import { stringifyJson } from "../../json";
import { ERROR_STATUS, type ApiError } from "../errors";

export interface HttpResponse<Body = string> {
  status: number;
  headers: Record<string, string>;
  body: Body;
}

export function createResponse<Body>(
  status: number,
  mediaType: string,
  body: Body,
  headers: HttpResponse["headers"] = {},
): HttpResponse<Body> {
  return { status, headers: { "Content-Type": mediaType, ...headers }, body };
}

export function createTextResponse(status: number, text: string, headers?: HttpResponse["headers"]): HttpResponse {
  return createResponse(status, "text/plain; charset=utf-8", `${text}\n`, headers);
}

export function createJsonResponse(value: unknown, status = 200, headers?: HttpResponse["headers"]): HttpResponse {
  return createResponse(status, "application/json", stringifyJson(value), headers);
}

export function createProblemResponse({ code, message, extras: { operationId, headers } }: ApiError): HttpResponse {
  const status = ERROR_STATUS[code];
  const title = STATUS_CODES[status] ?? code;
  const problem: Problem = { type: "about:blank", title, status, code, detail: message, operationId };
  return createResponse(status, "application/problem+json", stringifyJson(problem), headers);
}
