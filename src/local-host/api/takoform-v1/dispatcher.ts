import { ApiError } from "../../errors";
import type { ApiRequest } from "../../http/request";
import type { HttpResponse } from "../../http/response";
import { createRouter } from "../../http/router";
import type { ApiServices, Dispatcher } from "../dispatcher";
import { createDiscoveryRoutes } from "./discovery";
import { createLoginRoutes } from "./login";
import { createLoginPageRoutes } from "./login-page";
import { createOperationRoutes } from "./operations";
import { createProblemResponse } from "./problems";
import { createResourceRoutes } from "./resources";
import { getPrincipalId, type Route } from "./route-table";
import { createSettlementRoutes } from "./settlement";

export function createTakoformV1Dispatcher(services: ApiServices): Dispatcher {
  const { config } = services.context;
  const findRoute = createRouter<Route>("", {
    ...createResourceRoutes(services),
    ...createOperationRoutes(services),
    ...createDiscoveryRoutes(services),
    ...(config.capabilities.login && { ...createLoginRoutes(services), ...createLoginPageRoutes(services) }),
    ...(config.capabilities.offerings && createSettlementRoutes(services)),
  });

  /** Checks the Host header, the body's size, the route and the token, in that order. */
  function handleRequest(request: ApiRequest): HttpResponse | Promise<HttpResponse> {
    request.getOrigin();
    request.requireBytes();
    const { handler, ...parameters } = findRoute(request);
    const assertBodyAllowed = (): void => {
      if (request.method !== "POST" && request.method !== "PUT") request.assertNoBody();
    };
    if ("public" in handler) {
      assertBodyAllowed();
      return handler.public({ request, ...parameters });
    }
    const caller = services.principals.authenticate(request.getHeader("Authorization"));
    assertBodyAllowed();
    return handler({ request, principal: { ...caller, spaces: [getPrincipalId(caller)] }, ...parameters });
  }

  const createErrorResponse: Dispatcher["createErrorResponse"] = (_, error) =>
    createProblemResponse(error, !config.minimalResponses);
  return {
    createErrorResponse,
    respond: (request) =>
      Promise.try(handleRequest, request).catch((cause: unknown) => {
        if (cause instanceof ApiError) return createErrorResponse(request, cause);
        throw cause;
      }),
  };
}
