// The grammars of both APIs as regular expressions, so that `terraform validate` can check them without loading zod.

/** The identifiers of Host API v2 and of Takoform v1, which is the newer protocol despite its number. */
export const API_VERSIONS = ["forms.takoform.com/v2", "takoform.com/v1"] as const;
export type ApiVersion = (typeof API_VERSIONS)[number];

/** A UID, Operation id, Offering id, Space or Resource name. */
export const IDENTIFIER = /^[A-Za-z0-9][A-Za-z0-9._-]{0,127}$/;
export const IDEMPOTENCY_KEY = /^[A-Za-z0-9][A-Za-z0-9._:-]{15,127}$/;

/** An absolute ASCII HTTPS URL with a hostname and no userinfo, query or fragment: a Form URL or a `baseUrl`. */
export const BARE_HTTPS_URL =
  /^https:\/\/(?:[A-Za-z0-9._~-]+|\[[0-9A-Fa-f:.]+\])(?::\d+)?(?:\/(?:[\w.~!$&'()*+,;=:@/-]|%[0-9A-Fa-f]{2})*)?$/;

export const INTERFACE_NAME = /^(?=.{1,128}$)[a-z][a-z0-9]*(?:[._-][a-z0-9]+)*$/;
export const INTERFACE_VERSION = /^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$/;
export const RESOURCE_KIND = /^[A-Z][A-Za-z0-9]{0,63}$/;

/** A Space on the Interface routes: 1 to 255 code points, with no `/`, control characters or surrounding whitespace. */
export const INTERFACE_SPACE = /^(?!\s)[^/\p{Cc}\p{Cs}]{1,255}(?<!\s)$/u;

/** A declaration's `resourceUri`. It is matched as text, because a URL parser would repair invalid URIs. */
export const RESOURCE_URI =
  /^https:\/\/(?:(?!-)[A-Za-z0-9-]{1,63}(?<!-)\.)+(?!-)[A-Za-z0-9-]{1,63}(?<!-)(?::\d{1,5})?(?:\/(?:[^\s\p{Cc}?#%"<>[\\\]^`{|}]|%[0-9A-Fa-f]{2})*)?$/u;

/** Parses `SPACE/NAME`, or one identifier that may be a UID or a name. Returns undefined for any other text. */
export function parseResourceId(text: string): { space: string | undefined; identifier: string } | undefined {
  const parts = text.trim().split("/");
  const [identifier = "", space] = parts.toReversed();
  return parts.length <= 2 && parts.every((part) => IDENTIFIER.test(part)) ? { space, identifier } : undefined;
}

/** Takoform v1: a non-negative decimal amount. It stays text, because a double cannot hold every such value. */
export const DECIMAL_AMOUNT = /^(0|[1-9]\d{0,25})(\.\d{1,8})?$/;

const DNS_LABEL = "[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?";
const EXACT_URL = new RegExp(
  `^https://((?:${DNS_LABEL}\\.)*(${DNS_LABEL}))(?::([1-9]\\d{0,4}))?(/(?:[\\w.~!$&'()*+,;=:@/-]|%[0-9A-Fa-f]{2})*)$`,
);
const MAX_URL_BYTES = 2048;

/** Whether the path of `url` has a `.` or `..` segment. It tests the text, because a URL parser removes them. */
export function hasDotSegment(url: string): boolean {
  return /^[^?#]*[/\\](\.|%2e){1,2}([/\\?#]|$)/i.test(url);
}

/** Takoform v1: whether `url` is an `ExactUrl`, which identifies a Form, an Interface, a Meter or a problem type. */
export function isExactUrl(url: string): boolean {
  const [, hostname = "", lastLabel = "", port = "0", path] =
    (url.length <= MAX_URL_BYTES && EXACT_URL.exec(url)) || [];
  if (path === undefined || hostname.length > 253 || /^(\d+|0x[0-9a-f]+)$/.test(lastLabel)) return false;
  if (port === "443" || Number(port) > 65_535 || path.includes("//") || hasDotSegment(path)) return false;
  try {
    decodeURIComponent(path);
    return true;
  } catch {
    return false;
  }
}

/** Takoform v1: the origins on which plain HTTP is possible. */
export const LOOPBACK_HTTP_URL = /^http:\/\/(127\.0\.0\.1|\[::1\]|localhost)(:\d+)?([/?#]|$)/;

/** Takoform v1: whether `url` is a `SafeBrowserUrl` on a Host whose API root is `baseUrl`. */
export function isSafeBrowserUrl(url: string, baseUrl: string): boolean {
  const hasSafeScheme = url.startsWith("https://") || [url, baseUrl].every((text) => LOOPBACK_HTTP_URL.test(text));
  const hasUserinfo = /^\w+:\/\/[^/?#]*@/.test(url);
  const isWellFormed = URL.canParse(url) && Buffer.byteLength(url) <= MAX_URL_BYTES && !/[\p{Cc}\s\\]/u.test(url);
  return hasSafeScheme && isWellFormed && !hasUserinfo && !hasDotSegment(url);
}
