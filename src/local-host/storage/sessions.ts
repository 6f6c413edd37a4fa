import type { Database } from "./database";

export const SESSIONS_TABLE = `
  sessions (
    id TEXT PRIMARY KEY, token_digest TEXT NOT NULL UNIQUE, principal TEXT NOT NULL, client_name TEXT,
    created_at TEXT NOT NULL, last_used_at TEXT
  );`;

/** A direct login session. It lasts until it is revoked. */
export interface SessionRecord {
  id: string;
  /** The principal's name. */
  principal: string;
  clientName: string | null;
  createdAt: string;
  lastUsedAt: string | null;
}

const COLUMNS = "id, principal, client_name AS clientName, created_at AS createdAt, last_used_at AS lastUsedAt";

export class SessionRepository {
  constructor(private readonly database: Database) {}

  add(session: SessionRecord, tokenDigest: string): void {
    const sql = "INSERT INTO sessions VALUES (:id, :tokenDigest, :principal, :clientName, :createdAt, :lastUsedAt)";
    this.database.run(sql, { ...session, tokenDigest });
  }

  /** Sets `lastUsedAt` of the session that has `tokenDigest`, and returns that session. */
  recordUse(tokenDigest: string): SessionRecord | undefined {
    const sql = `UPDATE sessions SET last_used_at = :now WHERE token_digest = :tokenDigest RETURNING ${COLUMNS}`;
    return this.database.all<SessionRecord>(sql, { tokenDigest, now: new Date().toISOString() })[0];
  }

  list(principal: string): SessionRecord[] {
    return this.database.all(`SELECT ${COLUMNS} FROM sessions WHERE principal = :principal`, { principal });
  }

  /** Returns whether the session existed. */
  remove(principal: string, id: string): boolean {
    const sql = "DELETE FROM sessions WHERE principal = :principal AND id = :id RETURNING id";
    return this.database.all(sql, { principal, id }).length > 0;
  }
}
