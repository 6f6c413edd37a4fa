// The errors that prevent the local Host from starting.
import { DiagnosticError, renderDiagnostic, type DiagnosticCatalog, type DiagnosticValues } from "../diagnostics";

export const LOCAL_HOST_DIAGNOSTICS = {
  host_config_unreadable: {
    summary: "Cannot read the Host's configuration",
    detail: "Reading {{file}} as JSON failed: {{reason}}.",
    nextStep: "Correct the file, or pass another file with --config.",
  },
  host_config_invalid: {
    summary: "Invalid Host configuration",
    detail: "{{source}} is not valid at {{violations}}.",
    nextStep: "Correct these settings. docs/guides/local-host.md lists the valid ones.",
  },
  host_template_invalid: {
    summary: "Invalid template in the Host's configuration",
    detail: "The configured {{part}} of {{kind}} {{version}} is not valid at {{violations}}.",
    nextStep: 'Correct the template under "forms", so that it matches the Form definition.',
  },
  host_template_form_unknown: {
    summary: "Unknown Form in the Host's configuration",
    detail: '"forms" has the key {{name}}, which is not the kind or URL of a custom Form.',
    nextStep: "Correct the key, or pass the directory that contains the Form's definition with --forms.",
  },
  host_port_in_use: {
    summary: "Port already in use",
    detail: "Another process is listening on port {{port}}.",
    nextStep: "Stop that process, or {{alternative}}.",
  },
  host_listen_failed: {
    summary: "Cannot listen on the port",
    detail: "Listening on port {{port}} failed: {{reason}}.",
    nextStep: "Allow this process to listen on the port, or {{alternative}}.",
  },
  host_data_unwritable: {
    summary: "Cannot use the Host's data directory",
    detail: "Opening {{dataDir}} failed: {{reason}}.",
    nextStep: "Pass a writable directory with --data.",
  },
  host_data_locked: {
    summary: "Data directory in use",
    detail: "Another Host has locked {{dataDir}}.",
    nextStep: "Stop that Host, or pass another directory with --data.",
  },
  host_data_format_unsupported: {
    summary: "Unsupported data directory format",
    detail: '{{dataDir}} has format "{{version}}", which this release cannot read.',
    nextStep: "Upgrade terraform-provider-takoform, or pass another directory with --data.",
  },
  host_api_mismatch: {
    summary: "Data directory of another protocol",
    detail: "{{dataDir}} was created for {{storedApi}}, so it cannot serve {{requestedApi}}.",
    nextStep: "Omit --api to serve {{storedApi}}, or pass another directory with --data.",
  },
  host_edge_simulation_unsupported: {
    summary: "Edge Forms cannot be simulated on this protocol",
    detail: "--simulate-edge serves the Edge Forms 0.x, which do not exist on {{api}}.",
    nextStep: "Omit --simulate-edge, or pass --api forms.takoform.com/v2 and another directory with --data.",
  },
  host_database_unreadable: {
    summary: "Cannot open the Host's database",
    detail: "Opening {{file}} failed: {{reason}}.",
    nextStep: "Restore the file from a backup, or pass another directory with --data.",
  },
  host_key_missing: {
    summary: "Missing encryption key",
    detail:
      "{{file}} is missing or empty, but the data directory has a database. With a new key, the stored private inputs " +
      "could not be decrypted, and revoked tokens would be valid again.",
    nextStep:
      "Restore the file from a backup. To start without the existing Resources, pass another directory with --data.",
  },
} as const satisfies DiagnosticCatalog;

type Catalog = typeof LOCAL_HOST_DIAGNOSTICS;

export function createSetupError<Code extends keyof Catalog>(
  code: Code,
  values: DiagnosticValues<Catalog[Code]>,
): DiagnosticError {
  return new DiagnosticError(renderDiagnostic(LOCAL_HOST_DIAGNOSTICS, code, values));
}
