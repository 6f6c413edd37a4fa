import type { Resource } from "../../../schemas/host-api-v2";
import { listReferences } from "../../forms";
import type { HostContext } from "../context";
import { ApiError, type ErrorCode } from "../errors";

export function listReferencedUids({ catalog }: HostContext, { form, spec }: Resource): string[] {
  const definition = catalog.findByUrl(form);
  return definition ? listReferences(definition, spec).map(({ uid }) => uid) : [];
}

/**
 * Throws an `ApiError` if a referenced Resource is unusable. A target must be in the same Space, which also
 * authorizes access to it. A target in another Space is reported as missing.
 */
export function assertReferencesValid(context: HostContext, resource: Resource): void {
  const { rules, catalog, store } = context;
  const { form, space, spec } = resource;
  const definition = catalog.findByUrl(form);
  for (const { pointer, uid, forms } of definition ? listReferences(definition, spec) : []) {
    const createError = (targetDescription: string, code: ErrorCode = "dependency_conflict"): ApiError =>
      new ApiError(code, `${pointer} refers to ${targetDescription}.`);
    const target = store.resources.get(uid);
    if (target?.space !== space)
      throw createError(`${uid}, which is not a Resource in Space "${space}"`, rules.referenceErrorCodes.missing);
    if (!forms.includes(target.form))
      throw createError(
        `"${target.name}", whose Form is not ${forms.join(" or ")}`,
        rules.referenceErrorCodes.wrongForm,
      );
    if (rules.rejectsReferenceCycles && isReachable(context, uid, resource.uid))
      throw createError(`"${target.name}", which would create a cycle of references`, "invalid_spec");
    if (target.phase === "deleting") throw createError(`"${target.name}", which is being deleted`);
    if (target.observedGeneration === 0) throw createError(`"${target.name}", whose create has not succeeded`);
  }
}

/** Returns whether `target` is `source`, or is reached from it by a chain of live references. */
function isReachable({ store }: HostContext, source: string, target: string): boolean {
  const reachedUids = new Set([source]);
  for (const uid of reachedUids) for (const next of store.resources.listTargets(uid)) reachedUids.add(next);
  return reachedUids.has(target);
}

export function assertUnreferenced({ store }: HostContext, { uid }: Resource): void {
  const [firstReferrer, ...otherReferrers] = store.resources.listReferrers(uid);
  if (!firstReferrer) return;
  const referrers = `"${firstReferrer.name}" (${firstReferrer.uid})${otherReferrers.length > 0 ? ` and ${otherReferrers.length} more` : ""}`;
  throw new ApiError("dependency_conflict", `The Resource is still referenced by ${referrers}.`);
}
