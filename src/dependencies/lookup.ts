// Looks up Resources, either on the Host on demand or in a complete in-memory list.
import { hasCode } from "../client/errors";
import type { HostClient } from "../client/host-client";
import type { Resource, ResourceFilter } from "../client/model";
import type { RequestOptions } from "../client/retry";
import type { FormCatalog } from "../forms";
import { listAllSchemas } from "../forms/check/subschemas";
import { inferReferences, listResourceReferences, type Subject } from "./references";

export interface Referrer<R = Resource> {
  resource: R;
  /** The references in its spec. Empty if only `observed` references the target, as after a failed update. */
  pointers: string[];
}

export interface ResourceLookup {
  readonly catalog: FormCatalog;
  get(uid: string): Promise<Resource | undefined>;
  listByKind(space: string, kind: string): Promise<Resource[]>;
  listReferrers(target: Subject): Promise<Referrer[]>;
}

export class InMemoryResourceLookup implements ResourceLookup {
  readonly #byUid = new Map<string, Resource>();
  readonly #referrers = new Map<string | undefined, Referrer[]>();

  constructor(
    readonly catalog: FormCatalog,
    private readonly resources: Resource[],
  ) {
    for (const resource of resources) {
      this.#byUid.set(resource.uid, resource);
      const specReferences = listResourceReferences(catalog, resource);
      const referencedUids = [...specReferences, ...inferReferences(resource.observed)].map(({ uid }) => uid);
      for (const uid of new Set(referencedUids)) {
        const pointers = specReferences.flatMap((reference) => (reference.uid === uid ? reference.pointer : []));
        this.#referrers.getOrInsert(uid, []).push({ resource, pointers });
      }
    }
  }

  get(uid: string): Promise<Resource | undefined> {
    return Promise.resolve(this.#byUid.get(uid));
  }

  listByKind(space: string, kind: string): Promise<Resource[]> {
    return Promise.resolve(
      this.resources.filter(
        (resource) => resource.space === space && this.catalog.findByUrl(resource.form)?.kind === kind,
      ),
    );
  }

  listReferrers({ uid }: Subject): Promise<Referrer[]> {
    return Promise.resolve(this.#referrers.get(uid) ?? []);
  }
}

/** Caches every response without expiry, so create a new instance whenever current data is needed. */
export class RemoteResourceLookup implements ResourceLookup {
  readonly #cache = new Map<string, Promise<unknown>>();

  constructor(
    readonly catalog: FormCatalog,
    private readonly host: HostClient,
    private readonly options: RequestOptions = {},
  ) {}

  get(uid: string): Promise<Resource | undefined> {
    return this.#memoize(`uid ${uid}`, () =>
      this.host.resource(uid, this.options).catch((error: unknown) => {
        if (hasCode(error, "not_found", "gone")) return undefined;
        throw error;
      }),
    );
  }

  /** If `space` is undefined, searches all Spaces that the token can read. */
  listByName(space: string | undefined, name: string): Promise<Resource[]> {
    return this.#list({ space, name });
  }

  async listByKind(space: string, kind: string): Promise<Resource[]> {
    const forms = this.catalog.all.flatMap((definition) => (definition.kind === kind ? definition.url : []));
    return new InMemoryResourceLookup(this.catalog, await this.#listCandidates(space, forms)).listByKind(space, kind);
  }

  async listReferrers(target: Subject): Promise<Referrer[]> {
    const { catalog } = this;
    if (target.uid !== undefined && (await this.host.getProtocol(this.options)).hasRelationFilters) {
      // The Host's list also has Resources whose Form has no definition, and references of a failed or pending update.
      return (await this.#list({ references: target.uid })).map((resource) => {
        const references = listResourceReferences(catalog, resource).filter(({ uid }) => uid === target.uid);
        return { resource, pointers: references.map(({ pointer }) => pointer) };
      });
    }
    const forms = catalog.all
      .filter(({ spec }) => listAllSchemas(spec).some(({ schema }) => schema["x-reference"]?.includes(target.form)))
      .map(({ url }) => url);
    const candidates = await this.#listCandidates(target.space, catalog.findByUrl(target.form) ? forms : [undefined]);
    return new InMemoryResourceLookup(catalog, candidates).listReferrers(target);
  }

  /**
   * Returns a superset of the Resources of `forms` in `space`. If the Space fits on one page, returns all of it, which
   * also finds referrers whose Form has no definition.
   */
  async #listCandidates(space: string, forms: (string | undefined)[]): Promise<Resource[]> {
    const { items, nextCursor } = await this.#memoize(`page ${space}`, () =>
      this.host.resourcePage({ space }, this.options),
    );
    return nextCursor === null ? items : (await Promise.all(forms.map((form) => this.#list({ space, form })))).flat();
  }

  #list(filter: ResourceFilter): Promise<Resource[]> {
    return this.#memoize(JSON.stringify(filter), () => Array.fromAsync(this.host.resources(filter, this.options)));
  }

  #memoize<T>(key: string, load: () => Promise<T>): Promise<T> {
    return this.#cache.getOrInsertComputed(key, load) as Promise<T>;
  }
}
