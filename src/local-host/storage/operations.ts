import type { Action, Operation, Status } from "../../../schemas/host-api-v2";
import { buildConditions, type Database } from "./database";

export const OPERATIONS_SCHEMA = `
  CREATE TABLE IF NOT EXISTS operations (
    id TEXT PRIMARY KEY, principal TEXT NOT NULL, key TEXT NOT NULL, resource TEXT NOT NULL,
    discard_at INTEGER, record TEXT NOT NULL,
    UNIQUE (principal, key)
  );
  CREATE INDEX IF NOT EXISTS operations_by_resource ON operations (resource);
  CREATE INDEX IF NOT EXISTS operations_by_discard_at ON operations (discard_at);`;

/** The stored form of a request's private inputs. It contains no plaintext value. */
export interface PrivateInputRecord {
  names: string[];
  /**
   * A sealed digest for comparing a replay or replenishment with the original values. Kept as long as the Operation.
   */
  comparison: string;
  /** The sealed values for the backend. Kept until they expire or are dispatched. */
  transfer?: { sealed: string; expiresAt: number } | undefined;
  /** The sealed values of a dispatched update that have not replaced those of the Resource yet. */
  staged?: string | undefined;
}

/** An Operation and its internal metadata, which is never sent to clients. */
export interface OperationRecord {
  operation: Operation & { action: Action; status: Status };
  space: string;
  principal: string;
  key: string;
  /** A digest of the request without its private input values. */
  fingerprint: string;
  /** The replay window at acceptance. A later configuration change must not shorten it. */
  replayWindowSeconds: number;
  privateInputs?: PrivateInputRecord | undefined;
  /** Copied from the Resource, so that it can be filtered on after the Resource is deleted. */
  clientReference?: string | undefined;
  /** The UIDs that the Resource refers to after a failure with effect `none`. Absent if it keeps all references. */
  priorReferences?: string[] | undefined;
  hold?: Hold | undefined;
}

/** An amount that is reserved while an Operation is unfinished, and charged if it succeeds. */
export interface Hold {
  allowanceId: string;
  holdAmount: string;
}

export interface OperationFilter {
  resourceUid?: string | undefined;
  status?: "pending" | "succeeded" | "failed" | undefined;
  clientReference?: string | undefined;
  /** Matches Operations whose `getSortKey` is less than this value. */
  before?: string | undefined;
}

const SORT_KEY = "(record ->> '$.operation.createdAt') || ' ' || id";
const FILTER_CONDITIONS = {
  resourceUid: "resource = :resourceUid",
  status: "iif(discard_at IS NULL, 'pending', record ->> '$.operation.status') = :status",
  clientReference: "record ->> '$.clientReference' = :clientReference",
  before: `${SORT_KEY} < :before`,
};

export function getSortKey({ createdAt, id }: Operation): string {
  return `${createdAt} ${id}`;
}

export function isTerminal({ status }: Operation): boolean {
  return status === "succeeded" || status === "failed";
}

export class OperationRepository {
  constructor(private readonly database: Database) {}

  get(id: string): OperationRecord | undefined {
    return this.select("id = :id", { id })[0];
  }

  findByKey(principal: string, key: string): OperationRecord | undefined {
    return this.select("principal = :principal AND key = :key", { principal, key })[0];
  }

  findAnyByResource(resource: string): OperationRecord | undefined {
    return this.select("resource = :resource LIMIT 1", { resource })[0];
  }

  /** Lists the Operations in `space`, most recent first. */
  list(space: string, filter: OperationFilter, limit: number): OperationRecord[] {
    const { conditions, bindings } = buildConditions(FILTER_CONDITIONS, filter);
    const condition = `record ->> '$.space' = :space ${conditions} ORDER BY ${SORT_KEY} DESC LIMIT :limit`;
    return this.select(condition, { space, limit, ...bindings });
  }

  listUnfinished(): OperationRecord[] {
    return this.select("discard_at IS NULL", {});
  }

  save(record: OperationRecord): void {
    const { operation, principal, key } = record;
    this.database.run(
      `INSERT INTO operations VALUES (:id, :principal, :key, :resource, :discardAt, :record)
       ON CONFLICT (id) DO UPDATE SET discard_at = :discardAt, record = :record`,
      {
        id: operation.id,
        principal,
        key,
        resource: operation.resourceUid,
        discardAt: isTerminal(operation) ? Date.parse(operation.retainUntil) : null,
        record: JSON.stringify(record),
      },
    );
  }

  /** Deletes the terminal Operations whose retention ended before `time`, which also frees their idempotency keys. */
  discardExpired(time: number): void {
    this.database.run("DELETE FROM operations WHERE discard_at < :time", { time });
  }

  private select(condition: string, bindings: Record<string, string | number>): OperationRecord[] {
    return this.database
      .all<{ record: string }>(`SELECT record FROM operations WHERE ${condition}`, bindings)
      .map(({ record }) => JSON.parse(record) as OperationRecord);
  }
}
