import * as z from "zod";
import { mapValues } from "../../json";
import type { HostContext } from "../context";
import { ApiError } from "../errors";
import { createProblemResponse, type HttpResponse } from "../http/response";
import type { ApiRequest } from "../http/request";
import { createRouter, type Router } from "../http/router";
import type { LoginAttempts } from "../login-attempts";
import type { OperationRunner } from "../operations/runner";
import type { Caller, Principals } from "../principals";
import type { Paginator } from "./paginator";

export interface ApiCall {
  readonly request: ApiRequest;
  readonly principal: Caller;
  /** The `:id` path parameter. */
  readonly id: string;
}
export type Handler = (call: ApiCall) => HttpResponse | Promise<HttpResponse>;

/** The routes, public documents and error format of one API version. */
export interface ApiSurface {
  /** The path prefix of the routes. Every request under it requires a bearer token. */
  readonly root: string;
  /** Documents that require no authentication, keyed by path. */
  readonly publicDocuments: Record<string, (origin: string) => HttpResponse>;
  readonly route: Router<Handler>;
  readonly createErrorResponse: (error: ApiError) => HttpResponse;
}

export const EmptyQuery = z.strictObject({});

/** The wire format of one protocol. */
export interface Dispatcher {
  respond(request: ApiRequest): Promise<HttpResponse>;
  createErrorResponse(request: ApiRequest, error: ApiError): HttpResponse;
}

/** The parts of the Host that route handlers use. */
export interface ApiServices {
  readonly context: HostContext;
  readonly principals: Principals;
  readonly runner: OperationRunner;
  readonly paginator: Paginator;
  readonly logins: LoginAttempts;
}

/** Dispatches each request to the surface whose `root` is a prefix of the request's path. */
export class ApiDispatcher implements Dispatcher {
  private readonly routeDocument: Router<(origin: string) => HttpResponse>;

  constructor(
    private readonly surfaces: readonly ApiSurface[],
    private readonly principals: Principals,
  ) {
    const documents = Object.fromEntries(surfaces.flatMap((surface) => Object.entries(surface.publicDocuments)));
    this.routeDocument = createRouter(
      "",
      mapValues(documents, (GET) => ({ GET })),
    );
  }

  async respond(request: ApiRequest): Promise<HttpResponse> {
    try {
      return await this.handle(request);
    } catch (cause) {
      if (cause instanceof ApiError) return this.createErrorResponse(request, cause);
      throw cause;
    }
  }

  /** Formats `error` for the request's surface, or as a Problem document if no surface matches. */
  createErrorResponse(request: ApiRequest, error: ApiError): HttpResponse {
    return (this.findSurface(request)?.createErrorResponse ?? createProblemResponse)(error);
  }

  private handle(request: ApiRequest): HttpResponse | Promise<HttpResponse> {
    const origin = request.getOrigin();
    const surface = this.findSurface(request);
    if (!surface) {
      const { handler } = this.routeDocument(request);
      request.parseQuery(EmptyQuery);
      return handler(origin);
    }
    const principal = this.principals.authenticate(request.getHeader("Authorization"));
    const { handler, id } = surface.route(request);
    if (request.method !== "POST" && request.method !== "PUT") request.assertNoBody();
    return handler({ request, principal, id });
  }

  private findSurface({ path }: ApiRequest): ApiSurface | undefined {
    return this.surfaces.find(({ root }) => path.startsWith(`${root}/`));
  }
}
