import * as z from "zod";
import { stringifyJson } from "../../../json";
import { createJsonResponse } from "../../http/response";
import { requireOperation } from "../../operations/authorization";
import { getSortKey } from "../../storage/operations";
import { EmptyQuery, type ApiServices } from "../dispatcher";
import { identifier, parsePathId } from "../parameters";
import { PageQuery, clientReference } from "./parameters";
import { toOperation } from "./representations";
import { API_ROOT, getPrincipalId, type RouteTable } from "./route-table";

const OperationsQuery = PageQuery.extend({
  resourceUid: identifier,
  status: z.enum(["pending", "succeeded", "failed"]),
  clientReference,
}).partial();

export function createOperationRoutes({ context: { store }, paginator }: ApiServices): RouteTable {
  return {
    [`${API_ROOT}/operations/:id`]: {
      GET(call) {
        call.request.parseQuery(EmptyQuery);
        return createJsonResponse(toOperation(requireOperation(store, call.principal, parsePathId(call))));
      },
    },
    [`${API_ROOT}/operations`]: {
      GET(call) {
        const query = call.request.parseQuery(OperationsQuery);
        return paginator.getPage(call, query, (after, count) =>
          store.operations
            .list(getPrincipalId(call.principal), { ...query, before: after || undefined }, count)
            .map((record) => ({ id: getSortKey(record.operation), text: stringifyJson(toOperation(record)) })),
        );
      },
    },
  };
}
