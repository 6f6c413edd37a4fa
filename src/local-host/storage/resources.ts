import type { Resource } from "../../../schemas/host-api-v2";
import type { Offering, Resource as TakoformV1Resource } from "../../../schemas/takoform-v1";
import { parseJson, stringifyJson, type JsonObject } from "../../json";
import { buildConditions, type Database } from "./database";

export const RESOURCES_SCHEMA = `
  CREATE TABLE IF NOT EXISTS resources (
    uid TEXT PRIMARY KEY, space TEXT NOT NULL, name TEXT NOT NULL, form TEXT NOT NULL,
    offering TEXT, secrets TEXT, document TEXT NOT NULL,
    UNIQUE (space, name)
  );
  CREATE INDEX IF NOT EXISTS resources_by_space ON resources (space, uid);
  CREATE INDEX IF NOT EXISTS resources_by_form ON resources (space, form, uid);

  CREATE TABLE IF NOT EXISTS links (
    source TEXT NOT NULL REFERENCES resources ON DELETE CASCADE, target TEXT NOT NULL,
    PRIMARY KEY (source, target)
  ) WITHOUT ROWID;
  CREATE INDEX IF NOT EXISTS links_by_target ON links (target);`;

export interface ResourceHistory {
  createdAt: string;
  /** The spec of `observedGeneration`. */
  confirmedSpec?: JsonObject | undefined;
  firstConfirmedAt?: string | undefined;
  lastError?: TakoformV1Resource["lastError"] | undefined;
}

export interface Billing {
  /** A copy of the revision, because the configuration may retire it. */
  offering: Offering;
  allowanceId: string | null;
}

/** The engine's Resource. The added properties are absent on Host API v2, which sends the stored document as it is. */
export type ResourceRecord = Resource & {
  clientReference?: string | undefined;
  history?: ResourceHistory | undefined;
  billing?: Billing | undefined;
};

/** A Resource stored as JSON text, so that reads can send `document` without parsing it. */
export interface StoredResource {
  uid: string;
  space: string;
  document: string;
  /** Stored separately from `document`, because responses include it only while Offerings are enabled. */
  offering: string | null;
}

export interface ResourceFilter {
  spaces: readonly string[];
  name?: string | undefined;
  form?: string | undefined;
  phase?: string | undefined;
  clientReference?: string | undefined;
  allowanceId?: string | undefined;
  /** Matches Resources that have a live reference to this UID. */
  references?: string | undefined;
  /** Matches Resources that have one of these Forms and have had a successful Operation. */
  confirmedForms?: readonly string[] | undefined;
}

const FILTER_CONDITIONS = {
  name: "name = :name",
  form: "form = :form",
  phase: "document ->> '$.phase' = :phase",
  clientReference: "document ->> '$.clientReference' = :clientReference",
  allowanceId: "document ->> '$.billing.allowanceId' = :allowanceId",
  references: "uid IN (SELECT source FROM links WHERE target = :references)",
  confirmedForms: "form IN (SELECT value FROM json_each(:confirmedForms)) AND document ->> '$.observedGeneration' > 0",
};

const SELECT = "SELECT uid, space, offering, document FROM resources";

export class ResourceRepository {
  constructor(private readonly database: Database) {}

  getStored(uid: string): StoredResource | undefined {
    return this.database.get(`${SELECT} WHERE uid = :uid`, { uid });
  }

  get(uid: string): ResourceRecord | undefined {
    const storedResource = this.getStored(uid);
    return storedResource && parseResource(storedResource);
  }

  /** Like `get`, but throws if the Resource is missing. Use it for a `uid` taken from another stored record. */
  require(uid: string): ResourceRecord {
    const resource = this.get(uid);
    if (!resource) throw new Error(`The database refers to Resource ${uid}, but does not contain it.`);
    return resource;
  }

  /** Lists Resources in UID order. Each Space is one index range scan, so the cost depends only on `limit`. */
  list(
    { spaces, confirmedForms, ...filter }: ResourceFilter,
    after = "",
    limit = Number.MAX_SAFE_INTEGER,
  ): StoredResource[] {
    const { conditions, bindings } = buildConditions(FILTER_CONDITIONS, {
      ...filter,
      confirmedForms: confirmedForms && JSON.stringify(confirmedForms),
    });
    const sql = `${SELECT} WHERE space = :space AND uid > :after ${conditions} ORDER BY uid LIMIT :limit`;
    return spaces
      .flatMap((space) => this.database.all<StoredResource>(sql, { space, after, limit, ...bindings }))
      .sort((left, right) => (left.uid < right.uid ? -1 : 1))
      .slice(0, limit);
  }

  save({ offering, ...resource }: ResourceRecord): void {
    const { uid, space, name, form } = resource;
    this.database.run(
      `INSERT INTO resources VALUES (:uid, :space, :name, :form, :offering, NULL, :document)
       ON CONFLICT (uid) DO UPDATE SET document = :document`,
      {
        uid,
        space,
        name,
        form,
        offering: offering ? stringifyJson(offering) : null,
        document: stringifyJson(resource),
      },
    );
  }

  /** Deletes the Resource. The delete cascades to its links, declarations and published content. */
  remove(uid: string): void {
    this.database.run("DELETE FROM resources WHERE uid = :uid", { uid });
  }

  getSealedSecrets(uid: string): string | null {
    const sql = "SELECT secrets FROM resources WHERE uid = :uid";
    return this.database.get<{ secrets: string | null }>(sql, { uid })?.secrets ?? null;
  }

  saveSealedSecrets(uid: string, secrets: string): void {
    this.database.run("UPDATE resources SET secrets = :secrets WHERE uid = :uid", { uid, secrets });
  }

  link(source: string, targets: readonly string[]): void {
    for (const target of targets) this.database.run("REPLACE INTO links VALUES (:source, :target)", { source, target });
  }

  listTargets(source: string): string[] {
    const sql = "SELECT target FROM links WHERE source = :source";
    return this.database.all<{ target: string }>(sql, { source }).map(({ target }) => target);
  }

  unlink(source: string): void {
    this.database.run("DELETE FROM links WHERE source = :source", { source });
  }

  /** Returns the Resources that refer to `target`, excluding `target` itself, ordered by name. */
  listReferrers(target: string): Resource[] {
    const sql = `${SELECT} JOIN links ON source = uid WHERE target = :target AND source != target ORDER BY name`;
    return this.database.all<StoredResource>(sql, { target }).map(parseResource);
  }
}

export function serializeResource({ document, offering }: StoredResource, includeOffering: boolean): string {
  return includeOffering && offering ? `{"offering":${offering},${document.slice(1)}` : document;
}

export function parseResource(storedResource: StoredResource): ResourceRecord {
  return parseJson(serializeResource(storedResource, true)) as unknown as ResourceRecord;
}
