import { formatHclTraversal } from "../../provider";
import { parseResourceId } from "../../schemas/grammar";
import { hasCode } from "../client";
import type { Operation, Resource } from "../client/model";
import { RemoteResourceLookup } from "../dependencies/lookup";
import { findReferenceProblem } from "../dependencies/conflicts";
import { listResourceReferences, type NamedResource } from "../dependencies/references";
import { describeReferenceProblem } from "../dependencies/format";
import type { FormDefinition } from "../forms";
import { isReady } from "../forms/readiness";
import {
  getValueAtPointer,
  isJsonObject,
  listLeafValues,
  parsePointer,
  stringifyJson,
  type Json,
  type JsonObject,
} from "../json";
import type { LifecycleContext } from "../lifecycle/context";
import { readLiveResource } from "../lifecycle/live-read";
import { createDiagnostic, printWarning, throwDiagnostic } from "./diagnostics";
import {
  pollUntilStopped,
  createResourceCommandContext,
  redactTokens,
  type ResourceCommandContext,
  type RemoteFlags,
} from "./remote";
import { getKindName, toPhaseCell, toReadinessCell } from "./status";
import { Table, formatAge, renderCell, escapeControlCharacters, type Cell } from "./terminal";

interface Flags extends RemoteFlags {
  json?: boolean;
  watch?: boolean;
}

type RelatedResource = { uid: string; pointer: string | null } & Partial<NamedResource>;

/** This is also the output format of `--json`, so the property names are public. */
interface ResourceReport {
  resource: Resource;
  ready: boolean;
  /** The last Operation, or null if the Host no longer retains it. */
  operation: Operation | null;
  references: (RelatedResource & { fault?: string; problem?: string })[];
  referrers: RelatedResource[];
}

const MAX_VALUE_LENGTH = 160;
const MAX_VALUES = 60;

export async function runShowCommand(target: string, flags: Flags): Promise<void> {
  const remote = await createResourceCommandContext(flags);
  let lookup = new RemoteResourceLookup(remote.catalog, remote.host);
  const uid = await resolveUid(lookup, target.trim(), remote.space);
  const readLiveState = createLiveStateReader(remote, uid);
  let previousFingerprint: string | undefined;
  const printIfChanged = async (): Promise<boolean> => {
    const resource = await (remote.protocol.hasLiveReads ? readLiveState() : lookup.get(uid));
    const report = resource && (await buildReport(remote, lookup, remote.sanitizeResource(resource)));
    // Ignore `observedAt` in the comparison, because some Hosts update it continuously.
    const fingerprint = stringifyJson({ ...report, resource: { ...report?.resource, observedAt: null } });
    if (!report && previousFingerprint === undefined) throwDiagnostic("show_target_not_found", { target });
    if (!report) console.error(`${target} has been deleted.`);
    else if (fingerprint !== previousFingerprint)
      console.log(
        flags.json
          ? escapeControlCharacters(stringifyJson(report))
          : (previousFingerprint ? "\n" : "") + formatReport(remote, report),
      );
    previousFingerprint = fingerprint;
    return report !== undefined;
  };
  await printIfChanged();
  if (flags.watch)
    await pollUntilStopped(() => ((lookup = new RemoteResourceLookup(remote.catalog, remote.host)), printIfChanged()));
}

/** The returned function resolves with undefined if the Resource is deleted. It warns once for each outage of the target. */
function createLiveStateReader({ host }: ResourceCommandContext, uid: string): () => Promise<Resource | undefined> {
  let wasTargetUnreachable = false;
  return async () => {
    let isTargetUnreachable = false;
    const notify: LifecycleContext["notify"] = (notice) => {
      if (notice.kind !== "target_unreachable") return;
      isTargetUnreachable = true;
      if (!wasTargetUnreachable)
        printWarning(createDiagnostic("live_state_unavailable", { resource: uid, reason: notice.error.message }));
    };
    const resource = await readLiveResource({ host, notify, signal: new AbortController().signal }, uid).catch(
      (error: unknown) => {
        if (hasCode(error, "not_found")) return undefined;
        throw error;
      },
    );
    wasTargetUnreachable = isTargetUnreachable;
    return resource;
  };
}

