import type { HostClient } from "../client/host-client";
import type { Action } from "../client/model";
import type { FormCatalog } from "../forms";
import { runWithTimeout } from "../http/clock";
import { findDeleteConflicts, findWriteConflicts, type DependencyConflict } from "./conflicts";
import { RemoteResourceLookup } from "./lookup";
import type { Subject } from "./references";

const DIAGNOSIS_TIMEOUT_MS = 15_000;

/** Reads from the Host what currently prevents `action` on `subject`. Returns undefined if that fails or times out. */
export function fetchConflicts(
  { host, catalog, signal: parent }: { host: HostClient; catalog: FormCatalog; signal: AbortSignal },
  action: Action,
  subject: Subject,
): Promise<DependencyConflict[] | undefined> {
  const findConflicts = action === "delete" ? findDeleteConflicts : findWriteConflicts;
  return runWithTimeout(host.connection.clock, { parent, timeoutMs: DIAGNOSIS_TIMEOUT_MS }, (signal) =>
    findConflicts(new RemoteResourceLookup(catalog, host, { signal, retry: "never" }), subject),
  ).catch(() => undefined);
}
