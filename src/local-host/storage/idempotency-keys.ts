import type { Database } from "./database";

export const IDEMPOTENCY_KEYS_TABLE = `
  idempotency_keys (
    principal TEXT NOT NULL, key TEXT NOT NULL, fingerprint TEXT NOT NULL, discard_at INTEGER NOT NULL,
    PRIMARY KEY (principal, key)
  );`;

/** The keys of accepted requests that have no Operation. Every other key is stored with its Operation. */
export class IdempotencyKeyRepository {
  constructor(private readonly database: Database) {}

  findFingerprint(principal: string, key: string): string | undefined {
    const sql = "SELECT fingerprint FROM idempotency_keys WHERE principal = :principal AND key = :key";
    return this.database.get<{ fingerprint: string }>(sql, { principal, key })?.fingerprint;
  }

  save(row: { principal: string; key: string; fingerprint: string; discardAt: number }): void {
    this.database.run("INSERT INTO idempotency_keys VALUES (:principal, :key, :fingerprint, :discardAt)", row);
  }

  discardExpired(time: number): void {
    this.database.run("DELETE FROM idempotency_keys WHERE discard_at < :time", { time });
  }
}
