import { applyDefaults } from "../../../src/forms/normalize";
import type { JsonObject } from "../../../src/json";
import { retryOnceOnNotFound } from "../../../src/lifecycle/confirm-deletion";
import type { LifecycleContext } from "../../../src/lifecycle/context";
import { throwDiagnostic } from "../../diagnostics";
import { formatResourceName } from "../../diagnostics/resource-name";
import { mergeSpec } from "../../resource-types/spec-merge";
import type { ResourceContext } from "../context";
import type { DesiredState } from "./desired-state";
import { undoNormalization } from "./normalization";
import type { PriorState } from "./prior-state";

/** Returns the spec that an update sends: the Host's current spec, merged with the planned changes. */
export async function buildOutgoingSpec(
  { remoteSpecCache }: ResourceContext,
  desired: DesiredState,
  prior: PriorState,
  lifecycleContext: LifecycleContext,
): Promise<JsonObject> {
  const remoteSpec = await remoteSpecCache.get(prior, async () => {
    const resource = await retryOnceOnNotFound(lifecycleContext, () =>
      lifecycleContext.host.resource(prior.uid, lifecycleContext),
    );
    return { ...resource, spec: undoNormalization(resource.spec, prior.spec, prior.privateState.normalized) };
  });
  const { spec, ambiguousPointers } = mergeSpec({
    planned: desired.spec.json,
    prior: prior.spec,
    remote: remoteSpec,
    priorWithDefaults: prior.definition && applyDefaults(prior.definition, prior.spec),
  });
  if (ambiguousPointers[0] === undefined) return spec;
  const { text, path } = desired.mapping.locatePointer(ambiguousPointers[0]);
  return throwDiagnostic("ambiguous_map_key", { attribute: text, resource: formatResourceName(prior) }, path);
}
