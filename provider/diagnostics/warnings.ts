// Converts the lifecycle's warnings to diagnostics.
import type { Diagnostic } from "../../src/diagnostics";
import type { LifecycleWarning } from "../../src/lifecycle/context";
import { createDiagnostic } from ".";
import { formatResourceName } from "./resource-name";

export function toWarningDiagnostic(warning: LifecycleWarning): Diagnostic {
  switch (warning.kind) {
    case "journal_unwritable":
      return createDiagnostic("journal_write_failed", { directory: warning.directory, errorCode: warning.code });
    case "absent":
      return createDiagnostic("resource_absent", { resource: formatResourceName(warning.resource) });
    case "target_unreachable": {
      const { resource, error } = warning;
      const observedAt = JSON.stringify(resource.observedAt);
      return createDiagnostic(warning.kind, {
        resource: formatResourceName(resource),
        status: `${error.status}`,
        observedAt,
      });
    }
    case "private_inputs_unverified":
      return createDiagnostic(warning.kind, { name: warning.resource.name });
  }
}
