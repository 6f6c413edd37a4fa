// Shared code for the commands that connect to a Host.
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { loadForms, toDiagnostic } from "../../provider";
import { IDENTIFIER, type ApiVersion } from "../../schemas/grammar";
import type { Resource } from "../client/model";
import { RequestError, createClients, type ClientSettings, type ResourceFilter } from "../client";
import type { ProtocolCapabilities } from "../client/protocols/capabilities";
import { removeSecrets } from "../secrets/secret-filter";
import type { Secrets } from "../secrets/secrets";
import { SettingsError } from "../client/errors";
import { InterfaceError } from "../client/interfaces/error";
import { DiagnosticError } from "../diagnostics";
import type { FormCatalog } from "../forms";
import { TimeoutError } from "../http/clock";
import { isJsonObject, mapValues, parseJson, type Json } from "../json";
import { createDiagnostic, printWarning, throwDiagnostic } from "./diagnostics";
import { showProgress } from "./terminal";

export interface ConnectionFlags {
  connection?: string;
  api?: ApiVersion;
}

export interface RemoteFlags extends ConnectionFlags {
  space?: string;
}

export interface RemoteContext extends ReturnType<typeof createClients> {
  catalog: FormCatalog;
  /** The default Space of a provider with the same connection settings. */
  defaultSpace: string | undefined;
  /** The selected Space. If undefined, commands cover every Space that the token can access. */
  space: string | undefined;
  /** Removes the values in `spec`, `observed` and `output` that contain the token, and redacts it elsewhere. */
  sanitizeResource(resource: Resource): Resource;
}

/** The context of a command that reads Resources. If the protocol has no Spaces, both Spaces are the Principal's id. */
export interface ResourceCommandContext extends RemoteContext {
  protocol: ProtocolCapabilities;
}

const ConnectionFile = z.object({ endpoint: z.string(), space: z.string(), token: z.string(), caFile: z.string() });
const WATCH_INTERVAL_MS = 2_000;

/** Returns the settings that `flags` give. The client takes the others from the `TAKOFORM_*` variables. */
export function readClientSettings({ connection: file, api }: ConnectionFlags): ClientSettings {
  // With a connection file, TAKOFORM_HEADERS is not sent: it is intended for the Host at TAKOFORM_ENDPOINT.
  if (file !== undefined) return { ...readConnectionFile(file), headers: {}, api };
  return process.env.TAKOFORM_ENDPOINT ? { api } : throwDiagnostic("host_not_specified", {});
}

/** Sends no request. */
export async function createRemoteContext({ space, ...flags }: RemoteFlags): Promise<RemoteContext> {
  const settings = readClientSettings(flags);
  const catalog = await loadForms();
  const clients = createClients(settings, { catalog: () => Promise.resolve(catalog) });
  const defaultSpace = settings.space ?? (process.env.TAKOFORM_SPACE || undefined);
  return {
    ...clients,
    catalog,
    defaultSpace,
    space: space ?? defaultSpace,
    sanitizeResource({ spec, observed, output, ...metadata }) {
      const { tokens } = clients.host.connection;
      return { ...redactTokens(metadata, tokens), ...removeSecrets({ spec, observed, output }, tokens).documents };
    },
  };
}

/** Runs discovery. Throws if the selected Space is not the Principal, on a protocol that has no Spaces. */
export async function createResourceCommandContext(flags: RemoteFlags): Promise<ResourceCommandContext> {
  const remote = await createRemoteContext(flags);
  const protocol = await remote.host.getProtocol();
  const space = await remote.host.resolveSpace(remote.space);
  return { ...remote, protocol, space, defaultSpace: protocol.isScopedByPrincipal ? space : remote.defaultSpace };
}

/** Returns a copy of the JSON value `value`, with `tokens` redacted from every string. */
export function redactTokens<T>(value: T, tokens: Secrets): T {
  const redactValue = (json: Json): Json => {
    if (typeof json === "string") return tokens.matches(json) ? tokens.redact(json) : json;
    if (Array.isArray(json)) return json.map(redactValue);
    return isJsonObject(json) ? mapValues(json, redactValue) : json;
  };
  return redactValue(value as Json) as T;
}

function readConnectionFile(file: string): z.infer<typeof ConnectionFile> {
  try {
    return ConnectionFile.parse(parseJson(readFileSync(file)));
  } catch (error) {
    const { syscall, code } = error as NodeJS.ErrnoException;
    if (syscall) throwDiagnostic("connection_file_unreadable", { file, errorCode: String(code) });
    throwDiagnostic("invalid_connection_file", { file });
  }
}

export async function* listResources(
  remote: ResourceCommandContext,
  filter: ResourceFilter,
  hideProgress = false,
): AsyncGenerator<Resource> {
  if (filter.space !== undefined && !remote.protocol.isScopedByPrincipal && !IDENTIFIER.test(filter.space))
    throwDiagnostic("invalid_space_option", { space: JSON.stringify(filter.space) });
  let resourceCount = 0;
  try {
    for await (const resource of remote.host.resources(filter)) {
      if (++resourceCount % 100 === 0 && !hideProgress)
        showProgress(`Listing Resources: ${resourceCount.toLocaleString("en")}`);
      yield remote.sanitizeResource(resource);
    }
  } finally {
    if (resourceCount >= 100 && !hideProgress) showProgress("");
  }
}

/** Calls `poll` repeatedly until it returns false. A retryable request error is logged once and does not stop it. */
export async function pollUntilStopped(poll: () => Promise<boolean | void>): Promise<void> {
  for (let isHostUnavailable = false, delayMs = WATCH_INTERVAL_MS; ;) {
    await sleep(delayMs);
    const startedAt = Date.now();
    try {
      if ((await poll()) === false) return;
      isHostUnavailable = false;
    } catch (error) {
      if (!(error instanceof RequestError) || error.retry === "never") throw error;
      if (!isHostUnavailable) printWarning(createDiagnostic("watch_request_failed", { reason: error.message }));
      isHostUnavailable = true;
    }
    // Wait at least twice as long as the poll took, to limit the load that listing a large Space puts on the Host.
    delayMs = Math.max(WATCH_INTERVAL_MS, 2 * (Date.now() - startedAt));
  }
}

/** Wraps an error of the Host client in the diagnostic that the provider reports for it. Returns others unchanged. */
export function convertClientError(error: unknown): unknown {
  const isClientError = [RequestError, SettingsError, InterfaceError, TimeoutError].some(
    (type) => error instanceof type,
  );
  return isClientError ? new DiagnosticError(toDiagnostic(error)) : error;
}
