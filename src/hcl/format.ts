// Formats HCL in the canonical style of `terraform fmt`.
import { isJsonNumber, isJsonObject, stringifyJson, type Json } from "../json";
import { quoteHclString } from "./quote-string";

/** Trusted HCL code, such as a reference, that is emitted verbatim. Every plain string is quoted. */
export class Expression {
  constructor(readonly code: string) {}
}

export type HclValue = Json | Expression | HclValue[] | { [key: string]: HclValue };
export type HclAttribute = [name: string, value: HclValue];

const INDENT = "  ";
const MAX_INLINE_LENGTH = 90;
/** Matches a key that needs no quotes. A bare `for` would start a loop, and `null`, `true` and `false` are literals. */
const BARE_KEY = /^(?!(for|null|true|false)$)[A-Za-z_][\w-]*$/;
const graphemeSegmenter = new Intl.Segmenter();

/** Each of `parts` is a list of attributes or the text of a nested block. They are separated by blank lines. */
export function formatBlock(header: string, ...parts: (HclAttribute[] | string)[]): string {
  const texts = parts.map((part) => (typeof part === "string" ? part : formatAttributes(part))).filter(Boolean);
  return texts.length === 0 ? `${header} {}` : `${header} {\n${indentLines(texts.join("\n\n"))}\n}`;
}

/** Aligns the `=` signs within each group of consecutive single-line attributes. */
function formatAttributes(entries: HclAttribute[]): string {
  const lines = entries.map(([name, value]) => ({ key: formatKey(name), code: formatValue(value) }));
  const alignmentGroups: (typeof lines)[] = [[]];
  for (const line of lines) {
    if (line.code.includes("\n")) alignmentGroups.push([line], []);
    else alignmentGroups.at(-1)?.push(line);
  }
  return alignmentGroups
    .flatMap((group) => {
      const width = group.reduce((maxWidth, { key }) => Math.max(maxWidth, countGraphemes(key)), 0);
      return group.map(({ key, code }) => `${key}${" ".repeat(width - countGraphemes(key))} = ${code}`);
    })
    .join("\n");
}

function formatValue(hclValue: HclValue): string {
  const inline = formatInline(hclValue, MAX_INLINE_LENGTH);
  if (inline !== undefined) return inline;
  if (Array.isArray(hclValue))
    return `[\n${indentLines(hclValue.map((item) => `${formatValue(item)},`).join("\n"))}\n]`;
  return `{\n${indentLines(formatAttributes(Object.entries(hclValue as Record<string, HclValue>)))}\n}`;
}

/** Returns undefined for a collection that is longer than `maxLength` or has more than two levels of nesting. */
function formatInline(hclValue: HclValue, maxLength: number, depth = 0): string | undefined {
  if (hclValue instanceof Expression) return hclValue.code;
  if (typeof hclValue === "string") return quoteHclString(hclValue);
  if (isJsonNumber(hclValue) || (!Array.isArray(hclValue) && !isJsonObject(hclValue))) return stringifyJson(hclValue);
  const entries = Object.entries<HclValue>(hclValue);
  if (entries.length === 0) return Array.isArray(hclValue) ? "[]" : "{}";
  if (depth === 2 || entries.length > maxLength) return undefined;
  const items = entries.map(([key, item]) => {
    const code = formatInline(item, maxLength, depth + 1);
    return code === undefined || Array.isArray(hclValue) ? code : `${formatKey(key)} = ${code}`;
  });
  const code = Array.isArray(hclValue) ? `[${items.join(", ")}]` : `{ ${items.join(", ")} }`;
  return code.length > maxLength || items.includes(undefined) ? undefined : code;
}

function formatKey(name: string): string {
  return BARE_KEY.test(name) ? name : quoteHclString(name);
}

function countGraphemes(text: string): number {
  return /^[ -~]*$/.test(text) ? text.length : [...graphemeSegmenter.segment(text)].length;
}

function indentLines(text: string): string {
  return text.replace(/^(?=.)/gm, INDENT);
}
