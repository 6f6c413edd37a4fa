import { hasCode } from "../client/errors";
import type { Progress } from "../client/model";
import { readResourceOrConfirmDeleted } from "./confirm-deletion";
import { waitForOperation, readOperation } from "./poll-operation";
import { LifecycleError, hasReason, type MutationResult, type LifecycleContext, type TrackedResource } from "./context";
import { submitMutation } from "./submit";

/** Returns undefined on success, or a result with `failure`. Throws if no delete is known to have been accepted. */
export async function deleteResource(
  context: LifecycleContext,
  tracked: TrackedResource,
  waitForDependents: boolean,
): Promise<MutationResult | undefined> {
  const accepted = await startDeletion(context, tracked, waitForDependents);
  if (!accepted) return undefined;
  try {
    await waitForOperation(context, accepted);
    return undefined;
  } catch (failure) {
    const { generation, id: lastOperation } = accepted.operation;
    return {
      uid: tracked.uid,
      generation,
      lastOperation,
      phase: hasReason(failure, "operation_failed") ? "error" : "deleting",
      failure,
    };
  }
}

async function startDeletion(
  context: LifecycleContext,
  tracked: TrackedResource,
  waitForDependents: boolean,
): Promise<Progress | undefined> {
  const { uid } = tracked;
  if (tracked.phase === "deleting") {
    const resource = await readResourceOrConfirmDeleted(context, tracked);
    if (!resource) return undefined;
    if (resource.phase === "deleting") return readOperation(context, resource.lastOperation);
  }
  for (let attempt = 1; ; attempt++) {
    try {
      return await submitMutation(context, {
        action: "delete",
        waitForDependents,
        onBusy: () => assertNotWaitingForInput(context, uid),
        send: (options) => context.host.submitDelete(tracked, options),
      });
    } catch (error) {
      const requestError = hasReason(error, "outcome_unknown") ? error.cause : error;
      if (hasCode(requestError, "gone")) return undefined;
      if (!hasCode(requestError, "not_found", "generation_conflict")) throw error;

      const resource = await readResourceOrConfirmDeleted(context, tracked);
      if (!resource) return undefined;
      // A concurrent delete by another client is the only external change that does not require a new plan.
      if (resource.phase === "deleting") return readOperation(context, resource.lastOperation);
      // The Resource exists, so a 404 was spurious and the delete is retried once.
      if (requestError.code !== "not_found" || attempt > 1) throw requestError;
    }
  }
}

/** Throws if the current Operation is `waiting_input`: a delete has no private inputs, so it would wait forever. */
async function assertNotWaitingForInput(context: LifecycleContext, uid: string): Promise<void> {
  const { lastOperation } = await context.host.resource(uid, { signal: context.signal, retry: "patiently" });
  const { operation } = await readOperation(context, lastOperation);
  if (operation.status === "waiting_input") throw new LifecycleError({ kind: "inputs_needed", operation });
}
