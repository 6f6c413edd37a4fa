import { createHash, randomBytes, randomInt, timingSafeEqual } from "node:crypto";
import type { Principal } from "./config";
import { ApiError } from "./errors";

const LIFETIME_MS = 900_000;
const MAX_ATTEMPTS = 100;
const MAX_FAILURES = 10;
/** Has no vowels or digits, so that a code spells no word and has no characters that look alike. */
const USER_CODE_ALPHABET = "BCDFGHJKLMNPQRSTVWXZ";

export interface LoginAttempt {
  readonly id: string;
  readonly userCode: string;
  readonly pollSecret: string;
  readonly clientName: string | null;
  expiresAt: number;
  /** The principal that approved the attempt, or `denied`. Absent while the attempt is pending. */
  decision?: Principal | "denied";
  readonly failureCounts: Record<"poll" | "confirmation", number>;
}

/** The direct logins whose token has not been collected. They are kept in memory, so a restart ends them. */
export class LoginAttempts {
  private readonly attempts = new Map<string, LoginAttempt>();

  start(clientName: string | null): LoginAttempt {
    if (this.attempts.size >= MAX_ATTEMPTS)
      for (const attempt of this.attempts.values()) if (isExpired(attempt)) this.remove(attempt);
    if (this.attempts.size >= MAX_ATTEMPTS) throw createRateLimitError(`${MAX_ATTEMPTS} logins are unfinished.`);
    const attempt = {
      id: randomBytes(16).toString("hex"),
      userCode: `${generateLetters(4)}-${generateLetters(4)}`,
      pollSecret: randomBytes(32).toString("base64url"),
      clientName,
      expiresAt: Date.now() + LIFETIME_MS,
      failureCounts: { poll: 0, confirmation: 0 },
    };
    this.attempts.set(attempt.id, attempt);
    return attempt;
  }

  listPending(): LoginAttempt[] {
    return [...this.attempts.values()].filter((attempt) => !attempt.decision && !isExpired(attempt));
  }

  /** Returns the attempt `id`. An unknown `id` and a wrong `pollSecret` give the same `not_found`. */
  authenticatePoll(id: string, pollSecret: string): LoginAttempt {
    const attempt = this.attempts.get(id);
    if (attempt && isSameSecret(attempt.pollSecret, pollSecret)) return attempt;
    if (attempt) this.recordFailure(attempt, "poll");
    throw new ApiError("not_found", "No login has this id and pollSecret.");
  }

  /** After `MAX_FAILURES` in one `step`, invalidates `attempt` and throws `rate_limited`. */
  recordFailure(attempt: LoginAttempt, step: keyof LoginAttempt["failureCounts"]): void {
    if (++attempt.failureCounts[step] < MAX_FAILURES) return;
    this.remove(attempt);
    throw createRateLimitError(`This login failed ${MAX_FAILURES} times. Start a new one.`);
  }

  remove({ id }: LoginAttempt): void {
    this.attempts.delete(id);
  }
}

export function isExpired({ expiresAt }: LoginAttempt): boolean {
  return expiresAt <= Date.now();
}

/** Compares in constant time. */
export function isSameSecret(left: string, right: string): boolean {
  const computeDigest = (text: string): Buffer => createHash("sha256").update(text).digest();
  return timingSafeEqual(computeDigest(left), computeDigest(right));
}

function generateLetters(length: number): string {
  return Array.from({ length }, () => USER_CODE_ALPHABET[randomInt(USER_CODE_ALPHABET.length)]).join("");
}

function createRateLimitError(detail: string): ApiError {
  return new ApiError("rate_limited", detail, { headers: { "Retry-After": "60" } });
}
