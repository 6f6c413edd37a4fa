// Converts a resource's stored state to Host API terms.
import type { Resource } from "../../../src/client/model";
import { getProtocolCapabilities, type ProtocolCapabilities } from "../../../src/client/protocols/capabilities";
import { isBuiltin } from "../../../src/forms/catalog";
import type { StoredResource, ValueObject } from "../../../src/plugin-protocol";
import type { FormDefinition } from "../../../src/forms";
import type { JsonObject } from "../../../src/json";
import type { TrackedResource } from "../../../src/lifecycle/context";
import { throwForeignStateError } from "../../diagnostics/migration-hints";
import type { CommonAttributes, CommonState } from "../../resource-types/attributes";
import type { SpecMapping } from "../../resource-types/resource-type";
import type { ResourceContext } from "../context";
import { readBillingValues, type BillingValues } from "./billing";
import { parsePrivateState, type PrivateState } from "./private-state";

export interface PriorState extends TrackedResource {
  state: CommonState & ValueObject;
  privateState: PrivateState;
  form: string;
  definition: FormDefinition | undefined;
  mapping: SpecMapping;
  /** Whether the attribute-to-spec mapping changed since the last refresh, through an edited definition or a move. */
  isRemapped: boolean;
  /** The spec that the Host accepted at `generation`. */
  spec: JsonObject;
  /** Whether the Host stores private inputs for the Resource, which its error messages could leak. */
  hasSecrets: boolean;
  protection: boolean | null;
  protocol: ProtocolCapabilities;
  billing: BillingValues;
}

export function readPriorState(
  { type, catalog }: ResourceContext,
  stored: StoredResource<CommonAttributes>,
): PriorState {
  const { state } = stored;
  const form = type.getFormUrl(state);
  if (typeof form !== "string" || state.uid === null || state.phase === null) throwForeignStateError(type.name);
  const definition = catalog.findByUrl(form);
  const mapping = type.getSpecMapping(definition);
  const spec = mapping.toSpec(state).json;
  const privateState = parsePrivateState(stored.private, spec);
  // Private state of format 1 has no `layout`. The layouts of the built-in Forms have not changed since that format.
  const { layout = isBuiltin(definition) ? mapping.digest : undefined } = privateState;
  return {
    state,
    privateState,
    form,
    definition,
    mapping,
    isRemapped: layout !== mapping.digest,
    spec,
    uid: state.uid,
    space: state.space as string,
    name: state.name as string,
    generation: state.generation as number,
    phase: state.phase,
    hasSecrets: privateState.secrets ?? state.private_inputs_wo_version !== null,
    protection: (state as ValueObject)[type.protectionAttribute] as boolean | null,
    protocol: getProtocolCapabilities(privateState.api),
    billing: readBillingValues(type, state),
    host: privateState.host,
    api: privateState.api,
    // An imported resource has no `name_prefix` in state, even if its configuration has one.
    hasFixedName: state.name_prefix === null && !privateState.imported,
    lastOperation: privateState.lastOperation,
  };
}

/**
 * Whether the spec in state may differ from that of `resource`. At the same generation and with the same mapping, any
 * difference is the Host's normalization, unless a failed update has left the confirmed spec in effect.
 */
export function isSpecOutdated({ generation, isRemapped, protocol }: PriorState, resource: Resource): boolean {
  const isReverted = protocol.confirmsChanges && resource.phase === "error" && resource.observedGeneration > 0;
  return resource.generation !== generation || isRemapped || isReverted;
}

/** Whether the Host has ever confirmed a create or update of the Resource. */
export function wasEverConfirmed({ state }: PriorState): boolean {
  return state.observed_generation !== 0;
}
