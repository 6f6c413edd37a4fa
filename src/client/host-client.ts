// A client for a Host, in whichever protocol it speaks. It retries reads, and sends a mutation once.
import { raceWithSignal } from "../http/clock";
import type { Connection } from "./connection";
import { HostError, assertSpaceIsPrincipal } from "./errors";
import type {
  Allowance,
  Billing,
  Create,
  Discovery,
  MutationOptions,
  MutationTarget,
  Offering,
  Operation,
  Page,
  Preview,
  PreviewRequest,
  PrincipalInfo,
  Progress,
  Resource,
  ResourceFilter,
  Support,
  Update,
} from "./model";
import { paginateItems } from "./pagination";
import { assertResponseMatches, type PageOptions, type ProtocolAdapter, type ReadOptions } from "./protocols/adapter";
import type { ProtocolCapabilities } from "./protocols/capabilities";
import { selectProtocol } from "./protocols/select-protocol";
import type { LoginClient } from "./protocols/takoform-v1/login";
import { createCachedLoader, type RequestOptions } from "./retry";

export class HostClient {
  readonly #loadAdapter: () => Promise<ProtocolAdapter>;

  constructor(readonly connection: Connection) {
    this.#loadAdapter = createCachedLoader(connection.clock, () => selectProtocol(connection));
  }

  /** Returns the discovery document. It is fetched once and cached. */
  async discovery(options: RequestOptions = {}): Promise<Discovery> {
    return (await this.#getAdapter(options)).discovery;
  }

  /** Returns the capabilities of the protocol that discovery selected. */
  async getProtocol(options: RequestOptions = {}): Promise<ProtocolCapabilities> {
    return (await this.#getAdapter(options)).capabilities;
  }

  /** Returns the token's Principal, or undefined if the protocol has Spaces instead. It is cached. */
  async getPrincipal(options: RequestOptions = {}): Promise<PrincipalInfo | undefined> {
    const principal = (await this.#getAdapter(options)).getPrincipal?.();
    return principal && raceWithSignal(principal, options.signal);
  }

  /** Returns undefined if the protocol has no login. `Discovery.hasLogin` says whether the Host has enabled it. */
  async getLoginClient(options: RequestOptions = {}): Promise<LoginClient | undefined> {
    return (await this.#getAdapter(options)).getLoginClient?.();
  }

  /** Returns `space`, which defaults to the Principal's id. Throws if both exist and they differ. */
  async resolveSpace(space: string | undefined, options: RequestOptions = {}): Promise<string | undefined> {
    const { principal } = (await this.getPrincipal(options)) ?? {};
    if (principal !== undefined) assertSpaceIsPrincipal(space, principal);
    return space ?? principal;
  }

  /** Returns the Host's support for `form`. It is cached. */
  async support(form: string, options: RequestOptions = {}): Promise<Support> {
    return raceWithSignal((await this.#getAdapter(options)).getSupport(form), options.signal);
  }

  /** Returns every Form that the Host lists. It is cached. Host API v2 has no such list. */
  async listForms(options: RequestOptions = {}): Promise<Support[]> {
    const forms = (await this.#getAdapter(options)).listForms?.() ?? throwUnavailable("listing Forms");
    return raceWithSignal(forms, options.signal);
  }

  async *offerings(form: string, space: string, options: RequestOptions = {}): AsyncGenerator<Offering> {
    yield* (await this.#getAdapter(options)).listOfferings(form, space, options);
  }

  async getAllowance(id: string, options: RequestOptions = {}): Promise<Allowance> {
    const adapter = await this.#getAdapter(options);
    const allowance = adapter.discovery.capabilities.offerings ? adapter.readAllowance?.(id, options) : undefined;
    return allowance ?? throwUnavailable("Allowances");
  }

  async resource(uid: string, options: ReadOptions = {}): Promise<Resource> {
    const resource = await (await this.#getAdapter(options)).readResource(uid, options);
    return assertResponseMatches(resource, resource.uid === uid, "another Resource");
  }

  async resourcePage(filter: ResourceFilter, options: PageOptions = {}): Promise<Page<Resource>> {
    const page = await (await this.#getAdapter(options)).readResourcePage(filter, options);
    const { space, name, form } = filter;
    const matchesFilter = (item: Resource): boolean =>
      item.space === (space ?? item.space) && item.name === (name ?? item.name) && item.form === (form ?? item.form);
    return assertResponseMatches(page, page.items.every(matchesFilter), "a Resource outside the filter");
  }

  async *resources(filter: ResourceFilter = {}, options: RequestOptions = {}): AsyncGenerator<Resource> {
    yield* paginateItems(
      (cursor, limit) => this.resourcePage(filter, { ...options, cursor, limit }),
      (resource) => resource.uid,
      (await this.discovery(options)).limits.maxPageSize,
    );
  }

  async resourceNamed(space: string, name: string, options: RequestOptions = {}): Promise<Resource | undefined> {
    for await (const resource of this.resources({ space, name }, options)) return resource;
    return undefined;
  }

  async submitCreate(input: Create, options: MutationOptions): Promise<Progress> {
    return (await this.#getAdapter(options)).submitCreate(input, options);
  }

  /** Returns undefined if the update changes nothing, so that the Host has started no Operation. */
  async submitUpdate(target: MutationTarget, input: Update, options: MutationOptions): Promise<Progress | undefined> {
    return (await this.#getAdapter(options)).submitUpdate(target, input, options);
  }

  async submitDelete(target: MutationTarget, options: MutationOptions): Promise<Progress> {
    return (await this.#getAdapter(options)).submitDelete(target, options);
  }

  /** Takes effect at once, with no Operation. It increments the Resource's generation. */
  async submitBillingChange(target: MutationTarget, billing: Billing, options: MutationOptions): Promise<Resource> {
    const adapter = await this.#getAdapter(options);
    return adapter.submitBillingChange?.(target, billing, options) ?? throwUnavailable("billing changes");
  }

  async operation(id: string, options: RequestOptions = {}): Promise<Progress> {
    return (await this.#getAdapter(options)).readOperation(id, options);
  }

  /** Returns Operations on `uid` that the token can read. `lastOperationId` is the last one that the caller knows. */
  async findOperations(
    uid: string,
    lastOperationId: string | undefined,
    options: RequestOptions = {},
  ): Promise<Operation[]> {
    return (await this.#getAdapter(options)).findOperations(uid, lastOperationId, options);
  }

  /** Resends `privateInputs` to Operation `id`. It is idempotent: it never starts another Operation. */
  async replenish(id: string, privateInputs: Record<string, string>, options: RequestOptions = {}): Promise<Progress> {
    const adapter = await this.#getAdapter(options);
    return adapter.resendPrivateInputs?.(id, privateInputs, options) ?? throwUnavailable("resending private inputs");
  }

  async preview(request: PreviewRequest, options: RequestOptions = {}): Promise<Preview> {
    return (await this.#getAdapter(options)).preview?.(request, options) ?? throwUnavailable("previews");
  }

  #getAdapter({ signal }: Pick<RequestOptions, "signal">): Promise<ProtocolAdapter> {
    return raceWithSignal(this.#loadAdapter(), signal);
  }
}

/** Throws the error that a Host API v2 Host returns for a route that it lacks, so that callers handle one case. */
function throwUnavailable(feature: string): never {
  throw new HostError("capability_unavailable", { status: 404, detail: `This Host does not support ${feature}.` });
}
