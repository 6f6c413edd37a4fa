import { DatabaseSync, type StatementSync } from "node:sqlite";

type Bindings = Record<string, string | number | null>;

/** An SQLite connection with a prepared statement cache. A nested transaction joins the outer one. */
export class Database {
  private readonly connection: DatabaseSync;
  private readonly statements = new Map<string, StatementSync>();

  constructor(file: string, schema: string) {
    // Queries with optional conditions pass all bindings, including those that the SQL does not use.
    this.connection = new DatabaseSync(file, { allowUnknownNamedParameters: true });
    // In WAL mode, NORMAL loses no commit if the process is killed. Only a power failure can lose the latest commits.
    this.connection.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL");
    this.transaction(() => this.connection.exec(schema));
  }

  get<Row>(sql: string, bindings: Bindings): Row | undefined {
    return this.getStatement(sql).get(bindings) as Row | undefined;
  }

  all<Row>(sql: string, bindings: Bindings = {}): Row[] {
    return this.getStatement(sql).all(bindings) as Row[];
  }

  run(sql: string, bindings: Bindings): void {
    this.getStatement(sql).run(bindings);
  }

  transaction<Result>(callback: () => Result): Result {
    return this.connection.isTransaction ? callback() : runInTransaction(this.connection, callback);
  }

  close(): void {
    this.connection.close();
  }

  private getStatement(sql: string): StatementSync {
    if (!this.connection.isOpen) throw new Error("The Host is closed.");
    return this.statements.getOrInsertComputed(sql, () => this.connection.prepare(sql));
  }
}

/** Returns an `AND` clause and a binding for each key of `conditionByName` that has a value in `filter`. */
export function buildConditions<Name extends string>(
  conditionByName: Record<Name, string>,
  filter: Partial<Record<NoInfer<Name>, string | undefined>>,
): { conditions: string; bindings: Record<string, string> } {
  const entries = (Object.keys(conditionByName) as Name[]).flatMap((name) => {
    const value = filter[name];
    return value === undefined ? [] : [[name, value] as [Name, string]];
  });
  return {
    conditions: entries.map(([name]) => `AND ${conditionByName[name]}`).join(" "),
    bindings: Object.fromEntries(entries),
  };
}

export function runInTransaction<Result>(connection: DatabaseSync, callback: () => Result): Result {
  connection.exec("BEGIN IMMEDIATE");
  try {
    const result = callback();
    connection.exec("COMMIT");
    return result;
  } finally {
    // SQLite rolls back automatically after some errors, and a second ROLLBACK would throw.
    if (connection.isTransaction) connection.exec("ROLLBACK");
  }
}
