import { renderDiagnostic } from "../../src/diagnostics";
import { formatCodeSection } from "../../src/tools/reference/error-codes";

const CATALOG = {
  example: { summary: "Example", detail: "Got {{firstValue}}.\n\n{{note}}", nextStep: "Use {{secondValue}}." },
} as const;

test.each(["{{secondValue}}", "{{firstValue}}", "{{other}}", "$& $1 $`"])("the value %s is not expanded", (value) => {
  const { detail } = renderDiagnostic(CATALOG, "example", { firstValue: value, note: "Note.", secondValue: 2 });
  expect(detail).toBe(`Got ${value}.\n\nNote.\n\nUse 2.`);
});

test("a paragraph that is one empty placeholder is omitted", () => {
  const { detail } = renderDiagnostic(CATALOG, "example", { firstValue: 1, note: "", secondValue: 2 });
  expect(detail).toBe("Got 1.\n\nUse 2.");
});

test("the manual shows a message in a fenced block, with readable placeholders", () => {
  expect(formatCodeSection(CATALOG, "example")).toBe(
    "### `example`\n\n```text\nExample (example)\n\nGot <first value>.\n\n<note>\n\nUse <second value>.\n```",
  );
});

test("the manual wraps long prose without losing a word, and does not wrap indented code", () => {
  const words = Array.from({ length: 60 }, (_, index) => `word${index}`).join(" ");
  const section = formatCodeSection({ long: { summary: "Long", detail: words, nextStep: `  ${words}` } }, "long");
  const [prose, code] = section.split("\n\n").slice(2);
  expect(prose.split("\n").filter((line) => line.length > 100)).toEqual([]);
  expect([prose.replaceAll("\n", " "), code]).toEqual([words, `  ${words}\n\`\`\``]);
});
