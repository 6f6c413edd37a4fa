import { RequestError, hasCode } from "../../../src/client/errors";
import type { HostClient } from "../../../src/client/host-client";
import type { Page, Resource, ResourceFilter } from "../../../src/client/model";
import { throwDiagnostic } from "../../diagnostics";

const MAX_LISTED_SPACES = 5;

/** Checks that the token is authorized for a Space, once per Space in each provider process. */
export class SpaceAccess {
  readonly #checksBySpace = new Map<string, Promise<void>>();

  check(host: HostClient, space: string, signal: AbortSignal): Promise<void> {
    return this.#checksBySpace.getOrInsertComputed(space, () => assertSpaceAccessible(host, space, signal));
  }
}

async function assertSpaceAccessible(host: HostClient, space: string, signal: AbortSignal): Promise<void> {
  const fetchPage = (filter: ResourceFilter, limit?: number): Promise<Page<Resource> | RequestError> =>
    host.resourcePage(filter, { signal, retry: "never", limit }).catch((error: unknown) => {
      if (error instanceof RequestError) return error;
      throw error;
    });
  if (!hasCode(await fetchPage({ space }, 1), "forbidden")) return;
  // A token may have permission to create but not to list, so fail only if an unfiltered list succeeds.
  const unfilteredPage = await fetchPage({});
  if (unfilteredPage instanceof RequestError) return;
  const spaces = [...new Set(unfilteredPage.items.map((resource) => resource.space))].slice(0, MAX_LISTED_SPACES);
  throwDiagnostic("space_access_denied", { space, visibleSpaces: spaces.join(", ") || "none" }, ["space"]);
}
