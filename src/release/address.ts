import { join } from "node:path";
import { throwDiagnostic } from "./diagnostics";

/** The hostname is in the reserved `.local` domain, so no public registry can serve this address. */
export const SOURCE_ADDRESS = "terraform.local/takoform/takoform";
export const EXECUTABLE = "terraform-provider-takoform";

/**
 * Validates a source address and lowercases it, as the CLIs do to look up a provider. The provider type must be
 * "takoform", because it is the prefix of every resource type name.
 */
export function parseAddress(text: string): string {
  const address = text.trim().toLowerCase();
  if (/^[a-z0-9]+([.-]+[a-z0-9]+)*(:\d+)?\/[a-z0-9]+(-[a-z0-9]+)*\/takoform$/.test(address)) return address;
  throwDiagnostic("invalid_provider_address", { address: JSON.stringify(text) });
}

/** Returns the provider's directory in a filesystem mirror or a network mirror. */
export function getProviderMirrorDirectory(mirrorDirectory: string, address = SOURCE_ADDRESS): string {
  return join(mirrorDirectory, address);
}
