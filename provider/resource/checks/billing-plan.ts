// Selects the Offering and the Allowance of a planned create or update, and checks both against the Host.
import { hasCode } from "../../../src/client/errors";
import type { Offering, OfferingSelection } from "../../../src/client/model";
import { formatPrice } from "../../../src/client/price";
import { isFreeOffering, selectDefaultOffering } from "../../../src/lifecycle/billing";
import { UNKNOWN, isWhollyKnown, type Call, type Unknown } from "../../../src/plugin-protocol";
import { createDiagnostic, throwDiagnostic } from "../../diagnostics";
import { quoteString } from "../../diagnostics/from-error";
import type { ResourceContext } from "../context";
import { isSameOffering, type BillingValues } from "../state/billing";
import type { DesiredState } from "../state/desired-state";
import type { PriorState } from "../state/prior-state";
import { assertHostMatchesState } from "./host-identity";

const MAX_LISTED_OFFERINGS = 20;
const OFFERING_PATH = ["offering"];

type AllowanceId = BillingValues["allowanceId"];

/** Returns the planned values for a new Offering about which the Host cannot be asked. */
export function deferBilling({ offering, allowanceId }: BillingValues): BillingValues {
  // Terraform stops an apply that changes a known value. So null keeps it from taking a price that no plan has shown.
  return { offering: offering ?? UNKNOWN, allowanceId: allowanceId ?? UNKNOWN, price: offering ? UNKNOWN : null };
}

/** Returns the planned values for a Resource that is about to be deleted, for which nothing needs to be checked. */
export function getConfiguredBilling(
  { billing: configured }: DesiredState,
  { billing: current }: PriorState,
): BillingValues {
  return {
    ...current,
    offering: configured.offering ?? current.offering,
    allowanceId: configured.allowanceId ?? current.allowanceId,
  };
}

export function warnIfPriceUnknown({ session }: ResourceContext, { billing, form }: DesiredState, call: Call): void {
  const hasAllowance = (billing.allowanceId ?? session.defaultAllowanceId) !== undefined;
  if (hasAllowance && billing.offering === null && (session.isOffline || form === UNKNOWN))
    call.warn(createDiagnostic("price_unknown_at_plan", {}));
}

export async function planCreateBilling(
  context: ResourceContext,
  { billing: configured, form }: DesiredState,
  plannedSpace: string | Unknown,
  call: Call,
): Promise<BillingValues> {
  const { session } = context;
  const { host } = session.hostClients;
  const { hasSettlement } = await host.getProtocol(call);
  const hasOfferings = await checkHostBilling(context, configured, hasSettlement, call);
  if (!hasOfferings) return { ...configured, price: null };

  const space = plannedSpace === UNKNOWN ? await host.resolveSpace(undefined, call) : plannedSpace;
  if (form === UNKNOWN || space === undefined || !isWhollyKnown(configured.offering))
    return hasSettlement ? deferBilling(configured) : { ...configured, price: null };
  const offerings = await session.hostClients.listOfferings(form, space, call.signal);
  const selection = configured.offering as OfferingSelection | null;
  // A sole Offering that is not free is selected even without an Allowance, so that the error can name what is missing.
  const offering =
    (selection ? undefined : selectDefaultOffering(offerings, { acceptsPrice: true })) ??
    findOffering(context, offerings, { form, space, selection });
  return bindOffering(context, offering, configured.allowanceId, session.defaultAllowanceId ?? null, call);
}

/** An existing Resource changes its Offering or Allowance only if its own arguments differ from state. */
export async function planUpdateBilling(
  context: ResourceContext,
  { billing: configured }: DesiredState,
  prior: PriorState,
  call: Call,
): Promise<BillingValues> {
  const { session } = context;
  const { billing: current, form, space } = prior;
  const isOfferingKnown = isWhollyKnown(configured.offering);
  if (!prior.protocol.hasSettlement) {
    if (typeof configured.allowanceId === "string") throwAllowancesNotSupported(context);
    return {
      ...current,
      offering: isOfferingKnown ? current.offering : configured.offering,
      allowanceId: configured.allowanceId,
    };
  }
  const isOfferingChanged = configured.offering !== null && !isSameOffering(configured.offering, current.offering);
  const allowanceId = configured.allowanceId ?? current.allowanceId;
  if (!isOfferingChanged && allowanceId === current.allowanceId) return current;
  if (session.isOffline || !isOfferingKnown)
    return isOfferingChanged ? deferBilling(configured) : { ...current, allowanceId };

  await assertHostMatchesState(session, prior, call);
  await checkHostBilling(context, configured, true, call);
  if (!isOfferingChanged && current.offering) {
    // The Resource keeps its revision, even one that the Host no longer lists.
    await checkAllowance(context, allowanceId, undefined, call);
    return { ...current, allowanceId };
  }
  const offerings = await session.hostClients.listOfferings(form, space, call.signal);
  const offering = findOffering(context, offerings, {
    form,
    space,
    selection: configured.offering as OfferingSelection | null,
  });
  return bindOffering(context, offering, configured.allowanceId, current.allowanceId, call);
}

