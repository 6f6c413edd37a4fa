// Terminal output. Text from a Host must pass through this module, so that it cannot inject escape sequences.
import { styleText } from "node:util";

export type Style = "bold" | "dim" | "green" | "yellow" | "red";
export type Cell = string | { text: string; style: Style };

/** Replaces control characters other than "\n" with JSON `\u` escapes, so that JSON text keeps its value. */
export function escapeControlCharacters(text: string): string {
  return text.replace(/[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu, (character) =>
    character === "\n" ? character : `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

function getCellText(cell: Cell | undefined = ""): string {
  return escapeControlCharacters(typeof cell === "string" ? cell : cell.text).replaceAll("\n", "\\n");
}

export function renderCell(cell: Cell): string {
  const supportsColor = process.stdout.isTTY && process.stdout.hasColors();
  return typeof cell === "object" && supportsColor ? styleText(cell.style, getCellText(cell)) : getCellText(cell);
}

/** Column widths never decrease between calls, so that rows printed later stay aligned with earlier rows. */
export class Table {
  readonly #widths: number[] = [];

  formatRows(rows: Cell[][]): string[] {
    for (const row of rows)
      row.forEach(
        (cell, column) => (this.#widths[column] = Math.max(this.#widths[column] ?? 0, getCellText(cell).length)),
      );
    const padCell = (cell: Cell, column: number): string =>
      renderCell(cell) + " ".repeat((this.#widths[column] ?? 0) - getCellText(cell).length);
    return rows.map((row) => row.map(padCell).join("  ").trimEnd());
  }

  print(rows: Cell[][]): void {
    if (rows.length > 0) console.log(this.formatRows(rows).join("\n"));
  }
}

export function buildHeaderRow(...titles: string[]): Cell[] {
  return titles.map((text) => ({ text, style: "bold" }));
}

/** Overwrites the progress line on stderr if stderr is a TTY. An empty `text` clears the line. */
export function showProgress(text: string): void {
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${text}`);
}

const SECONDS_PER_UNIT = { d: 86_400, h: 3_600, m: 60, s: 1 };

/** Formats the time elapsed since `time`, such as "5m". Returns "-" if `time` is null or invalid. */
export function formatAge(time: string | null): string {
  const seconds = Math.max(0, (Date.now() - Date.parse(time ?? "")) / 1000);
  const [unit, unitSeconds] = Object.entries(SECONDS_PER_UNIT).find(
    ([, unitSeconds]) => seconds >= 2 * unitSeconds,
  ) ?? ["s", 1];
  return Number.isNaN(seconds) ? "-" : `${Math.floor(seconds / unitSeconds)}${unit}`;
}
