// Decides whether a plan replaces a Resource. Replacement destroys data, so only a change that the user made to this
// resource's configuration causes it. Drift and differences from a newly imported Resource never do.
import { UNKNOWN, normalizeForState, type Diagnostic } from "../../../src/plugin-protocol";
import { normalizeSpec } from "../../../src/forms/normalize";
import {
  formatPointer,
  isJsonObject,
  isPointerWithin,
  isJsonEqual,
  listLeafValues,
  getOwnProperty,
  hasPointerOverlap,
  getValueAtPointer,
  type Json,
  type JsonObject,
} from "../../../src/json";
import { createDiagnostic } from "../../diagnostics";
import { formatResourceName } from "../../diagnostics/resource-name";
import type { CommonConfig } from "../../resource-types/attributes";
import type { ResourceContext } from "../context";
import { shouldRotatePrivateInputs, hasSpecChanged, type DesiredState } from "../state/desired-state";
import { digestValue } from "../state/normalization";
import type { PriorState } from "../state/prior-state";
import { getProtectionLevel, createProtectedReplacementError } from "./protection";

export interface ReplacementDecision {
  /** The attributes whose change requires a new Resource. Empty if the plan does not replace the Resource. */
  attributes: string[];
  /** Set if the replacement is not allowed: the error with which to fail the plan. */
  blockingError?: Diagnostic | undefined;
}

interface ReplacementTrigger {
  /** The changed attribute's path in configuration syntax. */
  text: string;
  attributes: string[];
}

export function getReplacementDecision(
  context: ResourceContext,
  desired: DesiredState,
  prior: PriorState,
): ReplacementDecision {
  const { type, plannedReferences } = context;
  const { imported } = prior.privateState;
  const isFreshImport = imported !== undefined && imported !== "compared";
  const protection = getProtectionLevel(context, desired, prior);
  // Do not reject a protected resource for an unknown value that may turn out unchanged. Terraform plans again during
  // the apply, when the value is known.
  const replacedUids = protection === "none" || isFreshImport ? undefined : plannedReferences.replacedUids;

  const toAttributeTrigger = (name: string): ReplacementTrigger => ({ text: name, attributes: [name] });
  const toPointerTrigger = (pointer: string): ReplacementTrigger => {
    const { text, path } = desired.mapping.locatePointer(pointer);
    return { text, attributes: path ? [path[0] as string] : Object.keys(type.attributes) };
  };
  // Imported state has no `replace_on_change`, so the pointers that the configuration lists have never been applied.
  const immutablePointers = [
    ...(prior.definition?.immutable ?? []),
    ...(imported ? [] : getReplaceOnChangePointers(desired.config)),
  ];
  const isReplacedByRotation =
    prior.definition?.privateInputs?.rotate === false &&
    shouldRotatePrivateInputs(desired, prior) &&
    !(replacedUids && desired.config.private_inputs_wo_version === UNKNOWN);
  const triggers = [
    ...listChangedIdentityAttributes(context, desired, prior).map(toAttributeTrigger),
    ...(isFreshImport ? listUnknownIdentityAttributes(context, desired, prior).map(toAttributeTrigger) : []),
    ...listChangedPointers(desired, prior, immutablePointers, replacedUids).map(toPointerTrigger),
    ...(isReplacedByRotation ? [toAttributeTrigger("private_inputs_wo_version")] : []),
  ];

  const attributes = triggers.flatMap((trigger) => trigger.attributes);
  const triggerLabels = triggers.map(({ text }) => text);
  if (triggers.length > 0 && prior.isRemapped)
    return {
      attributes,
      blockingError: createDiagnostic("state_needs_refresh", { resource: formatResourceName(prior) }),
    };
  if (triggers.length === 0 || (protection === "none" && !isFreshImport)) return { attributes };
  const blockingError = isFreshImport
    ? createDiagnostic("import_mismatch", { resource: formatResourceName(prior), attributes: triggerLabels.join(", ") })
    : createProtectedReplacementError(context, protection, prior, triggerLabels);
  return { attributes, blockingError: { ...blockingError, path: attributes.slice(0, 1) } };
}

/** An unknown value counts as unchanged. If it differs, Terraform fails at the apply-time plan, before any mutation. */
function listChangedIdentityAttributes(
  { type }: ResourceContext,
  { config, form }: DesiredState,
  { state, ...prior }: PriorState,
): string[] {
  const isDifferent = (configuredValue: unknown, priorValue: unknown): boolean =>
    typeof configuredValue === "string" && configuredValue !== priorValue;
  const { name_prefix: prefix, offering } = config;
  const isNameKept = state.name_prefix === null && typeof prefix === "string" && prior.name.startsWith(prefix);
  const isChangedByAttribute = {
    [type.formAttribute]: isDifferent(form, prior.form),
    space: isDifferent(config.space, prior.space),
    name: isDifferent(config.name, prior.name),
    name_prefix: isDifferent(prefix, state.name_prefix) && !isNameKept,
    offering: !prior.protocol.hasSettlement && offering !== UNKNOWN && isDifferent(offering?.id, state.offering?.id),
  };
  return Object.keys(isChangedByAttribute).filter((attribute) => isChangedByAttribute[attribute]);
}

