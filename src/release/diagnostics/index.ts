import { DiagnosticError, renderDiagnostic, type DiagnosticValues } from "../../diagnostics";
import { RELEASE_DIAGNOSTICS } from "./catalog";

type Catalog = typeof RELEASE_DIAGNOSTICS;

export function throwDiagnostic<Code extends keyof Catalog>(
  code: Code,
  values: DiagnosticValues<Catalog[Code]>,
): never {
  throw new DiagnosticError(renderDiagnostic(RELEASE_DIAGNOSTICS, code, values));
}
