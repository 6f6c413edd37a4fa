import type { Database } from "./database";

export const CONTENT_SCHEMA = `
  CREATE TABLE IF NOT EXISTS content (
    owner TEXT PRIMARY KEY REFERENCES resources ON DELETE CASCADE, publication TEXT NOT NULL
  );`;

/**
 * The content that one Resource serves. Request paths are used only as keys of `files`, so they cannot reach the file
 * system or another Resource.
 */
export interface Publication {
  files: Record<string, string>;
  /** The file that is served for a path that ends in "/". */
  index: string;
  /** Overrides the type that a file's extension implies. */
  mediaType?: string | undefined;
  passwordDigest?: string | undefined;
}

export class ContentRepository {
  constructor(private readonly database: Database) {}

  find(space: string, name: string): Publication | undefined {
    const sql = "SELECT publication FROM content JOIN resources ON uid = owner WHERE space = :space AND name = :name";
    const row = this.database.get<{ publication: string }>(sql, { space, name });
    return row && (JSON.parse(row.publication) as Publication);
  }

  publish(owner: string, publication: Publication): void {
    const sql = "REPLACE INTO content VALUES (:owner, :publication)";
    this.database.run(sql, { owner, publication: JSON.stringify(publication) });
  }

  unpublish(owner: string): void {
    this.database.run("DELETE FROM content WHERE owner = :owner", { owner });
  }
}
