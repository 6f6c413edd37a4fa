import type { FormDefinition } from "../../schemas/form-definition";
import { builtinDefinitions } from "./builtin";

export { FormDefinitionError } from "./definition-error";

export interface DefinitionFile {
  file: string;
  definition: FormDefinition;
}

export interface FormType {
  /** Sorted by version, in ascending order. */
  versions: FormDefinition[];
  current: FormDefinition;
}

export interface FormCatalog {
  all: FormDefinition[];
  types: Map<string, FormType>;
  findByUrl(url: string): FormDefinition | undefined;
  /** Returns every version of the kind or resource type `name`. Case, `_` and the `takoform_` prefix are ignored. */
  listByKind(name: string): FormDefinition[];
  getFilePath(definition: FormDefinition): string;
}

export interface Cache {
  read(name: string): Buffer | undefined;
  write(name: string, content: Buffer): void;
}

/** Loads the built-in definitions and those in `directories`. Throws a `FormDefinitionError` with every violation. */
export async function loadCatalog(directories: string | string[] = [], cache?: Cache): Promise<FormCatalog> {
  const builtinFiles = builtinDefinitions.map((definition) => ({ file: getBuiltinFilePath(definition), definition }));
  const customFiles =
    directories.length === 0
      ? []
      : await (await import("./load-directory")).loadDefinitionDirectories([directories].flat(), builtinFiles, cache);

  // A custom definition overrides a built-in one with the same URL and type name, because existing configurations
  // use the custom definition's attribute names.
  const isSuperseded = ({ definition: { url, typeName } }: DefinitionFile): boolean =>
    customFiles.some(({ definition }) => definition.url === url && definition.typeName === typeName);
  const files = [...builtinFiles.filter((file) => !isSuperseded(file)), ...customFiles];
  const filesByUrl = new Map(files.map((entry) => [entry.definition.url, entry]));
  const all = [...filesByUrl.values()].map(({ definition }) => definition);
  return {
    all,
    types: groupByType(files.map(({ definition }) => definition)),
    findByUrl: (url) => filesByUrl.get(url)?.definition,
    listByKind: (name) =>
      all.filter(({ kind, typeName }) => [kind, typeName].map(normalizeKindName).includes(normalizeKindName(name))),
    getFilePath: ({ url }) => filesByUrl.get(url)?.file ?? url,
  };
}

/** Whether `definition` comes with the provider. A custom definition that overrides one does not. */
export function isBuiltin(definition: FormDefinition | undefined): boolean {
  return builtinDefinitions.some((builtinDefinition) => builtinDefinition === definition);
}

function normalizeKindName(name: string): string {
  return name.toLowerCase().replace(/^takoform_|_/g, "");
}

function getBuiltinFilePath({ kind, version }: FormDefinition): string {
  return `schemas/forms/${kind}-${version}.json`;
}

function groupByType(definitions: FormDefinition[]): Map<string, FormType> {
  const types = new Map<string, FormType>();
  for (const definition of definitions.toSorted(compareVersions)) {
    const { versions = [], current } = types.get(definition.typeName) ?? {};
    types.set(definition.typeName, {
      versions: [...versions, definition],
      current: current && getDefaultPrecedence(current) > getDefaultPrecedence(definition) ? current : definition,
    });
  }
  return types;
}

/**
 * Ranks `definition` as its type's default version: custom with `current` (3), built-in with `current` (2), other
 * built-in (1), other custom (0). On a tie, the highest version wins.
 */
function getDefaultPrecedence(definition: FormDefinition): number {
  const builtinDefinition = builtinDefinitions.find(
    ({ url, typeName }) => url === definition.url && typeName === definition.typeName,
  );
  if (definition.current && !isBuiltin(definition)) return 3;
  return builtinDefinition ? 1 + Number(builtinDefinition.current ?? false) : 0;
}

export function compareVersions(left: { version: string }, right: { version: string }): number {
  // Zero-padding makes numbers sort as text. The "~" suffix sorts a release after its pre-releases, which have "-".
  const toSortKey = ({ version }: { version: string }): string =>
    `${version.replace(/\d+/g, (part) => part.padStart(20, "0"))}~`;
  return Number(toSortKey(left) > toSortKey(right)) - Number(toSortKey(left) < toSortKey(right));
}
