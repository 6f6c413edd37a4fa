import type { Update, Billing, MutationTarget, Resource } from "../client/model";
import type { JsonObject } from "../json";
import { completeMutation, waitForOperation, waitUntilReady, readOperation } from "./poll-operation";
import {
  LifecycleError,
  hasReason,
  type CompletionOptions,
  type MutationResult,
  type LifecycleContext,
  type TrackedResource,
} from "./context";
import { submitMutation } from "./submit";

export interface UpdateRequest extends CompletionOptions {
  spec: JsonObject;
  specChanged: boolean;
  /** If true, the update sends `privateInputs`. Otherwise they are sent only to an Operation in `waiting_input`. */
  rotatePrivateInputs: boolean;
  /** If true, the Host executes the update although the spec is unchanged, which repairs a vanished entity. */
  force?: boolean;
  /** If set, the Resource is moved to this Offering and Allowance before the spec is sent. */
  billing?: Billing | undefined;
}

/** Throws if no mutation is known to have been accepted, in which case the prior state remains valid. */
export async function updateResource(
  context: LifecycleContext,
  tracked: TrackedResource,
  request: UpdateRequest,
): Promise<MutationResult> {
  const { spec, force, billing } = request;
  const needsMutation = request.specChanged || request.rotatePrivateInputs || force;

  if (tracked.phase === "pending") {
    const { lastOperation, phase } = await readAtPlannedGeneration(context, tracked);
    try {
      if (phase === "pending")
        await waitForOperation(context, await readOperation(context, lastOperation), request.privateInputs);
    } catch (error) {
      if (!needsMutation || !hasReason(error, "operation_failed")) throw error;
    }
  }
  const target = billing ? await changeBilling(context, tracked, billing) : tracked;
  if (!needsMutation && tracked.phase !== "error") {
    const resource = await readAtPlannedGeneration(context, target);
    if (resource.phase === "idle") return completeWithoutOperation(context, resource, request);
  }
  const privateInputs = request.rotatePrivateInputs ? request.privateInputs : undefined;
  return sendUpdate(context, target, { spec, force, privateInputs }, request);
}

/** Sends `input` and waits for the result, which is the unchanged Resource if the Host finds nothing to do. */
export async function sendUpdate(
  context: LifecycleContext,
  target: MutationTarget,
  input: Update,
  options: CompletionOptions,
): Promise<MutationResult> {
  const accepted = await submitMutation(context, {
    action: "update",
    send: (mutationOptions) => context.host.submitUpdate(target, input, mutationOptions),
  });
  return accepted
    ? completeMutation(context, accepted, options)
    : completeWithoutOperation(context, await readAtPlannedGeneration(context, target), options);
}

function completeWithoutOperation(
  context: LifecycleContext,
  resource: Resource,
  { waitFor }: CompletionOptions,
): Promise<MutationResult> {
  const { uid, generation, lastOperation } = resource;
  return waitUntilReady(context, { uid, generation, lastOperation, phase: "idle" }, waitFor, resource);
}

/** Returns the target for the next mutation. A replay returns a later Resource, so its generation is not used. */
async function changeBilling(
  context: LifecycleContext,
  target: MutationTarget,
  billing: Billing,
): Promise<MutationTarget> {
  await submitMutation(context, {
    action: "update",
    send: (options) => context.host.submitBillingChange(target, billing, options),
  });
  return { uid: target.uid, generation: target.generation + 1 };
}

/** Reads the Resource. Throws `changed_elsewhere` if its generation differs from the one that the plan used. */
async function readAtPlannedGeneration(
  { host, signal }: LifecycleContext,
  { uid, generation }: MutationTarget,
): Promise<Resource> {
  const resource = await host.resource(uid, { signal, retry: "patiently" });
  if (resource.generation === generation) return resource;
  throw new LifecycleError({ kind: "changed_elsewhere", generation: resource.generation });
}
