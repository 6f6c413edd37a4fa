// Converts the result of a mutation into the state that Terraform must save, including after a failure.
import { toStoredApi, type ProtocolCapabilities } from "../../../src/client/protocols/capabilities";
import { fromJson, toJson, type Call, type Dynamic, type StoredResource } from "../../../src/plugin-protocol";
import {
  formatPointer,
  isJsonObject,
  isJsonEqual,
  mapValues,
  getOwnProperty,
  type JsonObject,
} from "../../../src/json";
import { hasReason, type MutationResult } from "../../../src/lifecycle/context";
import { createDiagnostic } from "../../diagnostics";
import { describeOperationFailure, quoteString } from "../../diagnostics/from-error";
import { formatResourceName } from "../../diagnostics/resource-name";
import type { CommonAttributes, CommonConfig, CommonState } from "../../resource-types/attributes";
import type { ResourceContext } from "../context";
import { getSuspension } from "./billing";
import type { DesiredState } from "./desired-state";
import { recordNormalization } from "./normalization";
import type { PriorState } from "./prior-state";
import { type WriteResult, buildPrivateStateAfterApply, type AcceptedRecord } from "./private-state";
import { getResultDocuments, listChangedResultPointers } from "./result-documents";
import { filterAfterApply } from "./secret-leaks";

const EMPTY_OBSERVATION = { observed_generation: 0, observed_at: null, observed: fromJson({}), output: fromJson({}) };

interface WriteOutcome extends MutationResult {
  protocol: ProtocolCapabilities;
  sentSpec: JsonObject;
}

export function buildAppliedState(
  context: ResourceContext,
  planned: CommonConfig,
  desired: DesiredState,
  prior: PriorState | undefined,
  result: WriteOutcome,
  call: Call,
): StoredResource<CommonAttributes> {
  const { uid, generation, phase, observation, failure } = result;
  const resourceName = formatResourceName({ ...(planned as Pick<PriorState, "space" | "name">), uid });
  const hasPrivateInputs = desired.privateInputs !== undefined;
  const { observed_generation, observed_at, observed, output } = prior?.state ?? EMPTY_OBSERVATION;
  const filtered = observation && filterAfterApply(context, desired, prior, { ...observation, resourceName }, call);
  const results = filtered
    ? {
        observed_generation: observation.observedGeneration,
        observed_at: observation.observedAt,
        observed: fromJson(filtered.results.observed),
        output: reconcilePlannedOutput(resourceName, planned.output, fromJson(filtered.results.output), call),
      }
    : { observed_generation, observed_at, observed, output };
  return {
    state: { ...(planned as CommonState), uid, generation, phase, ...results },
    private: buildPrivateStateAfterApply(prior?.privateState ?? {}, {
      action: "write",
      ...toAcceptedRecord(context, result, Boolean(prior?.privateState.secrets) && !hasPrivateInputs),
      api: toStoredApi(result.protocol),
      confirmation: buildConfirmation(context, result),
      layout: desired.mapping.digest,
      isComplete: !failure,
      hasPrivateInputs,
      // A billing change increments the generation, but starts no Operation.
      wasSpecSent: generation !== prior?.generation && result.lastOperation !== prior?.lastOperation,
      isFullyScanned: filtered?.isFullyScanned ?? !prior,
      omitted: filtered?.omittedPointers ?? [],
      changedPointers: listChangedResultPointers(getResultDocuments({ observed, output }), getResultDocuments(results)),
    }),
  };
}

export function buildStateAfterFailedDelete(
  context: ResourceContext,
  { state, privateState, hasSecrets }: PriorState,
  result: MutationResult,
): StoredResource<CommonAttributes> {
  return {
    state: { ...state, generation: result.generation, phase: result.phase },
    private: buildPrivateStateAfterApply(privateState, {
      action: "delete",
      ...toAcceptedRecord(context, result, hasSecrets),
    }),
  };
}

function buildConfirmation(
  { session }: ResourceContext,
  { observation, generation, protocol, sentSpec }: WriteOutcome,
): WriteResult["confirmation"] {
  // At a later generation, the spec is that of another client's write.
  if (observation?.generation !== generation) return undefined;
  const containsSecret = (text: string): boolean => session.secrets.redact(text) !== text;
  return {
    normalized: protocol.normalizesSpecs ? recordNormalization(sentSpec, observation.spec, containsSecret) : undefined,
    suspension: getSuspension(observation),
  };
}

function toAcceptedRecord(
  { session }: ResourceContext,
  { lastOperation, failure }: MutationResult,
  withholdHostText: boolean,
): AcceptedRecord {
  return {
    host: session.hostClients.host.connection.origin,
    lastOperation,
    failure: hasReason(failure, "operation_failed")
      ? describeOperationFailure(failure.reason.operation, withholdHostText)
      : undefined,
  };
}

/**
 * Restricts `actual` to the keys of the `planned` output, because Terraform rejects an apply result whose keys differ
 * from the plan. The next refresh adds any new keys. If a planned key is missing or its known value changed, reports an
 * error, which also stops Terraform from applying the resources that depend on that value.
 */
function reconcilePlannedOutput(
  resourceName: string,
  planned: CommonConfig["output"],
  actual: Dynamic,
  call: Call,
): Dynamic {
  const { json: plannedOutput, unknownPointers } = toJson(planned);
  if (!isJsonObject(plannedOutput)) return actual;
  const output = toJson(actual).json as JsonObject;
  const mismatchedKeys = Object.keys(plannedOutput).filter((key) => {
    const value = getOwnProperty(output, key);
    return (
      value === undefined || !(unknownPointers.includes(formatPointer([key])) || isJsonEqual(value, plannedOutput[key]))
    );
  });
  if (mismatchedKeys.length === 0)
    return fromJson(mapValues(plannedOutput, (_, key) => getOwnProperty(output, key) ?? null));
  call.error(
    createDiagnostic("output_differs_from_plan", {
      resource: resourceName,
      keys: mismatchedKeys.map(quoteString).join(", "),
    }),
  );
  return actual;
}
