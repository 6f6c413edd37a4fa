import {
  DiagnosticError,
  renderDiagnostic,
  type AttributePath,
  type Diagnostic,
  type DiagnosticValues,
} from "../../src/diagnostics";
import { ARGUMENTS_DIAGNOSTICS } from "./catalog/arguments";
import { ARTIFACTS_DIAGNOSTICS } from "./catalog/artifacts";
import { BILLING_DIAGNOSTICS } from "./catalog/billing";
import { CONFIGURATION_DIAGNOSTICS } from "./catalog/configuration";
import { DATA_SOURCES_DIAGNOSTICS } from "./catalog/data-sources";
import { DEPENDENCIES_DIAGNOSTICS } from "./catalog/dependencies";
import { HOST_DIAGNOSTICS } from "./catalog/host";
import { JOURNAL_DIAGNOSTICS } from "./catalog/journal";
import { LAUNCHER_DIAGNOSTICS } from "./catalog/launcher";
import { LIFECYCLE_DIAGNOSTICS } from "./catalog/lifecycle";
import { PLAN_DIAGNOSTICS } from "./catalog/plan";
import { STATE_DIAGNOSTICS } from "./catalog/state";
import { TRANSPORT_DIAGNOSTICS } from "./catalog/transport";

const CATALOG = {
  ...LAUNCHER_DIAGNOSTICS,
  ...CONFIGURATION_DIAGNOSTICS,
  ...HOST_DIAGNOSTICS,
  ...TRANSPORT_DIAGNOSTICS,
  ...LIFECYCLE_DIAGNOSTICS,
  ...DEPENDENCIES_DIAGNOSTICS,
  ...JOURNAL_DIAGNOSTICS,
  ...DATA_SOURCES_DIAGNOSTICS,
  ...ARGUMENTS_DIAGNOSTICS,
  ...PLAN_DIAGNOSTICS,
  ...BILLING_DIAGNOSTICS,
  ...STATE_DIAGNOSTICS,
  ...ARTIFACTS_DIAGNOSTICS,
};

export type DiagnosticCode = keyof typeof CATALOG;
export type ValuesOf<Code extends DiagnosticCode> = DiagnosticValues<(typeof CATALOG)[Code]>;

export function createDiagnostic<Code extends DiagnosticCode>(
  code: Code,
  values: ValuesOf<Code>,
  path?: AttributePath,
): Diagnostic {
  return renderDiagnostic(CATALOG, code, values, path);
}

export function throwDiagnostic<Code extends DiagnosticCode>(
  code: Code,
  values: ValuesOf<Code>,
  path?: AttributePath,
): never {
  throw new DiagnosticError(createDiagnostic(code, values, path));
}
