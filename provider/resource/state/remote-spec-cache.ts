import type { Resource } from "../../../src/client/model";
import { isJsonEqual, type JsonObject } from "../../../src/json";
import type { PriorState } from "./prior-state";

/** The Host's exact spec of each Resource at the generation in state. State may hold only an equivalent of it. */
export class RemoteSpecCache {
  /** "same_as_state" avoids keeping a second copy of each unchanged spec in memory. */
  readonly #specsByUid = new Map<string, JsonObject | "same_as_state">();

  /** Records the spec that a refresh read. If `hasDrifted`, the refresh replaces `prior.spec` in state. */
  recordRefresh(prior: PriorState, remoteSpec: JsonObject, hasDrifted: boolean): void {
    this.#specsByUid.set(prior.uid, !hasDrifted && isJsonEqual(remoteSpec, prior.spec) ? "same_as_state" : remoteSpec);
  }

  /** Calls `readResource` only if this process has not yet read the Resource. */
  async get(prior: PriorState, readResource: () => Promise<Resource>): Promise<JsonObject> {
    let cachedSpec = this.#specsByUid.get(prior.uid);
    if (!cachedSpec) {
      const { generation, spec } = await readResource();
      // If the generation differs from the one in state, the Host rejects the update whatever its spec is.
      cachedSpec = generation === prior.generation ? spec : "same_as_state";
      this.#specsByUid.set(prior.uid, cachedSpec);
    }
    return cachedSpec === "same_as_state" ? prior.spec : cachedSpec;
  }
}
