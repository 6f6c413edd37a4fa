// The manifest rules that all artifact Forms share. Limits that vary by Form are in the Form's definition.
import { isUtf8 } from "node:buffer";
import type { ArtifactRules } from "./form-definition";

export const MAX_MANIFEST_BYTES = 2 ** 20;
export const MAX_URL_LENGTH = 8192;
export const MAX_PATH_BYTES = 1024;

// eslint-disable-next-line no-control-regex -- The Forms forbid exactly these.
export const FORBIDDEN_IN_PATH = /[\\?#\x00-\x1f\x7f]/;

/** A media type as defined by RFC 9110, without parameters. */
const MEDIA_TYPE_PATTERN = /^[\w!#$%&'*+.^`|~-]+\/[\w!#$%&'*+.^`|~-]+$/;
export const SQL_MEDIA_TYPE = "application/sql";
export const TEXT_MEDIA_TYPE = "text/plain";
export const WASM_MEDIA_TYPE = "application/wasm";
export const BINARY_MEDIA_TYPE = "application/octet-stream";

/** Matches the keys of the objects that the provider writes to an artifact store. */
export const OBJECT_KEY = /files\/[0-9a-f]{64}-[0-9a-f]{12}|manifests\/[0-9a-f]{64}\.json/;

/** Returns why `rules` reject the file and how to fix it, as text to follow the file name. Undefined if it is valid. */
export function findFileViolation(rules: ArtifactRules, mediaType: string, bytes: Buffer): string | undefined {
  if (rules.holds === "assets")
    return MEDIA_TYPE_PATTERN.test(mediaType)
      ? undefined
      : formatMediaTypeViolation(mediaType, 'one without parameters, such as "text/html"');
  const [textTypes, binaryTypes] =
    rules.holds === "modules"
      ? [
          [rules.scriptType, TEXT_MEDIA_TYPE],
          [WASM_MEDIA_TYPE, BINARY_MEDIA_TYPE],
        ]
      : [[SQL_MEDIA_TYPE], []];
  if (binaryTypes.includes(mediaType)) return undefined;
  if (!textTypes.includes(mediaType))
    return formatMediaTypeViolation(mediaType, [...textTypes, ...binaryTypes].join(" or "));
  if (!isUtf8(bytes)) return `is not UTF-8, which ${mediaType} must be. Save it as UTF-8 without a byte-order mark.`;
  const hasByteOrderMark = mediaType === SQL_MEDIA_TYPE && bytes.toString("utf8", 0, 3) === "\uFEFF";
  return hasByteOrderMark ? "starts with a byte-order mark, which the Form forbids. Save it without one." : undefined;
}

function formatMediaTypeViolation(mediaType: string, allowedTypes: string): string {
  return `has the type ${JSON.stringify(mediaType)}, which the Form does not allow. Give it ${allowedTypes}.`;
}
