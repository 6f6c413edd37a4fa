// Takoform v1 (takoform.com/v1), with its Settlement Profile.
import type * as z from "zod";
import { isSafeBrowserUrl } from "../../../../schemas/grammar";
import * as api from "../../../../schemas/takoform-v1";
import { raceWithSignal } from "../../../http/clock";
import type { Json } from "../../../json";
import { parseBody, type ApiRequest, type ApiResponse, type Connection } from "../../connection";
import { HostError, assertSpaceIsPrincipal, hasCode, type TransportError } from "../../errors";
import type {
  Allowance,
  Billing,
  Create,
  MutationOptions,
  MutationTarget,
  Offering,
  Operation,
  Page,
  PrincipalInfo,
  Progress,
  Resource,
  ResourceFilter,
  Support,
  Update,
} from "../../model";
import { createCachedLoader, type RequestOptions } from "../../retry";
import {
  ProtocolAdapter,
  assertResponseMatches,
  getResourcePath,
  type PageOptions,
  type ReadOptions,
} from "../adapter";
import { TAKOFORM_V1 } from "../capabilities";
import { fetchDiscovery } from "./discovery";
import { LoginClient } from "./login";
import { parseProblem } from "./problems";

/** Returns the adapter, or the reason why the Host does not offer this protocol. */
export async function discoverAdapter(connection: Connection): Promise<ProtocolAdapter | string> {
  const discovery = await fetchDiscovery(connection);
  return typeof discovery === "string" ? discovery : new TakoformV1Adapter(connection, discovery);
}

class TakoformV1Adapter extends ProtocolAdapter {
  readonly capabilities = TAKOFORM_V1;
  protected readonly generationHeader = "expected-generation";

