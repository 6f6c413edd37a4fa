// Validates connection settings. This module imports no HTTP library, so it does not slow down `terraform validate`.
import { API_VERSIONS, type ApiVersion } from "../../schemas/grammar";
import { isJsonObject, parseJson, type Json } from "../json";
import { SettingsError } from "./errors";

export interface ConnectionSettings {
  /** The Host's origin, such as `https://host.example`. */
  endpoint: string;
  token?: string;
  /** Path of a file that contains the token. It is read at the first request, and again after a 401. */
  tokenFile?: string;
  /** Path of a PEM file with CA certificates to trust in addition to the default ones. */
  caFile?: string;
  /** Extra headers for every request except discovery. */
  headers?: Record<string, string>;
  /** The protocol. The default is the one that the Host offers, or Host API v2 if it offers both. */
  api?: ApiVersion;
  /** Allows Takoform v1 over plain HTTP, to a Host on loopback. */
  allowInsecureLoopback?: boolean;
  /** Whether to use the token that `takoform login` saved. By default it is used if no other credential is set. */
  useSavedLogin?: boolean;
}

export const LOOPBACK_HOSTNAME = /^(localhost|127(\.\d+){3}|\[::1\])$/;
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const HEADER_VALUE = /^[\t\x20-\x7e]*$/;
const PROTOCOL_HEADER =
  /^(accept(-encoding)?|(proxy-)?authorization|connection|content-.*|expect|host|idempotency-key|keep-alive|(takoform-)?expected-generation|te|trailer|transfer-encoding|upgrade)$/i;

/** Completes `explicitSettings` from the `TAKOFORM_*` variables. Returns undefined if neither sets an endpoint. */
export function resolveConnectionSettings(
  explicitSettings: Partial<ConnectionSettings>,
  environment: NodeJS.ProcessEnv,
): ConnectionSettings | undefined {
  const endpoint = explicitSettings.endpoint || environment.TAKOFORM_ENDPOINT;
  if (!endpoint) return undefined;
  const errorMessage = validateEndpoint(endpoint);
  if (errorMessage)
    throw new SettingsError("endpoint", errorMessage, explicitSettings.endpoint ? "endpoint" : "TAKOFORM_ENDPOINT");

  // An explicit `token` or `tokenFile` overrides both TAKOFORM_TOKEN and TAKOFORM_TOKEN_FILE.
  const hasExplicitCredential = explicitSettings.token || explicitSettings.tokenFile;
  const token = (hasExplicitCredential ? explicitSettings.token : environment.TAKOFORM_TOKEN) || undefined;
  const tokenFile = (hasExplicitCredential ? explicitSettings.tokenFile : environment.TAKOFORM_TOKEN_FILE) || undefined;
  if (token && tokenFile) {
    const settingNames = hasExplicitCredential ? "token and token_file" : "TAKOFORM_TOKEN and TAKOFORM_TOKEN_FILE";
    throw new SettingsError(
      "token",
      `Both ${settingNames} are set, and they could belong to different users. Remove one of them.`,
    );
  }
  const headers = explicitSettings.headers ?? parseHeaders(environment.TAKOFORM_HEADERS ?? "");
  // An empty credential is usually a CI secret that is missing. It must not fall back to a person's own login.
  const credentials = [
    explicitSettings.token,
    explicitSettings.tokenFile,
    environment.TAKOFORM_TOKEN,
    environment.TAKOFORM_TOKEN_FILE,
  ];
  return {
    endpoint,
    token,
    tokenFile,
    caFile: explicitSettings.caFile || environment.TAKOFORM_CA_FILE,
    headers,
    api: parseApiVersion(explicitSettings.api, "api") ?? parseApiVersion(environment.TAKOFORM_API, "TAKOFORM_API"),
    allowInsecureLoopback: explicitSettings.allowInsecureLoopback ?? parseInsecureLoopback(environment),
    useSavedLogin: explicitSettings.useSavedLogin ?? credentials.every((credential) => credential === undefined),
  };
}

