import type { HostContext } from "../context";
import { ApiError } from "../errors";
import type { ResourceRecord } from "../storage/resources";
import { assertNotBusy } from "./admission";

/** Reads the live state of `resource` from its backend and records it. Never returns recorded state on an error. */
export async function refreshResource(
  { store, backends }: HostContext,
  resource: ResourceRecord,
): Promise<ResourceRecord> {
  assertNotBusy(resource);
  const observedAt = new Date().toISOString();
  const { observed, output } = await Promise.try(
    () => backends.get(resource.form)?.observe?.(resource) ?? resource,
  ).catch(() => {
    // A backend's error message may contain a secret.
    throw new ApiError("temporarily_unavailable", "The execution target is unreachable.");
  });

  const current = store.resources.get(resource.uid);
  if (!current) throw new ApiError("gone", "The Resource has been deleted.");
  assertNotBusy(current);
  const isOutdated = current.lastOperation !== resource.lastOperation || (current.observedAt ?? "") > observedAt;
  if (isOutdated) return current;
  const refreshed = {
    ...current,
    observed,
    observedAt,
    output: current.observedGeneration > 0 ? output : current.output,
  };
  store.resources.save(refreshed);
  return refreshed;
}
