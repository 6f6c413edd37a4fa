// The routes that describe the Host and the caller.
import {
  API_VERSION,
  DISCOVERY_PATH,
  type Discovery,
  type FormSupport,
  type PrincipalInfo,
} from "../../../../schemas/takoform-v1";
import type { HostContext } from "../../context";
import { createJsonResponse } from "../../http/response";
import { listInterfaceUrls, listSupportedDefinitions, supportsUpdates } from "../../operations/support";
import { EmptyQuery, type ApiServices } from "../dispatcher";
import { DOCUMENTATION_PATH, DOCUMENTATION_RESPONSE } from "../documentation";
import { PageQuery, exactUrl } from "./parameters";
import { API_ROOT, getPrincipalId, type RouteTable } from "./route-table";
import { buildSettlementDiscovery } from "./settlement";

const FormsQuery = PageQuery.extend({ form: exactUrl, interface: exactUrl }).partial();

export function createDiscoveryRoutes({ context, paginator }: ApiServices): RouteTable {
  return {
    [DOCUMENTATION_PATH]: { GET: { public: () => DOCUMENTATION_RESPONSE } },
    [DISCOVERY_PATH]: {
      GET: {
        public({ request }) {
          request.parseQuery(EmptyQuery);
          return createJsonResponse(buildDiscovery(context, request.getOrigin()));
        },
      },
    },
    [`${API_ROOT}/me`]: {
      GET({ request, principal }) {
        request.parseQuery(EmptyQuery);
        const { name: label, sessionId = null } = principal;
        return createJsonResponse({ principal: getPrincipalId(principal), label, sessionId } satisfies PrincipalInfo);
      },
    },
    [`${API_ROOT}/forms`]: {
      GET(call) {
        const query = call.request.parseQuery(FormsQuery);
        const forms = listFormSupport(context).filter(
          ({ form, interfaces }) =>
            form === (query.form ?? form) && (!query.interface || interfaces.includes(query.interface)),
        );
        return paginator.getSortedPage(call, query, forms, ({ form }) => form);
      },
    },
  };
}

function buildDiscovery({ config }: HostContext, origin: string): Discovery {
  const { login, privateInputs, offerings } = config.capabilities;
  const documentation = origin + DOCUMENTATION_PATH;
  return {
    api: API_VERSION,
    baseUrl: origin + API_ROOT,
    name: "Local Takoform Host",
    documentation,
    authentication: { schemes: ["Bearer"], documentation },
    publicForms: false,
    login,
    privateInputs,
    settlement: offerings ? buildSettlementDiscovery(config) : undefined,
    extensions: {},
    limits: config.limits,
  };
}

function listFormSupport(context: HostContext): FormSupport[] {
  return listSupportedDefinitions(context).map((definition) => ({
    form: definition.url,
    update: supportsUpdates(context, definition),
    privateInputs: context.config.capabilities.privateInputs && definition.privateInputs !== undefined,
    interfaces: listInterfaceUrls(context, definition),
  }));
}
