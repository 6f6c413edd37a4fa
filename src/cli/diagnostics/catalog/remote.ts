// Diagnostics of the commands that connect to a Host: list, show, interfaces and adopt.
import type { DiagnosticCatalog } from "../../../diagnostics";

const CONNECTION_FILE_NEXT_STEP =
  "Set --connection to the file that `takoform host` writes. Its default path is .takoform-host/connection.json.";

export const REMOTE_DIAGNOSTICS = {
  host_not_specified: {
    summary: "No Host specified",
    detail: "TAKOFORM_ENDPOINT is not set, and the --connection option is missing.",
    nextStep: "Set TAKOFORM_ENDPOINT, or set --connection to the connection.json of a local Host.",
  },
  connection_file_unreadable: {
    summary: "Cannot read the connection file",
    detail: "Reading {{file}} failed with {{errorCode}}.",
    nextStep: CONNECTION_FILE_NEXT_STEP,
  },
  invalid_connection_file: {
    summary: "Invalid connection file",
    detail: "{{file}} is not a JSON object with the strings endpoint, space, token and caFile.",
    nextStep: CONNECTION_FILE_NEXT_STEP,
  },
  space_not_specified: {
    summary: "No Space specified",
    detail: "`takoform interfaces` lists the Interfaces of one Space, and no Space is set.",
    nextStep: "Pass --space, or set TAKOFORM_SPACE.",
  },
  invalid_space_option: {
    summary: "Invalid Space name",
    detail: '{{space}} is not a valid Space name. A name contains only letters, digits, ".", "_" and "-".',
    nextStep: "Correct --space or TAKOFORM_SPACE.",
  },
  unknown_form_option: {
    summary: "Unknown Form in --form",
    detail: "No Form definition has the kind or the resource type {{form}}.",
    nextStep: "Set --form to the URL of a Form, or to one of these kinds: {{kinds}}.",
  },
  invalid_show_argument: {
    summary: "Invalid Resource identifier",
    detail: "{{target}} is not a valid name, UID or SPACE/NAME.",
    nextStep: "Pass a name or a UID from the output of `takoform list`.",
  },
  show_target_ambiguous: {
    summary: "Ambiguous Resource identifier",
    detail: "{{target}} matches more than one Resource.",
    nextStep: "Pass one of these instead: {{candidates}}.",
  },
  show_target_not_found: {
    summary: "No matching Resource",
    detail: "No Resource matches {{target}}, or the token does not have access to it.",
    nextStep: "Run `takoform list` to see the Resources that exist. To search another Space, pass --space.",
  },
  watch_request_failed: {
    summary: "Request failed during --watch",
    detail: "{{reason}}",
    nextStep: "The command retries until the Host responds. Press Ctrl-C to stop it.",
  },
  live_state_unavailable: {
    summary: "Live state is unavailable",
    detail:
      "The Host could not read the live state of {{resource}}, so the output is the state that it last recorded. {{reason}}",
    nextStep: "Run the command again later. If the error persists, contact the Host's operator.",
  },
  interface_not_listed: {
    summary: "Interface omitted from the list",
    detail: "The command could not resolve {{interface}}. {{reason}}",
    nextStep: "If you need this Interface, check its Resource with `takoform show`.",
  },
  output_file_exists: {
    summary: "Output file already exists",
    detail: "{{file}} already exists, and the command did not modify it.",
    nextStep: "Set --out to the path of a new file.",
  },
  output_directory_not_found: {
    summary: "Output directory not found",
    detail: "The directory {{directory}} does not exist.",
    nextStep: "Create the directory, or correct --out.",
  },
  required_provider_missing: {
    summary: "Provider missing from required_providers",
    detail: "The module in {{directory}} has a required_providers block without an entry for takoform.",
    nextStep: 'Add this line to that block:\n\n  takoform = { source = "{{address}}" }',
  },
} as const satisfies DiagnosticCatalog;
