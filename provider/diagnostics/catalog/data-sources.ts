// Diagnostics about data sources and Interfaces.
import type { DiagnosticCatalog } from "../../../src/diagnostics";

const READ_TIMEOUT_HINT = 'To make a data source wait, set timeouts { read = "1m" }.';

export const DATA_SOURCES_DIAGNOSTICS = {
  invalid_resource_selector: {
    summary: "Invalid Resource selector",
    detail: "The arguments do not select exactly one Resource.",
    nextStep: "Set either uid alone, or name with an optional space.",
  },
  resource_name_not_found: {
    summary: "No Resource has this name",
    detail: "The Host has no Resource {{resource}} that this token can read.",
    nextStep: "Check name and space. If the same run creates the Resource, add depends_on to this data source.",
  },
  incomplete_interface_selector: {
    summary: "Incomplete Interface selector",
    detail: "{{attribute}} is not set. resource_kind and resource_name select a Resource only together.",
    nextStep: "Set both resource_kind and resource_name, or neither.",
  },
  interface_skipped: {
    summary: "Interface skipped",
    detail: "The list omits {{interface}}. {{reason}}",
    nextStep:
      "To see how to correct it, read that Interface with the takoform_interface data source. The other Interfaces in the list are not affected.",
  },
  interface_no_space: {
    summary: "No Space for the Interface read",
    detail: "{{reason}}",
    nextStep: "Set space (TAKOFORM_SPACE). On Takoform v1 it is the Principal's id, which `takoform whoami` prints.",
  },
  interface_invalid_selector: {
    summary: "Invalid Interface selector",
    detail: "{{reason}}",
    nextStep: "Correct the Interface's name or URL. Specify its version separately.",
  },
  interface_not_found: {
    summary: "Interface not found",
    detail: "{{reason}}",
    nextStep: `Check the Interface's name, version and Resource, and the Space.\n\nIf the same Terraform run creates the Resource, add depends_on to the data source or its module. Otherwise Terraform reads a known name during the plan, before the Resource exists. ${READ_TIMEOUT_HINT}`,
  },
  interface_not_observed: {
    summary: "Interface's Resource not observed yet",
    detail: "{{reason}}",
    nextStep: `Try again after the Host has observed the Resource. ${READ_TIMEOUT_HINT}`,
  },
  interface_missing_output: {
    summary: "Output for the Interface is missing",
    detail: "{{reason}}",
    nextStep: `If the Resource gets that output later, try again then. ${READ_TIMEOUT_HINT}`,
  },
  interface_ambiguous_version: {
    summary: "Several Interface versions match",
    detail: "{{reason}}",
    nextStep: "Specify the version (version in a data source).",
  },
  interface_ambiguous_url: {
    summary: "Several Interfaces have this short name",
    detail: "{{reason}}",
    nextStep: "Set name to the Interface's exact URL, or specify the Resource's kind and name.",
  },
  interface_ambiguous_resource: {
    summary: "Several Resources expose the Interface",
    detail: "{{reason}}",
    nextStep: "Specify the Resource's kind and name (resource_kind and resource_name in a data source).",
  },
  interface_invalid_declaration: {
    summary: "Invalid Interface declaration",
    detail: "{{reason}}\n\nNo data from the declaration was used.",
    nextStep: "Report the error to the Host's operator or to the Form's author.",
  },
  interface_unknown_form: {
    summary: "No Form definition declares the Interface",
    detail: "{{reason}}",
    nextStep:
      "Check the Interface's name, version and Resource. If the Form is custom or new, put its definition in takoform-forms/.",
  },
  interface_not_provided: {
    summary: "No Form on the Host provides the Interface",
    detail: "{{reason}}",
    nextStep:
      "Check the Interface's name and version, and the Resource's kind. If a custom Form's definition declares the Interface, put that definition in takoform-forms/.",
  },
  interface_url_unsupported: {
    summary: "Interface URL requires Takoform v1",
    detail: "{{reason}}",
    nextStep:
      'If the Host offers Takoform v1, set api = "takoform.com/v1" (TAKOFORM_API). Otherwise use a name such as "http.request".',
  },
  interface_entity_absent: {
    summary: "Interface's entity does not exist",
    detail: "{{reason}}",
    nextStep: `Ask the Resource's owner to repair it with terraform apply. ${READ_TIMEOUT_HINT}`,
  },
  interface_needs_host: {
    summary: "Interface requires Host support",
    detail: "{{reason}}",
    nextStep:
      "Use a Host that serves Interfaces, or read the Resource's output with the takoform_resource data source or `takoform show`.",
  },
} as const satisfies DiagnosticCatalog;
