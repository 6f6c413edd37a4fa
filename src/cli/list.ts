import { once } from "node:events";
import type { Resource } from "../client/model";
import type { FormCatalog } from "../forms";
import { stringifyJson } from "../json";
import { throwDiagnostic } from "./diagnostics";
import {
  pollUntilStopped,
  listResources,
  createResourceCommandContext,
  type ResourceCommandContext,
  type RemoteFlags,
} from "./remote";
import { readStateFiles } from "../terraform-cli/state-file";
import { getKindName, toPhaseCell, toReadinessCell } from "./status";
import { Table, formatAge, buildHeaderRow, escapeControlCharacters, type Cell } from "./terminal";

interface Flags extends RemoteFlags {
  form?: string;
  notIn?: string[];
  json?: boolean;
  watch?: boolean;
}

/** The only data that is retained for a Resource, so that memory use does not depend on the size of the specs. */
interface Row {
  sortKey: string;
  /** Changes when the generation, readiness or phase changes, which makes `--watch` print the row again. */
  fingerprint: string;
  cells: Cell[];
}

export async function runListCommand(flags: Flags): Promise<void> {
  const { uids: managedUids } = await readStateFiles(flags.notIn);
  const remote = await createResourceCommandContext(flags);
  const forms = flags.form === undefined ? [undefined] : resolveFormUrls(remote.catalog, flags.form);
  async function* iterateResources(hideProgress = false): AsyncGenerator<Resource> {
    for (const form of forms)
      for await (const resource of listResources(remote, { space: remote.space, form }, hideProgress))
        if (!managedUids.has(resource.uid)) yield resource;
  }
  if (flags.json && !flags.watch) return printJsonArray(iterateResources(process.stdout.isTTY));

  const table = new Table();
  const headerRow = buildHeaderRow(
    ...(remote.space ? [] : ["SPACE"]),
    "NAME",
    "KIND",
    "VERSION",
    "READY",
    "PHASE",
    remote.protocol.hasCreationTime ? "AGE" : "OBSERVED",
    "UID",
  );
  let previousRows: Map<string, Row> | undefined;
  const printChanges = async (): Promise<void> => {
    const rows = new Map<string, Row>();
    const hasChanged = ([uid, { fingerprint }]: [string, Row]): boolean =>
      previousRows?.get(uid)?.fingerprint !== fingerprint;
    for await (const resource of iterateResources(previousRows !== undefined || flags.json)) {
      const row = toRow(remote, resource);
      rows.set(resource.uid, row);
      if (flags.json && hasChanged([resource.uid, row])) console.log(escapeControlCharacters(stringifyJson(resource)));
    }
    const deletedRows = [...(previousRows ?? [])].filter(([uid]) => !rows.has(uid));
    if (flags.json) for (const [uid] of deletedRows) console.log(stringifyJson({ uid, phase: "gone" }));
    else {
      const changedRows = [...rows].filter(hasChanged).map(([, row]) => row);
      const cells = changedRows
        .sort((left, right) => left.sortKey.localeCompare(right.sortKey, "en"))
        .map((row) => row.cells);
      const deletedCells = deletedRows.map(([, row]): Cell[] =>
        row.cells.with(-4, "-").with(-3, { text: "gone", style: "dim" }),
      );
      if (previousRows || rows.size > 0 || flags.watch)
        table.print([...(previousRows ? [] : [headerRow]), ...cells, ...deletedCells]);
      else console.error(`No Resources${flags.notIn ? " outside the state" : ""}${describeScope(remote)}.`);
    }
    previousRows = rows;
  };
  await printChanges();
  if (flags.watch) await pollUntilStopped(printChanges);
}

function describeScope({ space, protocol }: ResourceCommandContext): string {
  if (!space) return "";
  return ` ${protocol.isScopedByPrincipal ? "of the Principal" : "in the Space"} ${escapeControlCharacters(space)}`;
}

function toRow({ catalog, space: selectedSpace }: ResourceCommandContext, resource: Resource): Row {
  const { uid, space, name, form, generation, createdAt, observedAt } = resource;
  const status = [toReadinessCell(catalog, resource), toPhaseCell(resource)];
  const identity = [
    ...(selectedSpace ? [] : [space]),
    name,
    getKindName(catalog, resource),
    catalog.findByUrl(form)?.version ?? "-",
  ];
  return {
    sortKey: `${space} ${name.replace(/\d+/g, (digits) => digits.padStart(16, "0"))}`,
    fingerprint: JSON.stringify([generation, status]),
    cells: [...identity, ...status, formatAge(createdAt ?? observedAt), uid],
  };
}

/** Streams `resources` to stdout as a JSON array, without waiting for the last page. */
async function printJsonArray(resources: AsyncIterable<Resource>): Promise<void> {
  let separator = "[\n";
  for await (const resource of resources) {
    if (!process.stdout.write(separator + escapeControlCharacters(stringifyJson(resource))))
      await once(process.stdout, "drain");
    separator = ",\n";
  }
  console.log(separator === "[\n" ? "[]" : "\n]");
}

function resolveFormUrls(catalog: FormCatalog, text: string): string[] {
  if (text.startsWith("https://")) return [text];
  const matchingDefinitions = catalog.listByKind(text);
  if (matchingDefinitions.length > 0) return matchingDefinitions.map(({ url }) => url);
  const kinds = [...new Set(catalog.all.map(({ kind }) => kind))].sort();
  throwDiagnostic("unknown_form_option", { form: JSON.stringify(text), kinds: kinds.join(", ") });
}
