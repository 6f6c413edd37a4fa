import type { Resource } from "../../../src/client/model";

/** The Resources that this process imported. The refresh that follows an import uses them instead of a second read. */
export class ImportCache {
  readonly #resourcesByUid = new Map<string, Resource>();

  put(resource: Resource): void {
    this.#resourcesByUid.set(resource.uid, resource);
  }

  get(uid: string): Resource | undefined {
    return this.#resourcesByUid.get(uid);
  }

  invalidate(uid: string): void {
    this.#resourcesByUid.delete(uid);
  }
}
