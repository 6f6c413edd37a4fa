// The model Host's Takoform v1, with the Settlement Profile if `hasSettlement` is set. Like the production Host, it
// normalizes specs, sends no `detail` in a problem, and has a problem type of its own for a quota.
import { stringifyJson } from "../../../src/json";
import {
  ACTION_BY_METHOD,
  FORM_URL,
  ModelHost,
  ORIGIN,
  REPLAY_WINDOW_MS,
  SPACE,
  buildResponse,
  type Mutation,
  type OperationBehavior,
} from "./engine";

export const ALLOWANCE_IDS = ["allowance-1", "allowance-2", "allowance-3"];
export const QUOTA_PROBLEM_TYPE = `${ORIGIN}/problems/resource-limit-reached`;

const BASE_PATH = "/v1";
const PAGE_SIZE = 8;
const TIMESTAMP = "2030-01-01T00:00:00Z";
const OFFERING_ID = "standard";
const PAYMENT_METHOD_URL = "https://payments.test/invoice/1";

/** The problem type and HTTP status for each error code. They are not imported, so that they test the client's table. */
const PROBLEMS = {
  ...Object.fromEntries(
    Object.entries({
      invalid_request: ["invalid-request", 400],
      forbidden: ["forbidden", 403],
      not_found: ["not-found", 404],
      name_conflict: ["name-conflict", 409],
      resource_busy: ["resource-busy", 409],
      idempotency_conflict: ["idempotency-conflict", 409],
      offering_changed: ["offering-changed", 409],
      allowance_state_conflict: ["allowance-state-conflict", 409],
      generation_conflict: ["generation-mismatch", 412],
      invalid_spec: ["invalid-spec", 422],
      rate_limited: ["rate-limited", 429],
      temporarily_unavailable: ["temporarily-unavailable", 503],
    }).map(([code, [name, status]]) => [code, [`https://takoform.com/v1/problems/${name}`, status]]),
  ),
  internal_error: ["about:blank", 500],
  quota: [QUOTA_PROBLEM_TYPE, 409],
};

function buildProblem(code, { headers = {}, operationId = undefined } = {}) {
  const [type, status] = PROBLEMS[code];
  const problem = { type, title: code, status, operationId };
  return buildResponse(status, problem, { "content-type": "application/problem+json", ...headers });
}

export class TakoformV1Host extends ModelHost {
  /** The token belongs to another Principal, which has no Resources and no permission to create one. */
  isOtherPrincipal = false;
  /** Every new create is rejected with `QUOTA_PROBLEM_TYPE`. */
  isQuotaReached = false;
  /** The UIDs for which `refresh=true` returns 503. */
  unreachable = new Set<string>();
  /** The only revision of the only Offering under which a Resource can be created. */
  offeringRevision = 1;
  readonly closedAllowanceIds = new Set<string>();
  /** The time until which each key is in flight, and the UID that stays invisible until then if it is a create. */
  readonly #inFlightRequests = new Map<string, { until: number; createdUid: string | undefined }>();

  constructor(
    time: { now: number },
    getNextBehavior: () => OperationBehavior,
    readonly hasSettlement: boolean,
  ) {
    super(time, getNextBehavior);
  }

  buildError(code, headers?) {
    return buildProblem(code, { headers });
  }

  /** Adds the default of `replicas`, sorts `tags`, and drops `value` if it is 0. */
  normalizeSpec({ value, tags, ...members }) {
    return { replicas: 1, ...members, ...(value && { value }), ...(tags && { tags: tags.toSorted() }) };
  }

  /** Delays the commit of the mutation that was just accepted with `key` by `durationMs`. */
  keepInFlight(key: string, durationMs: number) {
    const { action, uid } = this.accepted.at(-1)!;
    const createdUid = action === "create" ? uid : undefined;
    this.#inFlightRequests.set(key, { until: this.time.now + durationMs, createdUid });
  }

  /** Moves `resource` to another Allowance on behalf of another client, unless an Operation is pending. */
  changeBillingExternally(resource, allowanceId: string) {
    const mutation = { action: "billing", uid: resource.uid, expectedGeneration: resource.generation };
    if (!this.findFailedPrecondition(mutation)) changeBilling(resource, { allowanceId });
  }

