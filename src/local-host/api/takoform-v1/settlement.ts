// The routes of the Settlement Profile that a provider uses. The configuration file replaces those that fund Allowances.
import { Allowance, ChangeResourceBilling, Offering } from "../../../../schemas/takoform-v1";
import type { JsonObject } from "../../../json";
import type { Config } from "../../config";
import { ApiError } from "../../errors";
import { createJsonResponse, type HttpResponse } from "../../http/response";
import { changeBilling } from "../../operations/change-billing";
import { listFormsProviding } from "../../operations/support";
import { findAllowance, listAllowances } from "../../settlement/allowances";
import {
  PAYMENT_METHOD,
  TAX_MODE,
  TERMS_URL,
  isSameRevision,
  listPublishedOfferings,
} from "../../settlement/offerings";
import { parseResource } from "../../storage/resources";
import { EmptyQuery, type ApiCall, type ApiServices } from "../dispatcher";
import { parsePathId } from "../parameters";
import { PageQuery, clientReference, exactUrl, parseBody } from "./parameters";
import { toResource } from "./representations";
import { parseMutationTarget } from "./resources";
import { API_ROOT, getPrincipalId, type RouteTable } from "./route-table";

const ONE_YEAR_SECONDS = 365 * 86_400;

const OfferingsQuery = PageQuery.extend({
  form: exactUrl,
  interface: exactUrl,
  asset: Offering.shape.asset,
  pricing: Offering.shape.pricing,
}).partial();
const AllowancesQuery = PageQuery.extend({ status: Allowance.shape.status, clientReference }).partial();

/** The members of an Allowance that are always null, because it is standing and no payment is made. */
const UNUSED_ALLOWANCE_MEMBERS = {
  windowSeconds: null,
  windowStartedAt: null,
  nextAction: null,
  receiptUrl: null,
  failureMessage: null,
  settlement: null,
};

export function buildSettlementDiscovery({ offerings, allowances }: Config): JsonObject {
  const assets = new Set([...offerings, ...allowances].map(({ asset }) => asset));
  return {
    publicOfferings: false,
    taxMode: TAX_MODE,
    termsUrl: TERMS_URL,
    // A hold is released only when its Operation ends.
    reconcileLimitSeconds: ONE_YEAR_SECONDS,
    usageDelayLimitSeconds: 1,
    paymentMethods: [...assets].map((asset) => ({
      method: PAYMENT_METHOD,
      label: "The Host's configuration file",
      asset,
      billingModel: "postpaid",
      minAmount: "0",
      maxAmount: "999999999999999999",
      supportsStanding: true,
      maxWindowSeconds: null,
      supportsTopUp: false,
      refundPolicy: "none",
      autonomous: false,
    })),
  };
}

export function createSettlementRoutes({ context, paginator }: ApiServices): RouteTable {
  function listOfferings(call: ApiCall): HttpResponse {
    const query = call.request.parseQuery(OfferingsQuery);
    const forms = query.interface === undefined ? undefined : listFormsProviding(context, query.interface);
    const offerings = listPublishedOfferings(context, getPrincipalId(call.principal)).filter(
      (offering) =>
        matchesQuery(offering, query, ["form", "asset", "pricing"]) && (forms?.includes(offering.form) ?? true),
    );
    return paginator.getSortedPage(call, query, offerings, ({ id }) => id);
  }

  /** A retired revision is readable as long as one of the caller's Resources is bound to it. */
  function readOfferingRevision(call: ApiCall & { revision: string }): HttpResponse {
    const { request, principal, revision } = call;
    request.parseQuery(EmptyQuery);
    const selection = { id: parsePathId(call), revision };
    const isSelected = (offering: Offering): boolean => isSameRevision(offering, selection);
    const offering =
      listPublishedOfferings(context, getPrincipalId(principal)).find(isSelected) ??
      context.store.resources
        .list({ spaces: principal.spaces })
        .flatMap((stored) => parseResource(stored).billing?.offering ?? [])
        .find(isSelected);
    if (!offering) throw new ApiError("not_found", "No Offering has this id and revision.");
    return createJsonResponse(offering);
  }

  function listCallerAllowances(call: ApiCall): HttpResponse {
    const query = call.request.parseQuery(AllowancesQuery);
    const allowances = listAllowances(context, call.principal)
      .filter((allowance) => matchesQuery(allowance, query, ["status", "clientReference"]))
      .map((allowance) => ({ ...allowance, ...UNUSED_ALLOWANCE_MEMBERS }));
    return paginator.getSortedPage(call, query, allowances, ({ id }) => id);
  }

  function readAllowance(call: ApiCall): HttpResponse {
    call.request.parseQuery(EmptyQuery);
    const allowance = findAllowance(context, call.principal, parsePathId(call));
    if (!allowance) throw new ApiError("not_found", "No Allowance with this id is visible to this token.");
    return createJsonResponse({ ...allowance, ...UNUSED_ALLOWANCE_MEMBERS });
  }

  function changeResourceBilling(call: ApiCall): HttpResponse {
    const { key, ...target } = parseMutationTarget(call);
    const input = parseBody(call.request, ChangeResourceBilling);
    return createJsonResponse(
      toResource(context, changeBilling(context, call.principal, key, { action: "billing", ...target, input })),
    );
  }

  return {
    [`${API_ROOT}/offerings`]: { GET: listOfferings },
    [`${API_ROOT}/offerings/:id/revisions/:revision`]: { GET: readOfferingRevision },
    [`${API_ROOT}/allowances`]: { GET: listCallerAllowances },
    [`${API_ROOT}/allowances/:id`]: { GET: readAllowance },
    [`${API_ROOT}/resources/:id/billing`]: { POST: changeResourceBilling },
  };
}

function matchesQuery<Name extends string>(
  item: Record<NoInfer<Name>, unknown>,
  query: Partial<Record<NoInfer<Name>, unknown>>,
  names: Name[],
): boolean {
  return names.every((name) => query[name] === undefined || query[name] === item[name]);
}
