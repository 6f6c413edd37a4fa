// This module is loaded on demand, because importing the provider would slow down the start of every command.
import { createDiagnostic } from "../../../provider";
import type { Diagnostic } from "../../diagnostics";

export function createDefinitionDiagnostic(violations: string): Diagnostic {
  return createDiagnostic("invalid_form_definition", { violations });
}
