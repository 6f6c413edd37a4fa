// The contract of a protocol adapter, and the requests that both protocols have in common.
import type * as z from "zod";
import { stringifyJson, type Json } from "../../json";
import { parseBody, type ApiRequest, type ApiResponse, type Connection } from "../connection";
import { SettingsError, TransportError, type HostError } from "../errors";
import type {
  Action,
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
} from "../model";
import { paginateItems } from "../pagination";
import { retryRead, type RequestOptions } from "../retry";
import type { ProtocolCapabilities } from "./capabilities";
import type { LoginClient } from "./takoform-v1/login";

export interface ReadOptions extends RequestOptions {
  /** Asks for the state of the execution target, if the protocol has live reads. */
  live?: boolean;
}

export interface PageOptions extends RequestOptions {
  cursor?: string;
  limit?: number;
  maxResponseBytes?: number;
}

/** The `status`, `action` and `effect` values of the model. Any other value is untrusted and is sanitized. */
const KNOWN_ENUM_VALUE =
  /^(queued|running|waiting_input|reconciling|succeeded|failed|none|unknown|partial|complete|create|update|delete)$/;

/** Maps one protocol to the model. It retries reads. It sends a mutation once; the caller decides whether to replay it. */
export abstract class ProtocolAdapter {
  abstract readonly capabilities: ProtocolCapabilities;
  protected abstract readonly generationHeader: string;

  constructor(
    readonly connection: Connection,
    readonly discovery: Discovery,
  ) {}

  abstract getSupport(form: string): Promise<Support>;
  abstract listOfferings(form: string, space: string, options: RequestOptions): AsyncGenerator<Offering>;
  abstract readResource(uid: string, options: ReadOptions): Promise<Resource>;
  abstract readResourcePage(filter: ResourceFilter, options: PageOptions): Promise<Page<Resource>>;
  abstract submitCreate(input: Create, options: MutationOptions): Promise<Progress>;
  /** Returns undefined if the update changes nothing, so that the Host has started no Operation. */
  abstract submitUpdate(target: MutationTarget, input: Update, options: MutationOptions): Promise<Progress | undefined>;
  /** Returns Operations on `uid` that the token can read. `lastOperationId` is the last one that the caller knows. */
  abstract findOperations(
    uid: string,
    lastOperationId: string | undefined,
    options: RequestOptions,
  ): Promise<Operation[]>;
  protected abstract parseOperation(json: Json | undefined): Operation;
  protected abstract toRequestError(response: ApiResponse): HostError | TransportError;

  // Only one protocol has each of these.
  getPrincipal?(): Promise<PrincipalInfo>;
  listForms?(): Promise<Support[]>;
  getLoginClient?(): LoginClient;
  readAllowance?(id: string, options: RequestOptions): Promise<Allowance>;
  submitBillingChange?(target: MutationTarget, billing: Billing, options: MutationOptions): Promise<Resource>;
  resendPrivateInputs?(id: string, privateInputs: Record<string, string>, options: RequestOptions): Promise<Progress>;
  preview?(request: PreviewRequest, options: RequestOptions): Promise<Preview>;
  /** The token to use if the settings have none. */
  protected getFallbackToken?(): string | undefined;

  async submitDelete(target: MutationTarget, options: MutationOptions): Promise<Progress> {
    const response = await this.sendMutation({ method: "DELETE", path: getResourcePath(target.uid) }, options, target);
    return this.parseAcceptance(response, "delete", target);
  }

  readOperation(id: string, options: RequestOptions): Promise<Progress> {
    return this.requestOperation(id, { path: `/operations/${encodeURIComponent(id)}` }, options);
  }

