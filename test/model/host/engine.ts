// The part of the in-memory Host that both protocols share: Resources, Operations and idempotency keys on virtual time.
// It shares no code with the local Host. A subclass implements the HTTP interface of one protocol.
import { stringifyJson } from "../../../src/json";

export const ORIGIN = "https://model.test";
export const FORM_URL = "https://forms.test/Thing/1";
/** The Space on Host API v2, and the Principal's id on Takoform v1. */
export const SPACE = "s";
export const HOUR_MS = 3_600_000;
export const REPLAY_WINDOW_MS = 24 * HOUR_MS;
export const ACTION_BY_METHOD = { POST: "create", PUT: "update", DELETE: "delete" };

export const buildResponse = (status, json, headers = {}) => ({
  status,
  headers: { "content-type": "application/json", ...headers },
  body: Buffer.from(stringifyJson(json)),
});

export interface OperationBehavior {
  durationMs: number;
  fails?: boolean;
  /** The Host loses the request's private inputs. Unless it receives them again, the Operation fails. */
  losesPrivateInputs?: boolean;
}

export interface Mutation {
  action: string;
  uid?: string;
  expectedGeneration?: number;
  input?: any;
}

export abstract class ModelHost {
  readonly resources = new Map<string, any>();
  /** Every mutation that was accepted through `handle`. */
  readonly accepted: { action: string; uid: string }[] = [];
  /** The UIDs that the current token cannot access. Their Operations are hidden too. */
  hidden = new Set<string>();
  protected readonly operations = new Map<string, any>();
  readonly #keys = new Map<string, { request: string; uid: string; operationId?: string; registeredAt: number }>();
  #idCounter = 0;
  /** Each Resource, deleted or not, as it was when its last create or update was accepted. */
  readonly #asAccepted = new Map<string, any>();
  /** If set, list requests return this outdated snapshot instead of `resources`. */
  #staleList?: Map<string, any>;

  constructor(
    protected readonly time: { now: number },
    private readonly getNextBehavior: () => OperationBehavior,
  ) {}

  abstract handle(request: any): ReturnType<typeof buildResponse>;
  /** Builds the protocol's response for `code`, which is an error code of Host API v2. */
  abstract buildError(code: string, headers?): ReturnType<typeof buildResponse>;
  /** Returns the spec that the Host stores for `spec`. */
  abstract normalizeSpec(spec: any): any;
  /** Returns the serialized private inputs that an update without `privateInputs` uses. */
  protected abstract getInheritedSecret(resource: any): string | undefined;

  setListLag(isLagging: boolean) {
    const outdated = [...this.#asAccepted].filter((_, index) => index % 2 === this.#idCounter % 2);
    this.#staleList = isLagging ? new Map([...structuredClone(this.resources), ...outdated]) : undefined;
  }

  get isLagging() {
    return this.#staleList !== undefined;
  }

  /** Applies a mutation of another client, unless the Host would reject it. */
  mutateExternally(action: string, resource?, input?) {
    this.advance();
    const mutation = { action, uid: resource?.uid, expectedGeneration: resource?.generation, input };
    if (!this.findFailedPrecondition(mutation)) this.#startOperation(mutation, { durationMs: 2000 });
  }

  /** Completes the Operations that are due, and discards those whose retention has ended. */
  advance() {
    for (const operation of this.operations.values()) {
      if (operation.endsAt > this.time.now) continue;
      if (operation.outcome === undefined) this.completeOperation(operation);
      else if (operation.endsAt + REPLAY_WINDOW_MS < this.time.now) this.operations.delete(operation.id);
    }
  }

  protected completeOperation(operation) {
    const resource = this.resources.get(operation.resourceUid);
    const { uid, generation, spec, secret } = resource;
    operation.outcome = operation.fails || operation.lacksPrivateInputs ? "failed" : "succeeded";
    if (operation.outcome === "failed") resource.phase = "error";
    else if (operation.action === "delete") this.resources.delete(uid);
    else {
      const confirmed = { generation, spec, secret };
      Object.assign(resource, { phase: "idle", confirmed, observed: { ready: true }, output: { id: uid } });
    }
  }

  protected isHidden(uid: string) {
    return this.hidden.has(uid);
  }

  /** Returns the readable Resources in ascending UID order. A null `name` matches every Resource. */
  protected listResources(name: string | null) {
    return [...(this.#staleList ?? this.resources).values()]
      .filter((resource) => !this.isHidden(resource.uid) && resource.name === (name ?? resource.name))
      .sort((left, right) => (left.uid < right.uid ? -1 : 1));
  }

  /** Returns the record of `key` if it is retained, and whether it was registered for an identical `mutation`. */
  protected findKey(key: string, mutation: Mutation) {
    const record = this.#keys.get(key);
    if (!record) return undefined;
    const operation = this.operations.get(record.operationId ?? "");
    const isRetained = record.operationId ? operation : this.time.now <= record.registeredAt + REPLAY_WINDOW_MS;
    return isRetained
      ? { uid: record.uid, operation, isReplay: record.request === stringifyJson(mutation) }
      : undefined;
  }

  protected registerKey(key: string, mutation: Mutation, uid: string, operationId?: string) {
    this.#keys.set(key, { request: stringifyJson(mutation), uid, operationId, registeredAt: this.time.now });
    this.accepted.push({ action: mutation.action, uid });
  }

  /** Returns the error code with which the Host rejects `mutation`, if any. */
  protected findFailedPrecondition({ action, uid = "", expectedGeneration, input }: Mutation): string | undefined {
    if (action === "create")
      return this.resources.values().some(({ name }) => name === input.name) ? "name_conflict" : undefined;
    const resource = this.resources.get(uid);
    if (!resource) return "not_found";
    if (["pending", "deleting"].includes(resource.phase)) return "resource_busy";
    return expectedGeneration === resource.generation ? undefined : "generation_conflict";
  }

  /** Starts the Operation of a `mutation` whose preconditions hold, and registers `key` for it. */
  protected acceptMutation(key: string, mutation: Mutation) {
    const operation = this.#startOperation(mutation, this.getNextBehavior());
    this.registerKey(key, mutation, operation.resourceUid, operation.id);
    return operation;
  }

  #startOperation({ action, uid = `uid-${++this.#idCounter}-x`, input }: Mutation, behavior: OperationBehavior) {
    const resource = this.resources.getOrInsertComputed(uid, () => {
      const { form, name, settlement } = input;
      return { uid, form, name, settlement, generation: 0, confirmed: null, observed: {}, output: {} };
    });
    const id = `op-${++this.#idCounter}`;
    const secret = input?.privateInputs && stringifyJson(input.privateInputs);
    Object.assign(resource, {
      generation: resource.generation + 1,
      phase: action === "delete" ? "deleting" : "pending",
      lastOperation: id,
      spec: input ? this.normalizeSpec(input.spec) : resource.spec,
      secret: secret ?? this.getInheritedSecret(resource),
    });
    const { durationMs, fails, losesPrivateInputs } = behavior;
    const lacksPrivateInputs = Boolean(losesPrivateInputs && secret);
    const operation = {
      ...{ id, resourceUid: uid, action, generation: resource.generation },
      ...{ durationMs, fails, secret, lacksPrivateInputs, endsAt: this.time.now + durationMs },
    };
    this.operations.set(id, operation);
    if (action !== "delete") this.#asAccepted.set(uid, { ...resource });
    return operation;
  }
}
