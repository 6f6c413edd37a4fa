import type { FormCatalog } from "../../forms";
import type { HostClient } from "../host-client";
import { getProtocolCapabilities } from "../protocols/capabilities";
import { DefinitionSource } from "./definition-source";
import { FormListSource } from "./form-list-source";
import { discoverRoutes } from "./route-source";
import type { DeclarationSource } from "./source";

/** Returns the source of declarations for `host`. A discovery that fails never selects another source. */
export async function selectSource(
  host: HostClient,
  loadCatalog: () => Promise<FormCatalog>,
): Promise<DeclarationSource> {
  const { connection } = host;
  // The Interface routes are outside `baseUrl`, so they are not tried if `api` names a protocol with its own Interfaces.
  if (getProtocolCapabilities(connection.api).hasRelationFilters) return new FormListSource(host, await loadCatalog());
  const { routes, error, hasProtocolDiscovery } = await discoverRoutes(connection);
  if (routes) return routes;
  if (hasProtocolDiscovery && (await host.getProtocol()).hasRelationFilters)
    return new FormListSource(host, await loadCatalog());
  if (error) throw error;
  return new DefinitionSource(host, await loadCatalog());
}
