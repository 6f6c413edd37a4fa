// Applies a planned create, update or delete through the lifecycle, and reports its failure.
import { UNKNOWN, type Call, type StoredResource } from "../../src/plugin-protocol";
import { runWithTimeout } from "../../src/http/clock";
import type { Subject } from "../../src/dependencies/references";
import { mapValues, stringifyJson, type JsonObject } from "../../src/json";
import { createResource } from "../../src/lifecycle/create";
import { deleteResource } from "../../src/lifecycle/delete";
import type { CreateInput } from "../../src/lifecycle/journal/journal";
import type { CompletionOptions, LifecycleContext } from "../../src/lifecycle/context";
import { updateResource } from "../../src/lifecycle/update";
import { parseDurationMs } from "../attribute-checks";
import { createDiagnostic } from "../diagnostics";
import { toDiagnostic, runWithDiagnostics, type ErrorContext } from "../diagnostics/from-error";
import { formatNestedDiagnostic } from "../diagnostics/nested";
import { formatResourceName } from "../diagnostics/resource-name";
import { explainCrossKindNameConflict, type DiagnosticContext } from "../diagnostics/dependency-conflict";
import {
  DEFAULT_TIMEOUT,
  type CommonAttributes,
  type CommonConfig,
  type CommonState,
} from "../resource-types/attributes";
import { assertHostMatchesState } from "./checks/host-identity";
import { hasVanished } from "./checks/repair";
import type { ResourceContext } from "./context";
import { buildAppliedState, buildStateAfterFailedDelete } from "./state/applied-state";
import { hasBillingChanged, toBilling } from "./state/billing";
import {
  getWaitConditions,
  buildCreateInput,
  readDesiredState,
  shouldSendPrivateInputs,
  hasSpecChanged,
  type DesiredState,
} from "./state/desired-state";
import { ConflictDiagnosis, createDiagnosticContext } from "./conflict-diagnosis";
import { buildOutgoingSpec } from "./state/outgoing-spec";
import { wasEverConfirmed, type PriorState } from "./state/prior-state";
import { buildPrivateStateAfterApply } from "./state/private-state";
import { isDataErasedOnDelete, assertDeletionAllowed } from "./checks/protection";
import { canTriggerArtifactFetch, publishSource } from "./source";

type MutationContext = ErrorContext & { verb: "create" | "update" | "delete"; conflictDiagnosis: ConflictDiagnosis };

export async function applyCreate(
  context: ResourceContext,
  planned: CommonConfig,
  call: Call,
): Promise<StoredResource<CommonAttributes>> {
  const { recovery, formatJournalCommand: journalCommand } = context.session.cli;
  const desired = readDesiredState(context, planned);
  const protocol = await runWithDiagnostics(undefined, () => context.session.hostClients.host.getProtocol(call));
  const input = buildCreateInput(desired, planned.space as string, protocol.hasSettlement) as CreateInput;
  const { space, name = `${input.namePrefix}*` } = input;
  const privateInputsVersion = stringifyJson(planned.private_inputs_wo_version);

  const diagnosticContext = createDiagnosticContext(
    context,
    { space, name: input.name, form: input.form, spec: input.spec },
    desired.mapping,
  );
  const mutationContext: MutationContext = {
    ...createMutationContext(context, diagnosticContext, "create", formatResourceName({ space, name })),
    journalCommand,
    allowanceId: toBilling(desired.billing)?.allowanceId,
    describeExistingResource: (existingResource) => explainCrossKindNameConflict(existingResource, diagnosticContext),
  };
  const result = await runMutation(context, mutationContext, planned as CommonState, call, async (lifecycleContext) => {
    await publishSource(context, desired, { ...call, signal: lifecycleContext.signal });
    return createResource(lifecycleContext, recovery, {
      ...buildCompletionOptions(desired),
      input,
      privateInputsVersion,
    });
  });
  context.plannedReferences.recordManagedResource(result.uid, { space, name: result.name, form: input.form });
  if (result.failure) {
    const { detail, ...diagnostic } = toDiagnostic(result.failure, {
      ...mutationContext,
      subject: formatResourceName({ space, ...result }),
    });
    const taintNote = createDiagnostic(result.phase === "error" ? "failed_resource_tainted" : "saved_as_tainted", {});
    call.error({ ...diagnostic, detail: `${detail}\n\n${formatNestedDiagnostic(taintNote)}` });
  }
  return buildAppliedState(
    context,
    { ...planned, name: result.name },
    desired,
    undefined,
    { ...result, protocol, sentSpec: input.spec },
    call,
  );
}

