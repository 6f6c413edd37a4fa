import { DiagnosticError, renderDiagnostic, type AttributePath, type Diagnostic } from "../diagnostics";
import { PLUGIN_PROTOCOL_DIAGNOSTICS } from "./catalog";

export { DiagnosticError, type AttributePath, type Diagnostic };

export function createInternalErrorDiagnostic(cause: unknown): Diagnostic {
  const trace = cause instanceof Error ? cause.stack : String(cause);
  return { ...renderDiagnostic(PLUGIN_PROTOCOL_DIAGNOSTICS, "provider_internal_error", {}), trace };
}
