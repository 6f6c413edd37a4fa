// The types and validation that every `DeclarationSource` shares.
import * as api from "../../../schemas/interface-api";
import { findForbiddenMember } from "../../forms/data-only";
import { formatZodIssues } from "../../forms/violation";
import type { RequestOptions } from "../retry";
import type { Secrets } from "../../secrets/secrets";
import { InterfaceError } from "./error";
import type { InterfaceSelector } from "./selector";

/** An unusable declaration has `error` instead of `declaration`, and has `identity` only if that part is valid. */
export type DeclarationResult =
  | { identity: api.DeclarationIdentity; declaration: api.Declaration; error?: undefined }
  | { identity: api.DeclarationIdentity | undefined; declaration?: undefined; error: InterfaceError };

export type DeclarationOrigin = "host" | "definition";

export interface DeclarationSource {
  /** Whether a selector's `name` can be an Interface URL. */
  readonly hasInterfaceUrls: boolean;
  /** Returns whether the Host or a Form definition declared the Interface `name`. */
  getOrigin(name: string): DeclarationOrigin;
  /** Returns all matches of `selector`. It may throw an `InterfaceError` that explains why there are none. */
  find(selector: InterfaceSelector, options: RequestOptions): Promise<DeclarationResult[]>;
  list(space: string, name: string | undefined, options: RequestOptions): Promise<DeclarationResult[]>;
}

/** Validates `json`, drops every member that is not part of a projection, and applies the data-only policy. */
export function parseDeclaration(json: unknown, secrets: Secrets): DeclarationResult {
  const { data: declaration, error } = api.Declaration.safeParse(json);
  if (error)
    return {
      identity: api.DeclarationIdentity.safeParse(json).data,
      error: createInvalidDeclarationError(formatZodIssues(error), secrets),
    };
  return checkDeclaration(declaration, secrets);
}

/** Applies the data-only policy to a declaration that is already well-formed. */
export function checkDeclaration(declaration: api.Declaration, secrets: Secrets): DeclarationResult {
  const { name, version, resource } = declaration;
  const [identity, reason] = [{ name, version, resource }, validateDeclaration(declaration)];
  return reason ? { identity, error: createInvalidDeclarationError(reason, secrets) } : { identity, declaration };
}

export function createInvalidDeclarationError(reason: string, secrets: Secrets): InterfaceError {
  return new InterfaceError("invalid_declaration", `The declaration is invalid: ${secrets.sanitize(reason)}.`);
}

function validateDeclaration({ document, values, form, resource }: api.Declaration): string | undefined {
  if (form && form.formRef.kind !== resource.kind) return "its Form's kind is not its Resource's kind";
  for (const [fieldName, json] of Object.entries({ document, values })) {
    const pointer = findForbiddenMember(json);
    if (pointer !== undefined) return `the data-only policy forbids the member ${pointer} in ${fieldName}`;
  }
  return undefined;
}