export function listUnknownIdentityAttributes(
  { type }: ResourceContext,
  { config, form }: DesiredState,
  { protocol }: PriorState,
): string[] {
  const { space, name, name_prefix } = config;
  const offering = protocol.hasSettlement ? null : config.offering;
  const identity = {
    [type.formAttribute]: form,
    space,
    name,
    name_prefix,
    offering: offering === UNKNOWN ? offering : offering?.id,
  };
  return Object.keys(identity).filter((attribute) => identity[attribute as keyof typeof identity] === UNKNOWN);
}

function getReplaceOnChangePointers({ replace_on_change: replaceOnChange }: CommonConfig): string[] {
  return Array.isArray(replaceOnChange) ? replaceOnChange.filter((pointer) => typeof pointer === "string") : [];
}

/**
 * Returns the locations under `pointers` at which the planned spec differs from the prior one. An unknown value counts
 * as changed, except that if `replacedUids` is given, it counts only where the prior value contains one of those UIDs.
 */
function listChangedPointers(
  desired: DesiredState,
  prior: PriorState,
  pointers: string[],
  replacedUids?: ReadonlySet<string>,
): string[] {
  if (pointers.length === 0 || !hasSpecChanged(desired, prior)) return [];
  const containsReplacedUid = (pointer: string): boolean =>
    listLeafValues(getValueAtPointer(prior.spec, pointer)).some(
      ([, value]) => typeof value === "string" && replacedUids?.has(value),
    );
  const changedUnknownPointers = desired.spec.unknownPointers.filter(
    (pointer) => !replacedUids || containsReplacedUid(pointer),
  );
  const resolvedSpec = fillUnknownsFromPrior(
    desired.spec.json,
    prior.spec,
    new Set(desired.spec.unknownPointers),
  ) as JsonObject;
  const [plannedJson, priorJson] = [resolvedSpec, prior.spec].map((spec) => toComparableSpec(prior, spec)) as [
    Json,
    Json,
  ];
  const { drift } = prior.privateState;
  return pointers.flatMap((pointer) => {
    const overlappingPointer = changedUnknownPointers.find((unknownPointer) =>
      hasPointerOverlap(unknownPointer, pointer),
    );
    if (overlappingPointer !== undefined)
      return isPointerWithin(overlappingPointer, pointer) ? overlappingPointer : pointer;
    const value = getValueAtPointer(plannedJson, pointer);
    if (isJsonEqual(value, getValueAtPointer(priorJson, pointer))) return [];
    // After drift, the user changed the value only if its digest is not among those recorded for the pointer. A pointer
    // that was not immutable during the drift has no record of its last applied value, so it counts as unchanged.
    if (drift && getOwnProperty(drift, pointer)?.includes(digestValue(value)) !== false) return [];
    return pointer === "" ? listChangedMemberPointers(plannedJson as JsonObject, priorJson as JsonObject) : pointer;
  });
}

/** Used when the entire spec is immutable, so that the diagnostic can still name the changed fields. */
function listChangedMemberPointers(plannedJson: JsonObject, priorJson: JsonObject): string[] {
  return Object.keys({ ...plannedJson, ...priorJson })
    .filter((key) => !isJsonEqual(getOwnProperty(plannedJson, key), getOwnProperty(priorJson, key)))
    .map((key) => formatPointer([key]));
}

/** Returns `plannedJson` with the value at each of `unknownPointers` replaced by the one in `priorJson`. */
function fillUnknownsFromPrior(
  plannedJson: Json,
  priorJson: Json,
  unknownPointers: Set<string>,
  pointer = "",
): Json | undefined {
  if (unknownPointers.has(pointer)) return getValueAtPointer(priorJson, pointer);
  if (unknownPointers.size === 0 || (!Array.isArray(plannedJson) && !isJsonObject(plannedJson))) return plannedJson;
  const members = Object.entries(plannedJson).flatMap(([key, item]) => {
    const resolvedItem = fillUnknownsFromPrior(item, priorJson, unknownPointers, pointer + formatPointer([key]));
    return resolvedItem === undefined && !Array.isArray(plannedJson) ? [] : [[key, resolvedItem ?? null] as const];
  });
  return Array.isArray(plannedJson) ? members.map(([, item]) => item) : Object.fromEntries(members);
}

/** Digests the prior value at each pointer that forces replacement. A refresh records these when it detects drift. */
export function computeImmutableDigests(prior: PriorState): Record<string, string> {
  const spec = toComparableSpec(prior, prior.spec);
  const pointers = [...(prior.definition?.immutable ?? []), ...getReplaceOnChangePointers(prior.state)];
  return Object.fromEntries(pointers.map((pointer) => [pointer, digestValue(getValueAtPointer(spec, pointer))]));
}

function toComparableSpec({ definition }: PriorState, spec: JsonObject): JsonObject {
  return normalizeForState(definition ? normalizeSpec(definition, spec) : spec);
}
