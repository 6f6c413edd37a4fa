import * as z from "zod";
import { CreateResource, UpdateResource } from "../../../../schemas/takoform-v1";
import { stringifyJson } from "../../../json";
import { ApiError } from "../../errors";
import { createJsonResponse, type HttpResponse } from "../../http/response";
import { acceptChange, acceptUnchangedUpdate } from "../../operations/acceptance";
import type { Change } from "../../operations/admission";
import { requireResource } from "../../operations/authorization";
import { refreshResource } from "../../operations/refresh";
import { listFormsProviding } from "../../operations/support";
import { parseResource } from "../../storage/resources";
import { EmptyQuery, type ApiCall, type ApiServices } from "../dispatcher";
import { identifier, parseIdempotencyKey, parsePathId } from "../parameters";
import { PageQuery, clientReference, exactUrl, parseBody, parseExpectedGeneration } from "./parameters";
import { toOperation, toResource } from "./representations";
import { API_ROOT, getPrincipalId, type RouteTable } from "./route-table";

const ReadQuery = z.strictObject({ refresh: z.enum(["true", "false"]).optional() });
const ListQuery = PageQuery.extend({
  name: identifier,
  clientReference,
  form: exactUrl,
  interface: exactUrl,
  phase: z.enum(["pending", "idle", "deleting", "error"]),
  references: identifier,
}).partial();
const SettlementListQuery = ListQuery.extend({ allowanceId: identifier.optional() });

export function createResourceRoutes({ context, runner, paginator }: ApiServices): RouteTable {
  const { store } = context;
  const isSettlementEnabled = context.config.capabilities.offerings;

  function listResources(call: ApiCall): HttpResponse {
    const query = call.request.parseQuery(isSettlementEnabled ? SettlementListQuery : ListQuery);
    const confirmedForms = query.interface === undefined ? undefined : listFormsProviding(context, query.interface);
    return paginator.getPage(call, query, (after, count) =>
      store.resources
        .list({ ...query, confirmedForms, spaces: call.principal.spaces }, after, count)
        .map((stored) => ({ id: stored.uid, text: stringifyJson(toResource(context, parseResource(stored))) })),
    );
  }

  async function readResource(call: ApiCall): Promise<HttpResponse> {
    const { refresh } = call.request.parseQuery(ReadQuery);
    const resource = parseResource(requireResource(store, call.principal, parsePathId(call)));
    return createJsonResponse(
      toResource(context, refresh === "true" ? await refreshResource(context, resource) : resource),
    );
  }

  async function createResource(call: ApiCall): Promise<HttpResponse> {
    const { request, principal } = call;
    const key = parseIdempotencyKey(request);
    const input = { ...parseBody(request, CreateResource), space: getPrincipalId(principal) };
    // A replay is valid even if Settlement was enabled or disabled after the original request.
    if (isSettlementEnabled !== !!input.settlement && !store.operations.findByKey(principal.name, key)) {
      const rule = isSettlementEnabled
        ? "has Settlement, so settlement is required"
        : "has no Settlement, so settlement is not allowed";
      throw new ApiError("invalid_request", `This Host ${rule}.`);
    }
    await context.backends.get(input.form)?.prepare?.();
    return submitChange(call, key, { action: "create", input });
  }

  function updateResource(call: ApiCall): HttpResponse | Promise<HttpResponse> {
    const { request, principal } = call;
    const { key, ...target } = parseMutationTarget(call);
    const change = { action: "update", ...target, input: parseBody(request, UpdateResource) } as const;
    requireResource(store, principal, target.uid);
    if (acceptUnchangedUpdate(context, principal, key, change)) return { status: 204, headers: {}, body: "" };
    return submitChange(call, key, change);
  }

  function deleteResource(call: ApiCall): Promise<HttpResponse> {
    call.request.parseQuery(EmptyQuery);
    const { key, ...target } = parseMutationTarget(call);
    // Only the key of its own delete can be replayed after a Resource has been deleted.
    const original = store.operations.findByKey(call.principal.name, key)?.operation;
    if (original?.action !== "delete" || original.resourceUid !== target.uid)
      requireResource(store, call.principal, target.uid);
    return submitChange(call, key, { action: "delete", ...target });
  }

  async function submitChange({ principal }: ApiCall, key: string, change: Change): Promise<HttpResponse> {
    const operation = toOperation(await runner.start(acceptChange(context, principal, key, change)));
    if (operation.status !== "pending") return createJsonResponse(operation);
    return createJsonResponse(operation, 202, { "Retry-After": "1" });
  }

  return {
    [`${API_ROOT}/resources/:id`]: { GET: readResource, PUT: updateResource, DELETE: deleteResource },
    [`${API_ROOT}/resources`]: { GET: listResources, POST: createResource },
  };
}

export function parseMutationTarget(call: ApiCall): { key: string; uid: string; expectedGeneration: number } {
  const { request } = call;
  return {
    uid: parsePathId(call),
    key: parseIdempotencyKey(request),
    expectedGeneration: parseExpectedGeneration(request),
  };
}
