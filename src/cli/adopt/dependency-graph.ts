// Analyzes the dependencies between adopted Resources: their order, and which need `create_before_destroy`.
import type { Resource } from "../../client/model";
import type { FormCatalog } from "../../forms";
import type { InMemoryResourceLookup } from "../../dependencies/lookup";
import { isPointerWithin } from "../../json";

/** Sorts `resources` topologically, dependencies first. A cycle is broken at the edge that closes it. */
export function sortByDependencies(
  resources: Resource[],
  listDependencyUids: (resource: Resource) => string[],
): Resource[] {
  const pending = new Map(resources.map((resource) => [resource.uid, resource]));
  const ordered: Resource[] = [];
  // The search uses an explicit stack, because a chain of references may exceed the call stack limit.
  for (const root of pending.values()) {
    const stack = [root];
    pending.delete(root.uid);
    for (let current: Resource | undefined = root; current; current = stack.at(-1)) {
      const dependency = pending.get(listDependencyUids(current).find((uid) => pending.has(uid)) ?? "");
      if (dependency) pending.delete(dependency.uid);
      if (dependency) stack.push(dependency);
      else ordered.push(stack.pop() as Resource);
    }
  }
  return ordered;
}

/**
 * Returns whether a replacement of `resource` must be created while the old one still exists. That is so if its spec
 * is entirely immutable, it stores no data, and either its deletion drains or a referrer is updated in place or itself
 * meets this condition.
 */
export async function requiresCreateBeforeDestroy(
  lookup: InMemoryResourceLookup,
  resource: Resource,
  visitedUids = new Set<string>(),
): Promise<boolean> {
  const { immutable, deletion, unique } = lookup.catalog.findByUrl(resource.form) ?? {};
  const isImmutableRevision =
    immutable?.includes("") && Object.keys(resource.spec).length > 0 && !deletion?.erasesData && !unique;
  if (!isImmutableRevision || visitedUids.has(resource.uid)) return false;
  if (deletion?.drains) return true;
  visitedUids.add(resource.uid);
  for (const { resource: referrer, pointers } of await lookup.listReferrers(resource)) {
    if (pointers.some((pointer) => isUpdatable(lookup.catalog, referrer, pointer))) return true;
    if (await requiresCreateBeforeDestroy(lookup, referrer, visitedUids)) return true;
  }
  return false;
}

function isUpdatable(catalog: FormCatalog, { form }: Resource, pointer: string): boolean {
  return !catalog.findByUrl(form)?.immutable?.some((immutablePointer) => isPointerWithin(pointer, immutablePointer));
}
