// The model Host's Host API v2. It copies optional behaviour of the production Host: running Operations have the status
// `reconciling`, JSON keys are sorted, and there are no previews.
import { PROBLEM_STATUS } from "../../../schemas/host-api-v2";
import { stringifyJson } from "../../../src/json";
import {
  ACTION_BY_METHOD,
  HOUR_MS,
  ModelHost,
  ORIGIN,
  REPLAY_WINDOW_MS,
  SPACE,
  buildResponse,
  type Mutation,
  type OperationBehavior,
} from "./engine";

export const DISCOVERY = {
  api: "forms.takoform.com/v2",
  baseUrl: ORIGIN,
  documentation: ORIGIN,
  authentication: { schemes: ["None"], documentation: ORIGIN },
  capabilities: { offerings: false, previews: false, privateInputs: true },
  limits: { maxRequestBytes: 1e6, maxPageSize: 100, replayWindowSeconds: REPLAY_WINDOW_MS / 1000 },
};

export const buildErrorResponse = (code, headers?) =>
  buildResponse(
    PROBLEM_STATUS[code],
    { type: "about:blank", title: code, status: PROBLEM_STATUS[code], code },
    headers,
  );

export class HostApiV2Host extends ModelHost {
  constructor(
    time: { now: number },
    getNextBehavior: () => OperationBehavior,
    /** If false, a deleted UID gets 404 instead of 410, which the specification allows. */
    private readonly responds410: boolean,
  ) {
    super(time, getNextBehavior);
  }

  buildError = buildErrorResponse;

  normalizeSpec(spec) {
    return spec;
  }

  protected getInheritedSecret({ secret }) {
    return secret;
  }

  handle({ method, path, headers, body }) {
    this.advance();
    const { pathname, searchParams } = new URL(path, ORIGIN);
    const [, collection, id] = pathname.split("/");
    const input = body && JSON.parse(body);
    if (collection === ".well-known") return buildResponse(200, DISCOVERY);
    if (collection === "support")
      return buildResponse(200, {
        form: searchParams.get("form"),
        supported: true,
        operations: ["create", "update", "delete"],
        privateInputs: true,
      });
    if (this.isHidden(this.operations.get(id)?.resourceUid ?? id)) return buildErrorResponse("not_found");
    if (collection === "operations") return this.#handleOperation(id, input);
    if (method !== "GET") {
      const expectedGeneration = id ? Number(headers["takoform-expected-generation"]) : undefined;
      const mutation = { action: ACTION_BY_METHOD[method], uid: id, expectedGeneration, input };
      return this.#handleMutation(headers["idempotency-key"], mutation);
    }
    if (!id) {
      const items = this.listResources(searchParams.get("name")).map(serializeResource);
      return buildResponse(200, { items, nextCursor: null });
    }
    const resource = this.resources.get(id);
    return resource ? buildResponse(200, serializeResource(resource)) : this.#buildMissingResponse(id);
  }

  /** After its last Operation has expired, a deleted Resource gets the same 404 as one that never existed. */
  #buildMissingResponse(uid) {
    const hasRetainedOperation = this.operations.values().some(({ resourceUid }) => resourceUid === uid);
    return buildErrorResponse(hasRetainedOperation && this.responds410 ? "gone" : "not_found");
  }

  #handleOperation(id, replenishment) {
    const operation = this.operations.get(id);
    if (!operation) return buildErrorResponse("gone");
    if (replenishment && operation.outcome) return buildErrorResponse("operation_terminal");
    if (replenishment && stringifyJson(replenishment.privateInputs) !== operation.secret)
      return buildErrorResponse("private_inputs_conflict");
    if (replenishment && operation.lacksPrivateInputs)
      Object.assign(operation, { lacksPrivateInputs: false, endsAt: this.time.now + operation.durationMs });
    return buildResponse(200, serializeOperation(operation));
  }

  #handleMutation(key: string, mutation: Mutation) {
    const registered = this.findKey(key, mutation);
    if (registered && this.isHidden(registered.uid)) return buildErrorResponse("forbidden");
    if (registered)
      return registered.isReplay ? buildAcceptance(registered.operation) : buildErrorResponse("idempotency_conflict");
    const code = this.findFailedPrecondition(mutation);
    if (code) return code === "not_found" ? this.#buildMissingResponse(mutation.uid) : buildErrorResponse(code);

    const operation = this.acceptMutation(key, mutation);
    if (operation.lacksPrivateInputs) operation.endsAt = this.time.now + HOUR_MS;
    return buildAcceptance(operation);
  }
}

function buildAcceptance(operation) {
  return operation.outcome
    ? buildResponse(200, serializeOperation(operation))
    : buildResponse(202, serializeOperation(operation), { "retry-after": "1" });
}

function serializeResource({ uid, form, name, generation, confirmed, phase, spec, observed, output, lastOperation }) {
  return {
    ...{ uid, form, space: SPACE, name, generation, phase, spec, observed, output, lastOperation },
    observedGeneration: confirmed?.generation ?? 0,
    observedAt: null,
  };
}

function serializeOperation({ id, resourceUid, action, generation, outcome, lacksPrivateInputs }: any) {
  const fields = { id, resourceUid, action, generation, createdAt: "", updatedAt: "", retainUntil: "" };
  if (outcome === "succeeded") return { ...fields, status: outcome, effect: "complete" };
  if (outcome) return { ...fields, status: outcome, effect: "partial", error: { code: "broke", message: "It broke." } };
  return lacksPrivateInputs
    ? { ...fields, status: "waiting_input", effect: "unknown", inputRequired: { names: ["KEY"], reason: "expired" } }
    : { ...fields, status: "reconciling", effect: "unknown" };
}
