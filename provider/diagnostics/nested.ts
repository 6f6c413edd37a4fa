import { formatTitle, type Diagnostic } from "../../src/diagnostics";

/** Formats `diagnostic` for the detail of another diagnostic. It includes the code, so that users can search for it. */
export function formatNestedDiagnostic(diagnostic: Diagnostic): string {
  return `${formatTitle(diagnostic)}: ${diagnostic.detail}`;
}
