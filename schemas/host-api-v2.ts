// Host API v2. Request schemas are strict, because a Host must reject unknown fields. Response schemas drop unknown
// fields and accept unknown enum values as strings, so that a client can report a value that it does not support.
import * as z from "zod";
import { BARE_HTTPS_URL, IDENTIFIER } from "./grammar";
import { jsonObject, openEnum, privateInputs } from "./json-schemas";

export const API_VERSION = "forms.takoform.com/v2";
export const DISCOVERY_PATH = "/.well-known/takoform/v2";

const identifier = z.string().regex(IDENTIFIER);
const formUrl = z.string().regex(BARE_HTTPS_URL);
const httpsUrl = z.url({ protocol: /^https$/ });
const nonNegativeInteger = z.int().nonnegative();
const positiveInteger = z.int().positive();

export const Discovery = z.object({
  api: z.literal(API_VERSION),
  baseUrl: z
    .string()
    .regex(BARE_HTTPS_URL, "expected an HTTPS URL without userinfo, query or fragment")
    .regex(/[^/]$/, "expected no trailing slash"),
  documentation: httpsUrl,
  authentication: z.object({ schemes: z.array(z.string().min(1)).min(1), documentation: httpsUrl }),
  capabilities: z.object({ offerings: z.boolean(), previews: z.boolean(), privateInputs: z.boolean() }),
  limits: z.object({
    maxRequestBytes: positiveInteger,
    maxPageSize: positiveInteger,
    replayWindowSeconds: positiveInteger,
  }),
});
export type Discovery = z.infer<typeof Discovery>;

export const Support = z.object({
  form: z.string(),
  supported: z.boolean(),
  operations: z.array(openEnum<"create" | "read" | "update" | "delete">()),
  privateInputs: z.boolean(),
});
export type Support = z.infer<typeof Support>;

const offeringSelection = { id: identifier, revision: z.string().min(1) };

export const Offering = z.object({
  ...offeringSelection,
  form: z.string(),
  label: z.string(),
  description: z.string(),
  termsUrl: httpsUrl.optional(),
});
export type Offering = z.infer<typeof Offering>;
export type OfferingSelection = Pick<Offering, "id" | "revision">;

export type Phase = "pending" | "idle" | "deleting" | "error";

export const Resource = z.object({
  uid: identifier,
  form: z.string(),
  space: identifier,
  name: identifier,
  offering: z.object(offeringSelection).optional(),
  generation: nonNegativeInteger,
  observedGeneration: nonNegativeInteger,
  observedAt: z.string().nullable(),
  phase: openEnum<Phase>(),
  spec: jsonObject,
  observed: jsonObject,
  output: jsonObject,
  lastOperation: identifier,
});
export type Resource = z.infer<typeof Resource>;

export type Action = "create" | "update" | "delete";
export type Status = "queued" | "running" | "waiting_input" | "reconciling" | "succeeded" | "failed";
export type Effect = "none" | "unknown" | "partial" | "complete";

const errorDetail = z.object({ code: z.string(), message: z.string() });

export const Operation = z.object({
  id: identifier,
  resourceUid: identifier,
  action: openEnum<Action>(),
  generation: nonNegativeInteger,
  status: openEnum<Status>(),
  effect: openEnum<Effect>(),
  createdAt: z.string(),
  updatedAt: z.string(),
  retainUntil: z.string(),
  error: errorDetail.optional(),
  inputRequired: z.object({ names: z.array(z.string()), reason: openEnum<"expired" | "unavailable">() }).optional(),
});
export type Operation = z.infer<typeof Operation>;

export interface Page<Item> {
  items: Item[];
  nextCursor: string | null;
}
export const ResourcePage = z.object({ items: z.array(Resource), nextCursor: z.string().nullable() });
export const OfferingPage = z.object({ items: z.array(Offering), nextCursor: z.string().nullable() });

export const Create = z.strictObject({
  form: formUrl,
  space: identifier,
  name: identifier,
  offering: z.strictObject(offeringSelection).optional(),
  spec: jsonObject,
  privateInputs: privateInputs.optional(),
});
export type Create = z.infer<typeof Create>;

export const Update = z.strictObject({ spec: jsonObject, privateInputs: privateInputs.optional() });
export type Update = z.infer<typeof Update>;

export const Replenishment = z.strictObject({ privateInputs });

export const PreviewRequest = z.discriminatedUnion("action", [
  z.strictObject({ action: z.literal("create"), input: Create }),
  z.strictObject({
    action: z.literal("update"),
    uid: identifier,
    expectedGeneration: nonNegativeInteger,
    input: Update,
  }),
  z.strictObject({ action: z.literal("delete"), uid: identifier, expectedGeneration: nonNegativeInteger }),
]);
export type PreviewRequest = z.infer<typeof PreviewRequest>;

export const Preview = z.object({ valid: z.boolean(), errors: z.array(errorDetail) });
export type Preview = z.infer<typeof Preview>;

export const Problem = z.object({
  type: z.literal("about:blank"),
  title: z.string(),
  status: z.int(),
  code: z.string(),
  detail: z.string().optional(),
  operationId: identifier.optional(),
});
export type Problem = z.infer<typeof Problem>;

/** Maps each error code to its HTTP status. */
export const PROBLEM_STATUS = {
  invalid_request: 400,
  unauthenticated: 401,
  forbidden: 403,
  not_found: 404,
  capability_unavailable: 404,
  method_not_allowed: 405,
  name_conflict: 409,
  generation_conflict: 409,
  resource_busy: 409,
  idempotency_conflict: 409,
  offering_changed: 409,
  dependency_conflict: 409,
  private_inputs_conflict: 409,
  private_inputs_unverifiable: 409,
  operation_terminal: 409,
  cursor_expired: 409,
  gone: 410,
  request_too_large: 413,
  unsupported_media_type: 415,
  unsupported_form: 422,
  invalid_spec: 422,
  capability_required: 422,
  expected_generation_required: 428,
  rate_limited: 429,
  internal_error: 500,
  temporarily_unavailable: 503,
} as const;
export type ProblemCode = keyof typeof PROBLEM_STATUS;
