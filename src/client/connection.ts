// Sends authenticated JSON requests to one origin. Both protocols and the Interface routes use it.
import type * as z from "zod";
import { formatZodIssues } from "../forms/violation";
import { readSettingFile } from "../http/setting-file";
import { InvalidJsonError, mapValues, parseJson, type Json } from "../json";
import { TimeoutError, systemClock, runWithTimeout, type Clock } from "../http/clock";
import { SettingsError, TransportError, type RetryPolicy } from "./errors";
import { createHttpExchange, type HttpExchange, type HttpRequest, type HttpResponse } from "../http/exchange";
import { Secrets } from "../secrets/secrets";
import { readSavedLogin, type SavedLogin } from "./saved-login";
import { parseToken, validateHeaders, parseEndpointOrigin, type ConnectionSettings } from "./settings";

/** The maximum size of a response body. It must fit a Host's default page of 100 Resources. */
export const MAX_RESPONSE_BYTES = 32 * 2 ** 20;
const REQUEST_TIMEOUT_MS = 60_000;

/** The injectable dependencies of a `Connection`. Each has a default. */
export interface Effects {
  clock: Clock;
  exchange: HttpExchange;
  /** Collects the tokens and private inputs that are sent, for redaction. */
  secrets: Secrets;
  log: (message: string) => void;
}

export interface ApiRequest {
  method?: HttpRequest["method"];
  path: string;
  query?: Record<string, string | undefined>;
  headers?: Record<string, string>;
  body?: string;
  /** The authentication scheme. If it is undefined, as for discovery, the token and custom headers are not sent. */
  scheme?: string;
  /** The token to send if the settings have none. */
  fallbackToken?: string | undefined;
  maxResponseBytes?: number;
  signal?: AbortSignal | undefined;
}

export interface ApiResponse {
  status: number;
  /** Undefined if the body is not JSON. */
  json: Json | undefined;
  retryAfterMs: number | undefined;
}

export class Connection {
  readonly origin: string;
  readonly clock: Clock;
  readonly secrets: Secrets;
  /** Every token used so far. */
  readonly tokens = new Secrets();
  readonly #settings: ConnectionSettings;
  readonly #log: Effects["log"] | undefined;
  #exchange: HttpExchange | undefined;
  #token: string | undefined;
  #tokenChangeCount = 0;
  #savedLogin: SavedLogin | null | undefined;

  constructor(settings: ConnectionSettings, effects: Partial<Effects> = {}) {
    const errorMessage = validateHeaders(settings.headers ?? {});
    if (errorMessage) throw new SettingsError("headers", errorMessage);
    this.origin = parseEndpointOrigin(settings.endpoint);
    this.clock = effects.clock ?? systemClock;
    this.secrets = effects.secrets ?? new Secrets();
    this.#settings = { ...settings, headers: mapValues(settings.headers ?? {}, (value) => value.trim()) };
    this.#exchange = effects.exchange;
    this.#log = effects.log;
  }