async function resolveUid(
  lookup: RemoteResourceLookup,
  target: string,
  defaultSpace: string | undefined,
): Promise<string> {
  const id = parseResourceId(target);
  if (!id) throwDiagnostic("invalid_show_argument", { target: JSON.stringify(target) });
  const { identifier: name, space = defaultSpace } = id;
  const [matchesByName, matchByUid] = await Promise.all([
    lookup.listByName(space, name),
    id.space === undefined && lookup.get(name),
  ]);
  const namesByUid = new Map(
    [...matchesByName, ...(matchByUid ? [matchByUid] : [])].map((resource) => [
      resource.uid,
      `${resource.space}/${resource.name}`,
    ]),
  );
  const [uid, secondUid] = namesByUid.keys();
  if (secondUid)
    throwDiagnostic("show_target_ambiguous", { target, candidates: [...namesByUid.values()].slice(0, 10).join(", ") });
  if (uid) return uid;
  throwDiagnostic("show_target_not_found", { target: space ? `${space}/${name}` : name });
}

async function buildReport(
  { host, catalog }: ResourceCommandContext,
  lookup: RemoteResourceLookup,
  resource: Resource,
): Promise<ResourceReport> {
  const pickIdentity = ({ space, name, form }: NamedResource): NamedResource => ({ space, name, form });
  const [progress, referrers, references] = await Promise.all([
    host.operation(resource.lastOperation).catch((error: unknown) => {
      if (!hasCode(error, "not_found", "gone")) throw error;
    }),
    lookup.listReferrers(resource),
    Promise.all(
      listResourceReferences(catalog, resource).map(async (reference) => {
        const { uid, pointer } = reference;
        const [target, problem] = [
          await lookup.get(uid),
          await findReferenceProblem(lookup, resource.space, reference),
        ];
        const problemFields = problem && {
          fault: problem.kind,
          problem: describeReferenceProblem(catalog, reference, problem),
        };
        return { pointer, uid, ...(target && pickIdentity(target)), ...problemFields };
      }),
    ),
  ]);
  const relatedRecords = {
    operation: progress?.operation ?? null,
    references,
    referrers: referrers.flatMap(({ resource: referrer, pointers }) =>
      (pointers.length > 0 ? pointers : [null]).map((pointer) => ({
        pointer,
        uid: referrer.uid,
        ...pickIdentity(referrer),
      })),
    ),
  };
  const ready = isReady(catalog.findByUrl(resource.form), resource);
  return { resource, ready, ...redactTokens(relatedRecords, host.connection.tokens) };
}

function formatReport(
  { catalog, protocol }: ResourceCommandContext,
  { resource, operation, references, referrers }: ResourceReport,
): string {
  const { uid, space, name, form, offering, generation, observedGeneration, observedAt, createdAt } = resource;
  const definition = catalog.findByUrl(form);
  const formatKind = (related: RelatedResource): string =>
    related.form === undefined ? "-" : getKindName(catalog, { form: related.form });
  const summary: Cell[][] = [
    ["Name:", { text: name, style: "bold" }],
    [protocol.isScopedByPrincipal ? "Principal:" : "Space:", space],
    ["UID:", uid],
    ...(definition ? [["Kind:", `${definition.kind} ${definition.version} (${definition.typeName})`]] : []),
    ["Form:", form],
    ...(offering ? [["Offering:", `${offering.id}, revision ${offering.revision}`]] : []),
    ...buildSettlementRows(resource),
    ["Ready:", toReadinessCell(catalog, resource)],
    ["Phase:", toPhaseCell(resource)],
    ...buildExistenceRows(definition, resource),
    ...buildLastErrorRows(resource),
    ...(createdAt ? [["Created:", `${createdAt}, ${formatAge(createdAt)} ago`]] : []),
    ["Generation:", `${generation}`],
    ["Observed:", observedAt ? `generation ${observedGeneration}, ${formatAge(observedAt)} ago` : "never"],
  ];
  const sections: Record<string, Cell[][]> = {
    "Last Operation": operation ? buildOperationRows(operation) : [["The Host no longer retains this Operation."]],
    Spec: buildValueRows(resource.spec),
    Observed: buildValueRows(resource.observed),
    Output: buildValueRows(resource.output),
    "Refers to": references.map((related) => [
      formatPath(related.pointer ?? ""),
      formatKind(related),
      related.name ?? related.uid,
      { text: related.problem ?? "", style: "red" },
    ]),
    "Referred to by": referrers.map((related) => [
      formatKind(related),
      related.name ?? related.uid,
      related.pointer ? formatPath(related.pointer) : "(still in use)",
    ]),
  };
  const body = Object.entries(sections).flatMap(([title, rows]) => [
    "",
    renderCell({ text: `${title}:`, style: "bold" }) + (rows.length === 0 ? " none" : ""),
    ...new Table().formatRows(rows).map((line) => `  ${line}`),
  ]);
  return [...new Table().formatRows(summary), ...body].join("\n");
}