  readonly #loadPrincipal = createCachedLoader(this.connection.clock, async () => {
    const info = await this.read(api.PrincipalInfo, { path: "/me" }, {});
    // The id is stored in state as `space`.
    return assertResponseMatches(info, !this.connection.tokens.matches(info.principal), "the token as its Principal");
  });

  /** One list serves every Form, so a plan makes the same number of requests however many Forms it has. */
  readonly #loadForms = createCachedLoader(this.connection.clock, async () => {
    const forms = this.paginate(
      (query) => this.#readPage(api.FormPage, { path: "/forms", query }, {}),
      ({ form }) => form,
    );
    return new Map((await Array.fromAsync(forms)).map((support) => [support.form, support]));
  });

  /** The result is cached for each token, because `token_file` may be replaced with that of another Principal. */
  override getPrincipal(): Promise<PrincipalInfo> {
    return this.#loadPrincipal(`${this.connection.tokenChangeCount}`);
  }

  override getLoginClient(): LoginClient {
    return new LoginClient(this);
  }

  async getSupport(form: string): Promise<Support> {
    const support = (await this.#loadForms()).get(form);
    if (!support) return { form, supported: false, operations: [], privateInputs: false, interfaces: [] };
    const { update, privateInputs, interfaces } = support;
    const operations = ["create", "read", ...(update ? ["update"] : []), "delete"];
    return { form, supported: true, operations, privateInputs, interfaces };
  }

  override async listForms(): Promise<Support[]> {
    return Promise.all([...(await this.#loadForms()).keys()].map((form) => this.getSupport(form)));
  }

  async *listOfferings(form: string, space: string, options: RequestOptions): AsyncGenerator<Offering> {
    await this.#resolveSpace(space, options);
    const offerings = this.paginate(
      (pageQuery) => this.#readPage(api.OfferingPage, { path: "/offerings", query: { form, ...pageQuery } }, options),
      ({ id }) => id,
    );
    for await (const { id, revision, form: offeredForm, termsUrl, ...tariff } of offerings) {
      const safeTermsUrl = isSafeBrowserUrl(termsUrl, this.discovery.baseUrl) ? termsUrl : undefined;
      const offering = { id, revision, form, termsUrl: safeTermsUrl, tariff };
      yield assertResponseMatches(offering, offeredForm === form, "an Offering for another Form");
    }
  }

  override async readAllowance(id: string, options: RequestOptions): Promise<Allowance> {
    const allowance = await this.read(api.Allowance, { path: `/allowances/${encodeURIComponent(id)}` }, options);
    return assertResponseMatches(allowance, allowance.id === id, "another Allowance");
  }

  async readResource(uid: string, { live, ...options }: ReadOptions): Promise<Resource> {
    const space = await this.#resolveSpace(undefined, options);
    const query = { refresh: live ? "true" : undefined };
    return this.#toResource(await this.read(api.Resource, { path: getResourcePath(uid), query }, options), space);
  }

  async readResourcePage(
    { space: expectedSpace, ...filter }: ResourceFilter,
    options: PageOptions,
  ): Promise<Page<Resource>> {
    const space = await this.#resolveSpace(expectedSpace, options);
    const { cursor, limit, maxResponseBytes } = options;
    const request = { path: "/resources", query: { ...filter, cursor, limit: limit?.toString() }, maxResponseBytes };
    const { items, nextCursor } = await this.#readPage(api.ResourcePage, request, options);
    return { items: items.map((item) => this.#toResource(item, space)), nextCursor };
  }

  async submitCreate({ space, offering, allowanceId, ...input }: Create, options: MutationOptions): Promise<Progress> {
    await this.#resolveSpace(space, options);
    const resource: api.CreateResource = { ...input, settlement: offering && { offering, allowanceId } };
    const body = this.serializeBody(resource, input.privateInputs);
    return this.parseAcceptance(
      await this.sendMutation({ method: "POST", path: "/resources", body }, options),
      "create",
    );
  }

  async submitUpdate(target: MutationTarget, input: Update, options: MutationOptions): Promise<Progress | undefined> {
    // `force` defaults to false, so it is sent only if it is true.
    const body = this.serializeBody({ ...input, force: input.force ? true : undefined }, input.privateInputs);
    const request = { method: "PUT", path: getResourcePath(target.uid), body } as const;
    const response = await this.sendMutation(request, options, target, [200, 202, 204]);
    return response.status === 204 ? undefined : this.parseAcceptance(response, "update", target);
  }

  override async submitBillingChange(
    target: MutationTarget,
    billing: Billing,
    options: MutationOptions,
  ): Promise<Resource> {
    const space = await this.#resolveSpace(undefined, options);
    const path = `${getResourcePath(target.uid)}/billing`;
    const { json } = await this.sendMutation(
      { method: "POST", path, body: this.serializeBody(billing) },
      options,
      target,
      [200],
    );
    const resource = this.#toResource(parseBody(api.Resource, json), space);
    return assertResponseMatches(resource, resource.uid === target.uid, "another Resource");
  }

  /** The newest Operations come first, so the first page has a delete if there is one. */
  async findOperations(uid: string, _lastOperationId: unknown, options: RequestOptions): Promise<Operation[]> {
    const { items } = await this.#readPage(
      api.OperationPage,
      { path: "/operations", query: { resourceUid: uid } },
      options,
    );
    return items.filter(({ resourceUid }) => resourceUid === uid).map(toOperation);
  }

  protected override getFallbackToken(): string | undefined {
    return this.connection.getSavedToken(this.discovery.baseUrl);
  }

  protected parseOperation(json: Json | undefined): Operation {
    return toOperation(parseBody(api.Operation, json));
  }

  protected toRequestError(response: ApiResponse): HostError | TransportError {
    return parseProblem(response, this.connection.secrets);
  }

  /** Returns the Principal's id. Throws if `space` is set to anything else. */
  async #resolveSpace(space: string | undefined, { signal }: Pick<RequestOptions, "signal">): Promise<string> {
    const { principal } = await raceWithSignal(this.getPrincipal(), signal);
    assertSpaceIsPrincipal(space, principal);
    return principal;
  }

  /** The protocol reports an expired cursor as an invalid request. */
  async #readPage<Item>(
    schema: z.ZodType<Page<Item>>,
    request: ApiRequest,
    options: RequestOptions,
  ): Promise<Page<Item>> {
    try {
      return await this.read(schema, request, options);
    } catch (error) {
      if (request.query?.cursor === undefined || !hasCode(error, "invalid_request")) throw error;
      throw new HostError("cursor_expired", { status: 400, detail: error.detail });
    }
  }

  #toResource({ confirmed, lastError, settlement, spec, ...fields }: api.Resource, space: string): Resource {
    return {
      ...fields,
      space,
      spec: (fields.phase === "error" && confirmed?.spec) || spec,
      observedGeneration: confirmed?.generation ?? 0,
      isSpecConfirmed: fields.phase === "idle",
      ...(lastError && {
        lastError: {
          ...this.sanitizeError(lastError),
          action: this.sanitizeEnumValue(lastError.action),
          effect: this.sanitizeEnumValue(lastError.effect),
        },
      }),
      ...(settlement && {
        offering: settlement.offering,
        settlement: {
          allowanceId: settlement.allowanceId,
          exitDeadline: settlement.exitDeadline,
          paused: settlement.paused,
        },
      }),
    };
  }
}

function toOperation({ status, reconciling, ...fields }: api.Operation): Operation {
  const pendingStatus = reconciling ? "reconciling" : "running";
  return { ...fields, status: status === "pending" ? pendingStatus : status };
}
