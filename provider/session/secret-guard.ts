// Removes secrets from Host responses. Every response must pass through this class before it is written to state.
import { type Call } from "../../src/plugin-protocol";
import { removeSecrets, type SecretFilterResult, type SecretFilterOptions } from "../../src/secrets/secret-filter";
import type { Secrets } from "../../src/secrets/secrets";
import type { JsonObject } from "../../src/json";
import { createDiagnostic, throwDiagnostic } from "../diagnostics";

export class SecretGuard {
  readonly #checkedSubjects = new Set<string>();

  constructor(private readonly tokens: Secrets) {}

  filter<T extends Record<string, JsonObject>>(documents: T, options: SecretFilterOptions = {}): SecretFilterResult<T> {
    return removeSecrets(documents, this.tokens, options);
  }

  /** Filters `documents` and warns about removed values. Use it where no private state persists between runs. */
  filterAndWarn<T extends Record<string, JsonObject>>(subject: string, documents: T, call: Call): T {
    const filtered = this.filter(documents);
    this.warnOnce(subject, filtered.omitted, call);
    return filtered.documents;
  }

  /** Ignores all but the first call for a `subject`, because a refresh has newer data than the plan that follows it. */
  warnOnce(subject: string, omittedPointers: readonly string[], call: Call): void {
    if (this.#checkedSubjects.has(subject)) return;
    this.#checkedSubjects.add(subject);
    if (omittedPointers.length === 0) return;
    call.warn(createDiagnostic("secret_in_response", { subject, pointers: omittedPointers.join(", ") }));
  }

  /** Throws if any of `texts` contains the token. Use it for attributes of a fixed type, which cannot be omitted. */
  assertNoToken(subject: string, texts: (string | undefined)[]): void {
    if (!texts.some((text) => text && this.containsToken(text))) return;
    throwDiagnostic("token_in_response", { subject });
  }

  containsToken(text: string): boolean {
    return this.tokens.matches(text);
  }
}
