import { formatTitle, type Diagnostic } from "../../diagnostics";
import { escapeControlCharacters } from "../terminal";

/** Prints `diagnostic` to stderr, and sets the exit code to 1. */
export function printError(diagnostic: Diagnostic): void {
  printDiagnostic("takoform:", diagnostic);
  process.exitCode = 1;
}

export function printWarning(diagnostic: Diagnostic): void {
  printDiagnostic("takoform: warning:", diagnostic);
}

function printDiagnostic(prefix: string, diagnostic: Diagnostic): void {
  const paragraphs = [`${prefix} ${formatTitle(diagnostic)}`, diagnostic.detail, diagnostic.trace];
  console.error(escapeControlCharacters(paragraphs.filter(Boolean).join("\n\n")));
}