  handle({ method, path, headers, body }) {
    this.advance();
    const { pathname, searchParams } = new URL(path, ORIGIN);
    if (pathname === "/.well-known/takoform") return buildResponse(200, this.#buildDiscovery());
    if (!pathname.startsWith(`${BASE_PATH}/`)) return buildProblem("not_found");
    const [, , collection, id, subresource] = pathname.split("/");
    if (method !== "GET") {
      const expectedGeneration = id ? Number(headers["expected-generation"]) : undefined;
      const action = subresource ?? ACTION_BY_METHOD[method];
      const mutation = { action, uid: id, expectedGeneration, input: body && JSON.parse(body) };
      return this.#handleMutation(headers["idempotency-key"], mutation);
    }
    switch (id ? `${collection}/{id}` : collection) {
      case "me":
        return buildResponse(200, { principal: this.isOtherPrincipal ? "other" : SPACE, label: null });
      case "forms":
        return buildPage([{ form: FORM_URL, update: true, privateInputs: true, interfaces: [] }], searchParams);
      case "resources":
        return buildPage(this.listResources(searchParams.get("name")).map(serializeResource), searchParams);
      case "resources/{id}":
        return this.#readResource(id, searchParams.get("refresh") === "true");
      case "operations":
        return buildPage(this.#listOperations(searchParams.get("resourceUid")).map(serializeOperation), searchParams);
      case "operations/{id}": {
        const operation = this.operations.get(id);
        const isReadable = operation && !this.isHidden(operation.resourceUid);
        return isReadable ? buildResponse(200, serializeOperation(operation)) : buildProblem("not_found");
      }
      case "offerings":
        return buildPage([buildOffering(this.offeringRevision)], searchParams);
      case "allowances/{id}":
        return buildResponse(200, buildAllowance(id, this.closedAllowanceIds.has(id) ? "closed" : "active"));
      default:
        return buildProblem("not_found");
    }
  }

  override advance() {
    for (const [key, { until }] of this.#inFlightRequests)
      if (until <= this.time.now) this.#inFlightRequests.delete(key);
    super.advance();
  }

  protected override isHidden(uid: string) {
    const isUncommitted = this.#inFlightRequests.values().some(({ createdUid }) => createdUid === uid);
    return this.isOtherPrincipal || isUncommitted || super.isHidden(uid);
  }

  protected getInheritedSecret({ confirmed, secret }) {
    return confirmed ? confirmed.secret : secret;
  }

  /** An update must bring the private inputs if the Host has lost those of the create. */
  protected override findFailedPrecondition(mutation: Mutation) {
    const { action, uid = "", input } = mutation;
    const resource = action === "update" ? this.resources.get(uid) : undefined;
    const lacksSecret = resource?.requiresSecret && !input.privateInputs && !this.getInheritedSecret(resource);
    return super.findFailedPrecondition(mutation) ?? (lacksSecret ? "invalid_spec" : undefined);
  }

  protected override completeOperation(operation) {
    const resource = this.resources.get(operation.resourceUid);
    super.completeOperation(operation);
    const { action, outcome, lacksPrivateInputs } = operation;
    if (lacksPrivateInputs) Object.assign(resource, { secret: undefined, requiresSecret: true });
    const { effect, error } = serializeOperation(operation);
    resource.lastError = outcome === "failed" ? { ...error, action, effect, at: TIMESTAMP } : null;
  }

  #buildDiscovery() {
    return {
      api: "takoform.com/v1",
      baseUrl: ORIGIN + BASE_PATH,
      authentication: { schemes: ["Bearer"] },
      ...{ publicForms: false, login: false, privateInputs: true, extensions: {} },
      settlement: this.hasSettlement ? {} : undefined,
      limits: { maxRequestBytes: 1e6, maxPageSize: PAGE_SIZE, replayWindowSeconds: REPLAY_WINDOW_MS / 1000 },
    };
  }

  #isReadable(uid: string) {
    return this.resources.has(uid) && !this.isHidden(uid);
  }

  #readResource(uid: string, isLive: boolean) {
    if (!this.#isReadable(uid)) return buildProblem("not_found");
    const resource = this.resources.get(uid);
    if (isLive && ["pending", "deleting"].includes(resource.phase))
      return buildProblem("resource_busy", { operationId: resource.lastOperation });
    if (isLive && this.unreachable.has(uid)) return buildProblem("temporarily_unavailable");
    return buildResponse(200, serializeResource(resource));
  }

  /** Returns the readable Operations, newest first. A null `uid` matches every Operation. */
  #listOperations(uid: string | null) {
    return [...this.operations.values()]
      .filter(({ resourceUid }) => resourceUid === (uid ?? resourceUid) && !this.isHidden(resourceUid))
      .reverse();
  }

