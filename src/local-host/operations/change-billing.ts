import type { ChangeResourceBilling } from "../../../schemas/takoform-v1";
import type { HostContext } from "../context";
import { ApiError } from "../errors";
import { assertWriteAccess, type Caller } from "../principals";
import { assertAllowanceCovers } from "../settlement/billing";
import { isSameRevision, requirePublishedOffering } from "../settlement/offerings";
import { parseResource, type ResourceRecord } from "../storage/resources";
import { getNextGeneration } from "./admission";
import { requireResource } from "./authorization";
import { findReplay, registerKey } from "./idempotency";

/** Binds a Resource to another Offering or Allowance. It increments the generation, but creates no Operation. */
export function changeBilling(
  context: HostContext,
  principal: Caller,
  key: string,
  change: { action: "billing"; uid: string; expectedGeneration: number; input: ChangeResourceBilling },
): ResourceRecord {
  const { store } = context;
  const current = parseResource(requireResource(store, principal, change.uid));
  if (findReplay(context, principal, key, change)) return current;
  assertWriteAccess(principal);
  const generation = getNextGeneration(current, change.expectedGeneration);

  const boundOffering = current.billing?.offering;
  const { offering: selection = boundOffering, allowanceId = null } = change.input;
  if (!selection) throw new ApiError("invalid_request", "The Resource has no Offering, so offering is required.");
  const offering =
    boundOffering && isSameRevision(boundOffering, selection)
      ? boundOffering
      : requirePublishedOffering(context, current, selection);
  const resource = { ...current, generation, billing: { offering, allowanceId } };
  assertAllowanceCovers(context, principal, resource.billing, "0");
  store.transaction(() => {
    store.resources.save(resource);
    registerKey(context, principal, key, change);
  });
  return resource;
}
