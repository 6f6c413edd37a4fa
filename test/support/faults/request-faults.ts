import { setTimeout as sleep } from "node:timers/promises";
import type { Dispatcher } from "../../../src/local-host/api/dispatcher";
import { ApiError, type ErrorCode } from "../../../src/local-host/errors";
import type { ApiRequest } from "../../../src/local-host/http/request";
import { createResponse, type HttpResponse } from "../../../src/local-host/http/response";
import type { Middleware } from "../../../src/local-host/types";
import { toObservedRequest, type ObservedRequest } from "./observed-request";
import { FaultRules, type RepeatOptions } from "./rules";

export interface RequestMatch extends RepeatOptions {
  method?: string;
  /** A substring of the request path, or a regular expression that matches it. */
  path?: string | RegExp;
  when?: (request: ObservedRequest) => boolean;
}

/** An error code, which is sent in the format of the protocol, or a problem document, which is sent as it is. */
export type InjectedProblem = ErrorCode | { type: string; status: number; title: string; detail?: string };

export interface RejectionOptions {
  detail?: string;
  retryAfterSeconds?: number;
}

export type RequestObserver = (request: ObservedRequest) => void;

/** Middleware between the HTTP server and `ApiDispatcher` that injects request faults and latency. */
export class RequestFaults {
  latencyMs: number;
  private readonly onRequest: RequestObserver | undefined;
  private readonly rules = new FaultRules<ObservedRequest, Middleware>();

  constructor(options: { latencyMs?: number; onRequest?: RequestObserver }) {
    this.latencyMs = options.latencyMs ?? 0;
    this.onRequest = options.onRequest;
  }

  readonly middleware: Middleware = async (request, dispatcher) => {
    const observedRequest = this.onRequest || !this.rules.isEmpty ? toObservedRequest(request) : undefined;
    if (observedRequest) this.onRequest?.(observedRequest);
    const fault = observedRequest && this.rules.take(observedRequest);
    const response = await (fault ? fault(request, dispatcher) : dispatcher.respond(request));
    if (this.latencyMs > 0) await sleep(this.latencyMs, undefined, { ref: false });
    return response;
  };

  loseResponse(match: RequestMatch, replacement?: InjectedProblem): void {
    this.add(match, async (request, dispatcher) => {
      await dispatcher.respond(request);
      return replacement && createInjectedResponse(request, dispatcher, replacement);
    });
  }

  delay(match: RequestMatch, ms: number): void {
    this.add(match, async (request, dispatcher) => {
      const response = await dispatcher.respond(request);
      return sleep(ms, response, { ref: false });
    });
  }

  rejectRequest(match: RequestMatch, code: InjectedProblem, options?: RejectionOptions): void {
    this.add(match, (request, dispatcher) => createInjectedResponse(request, dispatcher, code, options));
  }

  clear(): void {
    this.rules.clear();
  }

  private add({ method, path = "", when, times }: RequestMatch, fault: Middleware): void {
    const matchesRequest = (request: ObservedRequest): boolean =>
      (method ?? request.method) === request.method &&
      (typeof path === "string" ? request.path.includes(path) : request.path.search(path) >= 0) &&
      (when?.(request) ?? true);
    this.rules.add({ times }, matchesRequest, fault);
  }
}

function createInjectedResponse(
  request: ApiRequest,
  dispatcher: Dispatcher,
  problem: InjectedProblem,
  { detail, retryAfterSeconds }: RejectionOptions = {},
): HttpResponse {
  const seconds = retryAfterSeconds ?? (problem === "rate_limited" ? 1 : undefined);
  const headers: Record<string, string> = seconds === undefined ? {} : { "Retry-After": String(seconds) };
  return typeof problem === "string"
    ? dispatcher.createErrorResponse(request, new ApiError(problem, detail ?? "A fault was injected.", { headers }))
    : createResponse(problem.status, "application/problem+json", JSON.stringify({ detail, ...problem }), headers);
}
