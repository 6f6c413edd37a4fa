import { HostError, hasCode } from "../client/errors";
import type { Resource } from "../client/model";
import type { RetryPolicy } from "../http/errors";
import type { LifecycleContext } from "./context";

/**
 * Reads the state of the execution target, if the protocol can. Returns the recorded Resource instead while an
 * Operation is pending, and with a warning if the target is unreachable, so that a broken Resource can be deleted.
 */
export async function readLiveResource(
  { host, signal, notify }: LifecycleContext,
  uid: string,
  retry?: RetryPolicy,
): Promise<Resource> {
  const { hasLiveReads } = await host.getProtocol({ signal });
  if (!hasLiveReads) return host.resource(uid, { signal, retry });
  try {
    return await host.resource(uid, { signal, retry, live: true });
  } catch (error) {
    if (hasCode(error, "resource_busy")) return host.resource(uid, { signal, retry });
    if (!(error instanceof HostError) || (error.status ?? 0) < 500) throw error;
    // If the Host itself is unavailable, this fails too. The live read has already used up the retries.
    const resource = await host.resource(uid, { signal, retry: "never" });
    notify({ kind: "target_unreachable", resource, error });
    return resource;
  }
}
