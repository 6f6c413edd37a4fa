// Extracts the UIDs and addresses of Takoform resources from a state file or from the output of `show -json`.
import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import * as z from "zod";
import { DiagnosticError, renderDiagnostic } from "../diagnostics";
import { TERRAFORM_CLI_DIAGNOSTICS } from "./catalog";

export interface StateContents {
  uids: Set<string>;
  /** The resource addresses in the root module, such as `takoform_module_worker.shop`. */
  addresses: Set<string>;
}

const AttributeValues = z.object({ uid: z.unknown().optional() }).nullish();
const resourceFields = { mode: z.string(), type: z.string(), name: z.string() };

const StateFile = z.object({
  version: z.literal(4),
  lineage: z.string(),
  resources: z
    .array(
      z.object({
        ...resourceFields,
        module: z.string().optional(),
        instances: z.array(z.object({ attributes: AttributeValues })),
      }),
    )
    .nullish(),
});

const Module = z.object({
  address: z.string().optional(),
  resources: z.array(z.object({ ...resourceFields, values: AttributeValues })).default([]),
  get child_modules() {
    return z.array(Module).optional();
  },
});

/** Rejects `planned_values`, because the output for a plan has the same format and would parse as an empty state. */
const ShowOutput = z.object({
  format_version: z.string(),
  values: z.object({ root_module: Module }).optional(),
  planned_values: z.never().optional(),
});

type StateResources = NonNullable<z.infer<typeof StateFile>["resources"]>;

function flattenModuleResources({ address, resources, child_modules = [] }: z.infer<typeof Module>): StateResources {
  const moduleResources = resources.map(({ values, ...fields }) => ({
    ...fields,
    module: address,
    instances: [{ attributes: values }],
  }));
  return [...moduleResources, ...child_modules.flatMap(flattenModuleResources)];
}

/** Returns undefined if `text` is neither a state file nor the `show -json` output of a state. */
export function parseStateContents(text: string): StateContents | undefined {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    return undefined;
  }
  const [stateFile, showOutput] = [StateFile.safeParse(json).data, ShowOutput.safeParse(json).data];
  if (!stateFile && !showOutput) return undefined;
  const stateResources =
    stateFile?.resources ?? (showOutput?.values ? flattenModuleResources(showOutput.values.root_module) : []);
  const managedResources = stateResources.filter(
    ({ mode, type }) => mode === "managed" && type.startsWith("takoform_"),
  );
  const uids = managedResources.flatMap(({ instances }) => instances.map(({ attributes }) => attributes?.uid));
  return {
    uids: new Set(uids.filter((uid) => typeof uid === "string")),
    addresses: new Set(managedResources.flatMap(({ module, type, name }) => (module ? [] : `${type}.${name}`))),
  };
}

/** Returns the union of the contents of `files`. The file name `-` means standard input. */
export async function readStateFiles(files: string[] = []): Promise<StateContents> {
  const states = await Promise.all(files.map(readStateFile));
  return {
    uids: new Set(states.flatMap(({ uids }) => [...uids])),
    addresses: new Set(states.flatMap(({ addresses }) => [...addresses])),
  };
}

async function readStateFile(file: string): Promise<StateContents> {
  const source = file === "-" ? "the standard input" : file;
  const throwStateFileError = (problem: "unreadable" | "empty" | "encrypted" | "invalid", errorCode = ""): never => {
    throw new DiagnosticError(
      renderDiagnostic(TERRAFORM_CLI_DIAGNOSTICS, `state_file_${problem}`, { source, errorCode }),
    );
  };
  const bytes = await (file === "-" ? buffer(process.stdin) : readFile(file)).catch(({ code }: NodeJS.ErrnoException) =>
    throwStateFileError("unreadable", code),
  );
  const text = new TextDecoder().decode(bytes);
  if (text.trim() === "") throwStateFileError("empty");
  return parseStateContents(text) ?? throwStateFileError(text.includes('"encrypted_data"') ? "encrypted" : "invalid");
}