/** Returns an error message unless `api` is a protocol's identifier or is empty. */
export function validateApiVersion(api: string): string | undefined {
  if (["", ...API_VERSIONS].includes(api.trim())) return undefined;
  return `Expected ${API_VERSIONS.map((version) => `"${version}"`).join(" or ")}.`;
}

function parseApiVersion(text: string | undefined = "", source: string): ApiVersion | undefined {
  const errorMessage = validateApiVersion(text);
  if (errorMessage) throw new SettingsError("api", `${source} is not a supported protocol. ${errorMessage}`, source);
  return API_VERSIONS.find((version) => version === text.trim());
}

function parseInsecureLoopback({ TAKOFORM_ALLOW_INSECURE_LOOPBACK: text = "" }: NodeJS.ProcessEnv): boolean {
  if (/^(true|1|false|0|)$/i.test(text.trim())) return /^(true|1)$/i.test(text.trim());
  const source = "TAKOFORM_ALLOW_INSECURE_LOOPBACK";
  throw new SettingsError("allow_insecure_loopback", `${source} must be true or false.`, source);
}

/** Parses the value of TAKOFORM_HEADERS. Error messages omit `text`, because it may contain a credential. */
function parseHeaders(text: string): Record<string, string> {
  const throwHeadersError = (errorMessage: string): never => {
    throw new SettingsError("headers", `TAKOFORM_HEADERS is not valid. ${errorMessage}`, "TAKOFORM_HEADERS");
  };
  const formatHint = `Expected a JSON object of strings, such as '{"Takoform-Organization": "org-id"}'.`;
  let headers: Json;
  try {
    headers = parseJson(text.trim() || "{}");
  } catch {
    return throwHeadersError(formatHint);
  }
  if (!isJsonObject(headers) || Object.values(headers).some((value) => typeof value !== "string"))
    throwHeadersError(formatHint);
  const errorMessage = validateHeaders(headers as Record<string, string>);
  return errorMessage ? throwHeadersError(errorMessage) : (headers as Record<string, string>);
}

/** Returns an error message if `endpoint` is invalid. It omits the userinfo and query, which may be credentials. */
export function validateEndpoint(endpoint: string): string | undefined {
  const url = URL.parse(endpoint.trim());
  if (!url || !/^https?:$/.test(url.protocol)) return "The endpoint must be a URL such as https://host.example.";
  if (url.username || url.password) return "The endpoint must not contain a user name or password. Set token instead.";
  if (!/^\/*$/.test(url.pathname) || url.search || url.hash) {
    return `The endpoint must be an origin, with no path or query: use ${url.origin}. Discovery finds the API's path.`;
  }
  if (url.protocol === "http:" && !LOOPBACK_HOSTNAME.test(url.hostname)) {
    return `Plain HTTP would expose the token, so it is only allowed on loopback. Use https://${url.host}.`;
  }
  return undefined;
}

export function parseEndpointOrigin(endpoint: string): string {
  const errorMessage = validateEndpoint(endpoint);
  if (errorMessage) throw new SettingsError("endpoint", errorMessage);
  return new URL(endpoint.trim()).origin;
}

export function validateHeaders(headers: Record<string, string | null>): string | undefined {
  for (const [name, value] of Object.entries(headers)) {
    if (!HEADER_NAME.test(name))
      return "A header name may contain only letters, digits and punctuation such as - and _.";
    if (PROTOCOL_HEADER.test(name))
      return `The protocol sets ${name} itself. Remove that header. To send a credential, set token.`;
    if (!HEADER_VALUE.test(value?.trim() ?? "")) return `The value of ${name} must be one line of ASCII text.`;
  }
  return undefined;
}

/** Validates a token, after trimming the byte-order mark and line ending that editors and `echo` add. */
export function parseToken(text: string, setting: "token" | "token_file"): string {
  const token = text.trim();
  if (/^[\x21-\x7e]+$/.test(token)) return token;
  const errorMessage = token ? "contains whitespace, a second line or a non-ASCII character" : "is empty";
  const remediation = setting === "token" ? "Set it to the token only" : "Save only the token, as UTF-8";
  throw new SettingsError(setting, `The ${setting} ${errorMessage}. ${remediation}, without the prefix "Bearer".`);
}
