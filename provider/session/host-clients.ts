// The clients that need a Host connection. They are created when the provider is configured.
import { isLoggingEnabled, writeLog } from "../../src/plugin-protocol";
import {
  type Allowance,
  createClients,
  type ConnectionSettings,
  type ClientEffects,
  type HostClient,
  type InterfaceClient,
  type Offering,
} from "../../src/client";
import { raceWithSignal } from "../../src/http/clock";
import { createCachedLoader } from "../../src/client/retry";
import { BatchedReader } from "../../src/lifecycle/batched-reader";
import { disableWasmTierUp } from "../launcher/wasm-tiering";
import { SecretGuard } from "./secret-guard";

export interface HostClients {
  host: HostClient;
  interfaces: InterfaceClient;
  batchedReader: BatchedReader;
  secretGuard: SecretGuard;
  /** Returns every Offering of `form` in `space`. The list is fetched once for each pair and then cached. */
  listOfferings(form: string, space: string, signal: AbortSignal): Promise<Offering[]>;
  /** Returns the Allowance as it was when this process first read it. */
  getAllowance(id: string, signal: AbortSignal): Promise<Allowance>;
}

export function createHostClients(settings: ConnectionSettings, effects: Partial<ClientEffects>): HostClients {
  if (!effects.exchange) disableWasmTierUp();
  const { host, interfaces } = createClients(settings, {
    log: isLoggingEnabled ? (message) => writeLog("debug", host.connection.secrets.redact(message)) : undefined,
    ...effects,
  });
  const loadOfferings = createCachedLoader(host.connection.clock, (key) => {
    const [form, space] = JSON.parse(key) as [string, string];
    return Array.fromAsync(host.offerings(form, space));
  });
  const loadAllowance = createCachedLoader(host.connection.clock, (id) => host.getAllowance(id));
  return {
    host,
    interfaces,
    batchedReader: new BatchedReader(host),
    secretGuard: new SecretGuard(host.connection.tokens),
    listOfferings: (form, space, signal) => raceWithSignal(loadOfferings(JSON.stringify([form, space])), signal),
    getAllowance: (id, signal) => raceWithSignal(loadAllowance(id), signal),
  };
}
