// Diagnostics about creates, updates and deletes that did not complete.
import type { DiagnosticCatalog } from "../../../src/diagnostics";
import { REPLAN_HINT } from "./host";

const NAME_IS_NO_PROOF = "A matching name does not prove that it is this resource, so the provider did not change it.";
const REPLACEMENT_HINT =
  'If the plan showed "+/-" for this resource, the name belongs to the Resource that it replaces. Do not import that Resource: use name_prefix instead of name. The "+/-" order comes from create_before_destroy. A resource also inherits that setting from each resource that depends on it, for example a data store from a Worker version that binds it.';
const IMPORT_HINT =
  "Otherwise, choose another name. Or, if the existing Resource is this resource and no other state manages it, import it:\n\n{{importBlock}}";

export const LIFECYCLE_DIAGNOSTICS = {
  timeout: {
    summary: "Timed out",
    detail: "The {{verb}} did not finish within its timeout.",
    nextStep: 'To wait longer, increase timeouts.{{verb}}, as in timeouts { {{verb}} = "1h" }.',
  },
  interrupted: {
    summary: "Interrupted",
    detail: "The {{verb}} was interrupted before it finished.",
    nextStep: "Run the command again.",
  },
  operation_failed: {
    summary: "Operation failed",
    detail: "{{reason}}",
    nextStep: "Correct the cause of the failure, and apply again.",
  },
  inputs_needed: {
    summary: "Operation is waiting for private inputs",
    detail: "{{reason}}",
    nextStep: "Set private_inputs_wo to the original values, and apply again.",
  },
  inputs_needed_before_delete: {
    summary: "Delete blocked by an Operation that needs private inputs",
    detail: "{{reason}}\n\nTerraform does not pass private inputs to a delete.",
    nextStep:
      "If the resource is tainted, run `terraform untaint`. Apply with the original private_inputs_wo, then destroy.",
  },
  status_not_understood: {
    summary: "Unsupported Operation status",
    detail:
      'Operation {{operationId}} has unsupported status {{status}} (effect {{effect}}). Expected "succeeded" with effect "complete".',
    nextStep:
      "Check the Resource with `takoform show`. Upgrade the provider, or report the status to the Host's operator.",
  },
  phase_not_understood: {
    summary: "Unsupported Resource phase",
    detail: "The Resource has phase {{phase}}, which this version of the provider does not support.",
    nextStep: "Try again, or upgrade the provider.",
  },
  operation_expired: {
    summary: "Operation expired",
    detail: "The Host no longer has Operation {{operationId}}, so its result is unknown.",
    nextStep: "Create a new plan. It reads the Resource's current state from the Host.",
  },
  unfinished: {
    summary: "Operation has not finished",
    detail:
      "Operation {{operationId}} still had status {{status}} when the provider stopped waiting.\n\n{{operationError}}\n\n{{cause}}",
    nextStep: "The Operation continues on the Host. To see its progress, run `takoform show` for the Resource.",
  },
  name_not_released: {
    summary: "Name belongs to a Resource that is being deleted",
    detail:
      "The provider was waiting for the name. It belongs to the Resource with UID {{uid}} until that Resource is deleted.\n\n{{cause}}",
    nextStep: "Apply again after the delete has finished.",
  },
  not_ready: {
    summary: "Resource is not ready",
    detail: "No observation of the Resource's current generation satisfies wait_for at {{pointers}}.\n\n{{cause}}",
    nextStep: "Run `takoform show` for the Resource, and compare its observed values with wait_for.",
  },
  changed_elsewhere: {
    summary: "Resource was changed by another client",
    detail: "Another client changed the Resource, which is now at generation {{generation}} (generation_conflict).",
    nextStep: REPLAN_HINT,
  },
  absence_unproven: {
    summary: "Cannot confirm that the Resource was deleted",
    detail:
      "The Host returned 404 not_found. It also does so for a wrong token, a token with less access, or a wrong endpoint. The provider found no other evidence of a delete, so the Resource stays in the state.\n\nEndpoint of the last successful read: {{recordedHost}}",
    nextStep:
      "Check the token and the endpoint. If you are sure that the Resource no longer exists, remove it with `terraform state rm`.",
  },
  name_taken: {
    summary: "Existing Resource has the name",
    detail: `The name belongs to the Resource with UID {{uid}}, of Form {{form}}. ${NAME_IS_NO_PROOF}`,
    nextStep: `${REPLACEMENT_HINT}\n\n${IMPORT_HINT}`,
  },
  name_taken_by_previous_run: {
    summary: "Resource of a previous run has the name",
    detail: `The name belongs to the Resource with UID {{uid}}, of Form {{form}}. The journal shows that a previous run created it. ${NAME_IS_NO_PROOF}`,
    nextStep: `${REPLACEMENT_HINT}\n\n${IMPORT_HINT}`,
  },
  name_taken_by_hidden_resource: {
    summary: "Unreadable Resource has the name",
    detail: "The name belongs to a Resource that this token cannot read.",
    nextStep: `${REPLACEMENT_HINT}\n\nOtherwise, choose another name.`,
  },
  name_taken_by_other_kind: {
    summary: "Resource of another kind has the name",
    detail:
      "The name belongs to {{existingResource}} (UID {{uid}}). A name must be unique across all kinds in its Space.",
    nextStep: "Choose another name.",
  },
  outcome_unknown: {
    summary: "Result of the request is unknown",
    detail: "The Host may or may not have accepted the request. The state is unchanged.\n\n{{cause}}",
    nextStep: "Create a new plan. It reads the Resource and shows the remaining changes.",
  },
  resource_absent: {
    summary: "Resource no longer exists",
    detail:
      "The Host returns 404 for {{resource}} on every attempt, and its name is free or belongs to another Resource. The provider removes it from the state. A new Resource will not have its data.",
    nextStep: "If nobody deleted the Resource, do not apply. Contact the Host's operator.",
  },
  number_too_precise: {
    summary: "Number may be too precise for the Host",
    detail:
      "The value of {{attribute}} has more digits than a double can represent, and some Hosts reject such a number.",
    nextStep: 'Round it, for example with tonumber(format("%.15g", …)), or make it a string.',
  },
  text_rejected_by_host: {
    summary: "Text may be rejected by the Host",
    detail: 'The value of {{attribute}} contains ":undefined", which some Hosts reject.',
    nextStep: "Change the value so that it does not contain that text.",
  },
} as const satisfies DiagnosticCatalog;
