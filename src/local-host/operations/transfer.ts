// Stores one Operation's private inputs: an expiring encrypted copy for the backend, and a digest for comparison.
import { stringifyJson } from "../../json";
import type { Secrets } from "../backends/backend";
import type { HostContext } from "../context";
import { ApiError } from "../errors";
import type { OperationRecord, PrivateInputRecord } from "../storage/operations";
import { unsealSecrets, sealSecrets } from "./secrets";

const COMPARISON_PURPOSE = "private input comparison";

export function createPrivateInputRecord(context: HostContext, inputs: Secrets): PrivateInputRecord {
  const expiresAt = Date.now() + context.config.privateInputLifetimeSeconds * 1000;
  return {
    names: Object.keys(inputs).sort(),
    // Seal the digest too, so that a changed vault key is reported as unverifiable, not as different inputs.
    comparison: context.vault.seal(COMPARISON_PURPOSE, digestInputs(context, inputs)),
    transfer: { sealed: sealSecrets(context, inputs), expiresAt },
  };
}

/** Returns the reason why the private inputs cannot be dispatched, or `undefined` if they can. */
export function getInputRequiredReason(
  context: HostContext,
  { transfer }: PrivateInputRecord,
): "expired" | "unavailable" | undefined {
  if (!transfer || transfer.expiresAt <= Date.now()) return "expired";
  return unsealSecrets(context, transfer.sealed) ? undefined : "unavailable";
}

export function isComparable({ vault }: HostContext, { comparison }: PrivateInputRecord): boolean {
  return vault.unseal(COMPARISON_PURPOSE, comparison) !== undefined;
}

export function hasSameInputs(
  context: HostContext,
  record: OperationRecord,
  requestInputs: Secrets | undefined,
): boolean {
  if (!record.privateInputs || !requestInputs) return !record.privateInputs && !requestInputs;
  const originalDigest = context.vault.unseal(COMPARISON_PURPOSE, record.privateInputs.comparison);
  if (originalDigest !== undefined) return originalDigest === digestInputs(context, requestInputs);
  throw new ApiError("private_inputs_unverifiable", "The Host can no longer compare this Operation's private inputs.", {
    operationId: record.operation.id,
  });
}

function digestInputs({ vault }: HostContext, inputs: Secrets): string {
  return vault.digest(COMPARISON_PURPOSE, stringifyJson(inputs));
}
