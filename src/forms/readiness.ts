// The rule for when a Resource is ready.
import type { FormDefinition } from "../../schemas/form-definition";
import { getValueAtPointer, isJsonEqual, type JsonObject } from "../json";

/** The expected value at each JSON Pointer into `observed`. */
export type ReadyConditions = JsonObject;

export interface Observation {
  generation: number;
  observedGeneration: number;
  /** The spec is confirmed, and `generation` is ahead only because of a change that needs no observation. */
  isSpecConfirmed?: boolean | undefined;
  observed: JsonObject;
}

/** Returns what a create or update waits for by default. A Form without `ready.wait` may need a referrer to be ready. */
export function getDefaultWaitConditions(definition: FormDefinition | undefined): ReadyConditions {
  return definition?.ready?.wait ? definition.ready.when : {};
}

/** Whether `observed` describes the spec of the latest generation. */
export function isObservationCurrent({
  generation,
  observedGeneration,
  isSpecConfirmed = false,
}: Observation): boolean {
  return isSpecConfirmed || observedGeneration === generation;
}

/** Returns the pointers of `conditions` at which `observed` has another value. */
export function listMismatchedPointers(observed: JsonObject, conditions: ReadyConditions): string[] {
  return Object.keys(conditions).filter(
    (pointer) => !isJsonEqual(getValueAtPointer(observed, pointer), conditions[pointer]),
  );
}

/** Returns the pointers of `conditions` that are not met. An outdated observation meets no condition. */
export function listUnmetConditions(observation: Observation, conditions: ReadyConditions): string[] {
  return isObservationCurrent(observation)
    ? listMismatchedPointers(observation.observed, conditions)
    : Object.keys(conditions);
}

/** Whether `observation` is current and meets the `ready.when` of `definition`, if it has one. */
export function isReady(definition: FormDefinition | undefined, observation: Observation): boolean {
  const conditions = definition?.ready?.when ?? {};
  return isObservationCurrent(observation) && listMismatchedPointers(observation.observed, conditions).length === 0;
}
