import type { Diagnostic, DiagnosticError } from "../../diagnostics";
import { createDiagnostic } from ".";

/** Converts any error that ends a command. `instanceof` would miss the errors of dist/generator, a separate bundle. */
export async function toCommandDiagnostic(error: unknown): Promise<Diagnostic> {
  const { diagnostic, name, message, stack, syscall, path } = Object(error) as Partial<
    NodeJS.ErrnoException & Pick<DiagnosticError, "diagnostic">
  >;
  const reason = message ?? String(error);
  if (diagnostic) return diagnostic;
  if (name === "FormDefinitionError") return (await import("./form-definition")).createDefinitionDiagnostic(reason);
  if (syscall) return createDiagnostic("file_system_error", { path: path ?? "a file", reason });
  return { ...createDiagnostic("command_internal_error", {}), trace: stack ?? reason };
}
