// Enforces `deletion_protection`, and warns when a plan that is allowed will erase data.
import { isDataStoreForm } from "../../../src/forms";
import { UNKNOWN, type Call, type Diagnostic } from "../../../src/plugin-protocol";
import { createDiagnostic, throwDiagnostic } from "../../diagnostics";
import { formatResourceName } from "../../diagnostics/resource-name";
import type { ResourceContext } from "../context";
import type { DesiredState } from "../state/desired-state";
import type { PriorState } from "../state/prior-state";

/** `always` rejects every delete. `from_changes` rejects only a replacement that a changed argument causes. */
export type ProtectionLevel = "always" | "from_changes" | "none";

/**
 * Protection does not apply if `phase` is `deleting`, or if the create never succeeded (`generation` is 1 and `phase`
 * is not `idle`).
 */
function isExemptFromProtection({ generation, phase }: PriorState): boolean {
  return phase === "deleting" || (generation === 1 && phase !== "idle");
}

export function isProtectionRequested({ protection }: Pick<DesiredState, "protection">): boolean {
  return protection === true || protection === UNKNOWN;
}

/** If the Form version's definition is missing, uses the definition of the resource type's default version. */
export function isDataErasedOnDelete(
  { type }: ResourceContext,
  { form, definition = type.forms?.[0] }: PriorState,
): boolean {
  return isDataStoreForm(form, definition);
}

export function getProtectionLevel(
  context: ResourceContext,
  desired: DesiredState,
  prior: PriorState,
): ProtectionLevel {
  if (isExemptFromProtection(prior)) return "none";
  if (prior.protection === true || isProtectionRequested(desired)) return "always";
  return desired.protection === null && isDataErasedOnDelete(context, prior) ? "from_changes" : "none";
}

export function createProtectedReplacementError(
  context: ResourceContext,
  protection: ProtectionLevel,
  prior: PriorState,
  changedAttributes: string[],
): Diagnostic {
  return createDiagnostic(protection === "always" ? "replacement_protected" : "replacement_erases_data", {
    resource: formatResourceName(prior),
    attributes: changedAttributes.join(", "),
    protectionAttribute: context.type.protectionAttribute,
  });
}

/** Rejects `-replace` and `replace_triggered_by`, which the provider can detect only as a second plan call. */
export function rejectForcedReplacement(context: ResourceContext, uid: string): never {
  return throwDiagnostic("forced_replacement_protected", {
    uid,
    protectionAttribute: context.type.protectionAttribute,
  });
}

/**
 * Fails if the Resource is protected and TAKOFORM_ALLOW_DELETE does not list its UID. The caller supplies
 * `isProtectedInConfig`, because Terraform does not pass the configuration to a delete.
 */
export function assertDeletionAllowed(context: ResourceContext, prior: PriorState, isProtectedInConfig: boolean): void {
  if ((prior.protection !== true && !isProtectedInConfig) || isExemptFromProtection(prior)) return;
  if (context.session.isDeleteAllowed(prior.uid)) return;
  throwDiagnostic("deletion_protected", {
    resource: formatResourceName(prior),
    uid: prior.uid,
    protectionAttribute: context.type.protectionAttribute,
  });
}

export function warnIfDataErased(
  context: ResourceContext,
  prior: PriorState,
  action: "replaces" | "destroys",
  call: Call,
): void {
  if (!isDataErasedOnDelete(context, prior)) return;
  call.warn(
    createDiagnostic("data_will_be_erased", {
      resource: formatResourceName(prior),
      action,
      protectionAttribute: context.type.protectionAttribute,
    }),
  );
}

export function warnAboutReplacement(
  context: ResourceContext,
  prior: PriorState,
  changedAttributes: string[],
  call: Call,
): void {
  warnIfDataErased(context, prior, "replaces", call);
  if (!prior.definition?.deletion?.interrupts) return;
  call.warn(
    createDiagnostic(
      "replacement_causes_outage",
      { resource: formatResourceName(prior), attributes: changedAttributes.join(", ") },
      changedAttributes.slice(0, 1),
    ),
  );
}
