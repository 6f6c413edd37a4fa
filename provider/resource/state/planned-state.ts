// Computes the attribute values of a plan: which keep their prior value, and which are unknown until apply.
import { listUnmetConditions } from "../../../src/forms/readiness";
import {
  type Unknown,
  Dynamic,
  UNKNOWN,
  fromJson,
  isWhollyKnown,
  toJson,
  type Value,
} from "../../../src/plugin-protocol";
import { isJsonObject, isJsonEqual, mapValues, type JsonObject } from "../../../src/json";
import type { CommonConfig } from "../../resource-types/attributes";
import type { Repair } from "../checks/repair";
import type { ReplacementDecision } from "../checks/replacement";
import type { ResourceContext } from "../context";
import { hasBillingChanged, toBillingAttributes, type BillingValues } from "./billing";
import { hasRemoteChange, getWaitConditions, type DesiredState } from "./desired-state";
import type { PriorState } from "./prior-state";
import { shouldFilterResultsAgain } from "./secret-leaks";

const UNKNOWN_STATUS_ATTRIBUTES = {
  generation: UNKNOWN,
  observed_generation: UNKNOWN,
  observed_at: UNKNOWN,
  phase: UNKNOWN,
  observed: UNKNOWN,
  output: UNKNOWN,
} as const;

export function buildPlannedCreateValues(
  context: ResourceContext,
  desired: DesiredState,
  { space, billing }: { space: string | Unknown; billing: BillingValues },
): CommonConfig {
  const { config, mapping } = desired;
  return {
    ...getConfiguredValues(context, desired),
    ...mapping.planSpec(config),
    ...UNKNOWN_STATUS_ATTRIBUTES,
    uid: UNKNOWN,
    ...toBillingAttributes(context.type, billing),
    space,
    name: config.name ?? UNKNOWN,
  };
}

export function buildPlannedUpdateValues(
  context: ResourceContext,
  desired: DesiredState,
  prior: PriorState,
  { replacement, repair, billing }: { replacement: ReplacementDecision; repair: Repair; billing: BillingValues },
): CommonConfig {
  const { config } = desired;
  const { state } = prior;
  const { uid, generation, observed_generation, observed_at, phase, observed, output } = state;
  const baseValues: CommonConfig = {
    ...getConfiguredValues(context, desired),
    ...desired.mapping.planSpec(config, state),
    ...{ uid, generation, observed_generation, observed_at, phase, observed, output },
    name: config.name ?? state.name,
    space: config.space ?? state.space,
    ...toBillingAttributes(context.type, billing),
  };
  // Terraform replaces a resource only for an attribute whose value changes.
  if (replacement.attributes.includes("phase")) return { ...baseValues, phase: UNKNOWN };
  if (replacement.attributes.length > 0) return baseValues;

  const outputMayChange = repair !== "none" || shouldFilterResultsAgain(context, desired, prior);
  const hasChangedArguments = hasRemoteChange(desired, prior) || hasBillingChanged(billing, prior);
  const hasUnfinishedWork = outputMayChange || phase !== "idle" || shouldWaitForConditions(desired, prior);
  return hasChangedArguments || (hasUnfinishedWork && repair !== "withheld")
    ? { ...baseValues, ...UNKNOWN_STATUS_ATTRIBUTES, output: outputMayChange ? UNKNOWN : buildPlannedOutput(prior) }
    : baseValues;
}

function getConfiguredValues({ type }: ResourceContext, { config, form }: DesiredState): CommonConfig {
  return { ...config, [type.formAttribute]: form === UNKNOWN ? form : type.toFormAttributeValue(form) };
}

/**
 * Whether the apply must wait for `wait_for`: the conditions are unknown, or they are unmet and have either changed or
 * not been met by the last apply. Conditions that were met once and later stop being met are not drift.
 */
function shouldWaitForConditions(
  { config }: DesiredState,
  { state, privateState, definition, generation, phase, protocol }: PriorState,
): boolean {
  if (!isWhollyKnown(config.wait_for)) return true;
  const conditions = getWaitConditions(config, definition);
  if (!privateState.awaiting && isJsonEqual(conditions, getWaitConditions(state, definition))) return false;
  const observation = {
    generation,
    observedGeneration: state.observed_generation as number,
    isSpecConfirmed: protocol.confirmsChanges && phase === "idle",
    observed: toJson(state.observed).json as JsonObject,
  };
  return listUnmetConditions(observation, conditions).length > 0;
}

/** Keeps the Form's `stableOutputs` known in the plan, so that an update does not also change their dependents. */
function buildPlannedOutput({ state, definition }: PriorState): Dynamic | typeof UNKNOWN {
  const { json: output } = toJson(state.output);
  const stableKeys = definition?.stableOutputs ?? [];
  if (!isJsonObject(output) || !stableKeys.some((key) => Object.hasOwn(output, key))) return UNKNOWN;
  const members = mapValues(output, (value, key) =>
    stableKeys.includes(key) ? fromJson(value) : new Dynamic("dynamic", UNKNOWN),
  );
  return new Dynamic(
    ["object", mapValues(members, ({ type }) => type)],
    mapValues(members, ({ value }): Value => value),
  );
}
