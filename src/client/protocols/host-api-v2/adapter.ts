// Host API v2 (forms.takoform.com/v2). Its messages already have the shape of the model.
import * as api from "../../../../schemas/host-api-v2";
import type { Json } from "../../../json";
import { parseBody, type ApiResponse, type Connection } from "../../connection";
import { SettingsError, type HostError, type TransportError } from "../../errors";
import type {
  Create,
  MutationOptions,
  MutationTarget,
  Offering,
  Operation,
  Page,
  Progress,
  Resource,
  ResourceFilter,
  Support,
  Update,
} from "../../model";
import { createCachedLoader, type RequestOptions } from "../../retry";
import { ProtocolAdapter, assertResponseMatches, getResourcePath, type PageOptions } from "../adapter";
import { HOST_API_V2 } from "../capabilities";
import { fetchDiscoveryDocument, throwInvalidBaseUrl } from "../discovery";
import { parseProblem } from "./problems";

/** Returns the adapter, or the reason why the Host does not offer this protocol. */
export async function discoverAdapter(connection: Connection): Promise<ProtocolAdapter | string> {
  if (connection.origin.startsWith("http:")) return "that protocol requires an https:// endpoint";
  const { json, absence } = await fetchDiscoveryDocument(connection, api.DISCOVERY_PATH, (response) =>
    parseProblem(response, connection.secrets),
  );
  if (absence !== undefined) return absence;
  const discovery = parseBody(api.Discovery, json, "invalid_discovery");
  if (URL.parse(discovery.baseUrl)?.origin !== connection.origin) throwInvalidBaseUrl(connection, discovery.baseUrl);
  return new HostApiV2Adapter(connection, discovery);
}

class HostApiV2Adapter extends ProtocolAdapter {
  readonly capabilities = HOST_API_V2;
  protected readonly generationHeader = "takoform-expected-generation";

  readonly #loadSupport = createCachedLoader(this.connection.clock, async (form) => {
    const support = await this.read(api.Support, { path: "/support", query: { form } }, {});
    return assertResponseMatches(support, support.form === form, "another Form");
  });

  getSupport(form: string): Promise<Support> {
    return this.#loadSupport(form);
  }

  listOfferings(form: string, space: string, options: RequestOptions): AsyncGenerator<Offering> {
    return this.paginate(
      (pageQuery) => this.read(api.OfferingPage, { path: "/offerings", query: { form, space, ...pageQuery } }, options),
      ({ id }) => id,
    );
  }

  readResource(uid: string, options: RequestOptions): Promise<Resource> {
    return this.read(api.Resource, { path: getResourcePath(uid) }, options);
  }

  readResourcePage(filter: ResourceFilter, options: PageOptions): Promise<Page<Resource>> {
    const { cursor, limit, maxResponseBytes } = options;
    // The Host rejects a filter that the protocol lacks, which is safer than a list that ignores it.
    const query = { ...filter, cursor, limit: limit?.toString() };
    return this.read(api.ResourcePage, { path: "/resources", query, maxResponseBytes }, options);
  }

  async submitCreate({ allowanceId, ...input }: Create, options: MutationOptions): Promise<Progress> {
    if (allowanceId) throw new SettingsError("allowance_id", "Host API v2 has no Allowances. Remove the Allowance id.");
    const body = this.serializeBody(input, input.privateInputs);
    return this.parseAcceptance(
      await this.sendMutation({ method: "POST", path: "/resources", body }, options),
      "create",
    );
  }

  async submitUpdate(target: MutationTarget, { force, ...input }: Update, options: MutationOptions): Promise<Progress> {
    const body = this.serializeBody(input, input.privateInputs);
    const response = await this.sendMutation(
      { method: "PUT", path: getResourcePath(target.uid), body },
      options,
      target,
    );
    return this.parseAcceptance(response, "update", target);
  }

  /** The protocol has no list of Operations, so only `lastOperationId` can be found. */
  async findOperations(
    uid: string,
    lastOperationId: string | undefined,
    options: RequestOptions,
  ): Promise<Operation[]> {
    if (lastOperationId === undefined) return [];
    const { operation } = await this.readOperation(lastOperationId, options);
    return operation.resourceUid === uid ? [operation] : [];
  }

  override resendPrivateInputs(
    id: string,
    privateInputs: Record<string, string>,
    options: RequestOptions,
  ): Promise<Progress> {
    const path = `/operations/${encodeURIComponent(id)}/private-inputs`;
    const body = this.serializeBody({ privateInputs }, privateInputs);
    return this.requestOperation(id, { method: "PUT", path, body }, options);
  }

  override async preview(request: api.PreviewRequest, options: RequestOptions): Promise<api.Preview> {
    const body = this.serializeBody(request, "input" in request ? request.input.privateInputs : undefined);
    const { valid, errors } = await this.read(api.Preview, { method: "POST", path: "/previews", body }, options);
    return { valid, errors: errors.map((error) => this.sanitizeError(error)) };
  }

  protected parseOperation(json: Json | undefined): Operation {
    return parseBody(api.Operation, json);
  }

  protected toRequestError(response: ApiResponse): HostError | TransportError {
    return parseProblem(response, this.connection.secrets);
  }
}
