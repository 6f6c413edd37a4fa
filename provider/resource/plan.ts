import { UNKNOWN, type Call, type Plan } from "../../src/plugin-protocol";
import { runWithDiagnostics } from "../diagnostics/from-error";
import { formatResourceName } from "../diagnostics/resource-name";
import type { CommonAttributes, CommonConfig } from "../resource-types/attributes";
import { deferBilling, getConfiguredBilling, planUpdateBilling } from "./checks/billing-plan";
import { checkPlannedCreate, checkPlannedUpdate } from "./checks/plan-checks";
import { planRepair } from "./checks/repair";
import type { ResourceContext } from "./context";
import { readDesiredState } from "./state/desired-state";
import { buildPlannedCreateValues, buildPlannedUpdateValues } from "./state/planned-state";
import type { PriorState } from "./state/prior-state";
import { buildPrivateStateAfterPlan, parsePrivateState } from "./state/private-state";
import {
  isProtectionRequested,
  getProtectionLevel,
  assertDeletionAllowed,
  rejectForcedReplacement,
  warnIfDataErased,
} from "./checks/protection";
import { getReplacementDecision } from "./checks/replacement";

/**
 * Plans a create. If it is part of a replacement, `replacedPrivateState` is the planned private state of the replaced
 * object. Terraform does not pass it when the replaced object is tainted.
 */
export async function planCreate(
  context: ResourceContext,
  config: CommonConfig,
  replacedPrivateState: string,
  call: Call,
): Promise<Plan<CommonAttributes>> {
  const { session, plannedReferences } = context;
  const desired = readDesiredState(context, config);
  const replacedState = parsePrivateState(replacedPrivateState);
  const { uid, protected: isProtected } = replacedState.planned ?? {};
  if (uid) plannedReferences.recordReplacedUid(uid);
  if (desired.form !== UNKNOWN) plannedReferences.recordPlannedCreate(desired.form, uid);

  let space = config.space ?? session.defaultSpace ?? UNKNOWN;
  let billing = deferBilling(desired.billing);
  if (!session.isDestroying) {
    if (uid && isProtected) rejectForcedReplacement(context, uid);
    space = await session.resolvePlannedSpace(config.space, call);
    billing = await checkPlannedCreate(context, desired, space, call);
  }
  return {
    planned: buildPlannedCreateValues(context, desired, { space, billing }),
    private: buildPrivateStateAfterPlan(replacedState, { uid, protected: isProtectionRequested(desired) || undefined }),
  };
}

export async function planUpdate(
  context: ResourceContext,
  config: CommonConfig,
  prior: PriorState,
  call: Call,
): Promise<Plan<CommonAttributes>> {
  const desired = readDesiredState(context, config, prior);
  const { isDestroy, isFullPlan } = context.session.cli.commandLine;
  const repair = await planRepair(context, desired, prior, call);
  const replacement =
    prior.phase === "deleting" || repair === "replacement"
      ? { attributes: ["phase"] }
      : getReplacementDecision(context, desired, prior);
  const billing =
    isDestroy || replacement.attributes.length > 0
      ? getConfiguredBilling(desired, prior)
      : await runWithDiagnostics({ verb: "plan", subject: `the update of ${formatResourceName(prior)}` }, () =>
          planUpdateBilling(context, desired, prior, call),
        );
  const planned = buildPlannedUpdateValues(context, desired, prior, { replacement, repair, billing });
  context.suspensionWarnings.warnOnce(context.type, prior, prior.privateState.suspension, call);

  if (!isDestroy) await checkPlannedUpdate(context, desired, prior, replacement, planned.generation === UNKNOWN, call);
  // This is the only call during a destroy that receives the configuration, so check protection here.
  else if (isFullPlan) assertDeletionAllowed(context, prior, desired.protection === true);
  return {
    planned,
    replace: replacement.attributes.map((name) => [name]),
    private: buildPrivateStateAfterPlan(prior.privateState, {
      uid: prior.uid,
      protected: getProtectionLevel(context, desired, prior) === "always" || undefined,
    }),
  };
}

export function planDelete(context: ResourceContext, prior: PriorState, call: Call): void {
  context.uidOwnership.checkPlannedInstance(prior, call);
  assertDeletionAllowed(context, prior, false);
  warnIfDataErased(context, prior, "destroys", call);
}
