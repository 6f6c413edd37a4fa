import { DiagnosticError, renderDiagnostic, type Diagnostic, type DiagnosticValues } from "../../diagnostics";
import { GENERAL_DIAGNOSTICS } from "./catalog/general";
import { JOURNAL_COMMAND_DIAGNOSTICS } from "./catalog/journal";
import { LOGIN_DIAGNOSTICS } from "./catalog/login";
import { REMOTE_DIAGNOSTICS } from "./catalog/remote";

export { printError, printWarning } from "./print";

const CATALOG = { ...GENERAL_DIAGNOSTICS, ...REMOTE_DIAGNOSTICS, ...LOGIN_DIAGNOSTICS, ...JOURNAL_COMMAND_DIAGNOSTICS };

type DiagnosticCode = keyof typeof CATALOG;
type ValuesOf<Code extends DiagnosticCode> = DiagnosticValues<(typeof CATALOG)[Code]>;

export function createDiagnostic<Code extends DiagnosticCode>(code: Code, values: ValuesOf<Code>): Diagnostic {
  return renderDiagnostic(CATALOG, code, values);
}

export function throwDiagnostic<Code extends DiagnosticCode>(code: Code, values: ValuesOf<Code>): never {
  throw new DiagnosticError(createDiagnostic(code, values));
}
