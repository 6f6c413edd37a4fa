import { parseJson, stringifyJson, type JsonObject } from "../../json";
import type { Database } from "./database";

export const DECLARATIONS_SCHEMA = `
  CREATE TABLE IF NOT EXISTS declarations (
    owner TEXT NOT NULL REFERENCES resources ON DELETE CASCADE,
    space TEXT NOT NULL, name TEXT NOT NULL, version TEXT NOT NULL,
    resource_kind TEXT NOT NULL, resource_name TEXT NOT NULL, document TEXT NOT NULL,
    PRIMARY KEY (space, name, resource_name, version)
  );
  CREATE INDEX IF NOT EXISTS declarations_by_owner ON declarations (owner);`;

/** A declaration without `form.formRef.apiVersion`, which is added on read because it depends on the route. */
export interface StoredDeclaration {
  name: string;
  version: string;
  resource: { kind: string; name: string };
  document: JsonObject;
  values: JsonObject;
  resourceUri?: string | undefined;
  form: { formRef: { kind: string; definitionVersion: string; schemaDigest: string }; packageDigest: string };
}

/** Each key is used as a column name in the SQL query. */
export interface DeclarationFilter {
  space: string;
  name?: string | undefined;
  version?: string | undefined;
  resource_kind?: string | undefined;
  resource_name?: string | undefined;
}

export class DeclarationRepository {
  constructor(private readonly database: Database) {}

  find(filter: DeclarationFilter): StoredDeclaration[] {
    const definedFilters = Object.entries(filter).filter((entry): entry is [string, string] => entry[1] !== undefined);
    const condition = definedFilters.map(([column]) => `${column} = :${column}`).join(" AND ");
    const sql = `SELECT document FROM declarations WHERE ${condition} ORDER BY name, resource_name, version`;
    return this.database
      .all<{ document: string }>(sql, Object.fromEntries(definedFilters))
      .map(({ document }) => parseJson(document) as unknown as StoredDeclaration);
  }

  /** Returns the UIDs of the Resources of `form` that have no declarations. */
  findUidsWithoutDeclarations(form: string): string[] {
    const sql = "SELECT uid FROM resources WHERE form = :form AND uid NOT IN (SELECT owner FROM declarations)";
    return this.database.all<{ uid: string }>(sql, { form }).map(({ uid }) => uid);
  }

  replace({ uid, space }: { uid: string; space: string }, declarations: readonly StoredDeclaration[]): void {
    this.database.run("DELETE FROM declarations WHERE owner = :uid", { uid });
    for (const declaration of declarations) {
      const { name, version, resource } = declaration;
      this.database.run(
        "INSERT INTO declarations VALUES (:uid, :space, :name, :version, :kind, :resourceName, :document)",
        {
          uid,
          space,
          name,
          version,
          kind: resource.kind,
          resourceName: resource.name,
          document: stringifyJson(declaration),
        },
      );
    }
  }
}
