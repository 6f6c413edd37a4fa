import { LOOPBACK_HTTP_URL, hasDotSegment, isSafeBrowserUrl } from "../../../../schemas/grammar";
import * as api from "../../../../schemas/takoform-v1";
import { isJsonObject } from "../../../json";
import { parseBody, type Connection } from "../../connection";
import { SettingsError } from "../../errors";
import type { Discovery } from "../../model";
import { fetchDiscoveryDocument, throwInvalidBaseUrl } from "../discovery";
import { parseProblem } from "./problems";

/** Non-empty segments of RFC 3986 path characters, so there is no query, fragment or trailing slash. */
const BASE_PATH = /^(\/(?:[\w.~!$&'()*+,;=:@-]|%[0-9A-Fa-f]{2})+)*$/;

/** Returns the validated discovery document, or the reason why the Host does not offer this protocol. */
export async function fetchDiscovery(connection: Connection): Promise<Discovery | string> {
  const { json, absence } = await fetchDiscoveryDocument(connection, api.DISCOVERY_PATH, (response) =>
    parseProblem(response, connection.secrets),
  );
  if (absence !== undefined) return absence;
  // The v1alpha1 Interface routes have their discovery document at the same path.
  if (!isJsonObject(json) || json.api !== api.API_VERSION) return `${api.DISCOVERY_PATH} describes another API`;

  const { baseUrl, documentation, authentication, login, privateInputs, settlement, limits } = parseBody(
    api.Discovery,
    json,
    "invalid_discovery",
  );
  assertBaseUrlAllowed(connection, baseUrl);
  const filterUnsafeUrl = (url: string | undefined): string | undefined =>
    url !== undefined && isSafeBrowserUrl(url, baseUrl) ? url : undefined;
  return {
    api: api.API_VERSION,
    baseUrl,
    documentation: filterUnsafeUrl(documentation),
    authentication: { ...authentication, documentation: filterUnsafeUrl(authentication.documentation) },
    capabilities: { offerings: settlement !== undefined, previews: false, privateInputs },
    limits,
    hasLogin: login,
  };
}

function assertBaseUrlAllowed(connection: Connection, baseUrl: string): void {
  const { origin, allowInsecureLoopback } = connection;
  // `origin` is normalized, so comparing text also rejects userinfo and an explicit default port.
  const isOnOrigin =
    baseUrl.slice(0, origin.length).toLowerCase() === origin && BASE_PATH.test(baseUrl.slice(origin.length));
  if (!isOnOrigin || hasDotSegment(baseUrl)) throwInvalidBaseUrl(connection, baseUrl);
  if (origin.startsWith("https:") || (allowInsecureLoopback && LOOPBACK_HTTP_URL.test(origin))) return;
  throw new SettingsError(
    "endpoint",
    `${origin} uses plain HTTP, so no credential was sent. Use an https:// endpoint. For a Host on 127.0.0.1, [::1] or localhost, you can instead set allow_insecure_loopback = true or TAKOFORM_ALLOW_INSECURE_LOOPBACK=true.`,
  );
}