export async function applyUpdate(
  context: ResourceContext,
  planned: CommonConfig,
  prior: PriorState,
  call: Call,
): Promise<StoredResource<CommonAttributes>> {
  // A known `generation` means that only provider-side settings changed. Any request would increment the generation.
  if (planned.generation !== UNKNOWN)
    return {
      state: planned as CommonState,
      private: buildPrivateStateAfterApply(prior.privateState, { action: "none" }),
    };

  const desired = readDesiredState(context, planned, prior);
  const request = {
    ...buildCompletionOptions(desired),
    specChanged: hasSpecChanged(desired, prior),
    rotatePrivateInputs: shouldSendPrivateInputs(desired, prior),
    force: hasVanished(prior) && !isDataErasedOnDelete(context, prior),
    billing: hasBillingChanged(desired.billing, prior) ? toBilling(desired.billing) : undefined,
  };
  const diagnosticContext = createDiagnosticContext(context, toSubject(prior, desired.spec.json), desired.mapping);
  const withholdHostText = prior.hasSecrets && !request.privateInputs;
  const mutationContext: MutationContext = {
    ...createMutationContext(context, diagnosticContext, "update", formatResourceName(prior), withholdHostText),
    allowanceId: toBilling(desired.billing)?.allowanceId,
  };
  invalidateCachedReads(context, prior);
  const result = await runMutation(context, mutationContext, planned as CommonState, call, async (lifecycleContext) => {
    await assertHostMatchesState(context.session, prior, lifecycleContext);
    if (request.force || canTriggerArtifactFetch(desired, prior))
      await publishSource(context, desired, { ...call, signal: lifecycleContext.signal });
    const spec = await buildOutgoingSpec(context, desired, prior, lifecycleContext);
    return { ...(await updateResource(lifecycleContext, prior, { ...request, spec })), sentSpec: spec };
  });
  if (result.failure) call.error(toDiagnostic(result.failure, mutationContext));

  // Values that the Host has not confirmed keep their prior value, so that the next plan shows the change again.
  const isSpecReverted = prior.protocol.confirmsChanges && result.phase === "error" && wasEverConfirmed(prior);
  const isRotationPending = request.rotatePrivateInputs && result.phase !== "idle";
  const values = {
    ...planned,
    ...(isSpecReverted && mapValues(context.type.attributes, (_, name) => prior.state[name] ?? null)),
    ...(isRotationPending && { private_inputs_wo_version: prior.state.private_inputs_wo_version }),
  };
  return buildAppliedState(context, values, desired, prior, { ...result, protocol: prior.protocol }, call);
}

export async function applyDelete(
  context: ResourceContext,
  prior: PriorState,
  call: Call,
): Promise<StoredResource<CommonAttributes> | null> {
  const { state, privateState, definition, hasSecrets } = prior;
  assertDeletionAllowed(context, prior, Boolean(privateState.planned?.protected));
  const isReplacement = privateState.planned?.uid !== undefined;
  const shouldWaitForDependents = Boolean(definition?.deletion?.drains || state.timeouts?.delete);
  const diagnosticContext = {
    ...createDiagnosticContext(context, toSubject(prior, prior.spec), prior.mapping),
    isReplaced: isReplacement,
  };
  const mutationContext = createMutationContext(
    context,
    diagnosticContext,
    "delete",
    formatResourceName(prior),
    hasSecrets,
  );
  invalidateCachedReads(context, prior);
  const result = await context.activeDeletes.track(prior.uid, () =>
    runMutation(context, mutationContext, state, call, async (lifecycleContext) => {
      await assertHostMatchesState(context.session, prior, lifecycleContext);
      return deleteResource(lifecycleContext, prior, shouldWaitForDependents);
    }),
  );
  if (!result) return null;
  call.error(toDiagnostic(result.failure, mutationContext));
  return buildStateAfterFailedDelete(context, prior, result);
}

function buildCompletionOptions({ config, definition, privateInputs }: DesiredState): CompletionOptions {
  return {
    privateInputs: privateInputs as CompletionOptions["privateInputs"],
    waitFor: getWaitConditions(config, definition),
  };
}

function toSubject({ uid, space, name, form }: PriorState, spec: JsonObject): Subject {
  return { uid, space, name, form, spec };
}

function createMutationContext(
  context: ResourceContext,
  diagnosticContext: DiagnosticContext,
  verb: MutationContext["verb"],
  subject: string,
  withholdHostText?: boolean,
): MutationContext {
  const { path } = diagnosticContext.locate(diagnosticContext.subject, "");
  const diagnosis = new ConflictDiagnosis(context, verb, diagnosticContext);
  const paths = {
    invalid_spec: path,
    request_too_large: path,
    unsupported_form: [context.type.formAttribute],
    name_conflict: ["name"],
  };
  return {
    verb,
    subject,
    withholdHostText,
    paths,
    conflictDiagnosis: diagnosis,
    diagnoseError: (requestError) => diagnosis.explainError(requestError),
  };
}

async function runMutation<T>(
  { session }: ResourceContext,
  mutationContext: MutationContext,
  { timeouts }: CommonState,
  call: Call,
  mutate: (lifecycleContext: LifecycleContext) => Promise<T>,
): Promise<T> {
  await session.beginChange(call);
  const timeoutOptions = {
    parent: call.signal,
    timeoutMs: parseDurationMs(timeouts?.[mutationContext.verb] ?? DEFAULT_TIMEOUT),
  };
  return runWithDiagnostics(mutationContext, () =>
    runWithTimeout(session.hostClients.host.connection.clock, timeoutOptions, (signal) =>
      mutate({
        ...session.createLifecycleContext(call, signal),
        diagnoseConflict: () => mutationContext.conflictDiagnosis.fetchConflictStatus(signal),
      }),
    ),
  );
}

/** Discards cached reads of the Resource, which become stale once it is mutated. */
function invalidateCachedReads({ session, importCache }: ResourceContext, { uid }: PriorState): void {
  session.hostClients.batchedReader.invalidate(uid);
  importCache.invalidate(uid);
}
