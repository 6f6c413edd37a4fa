// Decides how a plan repairs a Resource whose managed entity has vanished, or whose create has failed.
import { getValueAtPointer, type JsonObject } from "../../../src/json";
import type { Call } from "../../../src/plugin-protocol";
import { createDiagnostic } from "../../diagnostics";
import { runWithDiagnostics } from "../../diagnostics/from-error";
import { formatResourceName } from "../../diagnostics/resource-name";
import type { ResourceContext } from "../context";
import type { DesiredState } from "../state/desired-state";
import { wasEverConfirmed, type PriorState } from "../state/prior-state";
import { getResultDocuments } from "../state/result-documents";
import { getProtectionLevel, isDataErasedOnDelete } from "./protection";

/** `withheld` leaves a vanished entity as it is, because an empty replacement would hide that its data is gone. */
export type Repair = "none" | "forced_update" | "replacement" | "withheld";

/** Whether `observed` reports that an entity that the Host once confirmed no longer exists. */
export function hasVanished(prior: PriorState, observed?: JsonObject): boolean {
  const pointer = prior.definition?.existence;
  if (pointer === undefined || !wasEverConfirmed(prior)) return false;
  return getValueAtPointer(observed ?? getResultDocuments(prior.state).observed, pointer) === false;
}

export async function planRepair(
  context: ResourceContext,
  desired: DesiredState,
  prior: PriorState,
  call: Call,
): Promise<Repair> {
  const { session, type } = context;
  if (session.isDestroying || !["idle", "error"].includes(prior.phase)) return "none";
  if (prior.phase === "error" && prior.protocol.confirmsChanges && !wasEverConfirmed(prior))
    return (await canUpdate(context, prior, call)) ? "none" : "replacement";
  if (!hasVanished(prior)) return "none";

  const repair = await selectVanishedEntityRepair(context, desired, prior, call);
  const values = { resource: formatResourceName(prior), protectionAttribute: type.protectionAttribute };
  call.warn(createDiagnostic(repair === "withheld" ? "entity_vanished_not_repaired" : "entity_vanished", values));
  return repair;
}

async function selectVanishedEntityRepair(
  context: ResourceContext,
  desired: DesiredState,
  prior: PriorState,
  call: Call,
): Promise<Repair> {
  if (isDataErasedOnDelete(context, prior)) return "withheld";
  if (await canUpdate(context, prior, call)) return "forced_update";
  return getProtectionLevel(context, desired, prior) === "none" ? "replacement" : "withheld";
}

/** It is true if that is not known, as for a delisted Form, because an update that the Host rejects loses nothing. */
async function canUpdate({ session }: ResourceContext, prior: PriorState, call: Call): Promise<boolean> {
  if (session.isOffline) return true;
  const { supported, operations } = await runWithDiagnostics(
    { verb: "plan", subject: `the repair of ${formatResourceName(prior)}` },
    () => session.hostClients.host.support(prior.form, call),
  );
  return !supported || operations.includes("update");
}
