// The messages of takoform.com/v1: the Core Protocol, and the part of the Settlement Profile that a provider needs.
// Request schemas are closed, because a Host must reject unknown members. Response schemas drop unknown members and
// accept any text for an enumeration, so that a client can name a value that it does not support.
import * as z from "zod";
import { DECIMAL_AMOUNT, IDENTIFIER, isExactUrl } from "./grammar";
import { jsonObject, openEnum, privateInputs } from "./json-schemas";

export const API_VERSION = "takoform.com/v1";
export const DISCOVERY_PATH = "/.well-known/takoform";
export const PROBLEM_TYPE_PREFIX = "https://takoform.com/v1/problems/";

const identifier = z.string().regex(IDENTIFIER);
const exactUrl = z.string().refine(isExactUrl, "expected an ExactUrl");
const integer = z.int().nonnegative();
const positiveInteger = z.int().positive();
const decimalAmount = z.string().regex(DECIMAL_AMOUNT);
const shortText = z.string().refine((text) => [...text].length <= 128, "expected at most 128 characters");
const extensions = jsonObject.optional();

function createPageSchema<Item>(item: z.ZodType<Item>): z.ZodType<{ items: Item[]; nextCursor: string | null }> {
  return z.object({ items: z.array(item), nextCursor: z.string().nullable() });
}

export const Discovery = z.object({
  api: z.literal(API_VERSION),
  baseUrl: z.string(),
  name: z.string().optional(),
  documentation: z.string().optional(),
  authentication: z.object({ schemes: z.array(z.string().min(1)), documentation: z.string().optional() }),
  publicForms: z.boolean(),
  login: z.boolean(),
  privateInputs: z.boolean(),
  settlement: jsonObject.optional(),
  extensions: jsonObject,
  limits: z.object({
    maxRequestBytes: positiveInteger,
    maxPageSize: positiveInteger,
    replayWindowSeconds: positiveInteger,
    operationTimeoutSeconds: positiveInteger.optional(),
  }),
});
export type Discovery = z.infer<typeof Discovery>;

export const PrincipalInfo = z.object({
  principal: z.string().min(1),
  label: z.string().nullable(),
  actor: z.string().nullish(),
  sessionId: identifier.nullish(),
});
export type PrincipalInfo = z.infer<typeof PrincipalInfo>;

export const FormSupport = z.object({
  form: z.string(),
  update: z.boolean(),
  privateInputs: z.boolean(),
  interfaces: z.array(z.string()),
});
export type FormSupport = z.infer<typeof FormSupport>;

const offeringSelection = { id: identifier, revision: identifier };
const errorDescription = { code: z.string(), message: z.string() };
const action = openEnum<"create" | "update" | "delete">();
const effect = openEnum<"none" | "partial" | "unknown" | "complete">();

export const Resource = z.object({
  uid: identifier,
  form: z.string(),
  name: identifier,
  clientReference: z.string().nullable(),
  generation: positiveInteger,
  confirmed: z.object({ generation: positiveInteger, spec: jsonObject }).nullable(),
  observedAt: z.string().nullable(),
  phase: openEnum<"pending" | "idle" | "deleting" | "error">(),
  spec: jsonObject,
  observed: jsonObject,
  output: jsonObject,
  lastOperation: identifier,
  lastError: z.object({ ...errorDescription, action, effect, at: z.string() }).nullable(),
  createdAt: z.string(),
  settlement: z
    .object({
      allowanceId: identifier.nullable(),
      offering: z.object(offeringSelection),
      exitGraceSeconds: integer,
      exitDeadline: z.iso.datetime().nullable(),
      paused: z.boolean(),
    })
    .optional(),
});
export type Resource = z.infer<typeof Resource>;

export const Operation = z.object({
  id: identifier,
  resourceUid: identifier,
  action,
  generation: positiveInteger,
  status: openEnum<"pending" | "succeeded" | "failed">(),
  reconciling: z.boolean(),
  effect,
  createdAt: z.string(),
  updatedAt: z.string(),
  error: z.object(errorDescription).optional(),
});
export type Operation = z.infer<typeof Operation>;

export const CreateResource = z.strictObject({
  form: exactUrl,
  name: identifier,
  clientReference: shortText.optional(),
  spec: jsonObject,
  privateInputs: privateInputs.optional(),
  settlement: z
    .strictObject({ offering: z.strictObject(offeringSelection), allowanceId: identifier.nullish() })
    .optional(),
  extensions,
});
export type CreateResource = z.infer<typeof CreateResource>;

export const UpdateResource = z.strictObject({
  spec: jsonObject,
  privateInputs: privateInputs.optional(),
  force: z.boolean().optional(),
  extensions,
});
export type UpdateResource = z.infer<typeof UpdateResource>;

