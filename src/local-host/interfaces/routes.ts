import * as z from "zod";
import { INTERFACE_NAME, INTERFACE_SPACE } from "../../../schemas/grammar";
import type { ApiCall, ApiSurface } from "../api/dispatcher";
import type { HostContext } from "../context";
import { createJsonResponse, type HttpResponse } from "../http/response";
import { createRouter } from "../http/router";
import { assertSpaceAccess } from "../principals";
import type { StoredDeclaration } from "../storage/declarations";
import { buildInterfaceDiscovery, type InterfaceApi } from "./discovery";
import { createInterfaceErrorResponse, toInterfaceErrorResponse } from "./errors";

const selector = z
  .string()
  .regex(/^(?!\s*$)\P{Cc}+$/u, "expected text that is not blank")
  .optional();
const ListQuery = z.strictObject({ space: z.string().regex(INTERFACE_SPACE, "expected the name of a Space") });
const ReadQuery = ListQuery.extend({ version: selector, resourceKind: selector, resourceName: selector }).refine(
  ({ resourceKind, resourceName }) => (resourceKind === undefined) === (resourceName === undefined),
  "expected resourceKind and resourceName together",
);

export function createInterfaceSurface({ store }: HostContext, api: InterfaceApi): ApiSurface {
  const toResponseBody = ({ form, ...declaration }: StoredDeclaration): object => ({
    ...declaration,
    form: { ...form, formRef: { ...form.formRef, apiVersion: api.version } },
  });

  function listDeclarations({ request, principal }: ApiCall): HttpResponse {
    const { space } = request.parseQuery(ListQuery);
    assertSpaceAccess(principal, space);
    return createJsonResponse({ interfaces: store.declarations.find({ space }).map(toResponseBody) });
  }

  function readDeclaration({ request, principal, id: name }: ApiCall): HttpResponse {
    const { space, version, resourceKind, resourceName } = request.parseQuery(ReadQuery);
    assertSpaceAccess(principal, space);
    const filter = { space, name, version, resource_kind: resourceKind, resource_name: resourceName };
    const [firstMatch, ...otherMatches] = INTERFACE_NAME.test(name) ? store.declarations.find(filter) : [];
    if (!firstMatch)
      return createInterfaceErrorResponse("resource_not_found", `No declaration in Space "${space}" matches.`);
    if (otherMatches.some((other) => other.version !== firstMatch.version)) {
      return createInterfaceErrorResponse(
        "interface_identity_ambiguous",
        `${name} is declared at several versions. Select one.`,
      );
    }
    if (otherMatches.length > 0) {
      return createInterfaceErrorResponse(
        "interface_instance_ambiguous",
        `Several Resources declare ${name}. Select one.`,
      );
    }
    return createJsonResponse(toResponseBody(firstMatch));
  }

  return {
    root: api.root,
    publicDocuments: { [api.discoveryPath]: (origin) => createJsonResponse(buildInterfaceDiscovery(api, origin)) },
    route: createRouter(api.root, {
      "/interfaces": { GET: listDeclarations },
      "/interfaces/:id": { GET: readDeclaration },
    }),
    createErrorResponse: toInterfaceErrorResponse,
  };
}
