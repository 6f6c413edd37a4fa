import type { Resource } from "../../../schemas/host-api-v2";
import type { HostContext } from "../context";
import type { Vault } from "../storage/vault";

export type PublishingContext = Pick<HostContext, "store" | "vault" | "contentOrigin">;

/** Uses `space` and `name`, not the UID, because Interface declarations contain this URL and must have no record id. */
export function buildPublicUrl(contentOrigin: string, { space, name }: Resource): string {
  return `${contentOrigin}/${space}/${name}/`;
}

export function computePasswordDigest(
  vault: Vault,
  { space, name }: Pick<Resource, "space" | "name">,
  password: string,
): string {
  return vault.digest("site password", `${space}/${name}/${password}`);
}
