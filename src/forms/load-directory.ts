import { createHash } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { FormDefinition } from "../../schemas/form-definition";
import { isJsonEqual, type Json } from "../json/value";
import type { Cache, DefinitionFile } from "./catalog";
import { findDefinitionConflicts } from "./definition-conflicts";
import { FormDefinitionError, type DefinitionViolation } from "./definition-error";

const MAX_FILE_MIB = 4;

/** `content` is an error message (a string) if the file cannot be read. */
interface SourceFile {
  file: string;
  content: Buffer | string;
}

/** Loads the custom definitions in `directories`. Throws if they conflict with each other or with `builtinFiles`. */
export async function loadDefinitionDirectories(
  directories: string[],
  builtinFiles: DefinitionFile[],
  cache: Cache | undefined,
): Promise<DefinitionFile[]> {
  const sources = readDistinctFiles((await Promise.all(directories.map(listDefinitionFiles))).flat());
  if (sources.length === 0) return [];
  const hash = createHash("sha256");
  for (const { file, content } of sources) hash.update(`${file}\0${content.length}\0`).update(content);
  const cacheKey = `${hash.digest("hex")}.forms`;
  const cached = cache?.read(cacheKey);
  if (cached) return JSON.parse(cached.toString()) as DefinitionFile[];

  const customFiles = await validateSourceFiles(sources, builtinFiles);
  const text = JSON.stringify(customFiles);
  // Do not cache definitions that the JSON round trip changes, which happens if a number exceeds double precision.
  if (isJsonEqual(JSON.parse(text) as Json, customFiles as unknown as Json)) cache?.write(cacheKey, Buffer.from(text));
  return customFiles;
}

/** Reads `files`, omitting identical copies in other directories. `init` copies a git module once per module call. */
function readDistinctFiles(files: string[]): SourceFile[] {
  const directoryByContent = new Map<string, string>();
  return files.flatMap((file) => {
    const content = readFileContent(file);
    const key = typeof content === "string" ? file : content.toString("latin1");
    return directoryByContent.getOrInsert(key, dirname(file)) === dirname(file) ? { file, content } : [];
  });
}

/** Ignores `$schema`, which is only an editor hint and is a path relative to the file. */
function isSameDefinition(left: FormDefinition, right: FormDefinition): boolean {
  return isJsonEqual({ ...left, $schema: "" } as unknown as Json, { ...right, $schema: "" } as unknown as Json);
}

async function validateSourceFiles(sources: SourceFile[], builtinFiles: DefinitionFile[]): Promise<DefinitionFile[]> {
  // Imported lazily, so that a provider process with no file to check does not spend startup time loading zod.
  const { checkDefinitionFile } = await import("./check/file");
  const customFiles: DefinitionFile[] = [];
  const allViolations: DefinitionViolation[] = [];
  for (const { file, content } of sources) {
    const { definition, violations } =
      typeof content === "string" ? { violations: [{ pointer: "", message: content }] } : checkDefinitionFile(content);
    const duplicate = customFiles.find(
      (other) => other.definition.url === definition?.url && dirname(other.file) !== dirname(file),
    );
    if (duplicate && definition) {
      if (!isSameDefinition(duplicate.definition, definition))
        allViolations.push({ file, pointer: "", message: formatMismatchMessage(duplicate) });
      continue;
    }
    const fileViolations = [
      ...violations,
      ...(definition ? findDefinitionConflicts(definition, builtinFiles, customFiles) : []),
    ];
    allViolations.push(...fileViolations.map((violation) => ({ file, ...violation })));
    if (definition) customFiles.push({ file, definition });
  }
  if (allViolations.length > 0) throw new FormDefinitionError(allViolations);
  return customFiles;
}

function formatMismatchMessage({ file, definition }: DefinitionFile): string {
  return `and ${file} define ${definition.url} differently; make the files identical, or give the changed Form a new version and URL. If one belongs to a module that you have removed, delete .terraform/modules and run init`;
}

function readFileContent(file: string): SourceFile["content"] {
  try {
    const stats = statSync(file);
    if (!stats.isFile()) return "is not a regular file; move it out of the directory";
    if (stats.size > MAX_FILE_MIB * 2 ** 20) return `is too large; the limit for a definition is ${MAX_FILE_MIB} MiB`;
    return readFileSync(file);
  } catch (cause) {
    return `cannot be read (${(cause as NodeJS.ErrnoException).code}); check its permissions or link target`;
  }
}

async function listDefinitionFiles(directory: string): Promise<string[]> {
  const names = await readdir(directory).catch(({ code }: NodeJS.ErrnoException) => {
    const cause = code === "ENOENT" ? "does not exist" : `cannot be read as a directory (${code})`;
    const message = `${cause}; specify the directory that contains your Form definitions`;
    throw new FormDefinitionError([{ file: directory, pointer: "", message }]);
  });
  return names
    .filter((name) => /^[^.].*\.json$/i.test(name))
    .sort()
    .map((name) => join(directory, name));
}
