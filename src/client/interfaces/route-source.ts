// Reads declarations from the Interface routes. They are not part of Host API v2, so they have a separate discovery.
import * as api from "../../../schemas/interface-api";
import { getOwnProperty, isJsonObject, type Json } from "../../json";
import {
  createForeignResponseError,
  parseBody,
  type Connection,
  type ApiResponse,
  type ApiRequest,
} from "../connection";
import { HostError, TransportError, hasCode } from "../errors";
import { TAKOFORM_V1 } from "../protocols/capabilities";
import { retryRead, type RequestOptions } from "../retry";
import { InterfaceError } from "./error";
import { matchesSelector, type InterfaceSelector } from "./selector";
import { parseDeclaration, type DeclarationOrigin, type DeclarationResult, type DeclarationSource } from "./source";

const MAX_RESPONSE_BYTES = 8 * 2 ** 20;

class RouteSource implements DeclarationSource {
  readonly hasInterfaceUrls = false;

  constructor(
    private readonly connection: Connection,
    private readonly basePath: string,
  ) {}

  getOrigin(): DeclarationOrigin {
    return "host";
  }

  async find(selector: InterfaceSelector, options: RequestOptions): Promise<DeclarationResult[]> {
    const { space, name, version, resource } = selector;
    const query = { space, version, resourceKind: resource?.kind, resourceName: resource?.name };
    try {
      const json = await this.#read({ path: `/${encodeURIComponent(name)}`, query }, options);
      const entry = parseDeclaration(json, this.connection.secrets);
      if (entry.error || matchesSelector(selector, entry.identity)) return [entry];
      throw new InterfaceError(
        "invalid_declaration",
        "The Host returned a declaration that does not match the selector.",
      );
    } catch (error) {
      if (hasCode(error, "resource_not_found")) return [];
      if (!hasCode(error, "interface_identity_ambiguous", "interface_instance_ambiguous")) throw error;
      return this.#listAmbiguousCandidates(selector, error, options);
    }
  }

  async list(space: string, _name: unknown, options: RequestOptions): Promise<DeclarationResult[]> {
    const { interfaces } = parseBody(api.DeclarationList, await this.#read({ path: "", query: { space } }, options));
    return interfaces.map((entry) => parseDeclaration(entry, this.connection.secrets));
  }

  /** Lists the matches after the Host reported an ambiguity. Throws an ambiguity error if fewer than two are listed. */
  async #listAmbiguousCandidates(
    selector: InterfaceSelector,
    { code }: HostError,
    options: RequestOptions,
  ): Promise<DeclarationResult[]> {
    const entries = await this.list(selector.space, selector.name, options).catch(() => []);
    const candidates = entries.filter(({ identity }) => identity && matchesSelector(selector, identity));
    if (candidates.length > 1) return candidates;
    throw new InterfaceError(
      code === "interface_identity_ambiguous" ? "ambiguous_version" : "ambiguous_resource",
      `Several declarations match in the Space ${selector.space} (${code}), and the Host did not list them.`,
    );
  }

  #read({ path, query }: ApiRequest, options: RequestOptions): Promise<Json> {
    const request = { path: this.basePath + path, query, signal: options.signal };
    return retryRead(this.connection.clock, options, async () => {
      const response = await this.connection.send({
        ...request,
        scheme: "Bearer",
        maxResponseBytes: MAX_RESPONSE_BYTES,
      });
      if (response.status === 200 && response.json !== undefined) return response.json;
      throw this.#toRequestError(response);
    });
  }

  /** An error response that violates the envelope's rules is not trusted: it is not retried or treated as not found. */
  #toRequestError(response: ApiResponse): HostError | TransportError {
    const { status, retryAfterMs } = response;
    const error = api.InterfaceErrorEnvelope.safeParse(response.json).data?.error;
    if (!error || getOwnProperty(api.INTERFACE_ERROR_STATUS, error.code) !== status)
      return createForeignResponseError(response, "never");
    if (error.retryable && !["resource_busy", "backend_unavailable"].includes(error.code))
      return createForeignResponseError(response, "never");
    const detail = this.connection.secrets.sanitize(error.message);
    return new HostError(error.code, { status, detail, retry: error.retryable ? "patiently" : "never", retryAfterMs });
  }
}

export interface RouteDiscovery {
  routes?: DeclarationSource;
  /** Why it is not known whether the Host has the routes. Without it and `routes`, the Host has none. */
  error?: TransportError | undefined;
  /** Takoform v1 has the discovery path of v1alpha1. This is true if its document was found there. */
  hasProtocolDiscovery?: boolean;
}

/** Sends no credential. Throws if the Host is unavailable, or if a discovery document is invalid. */
export async function discoverRoutes(connection: Connection): Promise<RouteDiscovery> {
  let error: TransportError | undefined;
  for (const apiVersion of api.INTERFACE_APIS) {
    const { discoveryPath: path } = apiVersion;
    const { status, json } = await retryRead(connection.clock, {}, async () => {
      const response = await connection.send({ path, maxResponseBytes: MAX_RESPONSE_BYTES });
      if (response.status === 429 || response.status >= 500) throw createForeignResponseError(response);
      return response;
    });
    if (status === 200 && isJsonObject(json) && json.api === TAKOFORM_V1.api)
      return { error, hasProtocolDiscovery: true };
    const discovery = status === 200 && parseBody(api.InterfaceDiscovery, json, "invalid_discovery");
    if (discovery && discovery.features.interface_declarations)
      return { routes: new RouteSource(connection, getInterfacesPath(connection.origin, apiVersion, discovery)) };
    if (discovery || status === 404) continue;
    const message = `${path} returned HTTP ${status}, so it is not known whether ${connection.origin} has Interface routes.`;
    error ??= new TransportError("invalid_discovery", message);
  }
  return { error };
}

function getInterfacesPath(
  origin: string,
  apiVersion: (typeof api.INTERFACE_APIS)[number],
  discovery: api.InterfaceDiscovery,
): string {
  const throwDiscoveryError = (reason: string): never => {
    throw new TransportError(
      "invalid_discovery",
      `The discovery document at ${apiVersion.discoveryPath} is invalid: ${reason}.`,
    );
  };
  const getEndpointPath = (name: keyof api.InterfaceDiscovery["endpoints"]): string | undefined => {
    const text = discovery.endpoints[name];
    if (text === undefined) return undefined;
    const url = URL.parse(text);
    if (url?.origin !== origin || url.username || url.password || /[?#]/.test(text)) {
      return throwDiscoveryError(`endpoints.${name} is not a plain URL on ${origin}`);
    }
    const expectedPath = name === "api" ? apiVersion.root : `${apiVersion.root}/${name}`;
    if (apiVersion.fixedRoot && url.pathname !== expectedPath)
      throwDiscoveryError(`endpoints.${name} must have the path ${expectedPath}`);
    return url.pathname.replace(/\/+$/, "");
  };
  if (!discovery.api_versions.includes(apiVersion.version))
    throwDiscoveryError(`api_versions lacks ${apiVersion.version}`);
  const [root, interfaces] = (["api", "interfaces", "forms"] as const).map(getEndpointPath);
  return interfaces ?? `${root}/interfaces`;
}
