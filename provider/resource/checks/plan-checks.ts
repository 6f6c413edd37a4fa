// Runs the checks of a planned create or update, in order. The checks that send a request run last.
import { DiagnosticError, UNKNOWN, type Call, type Unknown } from "../../../src/plugin-protocol";
import { runWithDiagnostics } from "../../diagnostics/from-error";
import { formatResourceName } from "../../diagnostics/resource-name";
import { toWarningDiagnostic } from "../../diagnostics/warnings";
import type { ResourceContext } from "../context";
import type { BillingValues } from "../state/billing";
import { hasRemoteChange, buildCreateInput, type DesiredState } from "../state/desired-state";
import { deferBilling, planCreateBilling, warnIfPriceUnknown } from "./billing-plan";
import { assertHostMatchesState } from "./host-identity";
import { warnIfMigrationHistoryRewritten } from "./migration-history-check";
import { checkCreateRequest, checkCreateSupport, checkUpdateOnHost } from "./host-checks";
import { warnAboutIgnoredSettings } from "./ignored-settings";
import type { PriorState } from "../state/prior-state";
import * as secretLeaks from "../state/secret-leaks";
import { warnAboutReplacement } from "./protection";
import { checkReferences, reserveName } from "./reference-checks";
import type { ReplacementDecision } from "./replacement";
import { assertNewPrivateInputsSent, listDefinitionViolations } from "../validate";

const PLANNING_CREATE = { verb: "plan", subject: "the create" } as const;

/** Returns the planned Offering and Allowance, which the checks against the Host select. */
export async function checkPlannedCreate(
  context: ResourceContext,
  desired: DesiredState,
  space: string | Unknown,
  call: Call,
): Promise<BillingValues> {
  const { session } = context;
  const { cli, isOffline } = session;
  const nameOrPrefix = desired.config.name ?? desired.config.name_prefix;
  if (typeof space === "string" && typeof nameOrPrefix === "string")
    context.uidOwnership.checkPlannedCreate(space, nameOrPrefix);
  const { config, form } = desired;
  if (space !== UNKNOWN && typeof config.name === "string" && form !== UNKNOWN)
    reserveName(context, space, config.name, form);
  const protocol = isOffline
    ? undefined
    : await runWithDiagnostics(PLANNING_CREATE, () => session.hostClients.host.getProtocol(call));
  const input = buildCreateInput(desired, space, protocol?.hasSettlement ?? false);
  if (input) cli.journal.recordPlannedCreate(input);
  await cli.journal.prepare((notice) => call.warn(toWarningDiagnostic(notice)));
  warnIfPriceUnknown(context, desired, call);
  if (!checkAgainstDefinition(context, desired, "create", call) || isOffline) return deferBilling(desired.billing);
  const checkOnHost = async (): Promise<BillingValues> => {
    await checkCreateSupport(context, desired, space, call);
    const billing = await planCreateBilling(context, desired, space, call);
    await checkCreateRequest(context, desired, { space, offering: billing.offering }, call);
    return billing;
  };
  const [billing] = await runWithDiagnostics(PLANNING_CREATE, () =>
    Promise.all([checkOnHost(), checkReferences(context, desired, space, undefined, call)]),
  );
  return billing;
}

export async function checkPlannedUpdate(
  context: ResourceContext,
  desired: DesiredState,
  prior: PriorState,
  { attributes, blockingError }: ReplacementDecision,
  needsHostRequest: boolean,
  call: Call,
): Promise<void> {
  const { session } = context;
  context.uidOwnership.checkPlannedInstance(prior, call);
  if (blockingError) throw new DiagnosticError(blockingError);
  const willChangeRemote = needsHostRequest && hasRemoteChange(desired, prior);
  const isReplacement = attributes.length > 0;
  secretLeaks.checkPlan(context, desired, prior, { isReplacement, willChangeRemote }, call);
  const { uid, space, name, form } = prior;
  // A typed resource whose definition is missing does not know its Form's URL.
  if (prior.definition) context.plannedReferences.recordManagedResource(uid, { space, name, form });
  if (isReplacement) {
    warnIfMigrationHistoryRewritten(context, desired, prior, call);
    if (!attributes.includes("phase")) warnAboutReplacement(context, prior, attributes, call);
    return;
  }

  reserveName(context, space, name, form);
  warnAboutIgnoredSettings(context, desired, prior, call);
  if (willChangeRemote && checkAgainstDefinition(context, desired, "update", call) && !session.isOffline) {
    assertNewPrivateInputsSent(desired, prior);
    await runWithDiagnostics({ verb: "plan", subject: `the update of ${formatResourceName(prior)}` }, async () => {
      await assertHostMatchesState(session, prior, call);
      await Promise.all([
        checkUpdateOnHost(context, desired, prior, call),
        checkReferences(context, desired, prior.space, prior, call),
      ]);
    });
  }
}

function checkAgainstDefinition(
  context: ResourceContext,
  desired: DesiredState,
  action: "create" | "update",
  call: Call,
): boolean {
  const violations = listDefinitionViolations(context, desired, action);
  for (const violation of violations) call.error(violation);
  return violations.length === 0;
}
