import type { Resource } from "../../src/client/model";
import { readLiveResource } from "../../src/lifecycle/live-read";
import type { Call } from "../../src/plugin-protocol";
import type { Session } from "./session";

/** `identifier` is a name if `space` is set, and otherwise a UID. Returns undefined if no Resource has the name. */
export async function readResourceById(
  session: Session,
  { space, identifier }: { space: string | undefined; identifier: string },
  call: Call,
): Promise<Resource | undefined> {
  await session.assertDefaultSpaceMatchesToken(call);
  const uid = space ? (await session.hostClients.host.resourceNamed(space, identifier, call))?.uid : identifier;
  // A list may be stale, so the Resource is always read by its UID.
  return uid === undefined ? undefined : readLiveResource(session.createLifecycleContext(call), uid);
}
