// Decides whether a change can be accepted. It has no side effects, so previews and mutations both use it.
import { randomUUID } from "node:crypto";
import type { Action, Create, Update } from "../../../schemas/host-api-v2";
import type { CreateResource, UpdateResource } from "../../../schemas/takoform-v1";
import { normalizeSpec, validateSpec, type FormDefinition } from "../../forms";
import { formatViolations } from "../../forms/violation";
import { isJsonEqual, getValueAtPointer, type JsonObject } from "../../json";
import type { Secrets } from "../backends/backend";
import type { HostContext } from "../context";
import { ApiError } from "../errors";
import { assertSpaceAccess, assertWriteAccess, type Caller } from "../principals";
import { requirePublishedOffering } from "../settlement/offerings";
import { parseResource, type ResourceRecord } from "../storage/resources";
import { authorizeResource, requireResource } from "./authorization";
import { assertReferencesValid, assertUnreferenced } from "./references";
import { assertPrivateInputsValid, assertSecretsUpdatable } from "./secrets";
import { listAvailableOfferings, findSupportedDefinition, supportsUpdates } from "./support";

export type CreateInput = Create & Pick<CreateResource, "clientReference" | "settlement">;

/** A create, update or delete. On Host API v2 it has the same shape as the body of a preview request. */
export type Change =
  | { action: "create"; input: CreateInput }
  | { action: "update"; uid: string; expectedGeneration: number; input: UpdateResource }
  | { action: "delete"; uid: string; expectedGeneration: number };

export interface AdmittedChange {
  action: Action;
  /** The Resource as it will be once the change is accepted. */
  resource: ResourceRecord;
  privateInputs?: Secrets | undefined;
}

export function authorizeChange({ store }: HostContext, principal: Caller, change: Change): void {
  if (change.action === "create") assertSpaceAccess(principal, change.input.space);
  else authorizeResource(store, principal, change.uid);
}

/** Validates `change` and returns the resulting Resource. The caller must call `authorizeChange` first. */
export function admitChange(context: HostContext, principal: Caller, change: Change): AdmittedChange {
  assertWriteAccess(principal);
  const { action } = change;
  const resource = buildProposedResource(context, principal, change);
  const privateInputs = action === "delete" ? undefined : change.input.privateInputs;

  if (action === "delete") assertUnreferenced(context, resource);
  else assertReferencesValid(context, resource);
  context.backends.get(resource.form)?.admit?.(action, resource);
  return { action, resource, privateInputs };
}

function buildProposedResource(context: HostContext, principal: Caller, change: Change): ResourceRecord {
  if (change.action === "create") return buildCreatedResource(context, change.input);
  const current = parseResource(requireResource(context.store, principal, change.uid));
  if (change.action === "update")
    return buildUpdatedResource(context, current, change.expectedGeneration, change.input);
  return { ...advanceGeneration(current, change.expectedGeneration), phase: "deleting" };
}

function buildCreatedResource(context: HostContext, input: CreateInput): ResourceRecord {
  const { form, space, name, offering, clientReference, settlement } = input;
  const definition = requireSupportedDefinition(context, form);
  if (!context.rules.hasSettlement) assertOfferingAvailable(context, input);
  const billing = settlement && {
    offering: requirePublishedOffering(context, { form, space }, settlement.offering),
    allowanceId: settlement.allowanceId ?? null,
  };
  const spec = validateInput(context, definition, input, "create");
  if (context.store.resources.list({ spaces: [space], name }).length > 0) {
    throw new ApiError("name_conflict", `Space "${space}" already has a Resource named "${name}".`);
  }
  const resource: ResourceRecord = {
    uid: randomUUID(),
    form,
    space,
    name,
    offering,
    spec,
    generation: 1,
    phase: "pending",
    lastOperation: randomUUID(),
    observedGeneration: 0,
    observedAt: null,
    observed: {},
    output: {},
    clientReference,
    billing,
    history: context.rules.recordsHistory ? { createdAt: new Date().toISOString() } : undefined,
  };
  return { ...resource, output: context.backends.get(form)?.getInitialOutput?.(resource) ?? {} };
}

