// Idempotency keys. A principal has one namespace of keys for all routes.
import { createHash } from "node:crypto";
import { stringifyJson } from "../../json";
import type { Secrets } from "../backends/backend";
import type { Principal } from "../config";
import type { HostContext } from "../context";
import { ApiError } from "../errors";
import type { OperationRecord } from "../storage/operations";
import { hasSameInputs } from "./transfer";

/** Fully identifies a request, because mutations have no query parameters. */
interface KeyedRequest {
  action: string;
  input?: { privateInputs?: Secrets | undefined; [member: string]: unknown };
}

/**
 * Returns the outcome of the original request if `request` is a replay, or `undefined` if `key` is new. `record` is
 * absent if the original request had no Operation. Throws `idempotency_conflict` if `key` belongs to another request.
 */
export function findReplay(
  context: HostContext,
  { name }: Principal,
  key: string,
  request: KeyedRequest,
): { record: OperationRecord | undefined } | undefined {
  const { store, rules } = context;
  const record = store.operations.findByKey(name, key);
  const fingerprint = record?.fingerprint ?? store.idempotencyKeys.findFingerprint(name, key);
  if (fingerprint === undefined) return undefined;
  const isSameRequest =
    fingerprint === computeFingerprint(request) &&
    (!record || hasSameInputs(context, record, request.input?.privateInputs));
  if (isSameRequest) return { record };
  throw new ApiError("idempotency_conflict", "This Idempotency-Key was used for a different request. Send a new key.", {
    operationId: rules.identifiesConflictingOperation ? record?.operation.id : undefined,
  });
}

/** Registers the `key` of an accepted `request` that has no Operation. */
export function registerKey(
  { store, config }: HostContext,
  { name }: Principal,
  key: string,
  request: KeyedRequest,
): void {
  const discardAt = Date.now() + config.limits.replayWindowSeconds * 1000;
  store.idempotencyKeys.save({ principal: name, key, fingerprint: computeFingerprint(request), discardAt });
}

/** Hashes `request` without its private input values, which `hasSameInputs` compares. */
export function computeFingerprint(request: KeyedRequest): string {
  const input = request.input ? { ...request.input, privateInputs: request.input.privateInputs && true } : false;
  return createHash("sha256")
    .update(stringifyJson({ ...request, input }))
    .digest("base64url");
}
