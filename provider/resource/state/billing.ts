// A resource's Offering, Allowance and price, as they are in a configuration, a plan or state.
import type { Billing, OfferingSelection, Resource } from "../../../src/client/model";
import { UNKNOWN, isWhollyKnown, type Call, type Unknown, type ValueObject } from "../../../src/plugin-protocol";
import { createDiagnostic } from "../../diagnostics";
import { formatResourceName } from "../../diagnostics/resource-name";
import type { CommonConfig } from "../../resource-types/attributes";
import type { ResourceType } from "../../resource-types/resource-type";
import type { PriorState } from "./prior-state";
import type { Suspension } from "./private-state";

export interface BillingValues {
  offering: CommonConfig["offering"];
  allowanceId: string | Unknown | null;
  price: string | Unknown | null;
}

export function readBillingValues(type: ResourceType, values: CommonConfig): BillingValues {
  const getText = (name: string): string | Unknown | null =>
    ((values as ValueObject)[name] ?? null) as string | Unknown | null;
  return {
    offering: values.offering,
    allowanceId: getText(type.allowanceAttribute),
    price: getText(type.priceAttribute),
  };
}

export function toBillingAttributes(type: ResourceType, { offering, allowanceId, price }: BillingValues): ValueObject {
  return { offering, [type.allowanceAttribute]: allowanceId, [type.priceAttribute]: price };
}

/** A published revision never changes, so the price in `prior` stays valid as long as the Host reports that revision. */
export function getReportedBilling({ offering, settlement }: Resource, prior?: BillingValues): BillingValues {
  const price = prior && isSameOffering(offering ?? null, prior.offering) ? prior.price : null;
  return { offering: offering ?? null, allowanceId: settlement?.allowanceId ?? null, price };
}

export function isSameOffering(left: BillingValues["offering"], right: BillingValues["offering"]): boolean {
  if (left === UNKNOWN || right === UNKNOWN || !isWhollyKnown([left, right])) return false;
  return left?.id === right?.id && left?.revision === right?.revision;
}

/** Converts `planned`, which must be known, to the request's terms. Returns undefined if it has no Offering. */
export function toBilling({ offering, allowanceId }: BillingValues): Billing | undefined {
  return offering ? { offering: offering as OfferingSelection, allowanceId: allowanceId as string | null } : undefined;
}

/** Whether applying `planned` moves the Resource to another Offering or Allowance. */
export function hasBillingChanged(planned: BillingValues, { protocol, billing }: PriorState): boolean {
  return (
    protocol.hasSettlement &&
    (!isSameOffering(planned.offering, billing.offering) || planned.allowanceId !== billing.allowanceId)
  );
}

export function getSuspension({ settlement }: Resource): Suspension | undefined {
  const { paused = false, exitDeadline = null } = settlement ?? {};
  return paused || exitDeadline ? { paused, exitDeadline } : undefined;
}

/** Warns about an unpaid Resource once in each provider process, whether the run refreshes it, plans it or does both. */
export class SuspensionWarnings {
  readonly #warnedUids = new Set<string>();

  warnOnce(type: ResourceType, prior: PriorState, suspension: Suspension | undefined, call: Call): void {
    if (!suspension || this.#warnedUids.has(prior.uid)) return;
    this.#warnedUids.add(prior.uid);
    const { paused, exitDeadline } = suspension;
    const values = { resource: formatResourceName(prior), attribute: type.allowanceAttribute };
    if (paused) call.warn(createDiagnostic("resource_paused", values));
    if (exitDeadline) call.warn(createDiagnostic("exit_deadline_set", { ...values, exitDeadline }));
  }
}
