// The binding of a Resource to an Offering and an Allowance, and the checks that precede a charge.
import Big from "big.js";
import type { Resource } from "../../../schemas/takoform-v1";
import type { Principal } from "../config";
import type { HostContext } from "../context";
import { ApiError } from "../errors";
import type { Hold } from "../storage/operations";
import type { Billing, ResourceRecord } from "../storage/resources";
import { findAllowance, getStoppedAt } from "./allowances";

/** Runs the pre-flight checks for a create or update of `resource`. Returns a hold if the action has a price. */
export function authorizeCharge(
  context: HostContext,
  principal: Principal,
  resource: ResourceRecord,
): Hold | undefined {
  const { billing, observedGeneration } = resource;
  if (!billing) return undefined;
  // An update of a Resource whose create has not succeeded has the price of a create.
  const action = observedGeneration > 0 ? "update" : "create";
  const [price = "0"] = billing.offering.components.flatMap((component) =>
    component.kind === "action" && component.action === action ? component.price : [],
  );
  assertAllowanceCovers(context, principal, billing, price);
  const { allowanceId } = billing;
  return allowanceId !== null && new Big(price).gt(0) ? { allowanceId, holdAmount: price } : undefined;
}

/** Pre-flight checks 2 and 3: the Allowance is usable with the Offering, and has `price` available. */
export function assertAllowanceCovers(
  context: HostContext,
  principal: Principal,
  { offering, allowanceId }: Billing,
  price: string,
): void {
  if (allowanceId === null) {
    if (offering.pricing === "free") return;
    throw new ApiError("invalid_spec", `Offering "${offering.id}" is not free, so allowanceId is required.`);
  }
  const allowance = findAllowance(context, principal, allowanceId);
  if (!allowance) throw new ApiError("reference_not_found", `There is no Allowance "${allowanceId}".`);
  const { status, asset, availableAmount } = allowance;
  if (status !== "active") throw new ApiError("allowance_state_conflict", `Allowance "${allowanceId}" is ${status}.`);
  if (asset !== offering.asset) {
    const detail = `Allowance "${allowanceId}" is in ${asset}, and Offering "${offering.id}" is in ${offering.asset}.`;
    throw new ApiError("invalid_spec", detail);
  }
  const remainder = new Big(availableAmount).minus(price);
  const isMetered = offering.components.some((item) => item.kind === "metered" && new Big(item.unitPrice).gt(0));
  if (isMetered ? remainder.gt(0) : remainder.gte(0)) return;
  throw new ApiError(
    "allowance_exhausted",
    `Allowance "${allowanceId}" has ${availableAmount} ${asset} available, and the request needs ${isMetered ? "more than " : ""}${price}.`,
  );
}

export function getResourceSettlement(
  context: HostContext,
  { billing, history }: ResourceRecord,
): Resource["settlement"] {
  if (!billing) return undefined;
  const {
    allowanceId,
    offering: { id, revision, exitGraceSeconds },
  } = billing;
  const stoppedAt = allowanceId && getStoppedAt(context, allowanceId);
  const confirmedAt = history?.firstConfirmedAt;
  const exitDeadline =
    stoppedAt && confirmedAt
      ? new Date(Math.max(Date.parse(stoppedAt), Date.parse(confirmedAt)) + exitGraceSeconds * 1000).toISOString()
      : null;
  return { allowanceId, offering: { id, revision }, exitGraceSeconds, exitDeadline, paused: exitDeadline !== null };
}