  #handleMutation(key: string, mutation: Mutation) {
    const { action, uid, input } = mutation;
    if (this.isOtherPrincipal) return buildProblem(uid ? "not_found" : "forbidden");
    const registered = this.findKey(key, mutation);
    if (uid && !this.#isReadable(uid) && !(action === "delete" && registered)) return buildProblem("not_found");
    if (this.#inFlightRequests.has(key)) return buildProblem("idempotency_conflict");
    if (registered && this.isHidden(registered.uid)) return buildProblem("not_found");
    if (registered?.isReplay) return this.#buildAcceptance(mutation, registered.operation);
    if (registered) return buildProblem("idempotency_conflict", { operationId: registered.operation?.id });

    const resource = this.resources.get(uid ?? "");
    const code = this.findFailedPrecondition(mutation) ?? this.#findBillingError(mutation, resource);
    if (code) return buildProblem(code, { operationId: code === "resource_busy" ? resource.lastOperation : undefined });
    if (action === "create" && this.isQuotaReached) return buildProblem("quota");
    if (action !== "billing" && !this.#isNoOp(mutation, resource))
      return this.#buildAcceptance(mutation, this.acceptMutation(key, mutation));
    if (action === "billing") changeBilling(resource, input);
    this.registerKey(key, mutation, resource.uid);
    return this.#buildAcceptance(mutation, undefined);
  }

  #isNoOp({ action, input }: Mutation, resource) {
    if (action !== "update" || resource.phase !== "idle" || input.force || input.privateInputs) return false;
    return stringifyJson(this.normalizeSpec(input.spec)) === stringifyJson(resource.confirmed.spec);
  }

  /** Returns the error code for a create or a billing change whose Offering or Allowance cannot be bound. */
  #findBillingError({ action, input }: Mutation, resource) {
    if (action !== "create" && action !== "billing") return undefined;
    const billing = action === "create" ? input.settlement : input;
    if (Boolean(billing) !== this.hasSettlement) return "invalid_request";
    if (!billing) return undefined;
    const boundRevision = resource?.settlement.offering.revision;
    if (![`${this.offeringRevision}`, boundRevision].includes(billing.offering?.revision ?? boundRevision))
      return "offering_changed";
    if (!billing.allowanceId) return "invalid_spec";
    return this.closedAllowanceIds.has(billing.allowanceId) ? "allowance_state_conflict" : undefined;
  }

  /** `operation` is undefined for a billing change and for an update that changes nothing. */
  #buildAcceptance({ action, uid = "" }: Mutation, operation) {
    if (action === "billing") return buildResponse(200, serializeResource(this.resources.get(uid)));
    if (!operation) return { status: 204, headers: { "content-type": "" }, body: Buffer.alloc(0) };
    return operation.outcome
      ? buildResponse(200, serializeOperation(operation))
      : buildResponse(202, serializeOperation(operation), { "retry-after": "1" });
  }
}

function changeBilling(resource, { allowanceId, offering = resource.settlement.offering }) {
  Object.assign(resource, { generation: resource.generation + 1, settlement: { allowanceId, offering } });
}

/** The cursor is an offset. No history changes a list between two of its pages. */
function buildPage(items: unknown[], searchParams: URLSearchParams) {
  const offset = Number(searchParams.get("cursor"));
  const end = offset + Number(searchParams.get("limit") ?? PAGE_SIZE);
  return buildResponse(200, { items: items.slice(offset, end), nextCursor: end < items.length ? `${end}` : null });
}

function serializeResource(resource) {
  const { uid, form, name, generation, confirmed, phase, spec, observed, output, lastOperation, settlement } = resource;
  return {
    ...{ uid, form, name, generation, phase, spec, observed, output, lastOperation },
    clientReference: null,
    confirmed: confirmed && { generation: confirmed.generation, spec: confirmed.spec },
    observedAt: confirmed && TIMESTAMP,
    lastError: resource.lastError ?? null,
    createdAt: TIMESTAMP,
    settlement: settlement && { ...settlement, exitGraceSeconds: 0, exitDeadline: null, paused: false },
  };
}

function serializeOperation({ id, resourceUid, action, generation, outcome = "pending", lacksPrivateInputs }: any) {
  const failure = lacksPrivateInputs
    ? { effect: "none", error: { code: "private_inputs_expired", message: "The private inputs expired." } }
    : { effect: "partial", error: { code: "execution_failed", message: "The execution target failed." } };
  return {
    ...{ id, resourceUid, action, generation, createdAt: TIMESTAMP, updatedAt: TIMESTAMP },
    ...{ status: outcome, reconciling: outcome === "pending" },
    ...(outcome === "failed" ? failure : { effect: outcome === "pending" ? "unknown" : "complete", error: undefined }),
  };
}

function buildOffering(revision: number) {
  return {
    ...{ id: OFFERING_ID, revision: `${revision}`, form: FORM_URL, termsUrl: ORIGIN, exitGraceSeconds: 0 },
    ...{ pricing: "metered", asset: "USD", taxMode: "exclusive", billingPrecision: 2 },
    components: [{ id: "create", kind: "action", action: "create", price: `${revision}` }],
    acceptedMethods: [PAYMENT_METHOD_URL],
  };
}

function buildAllowance(id: string, status: string) {
  return {
    ...{ id, status, asset: "USD", method: PAYMENT_METHOD_URL, billingModel: "postpaid", clientReference: null },
    ...{ maxAmount: "1000", availableAmount: "1000", chargedAmount: "0", heldAmount: "0", billedAmount: "0" },
    ...{ windowExpiresAt: null, stoppedAt: null, createdAt: TIMESTAMP },
  };
}
