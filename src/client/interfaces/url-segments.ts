// Derives names from the path of a Form URL or an Interface URL. The protocol treats both URLs as opaque, but by
// convention they end in `/<name>/<version>`.
import { INTERFACE_NAME, INTERFACE_VERSION, RESOURCE_KIND, isExactUrl } from "../../../schemas/grammar";

/** Returns undefined unless `url` is an exact URL. `version` is empty unless the last segment is a version. */
function splitUrl(url: string): { name: string; version: string } | undefined {
  if (!isExactUrl(url)) return undefined;
  const segments = url.split("/").slice(3).filter(Boolean);
  const lastSegment = segments.at(-1) ?? "";
  const isVersion = /^v?\d/.test(lastSegment) && INTERFACE_VERSION.test(lastSegment);
  return isVersion ? { name: segments.at(-2) ?? "", version: lastSegment } : { name: lastSegment, version: "" };
}

/** For `https://x.example/http-origin/2.0.0`, returns the short name `http-origin` and the version `2.0.0`. */
export function parseInterfaceUrl(url: string): { shortName: string | undefined; version: string } | undefined {
  const parts = splitUrl(url);
  return parts && { shortName: INTERFACE_NAME.test(parts.name) ? parts.name : undefined, version: parts.version };
}

/** The name of an Interface that has a URL is that URL, because short names are not unique across publishers. */
export function toInterfaceIdentity(url: string): { name: string; version: string } {
  return { name: url, version: splitUrl(url)?.version ?? "" };
}

/** Returns `KeyValueEntry` for a URL that ends in `/KeyValueEntry/1.0.0` or `/key-value-entry/1.0.0`. */
export function deriveKind(formUrl: string): string | undefined {
  const kind = splitUrl(formUrl)?.name.replace(/(?:^|[._-])([A-Za-z0-9])/g, (_, first: string) => first.toUpperCase());
  return kind !== undefined && RESOURCE_KIND.test(kind) ? kind : undefined;
}
