// A typed client for both protocols and for Interfaces.
import { loadCatalog, type FormCatalog } from "../forms/catalog";
import { findDefinitionDirectories } from "../forms/search-paths";
import { Connection, type Effects } from "./connection";
import { SettingsError } from "./errors";
import { HostClient } from "./host-client";
import { InterfaceClient } from "./interfaces/interface-client";
import { resolveConnectionSettings, type ConnectionSettings } from "./settings";

export interface ClientSettings extends Partial<ConnectionSettings> {
  /** The default Space, for calls that do not specify one. */
  space?: string | undefined;
  /** The directory of custom Form definitions. Default: the provider's search paths for the working directory. */
  formsDir?: string | undefined;
}

export interface ClientEffects extends Effects {
  catalog: () => Promise<FormCatalog>;
}

/** Missing settings come from the `TAKOFORM_*` variables. Sends no request: each API is discovered on first use. */
export function createClients(
  clientSettings: ClientSettings = {},
  effects: Partial<ClientEffects> = {},
): { host: HostClient; interfaces: InterfaceClient } {
  const settings = resolveConnectionSettings(clientSettings, process.env);
  if (!settings) throw new SettingsError("endpoint", "No endpoint is set. Set TAKOFORM_ENDPOINT, or pass endpoint.");
  const host = new HostClient(new Connection(settings, effects));
  return {
    host,
    interfaces: new InterfaceClient(
      host,
      effects.catalog ?? createCatalogLoader(clientSettings),
      getDefaultSpace(clientSettings),
    ),
  };
}

/** Returns a function that loads the catalog on its first call and caches it. */
export function createCatalogLoader({ formsDir }: ClientSettings): () => Promise<FormCatalog> {
  let catalog: Promise<FormCatalog> | undefined;
  return () => (catalog ??= loadCatalog(formsDir ?? findDefinitionDirectories()));
}

export function getDefaultSpace({ space }: ClientSettings): string | undefined {
  return space || process.env.TAKOFORM_SPACE;
}

export type * from "./model";
export { parseJson, stringifyJson, type Json, type JsonObject } from "../json";
export { HostError, RequestError, SettingsError, TransportError, hasCode } from "./errors";
export type { ListOptions, Projection, ReadOptions, Selector } from "./interfaces/interface-client";
export { InterfaceError, type InterfaceErrorCode } from "./interfaces/error";
export type { RequestOptions } from "./retry";
export { Connection, HostClient, InterfaceClient, type ConnectionSettings, type Effects };
