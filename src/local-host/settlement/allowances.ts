// The configuration defines each Allowance. The database has only what the Host adds: charges and timestamps.
import Big from "big.js";
import type { Allowance } from "../../../schemas/takoform-v1";
import type { ConfiguredAllowance, Principal } from "../config";
import type { HostContext } from "../context";
import type { Hold } from "../storage/operations";
import { PAYMENT_METHOD } from "./offerings";

type AllowanceState = Pick<Allowance, "chargedAmount" | "createdAt" | "stoppedAt">;

/** Records when each configured Allowance was first seen and first exhausted. Call it after loading the configuration. */
export function syncAllowances(context: HostContext): void {
  for (const { id, status } of context.config.allowances) {
    const state = loadState(context, id);
    const stoppedAt = status === "active" ? null : (state.stoppedAt ?? new Date().toISOString());
    saveState(context, id, { ...state, stoppedAt });
  }
}

export function listAllowances(context: HostContext, principal: Principal): Allowance[] {
  return listConfiguredAllowances(context, principal).map((allowance) => buildAllowance(context, allowance));
}

export function findAllowance(context: HostContext, principal: Principal, id: string): Allowance | undefined {
  const allowance = listConfiguredAllowances(context, principal).find((candidate) => candidate.id === id);
  return allowance && buildAllowance(context, allowance);
}

export function getStoppedAt(context: HostContext, id: string): string | null {
  return loadState(context, id).stoppedAt;
}

export function captureHold(context: HostContext, { allowanceId, holdAmount }: Hold): void {
  const state = loadState(context, allowanceId);
  saveState(context, allowanceId, { ...state, chargedAmount: new Big(state.chargedAmount).plus(holdAmount).toFixed() });
}

function listConfiguredAllowances({ config }: HostContext, { name }: Principal): ConfiguredAllowance[] {
  return config.allowances.filter(({ principal = config.principals[0].name }) => principal === name);
}

function buildAllowance(context: HostContext, configuredAllowance: ConfiguredAllowance): Allowance {
  const { id, asset, maxAmount, status, clientReference = null } = configuredAllowance;
  const state = loadState(context, id);
  const heldAmount = context.store.operations
    .listUnfinished()
    .reduce((sum, { hold }) => (hold?.allowanceId === id ? sum.plus(hold.holdAmount) : sum), new Big(0));
  const remainder = new Big(maxAmount).minus(state.chargedAmount).minus(heldAmount);
  return {
    id,
    asset,
    method: PAYMENT_METHOD,
    billingModel: "postpaid",
    clientReference,
    status,
    maxAmount,
    heldAmount: heldAmount.toFixed(),
    availableAmount: status === "active" && remainder.gt(0) ? remainder.toFixed() : "0",
    billedAmount: "0",
    windowExpiresAt: null,
    ...state,
  };
}

function loadState({ store }: HostContext, id: string): AllowanceState {
  const text = store.settings.get(`allowance ${id}`);
  if (text !== undefined) return JSON.parse(text) as AllowanceState;
  return { chargedAmount: "0", createdAt: new Date().toISOString(), stoppedAt: null };
}

function saveState({ store }: HostContext, id: string, state: AllowanceState): void {
  store.settings.set(`allowance ${id}`, JSON.stringify(state));
}
