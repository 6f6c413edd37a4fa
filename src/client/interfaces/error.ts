import type { DeclarationIdentity } from "../../../schemas/interface-api";

export type InterfaceErrorCode =
  | "no_space"
  | "invalid_selector"
  | "not_found"
  | "ambiguous_version"
  | "ambiguous_url"
  | "ambiguous_resource"
  | "invalid_declaration"
  | "unknown_form"
  | "not_provided"
  | "url_unsupported"
  | "not_observed"
  | "entity_absent"
  | "missing_output"
  | "needs_host";

/** The codes of errors that a later read may not have. */
const TRANSIENT_CODES: InterfaceErrorCode[] = ["not_found", "not_observed", "missing_output", "entity_absent"];

/** The selector does not resolve to exactly one valid declaration. Branch on `code`. */
export class InterfaceError extends Error {
  override readonly name = "InterfaceError";

  constructor(
    readonly code: InterfaceErrorCode,
    message: string,
    /** The matching declarations, if `code` is `ambiguous_version`, `ambiguous_url` or `ambiguous_resource`. */
    readonly candidates: DeclarationIdentity[] = [],
  ) {
    super(message);
  }
}

export function isTransientError(error: unknown): error is InterfaceError {
  return error instanceof InterfaceError && TRANSIENT_CODES.includes(error.code);
}
