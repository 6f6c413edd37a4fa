import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { DiagnosticCatalog, DiagnosticDefinition } from "../../src/diagnostics";
import { CATALOGS_BY_TOPIC } from "../../src/tools/reference/catalogs";
import { REPOSITORY_ROOT } from "../../src/tools/reference/markdown";

const CATALOG_DECLARATION =
  /^export const (\w+) = \{(?:\}|\n(?:(?: .*)?\n)*\}) as const satisfies DiagnosticCatalog\b/gm;

const sources = globSync(["{provider,schemas,src}/**/*.ts", "provider/launcher/terraform-provider-takoform"], {
  cwd: REPOSITORY_ROOT,
})
  .map((path) => join(REPOSITORY_ROOT, path))
  .map((path) => ({ path, text: readFileSync(path, "utf8") }));

/** Finds the catalogs in the source files, so that the tests also cover a catalog that the manual omits. */
async function loadDefinitions() {
  const catalogs: DiagnosticCatalog[] = [];
  for (const { path, text } of sources)
    for (const [, name] of text.matchAll(CATALOG_DECLARATION)) catalogs.push((await import(path))[name]);
  // A catalog that includes another one shares its definition objects. Those are not duplicates.
  const codesByDefinition = new Map<DiagnosticDefinition, Set<string>>();
  for (const [code, definition] of catalogs.flatMap(Object.entries))
    codesByDefinition.set(definition, new Set(codesByDefinition.get(definition)).add(code));
  return [...codesByDefinition].flatMap(([definition, codes]) => [...codes].map((code) => ({ code, ...definition })));
}

let definitions: Awaited<ReturnType<typeof loadDefinitions>>;
beforeAll(async () => (definitions = await loadDefinitions()));

const findCodes = (predicate: (definition: (typeof definitions)[number], index: number) => unknown) =>
  definitions.filter(predicate).map(({ code }) => code);

test("each code is defined in only one catalog", () => {
  expect(findCodes(({ code }, index) => definitions.findIndex((other) => other.code === code) !== index)).toEqual([]);
});

test("the manual lists each code once", () => {
  expect(Object.values(CATALOGS_BY_TOPIC).flatMap(Object.keys).sort()).toEqual(findCodes(() => true).sort());
});

test("each code is in snake_case", () => {
  expect(findCodes(({ code }) => !/^[a-z][a-z0-9]*(_[a-z0-9]+)*$/.test(code))).toEqual([]);
});

test("each summary is one line without a placeholder", () => {
  expect(findCodes(({ summary }) => !summary || /\{\{|\n/.test(summary))).toEqual([]);
});

test("each code has a detail and a next step", () => {
  expect(findCodes(({ detail, nextStep }) => !detail.trim() || !nextStep.trim())).toEqual([]);
});

test("each placeholder is well-formed", () => {
  expect(findCodes(({ detail, nextStep }) => /\{\{(?!\{|\w+\}\})/.test(detail + nextStep))).toEqual([]);
});

test("each code is used outside the catalogs", () => {
  const sourceText = sources.map(({ text }) => text.replace(CATALOG_DECLARATION, "")).join("\n");
  // A use is a string, an object key, or the parenthesized code in a message of the launcher script.
  const isLiteral = (text: string) => [`"${text}"`, ` ${text}: `, ` (${text})`].some((use) => sourceText.includes(use));
  // A template literal such as `interface_${code}` uses each code whose variable part is a literal.
  const templatePatterns = [...sourceText.matchAll(/`(\w+_)\$\{[\w.]+\}(\w*)`/g)].map(
    ([, prefix, suffix]) => new RegExp(`^${prefix}(\\w+)${suffix}$`),
  );
  const listVariableParts = (code: string) => templatePatterns.flatMap((pattern) => pattern.exec(code)?.[1] ?? []);
  expect(findCodes(({ code }) => ![code, ...listVariableParts(code)].some(isLiteral))).toEqual([]);
});

test("the wording matches the snapshot; after an intended change, run Jest with -u", () => {
  const entries = definitions
    .toSorted((left, right) => (left.code < right.code ? -1 : 1))
    .map(({ code, summary, detail, nextStep }) => `[${code}] ${summary}\n${detail}\nNext step: ${nextStep}`);
  expect(entries.join("\n\n")).toMatchSnapshot();
});