export const ChangeResourceBilling = z.strictObject({
  allowanceId: identifier.nullish(),
  offering: z.strictObject(offeringSelection).optional(),
  extensions,
});
export type ChangeResourceBilling = z.infer<typeof ChangeResourceBilling>;

export const TariffComponent = z.discriminatedUnion("kind", [
  z.object({ id: identifier, kind: z.literal("action"), action: z.enum(["create", "update"]), price: decimalAmount }),
  z.object({
    id: identifier,
    kind: z.literal("metered"),
    meter: exactUrl,
    unitQuantity: z.string().regex(/^[1-9]\d{0,17}$/),
    unitPrice: decimalAmount,
  }),
]);
export type TariffComponent = z.infer<typeof TariffComponent>;

const assetCode = z.union([z.string().regex(/^[A-Z]{3}$/), exactUrl]);

/** The specification closes these enumerations, and a price that is not understood must not be accepted. */
export const Offering = z.object({
  ...offeringSelection,
  form: z.string(),
  pricing: z.enum(["metered", "free", "included"]),
  asset: assetCode,
  taxMode: z.enum(["exclusive", "inclusive"]),
  billingPrecision: integer.max(8),
  components: z.array(TariffComponent),
  exitGraceSeconds: integer,
  acceptedMethods: z.array(exactUrl),
  termsUrl: z.string(),
});
export type Offering = z.infer<typeof Offering>;

/** It omits `nextAction` and `receiptUrl`, since such a URL can grant access to a payment page. */
export const Allowance = z.object({
  id: identifier,
  asset: assetCode,
  method: exactUrl,
  billingModel: z.enum(["prepaid", "postpaid", "authorize_capture"]),
  clientReference: z.string().nullable(),
  status: z.enum(["pending", "active", "exhausted", "closing", "closed"]),
  maxAmount: decimalAmount,
  chargedAmount: decimalAmount,
  heldAmount: decimalAmount,
  availableAmount: decimalAmount,
  billedAmount: decimalAmount,
  windowExpiresAt: z.iso.datetime().nullable(),
  stoppedAt: z.iso.datetime().nullable(),
  createdAt: z.iso.datetime(),
});
export type Allowance = z.infer<typeof Allowance>;

export const FormPage = createPageSchema(FormSupport);
export const ResourcePage = createPageSchema(Resource);
export const OperationPage = createPageSchema(Operation);
export const OfferingPage = createPageSchema(Offering);

export const StartLogin = z.strictObject({
  clientName: shortText.refine(Boolean, "expected text").optional(),
  extensions,
});
export const PollLogin = z.strictObject({ pollSecret: z.string() });

export const Session = z.object({
  id: identifier,
  principal: z.string(),
  label: z.string().nullable(),
  actor: z.string().nullish(),
  clientName: z.string().nullable(),
  createdAt: z.string(),
  lastUsedAt: z.string().nullable(),
  expiresAt: z.string().nullable(),
  current: z.boolean(),
});
export type Session = z.infer<typeof Session>;

export const LoginPending = z.object({
  id: identifier,
  status: z.literal("pending"),
  verificationUrl: z.string(),
  userCode: z.string(),
  pollSecret: z.string(),
  expiresAt: z.iso.datetime(),
  pollIntervalSeconds: positiveInteger,
});
export type LoginPending = z.infer<typeof LoginPending>;

export const LoginApproved = z.object({
  id: identifier,
  status: z.literal("approved"),
  session: Session,
  credential: z.object({ scheme: z.literal("Bearer"), token: z.string().regex(/^[A-Za-z0-9._~+/-]+=*$/) }),
});
export type LoginApproved = z.infer<typeof LoginApproved>;

export const LoginPollResult = z.discriminatedUnion("status", [
  LoginApproved,
  z.object({ id: identifier, status: z.enum(["pending", "denied", "expired"]) }),
]);
export type LoginPollResult = z.infer<typeof LoginPollResult>;

export const Problem = z.object({
  type: z.string(),
  title: z.string(),
  status: z.int(),
  detail: z.string().optional(),
  operationId: identifier.optional(),
});
export type Problem = z.infer<typeof Problem>;

/** The HTTP status of each problem type of the specification. Its URL is `PROBLEM_TYPE_PREFIX` and the name. */
export const PROBLEM_STATUS = {
  "invalid-request": 400,
  unauthenticated: 401,
  "payment-required": 402,
  "payment-failed": 402,
  forbidden: 403,
  "not-found": 404,
  "name-conflict": 409,
  "resource-busy": 409,
  "dependency-conflict": 409,
  "idempotency-conflict": 409,
  "offering-changed": 409,
  "allowance-exhausted": 409,
  "allowance-state-conflict": 409,
  "generation-mismatch": 412,
  "invalid-spec": 422,
  "reference-not-found": 422,
  "rate-limited": 429,
  "temporarily-unavailable": 503,
} as const;
export type ProblemName = keyof typeof PROBLEM_STATUS;