/** Returns whether the Host has Offerings. Fails if `configured` has a value that the Host cannot use. */
async function checkHostBilling(
  context: ResourceContext,
  configured: BillingValues,
  hasSettlement: boolean,
  call: Call,
): Promise<boolean> {
  const { offerings: hasOfferings } = (await context.session.hostClients.host.discovery(call)).capabilities;
  if (typeof configured.allowanceId === "string" && !(hasOfferings && hasSettlement))
    throwAllowancesNotSupported(context);
  if (!hasOfferings && configured.offering && isWhollyKnown(configured.offering))
    throwDiagnostic("offerings_not_supported", {}, OFFERING_PATH);
  return hasOfferings;
}

function throwAllowancesNotSupported({ type: { allowanceAttribute: attribute } }: ResourceContext): never {
  return throwDiagnostic("allowances_not_supported", { attribute }, [attribute]);
}

/** Returns the Offering that `selection` names. Otherwise fails with a list of the choices. */
function findOffering(
  { session }: ResourceContext,
  offerings: Offering[],
  { form, space, selection }: { form: string; space: string; selection: OfferingSelection | null },
): Offering {
  const offering = offerings.find(({ id }) => id === selection?.id);
  if (offering && offering.revision === selection?.revision) return offering;
  if (offerings.length === 0) throwDiagnostic("no_offering_available", { form, space }, OFFERING_PATH);
  const formatChoice = ({ id, revision, label = "", tariff }: Offering): string =>
    `  { id = "${id}", revision = ${quoteString(revision)} } # ${tariff ? formatPrice(tariff) : quoteString(label)}`;
  const choices = session.secrets.redact(offerings.slice(0, MAX_LISTED_OFFERINGS).map(formatChoice).join("\n"));
  if (!selection) throwDiagnostic("offering_required", { form, choices }, OFFERING_PATH);
  const id = quoteString(selection.id);
  if (!offering) throwDiagnostic("offering_not_found", { id, form, choices }, OFFERING_PATH);
  return throwDiagnostic(
    "offering_revision_outdated",
    { id, revision: quoteString(selection.revision), choices },
    OFFERING_PATH,
  );
}

/** `defaultAllowanceId` applies only if the resource has no `configuredAllowanceId` and `offering` is not free. */
async function bindOffering(
  context: ResourceContext,
  offering: Offering,
  configuredAllowanceId: AllowanceId,
  defaultAllowanceId: AllowanceId,
  call: Call,
): Promise<BillingValues> {
  const { id, revision, tariff } = offering;
  const price = tariff && !isFreeOffering(offering) ? formatPrice(tariff) : null;
  context.session.hostClients.secretGuard.assertNoToken(`the Offering ${id}`, [id, revision, price ?? undefined]);
  const allowanceId = configuredAllowanceId ?? (price === null ? null : defaultAllowanceId);
  if (price !== null && allowanceId === null)
    throwDiagnostic("allowance_required", { id: quoteString(id), price, attribute: context.type.allowanceAttribute });
  await checkAllowance(context, allowanceId, offering, call);
  return { offering: { id, revision }, allowanceId, price };
}

async function checkAllowance(
  { session }: ResourceContext,
  allowanceId: AllowanceId,
  offering: Offering | undefined,
  call: Call,
): Promise<void> {
  if (typeof allowanceId !== "string") return;
  const allowance = await session.hostClients.getAllowance(allowanceId, call.signal).catch((error: unknown) => {
    if (hasCode(error, "not_found")) throwDiagnostic("allowance_not_found", { allowanceId });
    // A token may have permission to charge an Allowance but not to read it. The Host then decides.
    if (!hasCode(error, "forbidden")) throw error;
  });
  if (!allowance) return;
  const { status, asset, method } = allowance;
  if (status !== "active") throwDiagnostic("allowance_not_active", { allowanceId, status });
  const tariff = offering?.tariff;
  if (!tariff || (tariff.asset === asset && tariff.acceptedMethods.includes(method))) return;
  throwDiagnostic("allowance_not_accepted", {
    allowanceId,
    asset,
    method,
    id: quoteString(offering.id),
    offeringAsset: tariff.asset,
    acceptedMethods: tariff.acceptedMethods.join(", ") || "no payment method",
  });
}
