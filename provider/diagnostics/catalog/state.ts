// Diagnostics about state, imports and secrets, and about settings that a call needs but does not have.
import type { DiagnosticCatalog } from "../../../src/diagnostics";
import { REPLAN_HINT } from "./host";

export const STATE_DIAGNOSTICS = {
  provider_not_configured: {
    summary: "Provider is not configured",
    detail: "The CLI requested a plan before it configured the provider.",
    nextStep: "Report this as a bug, with the name and version of the CLI.",
  },
  missing_endpoint: {
    summary: "Missing endpoint",
    detail: "No endpoint is configured, so the provider does not know which Host to use.",
    nextStep:
      "Set endpoint in the provider block, or set TAKOFORM_ENDPOINT. To start a local Host, run `takoform host`.",
  },
  missing_space: {
    summary: "Missing Space",
    detail: "No Space is configured, so the provider sent no request for this block.",
    nextStep: "Set space in this block or in the provider block, or set TAKOFORM_SPACE.",
  },
  provider_setting_unknown: {
    summary: "Provider setting is unknown until apply",
    detail: "The provider's {{setting}} depends on a value that is known only after apply.",
    nextStep:
      "For a data source, add depends_on with the resource that supplies the value. Otherwise apply that resource first.",
  },
  invalid_import_id: {
    summary: "Invalid import ID",
    detail: "The import ID is neither a UID nor a Space and a name.",
    nextStep: 'Use the Resource\'s UID, or its Space and name as in "prod/greeting".',
  },
  import_not_found: {
    summary: "Resource to import not found",
    detail: "The Host lists no Resource named {{resource}} for this token.",
    nextStep: "Check the Space and the name. Both are case-sensitive.",
  },
  import_mismatch: {
    summary: "Configuration differs from the imported Resource",
    detail:
      "{{resource}} was imported, and no configuration has been applied to it since. These arguments cannot be changed in place, and they differ from the Resource or are unknown until apply: {{attributes}}. A replacement would destroy the imported Resource.",
    nextStep:
      "Change the configuration to match the Resource, which the takoform_resource data source shows. To replace the Resource instead, run `terraform taint` on it first.",
  },
  duplicate_import: {
    summary: "Imported Resource is already managed",
    detail:
      "Two resources would manage {{resource}}. Each resource would undo the other's changes, and destroying one would destroy both.",
    nextStep: "Import the Resource only once, or use a moved block.",
  },
  duplicate_uid_in_state: {
    summary: "Two resources manage the same Resource",
    detail:
      "Two resources in state manage {{resource}}. Each resource would undo the other's changes, and destroying one would destroy both.",
    nextStep: "Remove one of them with `terraform state rm`, and delete its block.",
  },
  moved_form_undefined: {
    summary: "Form definition is missing for a move",
    detail: "The Form version of {{resource}} has no definition file. The provider needs that file for the Form's URL.",
    nextStep:
      "Restore the definition file for the move. Otherwise run `terraform state rm` on the object and import its UID.",
  },
  form_type_mismatch: {
    summary: "Resource type does not support this Form",
    detail: "The Form of {{resource}} is {{form}}. {{typeName}} supports only these Forms:\n\n{{supportedForms}}",
    nextStep: "Use the resource type of that Form, or takoform_resource.",
  },
  spec_type_mismatch: {
    summary: "Spec does not match the resource type",
    detail:
      "The Form's definition does not allow the value at {{pointers}} in the spec of {{resource}}, so {{typeName}} cannot store it in state.",
    nextStep: "Manage this Resource as a takoform_resource, or correct the definition.",
  },
  drift_type_mismatch: {
    summary: "Changed spec does not match the resource type",
    detail:
      "The spec was changed on the Host. The Form's definition does not allow the value at {{pointers}} in the spec of {{resource}}, so the state of {{typeName}} has null there.",
    nextStep: "To see the value, move the Resource to a takoform_resource, or correct the definition.",
  },
  state_needs_refresh: {
    summary: "State needs a refresh",
    detail:
      "The Form's definition has changed since {{resource}} was last refreshed, so the provider cannot determine whether a replacement is required.",
    nextStep: "Run plan or apply without `-refresh=false`.",
  },
  state_format_too_new: {
    summary: "State is from a later provider release",
    detail:
      "The resource's private state has format {{formatVersion}}. This release reads formats up to {{maxFormatVersion}}.",
    nextStep: "Upgrade the provider.",
  },
  saved_as_tainted: {
    summary: "Resource is saved as tainted",
    detail: "The create did not complete and may still succeed. The next apply would replace the Resource.",
    nextStep: "To resume the create instead, run `terraform untaint` on the resource and apply again.",
  },
  failed_resource_tainted: {
    summary: "Failed Resource is saved as tainted",
    detail: "The Resource still exists on the Host and keeps its name.",
    nextStep:
      "Apply again to replace it. To repair it in place instead, run `terraform untaint` on the resource first.",
  },
  publish_interrupted: {
    summary: "Publishing the source did not finish",
    detail:
      "The timeout expired or Terraform was interrupted while the provider waited for the artifact store or for base_url. Nothing was sent to the Host.",
    nextStep: "Apply again to upload the remaining files.",
  },
  output_differs_from_plan: {
    summary: "Output differs from the plan",
    detail:
      "{{resource}} was updated, and its state is saved. The plan relied on these keys of its output: {{keys}}. The Host has changed or removed them, or returned a secret in them.",
    nextStep: REPLAN_HINT,
  },
  last_operation_failed: {
    summary: "Last Operation failed",
    detail: "The last Operation on {{resource}} failed. {{reason}}",
    nextStep: "Apply again to retry it.",
  },
  waiting_for_private_inputs: {
    summary: "Resource is waiting for its private inputs",
    detail: "The last Operation on {{resource}} cannot continue. {{reason}}",
    nextStep:
      "Apply with the original private_inputs_wo to send them. If the resource is tainted, run `terraform untaint` first.",
  },
  secret_in_response: {
    summary: "Host returned a secret",
    detail:
      "The Host returned the token or a private input in {{subject}}, at {{pointers}}. The provider omits each such value from state, so a reference to it fails.",
    nextStep: "Report this to the Host's operator, and rotate the secret.",
  },
  token_in_response: {
    summary: "Host returned the token",
    detail:
      "The Host returned the token in {{subject}}, in an attribute that cannot be omitted. The provider stored nothing from that response.",
    nextStep: "Report this to the Host's operator, and rotate the token.",
  },
  token_in_remote_spec: {
    summary: "Spec on the Host contains the token",
    detail:
      "On the Host, {{attribute}} of {{resource}} contains the token, so the state omits that value. An update would overwrite it without showing that in the plan.",
    nextStep: "Change the value on the Host, or rotate the token.",
  },
  redacted_value_in_state: {
    summary: "Redacted value in state",
    detail:
      "The state of {{resource}} has a redaction placeholder at {{pointers}}. Version 0.1.0 of the provider stored it in place of a secret.",
    nextStep: "Run plan or apply without `-refresh=false`. The refresh removes the placeholder.",
  },
  state_protocol_mismatch: {
    summary: "Resource belongs to another protocol",
    detail:
      "{{resource}} is managed through {{stateProtocol}}, but the provider is using {{hostProtocol}} on {{origin}}. The provider sent no request for this Resource and kept it in the state.",
    nextStep:
      'Use the Host that has this Resource, with api = "{{stateApi}}". To move to {{hostProtocol}}, run `terraform state rm` for this resource, and then create or import it there.',
  },
  state_principal_mismatch: {
    summary: "Resource belongs to another Principal",
    detail:
      "{{resource}} belongs to the Principal {{space}}, but the token belongs to {{principal}}. The provider sent no request for this Resource and kept it in the state.",
    nextStep: "Use a token of the Principal {{space}}. `takoform whoami` shows the Principal of a token.",
  },
  target_unreachable: {
    summary: "Live state is not available",
    detail:
      "The Host returned HTTP {{status}} when asked for the live state of {{resource}}. This run uses the Host's record instead, whose observedAt is {{observedAt}}.",
    nextStep: "Plan again later to see the live state. You can still change or destroy the Resource.",
  },
  entity_vanished: {
    summary: "Managed entity no longer exists",
    detail: "The Host has a record of {{resource}}, but reports that the entity behind it no longer exists.",
    nextStep: "Apply this plan to create the entity again. Its outputs may change.",
  },
  entity_vanished_not_repaired: {
    summary: "Managed entity no longer exists and is not created again",
    detail:
      "The Host has a record of {{resource}}, but reports that the entity behind it no longer exists. The Resource holds data or is protected, so the provider does not create it again by itself. The state keeps its last output.",
    nextStep:
      "Ask the Host's operator to restore it. To start again with no data, set {{protectionAttribute}} = false and apply with -replace. Changing an argument may also create an empty entity.",
  },
} as const satisfies DiagnosticCatalog;
