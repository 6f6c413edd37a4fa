import { createHash } from "node:crypto";

export const REDACTED = "[redacted]";
/** A shorter secret can occur by chance inside ordinary words, so it is matched only at word boundaries. */
const MIN_SUBSTRING_MATCH_LENGTH = 8;
const ALPHANUMERIC = /[A-Za-z0-9]/;
const MAX_SANITIZED_LENGTH = 2_000;

/** Lists the forms in which a Host might leak `secret`: plain, escaped, hex, base64 and hashed. */
function listEncodings(secret: string): string[] {
  const bytes = Buffer.from(secret);
  const encodeBytes = (data: Buffer): string[] => [
    data.toString("hex"),
    data.toString("base64").replace(/=+$/, ""),
    data.toString("base64url"),
  ];
  const digests = ["md5", "sha1", "sha256", "sha512"].map((algorithm) => createHash(algorithm).update(bytes).digest());
  const escaped = [JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret.toWellFormed())];
  return [secret, secret.trim(), ...escaped, ...[bytes, ...digests].flatMap(encodeBytes)].filter(Boolean);
}

/** Values that must not reach a message, a log or state. */
export class Secrets {
  readonly #secrets = new Set<string>();
  /** Secrets whose encodings are not computed yet. Indexing is lazy, because most runs never search for a secret. */
  #unindexedSecrets: string[] = [];
  readonly #encodings = new Set<string>();
  /** Encoding lengths in descending order, by prefix of `MIN_SUBSTRING_MATCH_LENGTH`. Shorter ones have the key "". */
  readonly #lengthsByPrefix = new Map<string, number[]>();

  constructor(secrets: Iterable<string> = []) {
    this.add(secrets);
  }

  add(secrets: Iterable<string>): void {
    for (const secret of secrets) {
      if (secret && !this.#secrets.has(secret)) this.#unindexedSecrets.push(secret);
      this.#secrets.add(secret);
    }
  }

  has(text: string): boolean {
    return text !== "" && this.#secrets.has(text);
  }

  /** Returns true if `text` equals a secret or contains one. */
  matches(text: string): boolean {
    return this.has(text) || this.isFoundIn(text);
  }

  /** Returns true if `text` contains an encoding of a secret. Short encodings are ignored, to avoid false positives. */
  isFoundIn(text: string): boolean {
    this.#updateIndex();
    for (const encoding of this.#encodings)
      if (encoding.length >= MIN_SUBSTRING_MATCH_LENGTH && text.includes(encoding)) return true;
    return false;
  }

  /** Replaces each secret in `text` with `REDACTED`. The cost is independent of the number of secrets. */
  redact(text: string): string {
    this.#updateIndex();
    let redacted = "";
    let copiedUpTo = 0;
    for (let offset = 0; offset < text.length; offset++) {
      const length = this.#getMatchLength(text, offset);
      if (length === 0) continue;
      // A match that overlaps the previous match is merged into the same placeholder.
      if (offset >= copiedUpTo) redacted += text.slice(copiedUpTo, offset) + REDACTED;
      copiedUpTo = Math.max(copiedUpTo, offset + length);
    }
    return redacted + text.slice(copiedUpTo);
  }

  #updateIndex(): void {
    for (const encoding of this.#unindexedSecrets.flatMap(listEncodings)) {
      this.#encodings.add(encoding);
      const prefix = encoding.length < MIN_SUBSTRING_MATCH_LENGTH ? "" : encoding.slice(0, MIN_SUBSTRING_MATCH_LENGTH);
      const lengths = new Set(this.#lengthsByPrefix.get(prefix)).add(encoding.length);
      this.#lengthsByPrefix.set(
        prefix,
        [...lengths].sort((a, b) => b - a),
      );
    }
    this.#unindexedSecrets = [];
  }

  /** Returns the length of the longest encoding that starts at `offset` in `text`, or 0 if there is none. */
  #getMatchLength(text: string, offset: number): number {
    const isEncoding = (length: number): boolean =>
      offset + length <= text.length && this.#encodings.has(text.slice(offset, offset + length));
    const hasWordBoundaries = (length: number): boolean =>
      !ALPHANUMERIC.test(text.charAt(offset - 1) + text.charAt(offset + length));
    return (
      this.#lengthsByPrefix.get(text.slice(offset, offset + MIN_SUBSTRING_MATCH_LENGTH))?.find(isEncoding) ??
      this.#lengthsByPrefix.get("")?.find((length) => isEncoding(length) && hasWordBoundaries(length)) ??
      0
    );
  }

  /** Makes `text` from a Host safe to display: redacts secrets, replaces control characters and limits the length. */
  sanitize(text: string): string {
    const sanitized = this.redact(text).replace(/[\p{Cc}\p{Bidi_Control}]+/gu, " ");
    return sanitized.length > MAX_SANITIZED_LENGTH
      ? `${sanitized.slice(0, MAX_SANITIZED_LENGTH).toWellFormed()}…`
      : sanitized;
  }
}