  /** Sends `request` once, to its path under `baseUrl`. Throws unless the response has one of `successStatuses`. */
  async send(request: ApiRequest & { isAnonymous?: boolean }, successStatuses = [200]): Promise<ApiResponse> {
    const response = await this.connection.send({
      ...request,
      path: this.discovery.baseUrl.replace(/^https?:\/\/[^/]+/, "") + request.path,
      ...(request.isAnonymous ? { scheme: "None" } : this.#selectCredential()),
    });
    const hasExpectedBody = response.json !== undefined || response.status === 204;
    if (successStatuses.includes(response.status) && hasExpectedBody) return response;
    throw this.toRequestError(response);
  }

  async read<T>(schema: z.ZodType<T>, request: ApiRequest, options: RequestOptions): Promise<T> {
    return parseBody(schema, (await this.#sendWithRetry(request, options)).json);
  }

  /** Yields every item of a list. `readPage` receives the query parameters that select a page. */
  protected paginate<Item>(
    readPage: (query: Record<string, string | undefined>) => Promise<Page<Item>>,
    getItemId: (item: Item) => string,
  ): AsyncGenerator<Item> {
    const { maxPageSize } = this.discovery.limits;
    return paginateItems((cursor, limit) => readPage({ cursor, limit: limit?.toString() }), getItemId, maxPageSize);
  }

  protected sendMutation(
    request: ApiRequest,
    { key, signal }: MutationOptions,
    target?: MutationTarget,
    successStatuses = [200, 202],
  ): Promise<ApiResponse> {
    const headers = { "idempotency-key": key, ...(target && { [this.generationHeader]: `${target.generation}` }) };
    return this.send({ ...request, headers, signal }, successStatuses);
  }

  /** Registers `privateInputs` as secrets before the request is sent, since any response may contain them. */
  protected serializeBody(body: object, privateInputs: Record<string, string> = {}): string {
    this.connection.secrets.add(Object.values(privateInputs));
    return stringifyJson(body);
  }

  protected parseAcceptance(response: ApiResponse, action: Action, target?: MutationTarget): Progress {
    const progress = this.#parseProgress(response);
    const { operation } = progress;
    const isMatch = operation.action === action && operation.resourceUid === (target?.uid ?? operation.resourceUid);
    return assertResponseMatches(progress, isMatch, "the Operation of another request");
  }

  protected async requestOperation(id: string, request: ApiRequest, options: RequestOptions): Promise<Progress> {
    const progress = this.#parseProgress(await this.#sendWithRetry(request, options));
    return assertResponseMatches(progress, progress.operation.id === id, "another Operation");
  }

  protected sanitizeEnumValue(text: string): string {
    return KNOWN_ENUM_VALUE.test(text) ? text : this.connection.secrets.sanitize(text);
  }

  protected sanitizeError({ code, message }: { code: string; message: string }): { code: string; message: string } {
    return { code: this.connection.secrets.sanitize(code), message: this.connection.secrets.sanitize(message) };
  }

  #sendWithRetry(request: ApiRequest, options: RequestOptions): Promise<ApiResponse> {
    return retryRead(this.connection.clock, options, () => this.send({ ...request, signal: options.signal }));
  }

  #parseProgress({ json, retryAfterMs }: ApiResponse): Progress {
    const { status, effect, error, inputRequired, ...fields } = this.parseOperation(json);
    const names = inputRequired?.names.map((name) => this.connection.secrets.sanitize(name)) ?? [];
    const operation = {
      ...fields,
      status: this.sanitizeEnumValue(status),
      effect: this.sanitizeEnumValue(effect),
      ...(error && { error: this.sanitizeError(error) }),
      ...(inputRequired && { inputRequired: { ...inputRequired, names } }),
    };
    return { operation, retryAfterMs };
  }

  #selectCredential(): Pick<ApiRequest, "scheme" | "fallbackToken"> {
    const { schemes, documentation } = this.discovery.authentication;
    const scheme = schemes.find((name) => /^bearer$/i.test(name)) ?? schemes.find((name) => name !== "None");
    const fallbackToken = this.getFallbackToken?.();
    if (scheme && (this.connection.hasToken || fallbackToken)) return { scheme, fallbackToken };
    if (!scheme || schemes.includes("None")) return { scheme: "None" };
    const sentences = [
      "The Host requires a token, and none is set.",
      "Set token or token_file on the provider, or TAKOFORM_TOKEN or TAKOFORM_TOKEN_FILE.",
      this.discovery.hasLogin && "Alternatively, leave all four unset and run `takoform login`.",
      documentation && `See ${this.connection.secrets.sanitize(documentation)}.`,
    ];
    throw new SettingsError("token", sentences.filter(Boolean).join(" "));
  }
}

export function getResourcePath(uid: string): string {
  return `/resources/${encodeURIComponent(uid)}`;
}

export function assertResponseMatches<T>(response: T, isMatch: boolean, mismatchDescription: string): T {
  if (isMatch) return response;
  throw new TransportError("invalid_response", `The Host's response contains ${mismatchDescription}.`);
}