  get hasToken(): boolean {
    return Boolean(this.#settings.token ?? this.#settings.tokenFile);
  }

  get api(): ConnectionSettings["api"] {
    return this.#settings.api;
  }

  get allowInsecureLoopback(): boolean {
    return this.#settings.allowInsecureLoopback ?? false;
  }

  /** How often `token_file` has been found to contain a new token. */
  get tokenChangeCount(): number {
    return this.#tokenChangeCount;
  }

  /** Returns the token that `takoform login` saved for exactly `baseUrl`, if the settings allow its use. */
  getSavedToken(baseUrl: string): string | undefined {
    if (!this.#settings.useSavedLogin || this.hasToken) return undefined;
    if (this.#savedLogin === undefined) {
      this.#savedLogin = readSavedLogin(this.origin) ?? null;
      if (this.#savedLogin) this.#registerToken(this.#savedLogin.token);
    }
    return this.#savedLogin?.baseUrl === baseUrl ? this.#savedLogin.token : undefined;
  }

  async send(request: ApiRequest): Promise<ApiResponse> {
    const isAuthenticated = request.scheme !== undefined && request.scheme !== "None";
    const token = isAuthenticated ? (this.#token ??= this.#readToken()) : undefined;
    let response = await this.#sendOnce(request, token ?? request.fallbackToken);
    if (response.status === 401 && token && this.#reloadToken() !== token) {
      response = await this.#sendOnce(request, this.#token);
    }
    if (response.status >= 300 && response.status < 400) {
      throw new TransportError(
        "redirect",
        `${this.origin} returned a redirect (HTTP ${response.status}). Redirects are never followed.`,
      );
    }
    return {
      status: response.status,
      json: parseResponseJson(response),
      retryAfterMs: this.#parseRetryAfter(response),
    };
  }

  #readToken(): string | undefined {
    const { token, tokenFile } = this.#settings;
    if (token === undefined && tokenFile === undefined) return undefined;
    const parsedToken = tokenFile
      ? parseToken(readSettingFile("token_file", tokenFile), "token_file")
      : parseToken(token ?? "", "token");
    this.#registerToken(parsedToken);
    return parsedToken;
  }

  #reloadToken(): string | undefined {
    const token = this.#readToken();
    if (token !== this.#token) this.#tokenChangeCount++;
    return (this.#token = token);
  }

  #registerToken(token: string): void {
    this.secrets.add([token]);
    this.tokens.add([token]);
  }

  async #sendOnce(request: ApiRequest, token: string | undefined): Promise<HttpResponse> {
    const { method = "GET", body, scheme, maxResponseBytes = MAX_RESPONSE_BYTES } = request;
    const query = Object.entries(request.query ?? {}).flatMap(([name, value]) =>
      value === undefined ? [] : `${name}=${encodeURIComponent(value)}`,
    );
    const path = query.length > 0 ? `${request.path}?${query.join("&")}` : request.path;
    const headers = {
      "user-agent": "terraform-provider-takoform",
      accept: "application/json, application/problem+json",
      ...(scheme && this.#settings.headers),
      ...(token && { authorization: `${scheme} ${token}` }),
      ...(body && { "content-type": "application/json" }),
      ...request.headers,
    };
    const exchange = (this.#exchange ??= createHttpExchange(this.origin, this.#settings.caFile));
    const startedAt = this.clock.now();
    let loggedStatus = "no response";
    try {
      const response = await runWithTimeout(
        this.clock,
        { parent: request.signal, timeoutMs: REQUEST_TIMEOUT_MS },
        (signal) => exchange({ method, path, headers, body, maxResponseBytes, signal }),
      );
      loggedStatus = `${response.status}`;
      return response;
    } catch (error) {
      if (!(error instanceof TimeoutError) || request.signal?.aborted) throw error;
      throw new TransportError(
        "unreachable",
        `${this.origin} sent no complete response within ${REQUEST_TIMEOUT_MS / 1000} s.`,
        {
          retry: "patiently",
        },
      );
    } finally {
      this.#log?.(`${method} ${path}: ${loggedStatus} after ${this.clock.now() - startedAt} ms`);
    }
  }

  #parseRetryAfter({ headers }: HttpResponse): number | undefined {
    const text = String(headers["retry-after"] ?? "");
    const ms = /^\d+(\.\d+)?$/.test(text) ? Number(text) * 1000 : Date.parse(text) - this.clock.now();
    return ms > 0 ? ms : undefined;
  }
}

function parseResponseJson({ status, headers, body }: HttpResponse): Json | undefined {
  try {
    return parseJson(body);
  } catch (error) {
    if (!(error instanceof InvalidJsonError)) throw error;
    if (status >= 300 || status === 204 || !/json/i.test(String(headers["content-type"]))) return undefined;
    throw new TransportError("invalid_response", `The response is not valid JSON: ${error.message}.`, {
      status,
      retry: "briefly",
    });
  }
}

/** Creates the error for a response that neither API defines, such as a proxy's page. It omits the untrusted body. */
export function createForeignResponseError(
  { status, json, retryAfterMs }: ApiResponse,
  retry: RetryPolicy = getRetryPolicy(status),
): TransportError {
  const body = json === undefined ? "a body that is not JSON" : "JSON that the API does not define";
  return new TransportError("foreign_response", `The response was HTTP ${status} with ${body}.`, {
    status,
    retry,
    retryAfterMs,
  });
}

function getRetryPolicy(status: number): RetryPolicy {
  if (status === 401 || status === 403) return "never";
  return status < 300 || status >= 500 || status === 408 || status === 429 ? "patiently" : "briefly";
}

export function parseBody<T>(
  schema: z.ZodType<T>,
  json: unknown,
  errorCode: "invalid_response" | "invalid_discovery" = "invalid_response",
): T {
  const { data, error } = schema.safeParse(json);
  if (error) throw new TransportError(errorCode, `The Host's response is invalid (${formatZodIssues(error)}).`);
  return data;
}
