// Sends the create request of a journal entry, and looks up the resulting Resource on the Host.
import type { Intent } from "../../schemas/journal";
import { hasCode, type ErrorCode } from "../client/errors";
import type { Create, Resource } from "../client/model";
import { getProtocolCapabilities } from "../client/protocols/capabilities";
import { readResourceOrConfirmDeleted } from "./confirm-deletion";
import { getEntryUid, type JournalEntry } from "./journal/entry";
import type { Journal } from "./journal/journal";
import { LifecycleError, hasReason, type CompletionOptions, type LifecycleContext } from "./context";
import { getReplayDeadline, submitMutation, type AcceptedMutation } from "./submit";

/** The errors with which a Host refuses to bind a new Resource to an Offering or an Allowance. */
const BILLING_ERROR_CODES: ErrorCode[] = [
  "offering_changed",
  "reference_not_found",
  "allowance_exhausted",
  "allowance_state_conflict",
];

/** Sends the entry's request with the entry's idempotency key, and records the acceptance in the journal. */
export async function sendCreate(
  context: LifecycleContext,
  journal: Journal,
  entry: JournalEntry,
  completionOptions: CompletionOptions,
  replayUntil?: number,
): Promise<AcceptedMutation> {
  const { key, request } = entry.intent;
  const body: Create = { ...request, privateInputs: completionOptions.privateInputs };
  try {
    const accepted = await submitMutation(context, {
      action: "create",
      key,
      replayUntil,
      send: (options) => context.host.submitCreate(body, options),
    });
    await journal.recordAcceptance(entry, { uid: accepted.operation.resourceUid, operation: accepted.operation.id });
    return accepted;
  } catch (error) {
    if (!hasReason(error, "outcome_unknown")) throw error;
    const existingResource = await findResourceByEntryName(context, entry).catch(() => undefined);
    throw new LifecycleError({ kind: "outcome_unknown", key, existingResource }, error.cause);
  }
}

/**
 * Sends the request of an earlier run again. Returns undefined if the Host has no record of its key, or may have expired
 * it, so that only the entry's name can show whether a Resource exists.
 */
export async function replayCreate(
  context: LifecycleContext,
  journal: Journal,
  entry: JournalEntry,
  completionOptions: CompletionOptions,
): Promise<AcceptedMutation | undefined> {
  const deadline = getUnexpiredReplayDeadline(context, entry.intent);
  if (!deadline) return undefined;
  try {
    return await sendCreate(context, journal, entry, completionOptions, deadline);
  } catch (error) {
    // A replay has the original Offering revision and Allowance, which no change to the configuration can correct. A
    // Host answers a registered key before it checks them, so their rejection shows that it never accepted the request.
    const isBillingRejected = hasReason(error, "outcome_unknown") && hasCode(error.cause, ...BILLING_ERROR_CODES);
    if (isBillingRejected && getProtocolCapabilities(entry.intent.scope.api).hasSettlement) return undefined;
    throw error;
  }
}

/** Returns the replay deadline, or undefined if it has passed and the Host may have expired the key. */
export function getUnexpiredReplayDeadline(
  { host }: LifecycleContext,
  { sentAt, replayWindowSeconds }: Intent,
): number | undefined {
  const deadline = getReplayDeadline(Date.parse(sentAt), replayWindowSeconds);
  return host.connection.clock.now() < deadline ? deadline : undefined;
}

/** Returns the Resource that currently has the entry's name. It is not necessarily the one that the entry created. */
export function findResourceByEntryName(
  { host, signal }: LifecycleContext,
  { intent: { request } }: JournalEntry,
): Promise<Resource | undefined> {
  return host.resourceNamed(request.space, request.name, { signal });
}

/** Reads the Resource of `entry`, whose UID must be known. Returns undefined if its deletion is confirmed. */
export function readCreatedResource(context: LifecycleContext, entry: JournalEntry): Promise<Resource | undefined> {
  const { intent, acceptance } = entry;
  return readResourceOrConfirmDeleted(
    // Suppresses the `absent` warning, because no Resource is being removed from state.
    { ...context, notify: () => {} },
    {
      ...intent.request,
      uid: getEntryUid(entry) as string,
      host: intent.scope.host,
      api: intent.scope.api,
      // A free name must not count as proof: the entry is the only record of a Resource that the token cannot read.
      hasFixedName: false,
      lastOperation: acceptance?.operation,
      historyExpired: getUnexpiredReplayDeadline(context, intent) === undefined,
    },
  );
}
