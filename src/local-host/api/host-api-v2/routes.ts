import type { Config } from "../../config";
import type { HostContext } from "../../context";
import { ApiError } from "../../errors";
import { createProblemResponse } from "../../http/response";
import { createRouter } from "../../http/router";
import { createInterfaceSurface } from "../../interfaces/routes";
import { API_ROOT, buildDiscoveryDocuments } from "./discovery";
import { Mutations } from "./mutations";
import type { Paginator } from "../paginator";
import { listOfferings, listResources, readOperation, readResource, readSupport } from "./reads";
import { ApiDispatcher, type ApiServices, type ApiSurface, type Dispatcher, type Handler } from "../dispatcher";

export function createHostApiV2Dispatcher({ context, principals, runner, paginator }: ApiServices): Dispatcher {
  const surfaces = [
    createHostApiV2Surface(context, new Mutations(context, runner), paginator),
    ...context.interfaceApis.map((api) => createInterfaceSurface(context, api)),
  ];
  return new ApiDispatcher(surfaces, principals);
}

/** Creates the routes and public documents of Host API v2. */
function createHostApiV2Surface(context: HostContext, mutations: Mutations, paginator: Paginator): ApiSurface {
  const requireCapability = (capability: keyof Config["capabilities"], handler: Handler): Handler =>
    context.config.capabilities[capability]
      ? handler
      : () =>
          createProblemResponse(
            new ApiError("capability_unavailable", `The capability ${capability} is disabled on this Host.`),
          );

  return {
    root: API_ROOT,
    publicDocuments: buildDiscoveryDocuments(context.config),
    createErrorResponse: createProblemResponse,
    route: createRouter<Handler>(API_ROOT, {
      "/resources/:id": {
        GET: (call) => readResource(context, call),
        PUT: (call) => mutations.update(call),
        DELETE: (call) => mutations.delete(call),
      },
      "/resources": { GET: (call) => listResources(context, paginator, call), POST: (call) => mutations.create(call) },
      "/operations/:id": { GET: (call) => readOperation(context, call) },
      "/operations/:id/private-inputs": {
        PUT: requireCapability("privateInputs", (call) => mutations.replenish(call)),
      },
      "/support": { GET: (call) => readSupport(context, call) },
      "/offerings": { GET: requireCapability("offerings", (call) => listOfferings(context, paginator, call)) },
      "/previews": { POST: requireCapability("previews", (call) => mutations.preview(call)) },
    }),
  };
}
