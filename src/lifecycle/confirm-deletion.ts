// Confirms that a Resource is deleted. A 404 is not proof: a wrong token or Host, or a transient error causes one.
import type { ApiVersion } from "../../schemas/grammar";
import { hasCode } from "../client/errors";
import type { Operation, Resource } from "../client/model";
import { toStoredApi } from "../client/protocols/capabilities";
import { LifecycleError, type LifecycleContext, type TrackedResource } from "./context";

const NOT_FOUND_RETRY_DELAY_MS = 500;

export interface ResourceLocator extends Omit<TrackedResource, "generation" | "phase"> {
  /** True if the Resource is not known to be in any state and the Host may have expired its Operation. */
  historyExpired?: boolean;
}

/** Retries `readResource` once after `not_found`, because a single 404 may be transient. */
export async function retryOnceOnNotFound<T>(
  { host, signal }: LifecycleContext,
  readResource: () => Promise<T>,
): Promise<T> {
  try {
    return await readResource();
  } catch (error) {
    if (!hasCode(error, "not_found")) throw error;
    await host.connection.clock.sleep(NOT_FOUND_RETRY_DELAY_MS, signal);
    return readResource();
  }
}

/** Returns the Resource, or undefined if its deletion is confirmed. Throws `absence_unproven` for any other 404. */
export async function readResourceOrConfirmDeleted(
  context: LifecycleContext,
  locator: ResourceLocator,
  readResource = (): Promise<Resource> => context.host.resource(locator.uid, { signal: context.signal }),
): Promise<Resource | undefined> {
  try {
    return await retryOnceOnNotFound(context, readResource);
  } catch (error) {
    if (hasCode(error, "gone")) return undefined;
    if (!hasCode(error, "not_found")) throw error;
    if (
      !(await isSameHost(context, locator)) ||
      !(await isDeletionConfirmed(context, locator).catch(ignoreInaccessibleError))
    ) {
      throw new LifecycleError({ kind: "absence_unproven", recordedHost: locator.host }, error);
    }
    context.notify({ kind: "absent", resource: locator });
    return undefined;
  }
}

/** Whether `context` uses the origin `host` and the protocol `api`. Any other could lack a Resource that exists. */
export async function isSameHost(
  context: LifecycleContext,
  { host, api }: { host: string | undefined; api?: ApiVersion | undefined },
): Promise<boolean> {
  return host === context.host.connection.origin && toStoredApi(await context.host.getProtocol(context)) === api;
}

/**
 * Returns true if another UID has the name, or the name is free and one of the Resource's Operations is readable, which
 * requires permission to read the Resource. Reading another Resource does not require that, so it is no proof.
 */
async function isDeletionConfirmed({ host, signal }: LifecycleContext, locator: ResourceLocator): Promise<boolean> {
  const { uid, space, name, lastOperation, historyExpired, hasFixedName } = locator;
  // If the protocol has Principals, this throws unless the token belongs to the recorded one.
  const existingResource = await host.resourceNamed(space, name, { signal });
  const { isScopedByPrincipal } = await host.getProtocol({ signal });
  const findOperations = (): Promise<Operation[]> => host.findOperations(uid, lastOperation, { signal });
  // A stale list may return the deleted Resource, or one that had the name before it.
  if (existingResource?.uid === uid) return isScopedByPrincipal && (await findOperations()).some(isSuccessfulDelete);
  if (existingResource) return (await host.resource(existingResource.uid, { signal })).name === name;
  // If the Resource exists after all, the Host rejects a second one with its name, so no duplicate can follow.
  if (historyExpired || (isScopedByPrincipal && hasFixedName)) return true;
  return (await findOperations()).length > 0;
}

function isSuccessfulDelete({ action, status }: Operation): boolean {
  return action === "delete" && status === "succeeded";
}

function ignoreInaccessibleError(error: unknown): false {
  if (hasCode(error, "not_found", "gone", "forbidden")) return false;
  throw error;
}
