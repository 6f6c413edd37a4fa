// The read-only Interface routes of Host API v1alpha1 and v1alpha2. Parsing drops every property that is not listed
// here, which keeps a Host's record IDs, bindings and generations out of Terraform state.
import * as z from "zod";
import { IDENTIFIER, INTERFACE_NAME, INTERFACE_VERSION, RESOURCE_KIND, RESOURCE_URI } from "./grammar";
import { jsonObject } from "./json-schemas";

/** Newest first, which is the order in which a client tries them. Only v1alpha2 requires a specific `root`. */
export const INTERFACE_APIS = [
  {
    version: "forms.takoform.com/v1alpha2",
    discoveryPath: "/.well-known/takoform/v1alpha2",
    root: "/apis/forms.takoform.com/v1alpha2",
    fixedRoot: true,
  },
  {
    version: "forms.takoform.com/v1alpha1",
    discoveryPath: "/.well-known/takoform",
    root: "/apis/forms.takoform.com/v1alpha1",
    fixedRoot: false,
  },
] as const;

export const InterfaceDiscovery = z.object({
  api_versions: z.array(z.string()),
  features: z.object({ interface_declarations: z.boolean().optional() }),
  endpoints: z.object({ api: z.string(), forms: z.string().optional(), interfaces: z.string().optional() }),
});
export type InterfaceDiscovery = z.infer<typeof InterfaceDiscovery>;

const kind = z.string().regex(RESOURCE_KIND);

export const DeclarationIdentity = z.object({
  name: z.string().regex(INTERFACE_NAME),
  version: z.string().regex(INTERFACE_VERSION),
  // The name grammar of Host API v2 is a superset of the older grammar.
  resource: z.object({ kind, name: z.string().regex(IDENTIFIER) }),
});
export type DeclarationIdentity = z.infer<typeof DeclarationIdentity>;

export const Declaration = DeclarationIdentity.extend({
  document: jsonObject,
  values: jsonObject,
  resourceUri: z.string().regex(RESOURCE_URI, "expected a credential-free HTTPS URI with a dotted hostname").optional(),
  form: z.object({ formRef: z.object({ kind }) }).nullish(),
});
export type Declaration = z.infer<typeof Declaration>;

/** Entries are validated individually, so that one invalid declaration does not hide the others. */
export const DeclarationList = z.object({ interfaces: z.array(z.unknown()) });

export const InterfaceErrorEnvelope = z.object({
  error: z.object({
    code: z.string(),
    message: z.string().min(1),
    requestId: z.string().min(1),
    retryable: z.boolean(),
  }),
});

/** Maps each error code to its HTTP status. */
export const INTERFACE_ERROR_STATUS = {
  invalid_argument: 400,
  unauthenticated: 401,
  permission_denied: 403,
  policy_denied: 403,
  resource_not_found: 404,
  form_unknown: 404,
  interface_identity_ambiguous: 409,
  interface_instance_ambiguous: 409,
  resource_busy: 409,
  form_not_installed: 409,
  form_identity_conflict: 409,
  import_conflict: 409,
  resource_version_conflict: 412,
  internal_error: 500,
  backend_unavailable: 503,
  form_unavailable: 503,
} as const;
export type InterfaceErrorCode = keyof typeof INTERFACE_ERROR_STATUS;
