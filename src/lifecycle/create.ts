import { randomUUID } from "node:crypto";
import { hasCode } from "../client/errors";
import type { Progress, Resource } from "../client/model";
import { getPollDelay } from "../client/retry";
import { completeMutation, waitUntilReady, readOperation } from "./poll-operation";
import type { Claim } from "./journal/claim";
import type { Journal } from "./journal/journal";
import { generateName } from "./names";
import type { CreateRequest, Recovery, ResumedCreate } from "./recovery";
import {
  LifecycleError,
  hasReason,
  type CompletionOptions,
  type MutationResult,
  type LifecycleContext,
} from "./context";
import { sendCreate } from "./send-create";

export interface CreateResult extends MutationResult {
  name: string;
}

/** Returns if the UID is known, even on failure. If it throws, the journal records any Resource that may exist. */
export async function createResource(
  context: LifecycleContext,
  recovery: Recovery,
  request: CreateRequest,
): Promise<CreateResult> {
  const resumed = await recovery.resume(context, request);
  if (resumed) return markCreateReturned(resumed.claim, await completeResumedCreate(context, resumed, request));
  const { claim, accepted } = await startCreate(context, recovery.journal, request);
  return markCreateReturned(claim, await completeMutation(context, accepted, request));
}

async function markCreateReturned(claim: Claim, result: MutationResult): Promise<CreateResult> {
  if (await claim.markReturned(result.uid)) return { ...result, name: claim.entry.intent.request.name };
  throw new LifecycleError({ kind: "resumed_elsewhere", uid: result.uid });
}

async function startCreate(
  context: LifecycleContext,
  journal: Journal,
  request: CreateRequest,
): Promise<{ claim: Claim; accepted: Progress }> {
  const { host, signal } = context;
  const { clock } = host.connection;
  const { namePrefix, privateInputNames, name: fixedName, billing, ...requestFields } = request.input;
  const { replayWindowSeconds } = (await host.discovery({ signal })).limits;
  const name = fixedName ?? generateName(namePrefix);

  for (let hadUnexplainedConflict = false; ;) {
    const claim = await journal.createEntry(context, {
      key: randomUUID(),
      sentAt: new Date(clock.now()).toISOString(),
      replayWindowSeconds,
      namePrefix,
      privateInputNames,
      privateInputsVersion: privateInputNames && request.privateInputsVersion,
      request: { ...requestFields, ...billing, name },
    });
    try {
      return { claim, accepted: await sendCreate(context, journal, claim.entry, request) };
    } catch (error) {
      if (hasReason(error, "outcome_unknown")) throw error;
      await claim.removeEntry();
      if (!hasCode(error, "name_conflict")) throw error;
      // A matching name does not prove ownership, so `existingResource` is never adopted. It is reported in the error,
      // or awaited if it is being deleted.
      const existingResource = await host.resourceNamed(requestFields.space, name, { signal }).catch(() => undefined);
      const isNameReleased = existingResource
        ? await waitForNameRelease(context, existingResource)
        : !hadUnexplainedConflict;
      const isFromPreviousRun = existingResource !== undefined && journal.hasEntryFor(existingResource);
      if (!isNameReleased) throw new LifecycleError({ kind: "name_taken", existingResource, isFromPreviousRun }, error);
      hadUnexplainedConflict = !existingResource;
    }
  }
}

async function completeResumedCreate(
  context: LifecycleContext,
  { resource, accepted }: ResumedCreate,
  options: CompletionOptions,
): Promise<MutationResult> {
  const { uid, generation, lastOperation, phase } = resource;
  const resultFields = { uid, generation, lastOperation };
  if (phase === "idle") return waitUntilReady(context, { ...resultFields, phase: "idle" }, options.waitFor, resource);
  try {
    return await completeMutation(context, accepted ?? (await readOperation(context, lastOperation)), options);
  } catch (failure) {
    return { ...resultFields, phase: phase === "error" ? "error" : "pending", failure };
  }
}

/** Waits while `existingResource` is in the `deleting` phase. Returns true if it was deleted. */
async function waitForNameRelease({ host, signal }: LifecycleContext, existingResource: Resource): Promise<boolean> {
  const { clock } = host.connection;
  const startedAt = clock.now();
  for (let { phase } = existingResource; phase === "deleting";) {
    try {
      await clock.sleep(getPollDelay(clock.now() - startedAt), signal);
      ({ phase } = await host.resource(existingResource.uid, { signal, retry: "patiently" }));
    } catch (error) {
      if (hasCode(error, "gone", "not_found")) return true;
      throw signal.aborted ? new LifecycleError({ kind: "name_not_released", existingResource }, error) : error;
    }
  }
  return false;
}
