import { isIP } from "node:net";
import { BARE_HTTPS_URL } from "../../schemas/grammar";
import { throwArtifactError } from "./error";

const PRIVATE_HOSTNAME = /^[^.]+\.?$|\.(internal|local|localhost|localdomain|lan|corp|home|home\.arpa)\.?$/;

/** Validates `text` and strips trailing slashes. The error omits the URL, whose userinfo or query may be a secret. */
export function normalizeBaseUrl(text: string): string {
  const href = URL.parse(text)?.href ?? "";
  if (BARE_HTTPS_URL.test(href)) return href.replace(/\/+$/, "");
  return throwArtifactError("base_url", "invalid_base_url", {});
}

/** Describes the part of `baseUrl` that a Host restricted to public addresses would reject, if there is one. */
export function describeNonPublicUrlPart(baseUrl: string): string | undefined {
  const { hostname, port } = new URL(baseUrl);
  if (isIP(hostname.replace(/^\[|\]$/g, ""))) return "an IP address";
  if (PRIVATE_HOSTNAME.test(hostname)) return "a name that is not public";
  return port ? "a port other than 443" : undefined;
}
