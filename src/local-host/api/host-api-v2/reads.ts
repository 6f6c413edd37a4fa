import type { HostContext } from "../../context";
import { createJsonResponse, createResponse, type HttpResponse } from "../../http/response";
import { requireOperation, requireResource } from "../../operations/authorization";
import { listAvailableOfferings, getFormSupport } from "../../operations/support";
import { assertSpaceAccess } from "../../principals";
import { serializeResource } from "../../storage/resources";
import type { Paginator } from "../paginator";
import { OfferingsQuery, ResourcesQuery, SupportQuery } from "./parameters";
import { parsePathId } from "../parameters";
import { EmptyQuery, type ApiCall } from "../dispatcher";

export function readSupport(context: HostContext, { request }: ApiCall): HttpResponse {
  return createJsonResponse(getFormSupport(context, request.parseQuery(SupportQuery).form));
}

export function readResource({ store, config }: HostContext, call: ApiCall): HttpResponse {
  call.request.parseQuery(EmptyQuery);
  const resource = requireResource(store, call.principal, parsePathId(call));
  return createResponse(200, "application/json", serializeResource(resource, config.capabilities.offerings));
}

export function readOperation({ store }: HostContext, call: ApiCall): HttpResponse {
  call.request.parseQuery(EmptyQuery);
  return createJsonResponse(requireOperation(store, call.principal, parsePathId(call)).operation);
}

export function listResources({ store, config }: HostContext, paginator: Paginator, call: ApiCall): HttpResponse {
  const query = call.request.parseQuery(ResourcesQuery);
  const { space, name, form } = query;
  if (space) assertSpaceAccess(call.principal, space);
  const filter = { spaces: space ? [space] : call.principal.spaces, name, form };
  return paginator.getPage(call, query, (after, count) =>
    store.resources
      .list(filter, after, count)
      .map((resource) => ({ id: resource.uid, text: serializeResource(resource, config.capabilities.offerings) })),
  );
}

export function listOfferings(context: HostContext, paginator: Paginator, call: ApiCall): HttpResponse {
  const query = call.request.parseQuery(OfferingsQuery);
  assertSpaceAccess(call.principal, query.space);
  return paginator.getSortedPage(call, query, listAvailableOfferings(context, query.form, query.space), ({ id }) => id);
}
