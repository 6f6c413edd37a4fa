// The package's `client` export. It exports what docs/guides/client.md shows, and the types of its arguments and results.
import {
  createCatalogLoader,
  createClients,
  getDefaultSpace,
  type ClientSettings,
  type InterfaceClient,
} from "../client";
import { WaitingHostClient } from "./waiting-client";

/** Missing settings come from the `TAKOFORM_*` variables. Sends no request: each API is discovered on first use. */
export function connect(settings: ClientSettings = {}): { host: WaitingHostClient; interfaces: InterfaceClient } {
  const catalog = createCatalogLoader(settings);
  const { host, interfaces } = createClients(settings, { catalog });
  return { host: new WaitingHostClient(host.connection, catalog, getDefaultSpace(settings)), interfaces };
}

export { HostError, InterfaceError, SettingsError, TransportError } from "../client";
export type {
  Allowance,
  ClientSettings,
  Discovery,
  InterfaceClient,
  Json,
  JsonObject,
  Offering,
  Operation,
  Progress,
  Projection,
  Resource,
  Selector,
  Support,
} from "../client";
export { ChangeError } from "./change-error";
export type { ChangeOptions } from "./changes";
export type { WaitingHostClient };