function buildSettlementRows({ settlement }: Resource): Cell[][] {
  if (!settlement) return [];
  const { allowanceId, paused, exitDeadline } = settlement;
  return [
    ["Allowance:", allowanceId ?? "none"],
    ["Paused:", paused ? { text: "yes", style: "red" } : "no"],
    [
      "Exit deadline:",
      exitDeadline ? { text: `${exitDeadline}, after which the Host may delete the Resource`, style: "red" } : "none",
    ],
  ];
}

function buildExistenceRows(definition: FormDefinition | undefined, { observed }: Resource): Cell[][] {
  const isMissing = definition?.existence !== undefined && getValueAtPointer(observed, definition.existence) === false;
  return isMissing ? [["Exists:", { text: "no, the execution target does not have this Resource", style: "red" }]] : [];
}

function buildLastErrorRows({ lastError }: Resource): Cell[][] {
  if (!lastError) return [];
  const { action, effect, code, message } = lastError;
  return [["Last error:", { text: `${action} failed with effect ${effect}. ${code}: ${message}`, style: "red" }]];
}

function buildOperationRows({ id, action, status, effect, updatedAt, error, inputRequired }: Operation): Cell[][] {
  const style = status === "succeeded" ? "green" : status === "failed" ? "red" : "yellow";
  return [
    ["ID:", id],
    ["Status:", { text: `${action} ${status} ${formatAge(updatedAt)} ago, with effect ${effect}`, style }],
    ...(error ? [["Error:", `${error.code}: ${error.message}`]] : []),
    ...(inputRequired ? [["Required inputs:", `${inputRequired.names.join(", ")}`]] : []),
  ];
}

function buildValueRows(document: JsonObject): Cell[][] {
  const entries = Object.entries(document).flatMap(([key, value]): [string, Json][] => {
    const leafValues = listLeafValues({ [key]: value });
    // Print a short value on one line instead of one line per leaf.
    const isShort =
      !(isJsonObject(value) || Array.isArray(value)) || stringifyJson(value).length <= MAX_VALUE_LENGTH / 2;
    return isShort ? [[key, value]] : leafValues.map(([pointer, leaf]) => [formatPath(pointer), leaf]);
  });
  const truncateText = (text: string): string =>
    text.length > MAX_VALUE_LENGTH ? `${text.slice(0, MAX_VALUE_LENGTH)}…` : text;
  const rows = entries
    .slice(0, MAX_VALUES)
    .map(([path, value]) => [`${truncateText(path)}:`, truncateText(stringifyJson(value))]);
  return entries.length > MAX_VALUES
    ? [...rows, ["…", `${entries.length - MAX_VALUES} more values; --json prints all of them`]]
    : rows;
}

function formatPath(pointer: string): string {
  return formatHclTraversal(parsePointer(pointer)).replace(/^\./, "");
}