function buildUpdatedResource(
  context: HostContext,
  current: ResourceRecord,
  expectedGeneration: number,
  input: Update,
): ResourceRecord {
  const definition = requireSupportedDefinition(context, current.form);
  if (!supportsUpdates(context, definition))
    throw new ApiError("invalid_spec", `${current.form} does not support updates. A change needs a new Resource.`);
  const spec = validateInput(context, definition, input, "update");
  const next = advanceGeneration(current, expectedGeneration);
  assertImmutableUnchanged(definition, current.history?.confirmedSpec ?? current.spec, spec);
  assertSecretsUpdatable(context, definition, current, input);
  return { ...next, spec, phase: "pending" };
}

function requireSupportedDefinition(context: HostContext, form: string): FormDefinition {
  const definition = findSupportedDefinition(context, form);
  if (definition) return definition;
  const edgeHint = context.rules.supportsEdgeSimulation ? ", or --simulate-edge for the Edge Forms" : "";
  const hint = context.backends.has(form)
    ? `The Form is not available on ${context.rules.api}, or needs private inputs or Interface routes, which the Host's configuration disables.`
    : `Start it with --forms DIR for custom Forms${edgeHint}.`;
  throw new ApiError("unsupported_form", `This Host does not support ${form}. ${hint}`);
}

function assertOfferingAvailable(context: HostContext, { form, space, offering }: Create): void {
  if (!context.config.capabilities.offerings) {
    if (offering) throw new ApiError("capability_required", "This Host has no Offerings. Omit offering.");
    return;
  }
  if (!offering) throw new ApiError("invalid_request", "This Host has Offerings, so a create must select one.");
  const currentOffering = listAvailableOfferings(context, form, space).find(({ id }) => id === offering.id);
  if (currentOffering?.revision === offering.revision) return;
  const reason = currentOffering
    ? `is now at revision "${currentOffering.revision}"`
    : "is not available for this Form and Space";
  throw new ApiError("offering_changed", `Offering "${offering.id}" ${reason}.`);
}

/** Validates the spec and private inputs in `input`, and returns the spec to store. */
function validateInput(
  context: HostContext,
  definition: FormDefinition,
  input: Update,
  action: "create" | "update",
): JsonObject {
  const violations = validateSpec(definition, input.spec);
  if (violations.length > 0)
    throw new ApiError("invalid_spec", `The spec is not valid at ${formatViolations(violations)}.`);
  assertPrivateInputsValid(context, definition, input, action);
  return context.rules.specStorageMode === "normalized" ? normalizeSpec(definition, input.spec) : input.spec;
}

function assertImmutableUnchanged(definition: FormDefinition, current: JsonObject, next: JsonObject): void {
  const [before, after] = [normalizeSpec(definition, current), normalizeSpec(definition, next)];
  const violations = (definition.immutable ?? [])
    .filter((pointer) => !isJsonEqual(getValueAtPointer(before, pointer), getValueAtPointer(after, pointer)))
    .map((pointer) => ({ pointer, message: "it is immutable, so a change needs a new Resource" }));
  if (violations.length > 0)
    throw new ApiError("invalid_spec", `The spec cannot change at ${formatViolations(violations)}.`);
}

export function assertNotBusy({ phase, lastOperation }: ResourceRecord): void {
  if (phase === "pending" || phase === "deleting") {
    throw new ApiError("resource_busy", "An earlier Operation is unfinished.", { operationId: lastOperation });
  }
}

/** Returns the next generation of `current`, which must be at `expectedGeneration` with no unfinished Operation. */
export function getNextGeneration(current: ResourceRecord, expectedGeneration: number): number {
  const { generation } = current;
  assertNotBusy(current);
  if (generation !== expectedGeneration) {
    throw new ApiError(
      "generation_conflict",
      `The Resource is at generation ${generation}, not ${expectedGeneration}.`,
    );
  }
  if (generation === Number.MAX_SAFE_INTEGER)
    throw new ApiError("generation_conflict", "The generation has reached its maximum value.");
  return generation + 1;
}

function advanceGeneration(current: ResourceRecord, expectedGeneration: number): ResourceRecord {
  return { ...current, generation: getNextGeneration(current, expectedGeneration), lastOperation: randomUUID() };
}
