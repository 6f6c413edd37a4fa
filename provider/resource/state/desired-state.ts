// Converts a resource's configuration to Host API terms, and compares it with the prior state.
import { getDefaultWaitConditions } from "../../../src/forms/readiness";
import {
  UNKNOWN,
  normalizeForState,
  isWhollyKnown,
  toJson,
  type PartialJson,
  type Unknown,
  type ValueObject,
} from "../../../src/plugin-protocol";
import type { FormDefinition } from "../../../src/forms";
import { isEquivalentSpec } from "../../../src/forms/normalize";
import { isJsonObject, isJsonEqual, type JsonObject } from "../../../src/json";
import type { CreateInput } from "../../../src/lifecycle/journal/journal";
import type { CommonConfig } from "../../resource-types/attributes";
import type { SpecMapping } from "../../resource-types/resource-type";
import type { ResourceContext } from "../context";
import { readBillingValues, toBilling, type BillingValues } from "./billing";
import { wasEverConfirmed, type PriorState } from "./prior-state";

export interface DesiredState {
  config: CommonConfig & ValueObject;
  form: string | Unknown;
  definition: FormDefinition | undefined;
  mapping: SpecMapping;
  spec: PartialJson<JsonObject>;
  /** Undefined if there are none, because sending even an empty map requires the Host's `privateInputs` capability. */
  privateInputs: Record<string, string> | Unknown | undefined;
  protection: boolean | Unknown | null;
  billing: BillingValues;
}

export function readDesiredState(
  { type, catalog, session }: ResourceContext,
  config: CommonConfig,
  prior?: PriorState,
): DesiredState {
  const form = type.getFormUrl(config) ?? prior?.form ?? type.forms?.[0]?.url ?? UNKNOWN;
  const inputs = config.private_inputs_wo ?? {};
  if (inputs !== UNKNOWN) session.secrets.add(Object.values(inputs).filter((input) => typeof input === "string"));
  const nonEmptyInputs = Object.keys(inputs).length > 0 ? (inputs as Record<string, string>) : undefined;
  const definition = form === UNKNOWN ? prior?.definition : catalog.findByUrl(form);
  const mapping = type.getSpecMapping(definition);
  return {
    config,
    form,
    definition,
    mapping,
    spec: mapping.toSpec(config),
    privateInputs: isWhollyKnown(inputs) ? nonEmptyInputs : UNKNOWN,
    protection: (config as ValueObject)[type.protectionAttribute] as DesiredState["protection"],
    billing: readBillingValues(type, config),
  };
}

/** Returns the create request for the configuration, or undefined if any value that it needs is still unknown. */
export function buildCreateInput(
  { config, form, spec, privateInputs, billing }: DesiredState,
  space: string | Unknown,
  hasSettlement: boolean,
): CreateInput | undefined {
  const { name, name_prefix: namePrefix, offering } = config;
  const hasNameOrPrefix = typeof name === "string" || typeof namePrefix === "string";
  if (
    !hasNameOrPrefix ||
    !isWhollyKnown([form, space, offering, privateInputs ?? null]) ||
    spec.unknownPointers.length > 0
  )
    return undefined;
  return {
    form: form as string,
    space: space as string,
    ...(hasSettlement ? { billing: toBilling(billing) } : { offering: toBilling(billing)?.offering }),
    spec: spec.json,
    privateInputNames: privateInputs && Object.keys(privateInputs).sort(),
    ...(typeof name === "string" ? { name } : { namePrefix: namePrefix as string }),
  };
}

export function hasSpecChanged({ spec }: DesiredState, prior: PriorState): boolean {
  if (spec.unknownPointers.length > 0) return true;
  if (isJsonEqual(spec.json, prior.spec)) return false;
  // An attribute that is null in typed state may be an explicit null on the Host, which differs from the default.
  return !isEquivalentSpec(prior.definition, normalizeForState(spec.json), normalizeForState(prior.spec), {
    absentMayBeNull: prior.mapping.digest !== undefined,
  });
}

/**
 * Whether `private_inputs_wo_version` changed, which requests that the private inputs be sent again. The first version
 * that is set after an import is only recorded and does not count as a change.
 */
export function hasPrivateInputsVersionChanged({ config }: DesiredState, { state, privateState }: PriorState): boolean {
  const { private_inputs_wo_version: priorVersion } = state;
  const { private_inputs_wo_version: configuredVersion } = config;
  if (configuredVersion === null || (privateState.imported && priorVersion === null)) return false;
  return configuredVersion === UNKNOWN || !isJsonEqual(priorVersion, configuredVersion);
}

export function shouldRotatePrivateInputs(desired: DesiredState, prior: PriorState): boolean {
  return desired.privateInputs !== undefined && hasPrivateInputsVersionChanged(desired, prior);
}

/** Whether an update sends the private inputs. The Host may have discarded those of a create that failed. */
export function shouldSendPrivateInputs(desired: DesiredState, prior: PriorState): boolean {
  const isRetriedCreate = prior.protocol.confirmsChanges && prior.phase === "error" && !wasEverConfirmed(prior);
  return shouldRotatePrivateInputs(desired, prior) || (isRetriedCreate && desired.privateInputs !== undefined);
}

export function hasRemoteChange(desired: DesiredState, prior: PriorState): boolean {
  return hasSpecChanged(desired, prior) || shouldRotatePrivateInputs(desired, prior);
}

export function getWaitConditions({ wait_for }: CommonConfig, definition: FormDefinition | undefined): JsonObject {
  const { json } = toJson(wait_for);
  if (isJsonObject(json)) return json;
  return getDefaultWaitConditions(definition);
}
