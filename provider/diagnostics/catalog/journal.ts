// Diagnostics about creates of previous runs.
import type { DiagnosticCatalog } from "../../../src/diagnostics";
import { REPLAN_HINT } from "./host";

const PREVIOUS_CREATES = "No request was sent, because a previous run sent the same request:\n\n{{creates}}";
const FORGET_STEP =
  "Or, to leave the Resource on the Host and create a new one, run this command in the root module:\n\n  {{forgetCommand}}";
const IMPORT_OR_FORGET_STEP =
  `Import each UID at the address that it belongs to:\n\n{{importBlocks}}\n\n${FORGET_STEP}` as const;
const DISMISS_WARNING_STEP = "To dismiss this warning and leave the Resource on the Host, run `{{forgetCommand}} KEY`.";

export const JOURNAL_DIAGNOSTICS = {
  create_outcome_unknown: {
    summary: "Result of the create is unknown",
    detail: "The Host may or may not have accepted the request.\n\n{{cause}}",
    nextStep:
      "Apply again. The journal has recorded the request, so the next run finishes it without creating a duplicate. To remove the journal entry instead, run `{{forgetCommand}}`.",
  },
  create_private_inputs_changed: {
    summary: "Unfinished create has different private inputs",
    detail:
      "The Host may or may not have accepted the original request. It shows no Resource with that name.\n\n{{cause}}",
    nextStep:
      "If you have deleted that Resource, remove the journal entry with `{{forgetCommand}}`. Otherwise, apply again with the private inputs of the original request.",
  },
  create_ownership_unknown: {
    summary: "Existing Resource may be from an unfinished create",
    detail:
      "The Host may or may not have accepted the request. The Resource with UID {{uid}} has the name {{name}}, but a matching name does not prove that this request created it.\n\n{{cause}}",
    nextStep:
      "Apply again with the same token and private inputs. Or, if that Resource is this resource, import it:\n\n{{importBlock}}\n\nTo remove the journal entry, run `{{forgetCommand}}`.",
  },
  create_may_be_in_state: {
    summary: "Previous create may already be in the state",
    detail: `${PREVIOUS_CREATES}\n\nThe provider cannot verify whether the result was saved in the Terraform state.`,
    nextStep:
      "To check the state, run this command in the root module. The next apply then resumes each create that is not in the state.\n\n  {{resumeCommand}}\n\nIf you removed the Resource from the state on purpose and want a new one, run:\n\n  {{forgetCommand}}",
  },
  create_may_belong_to_other_state: {
    summary: "Previous create may belong to another state",
    detail: `${PREVIOUS_CREATES}\n\nThe provider cannot determine whether that run used this state.`,
    nextStep: `If it used this state, run this command in the root module, and apply again:\n\n  {{resumeCommand}}\n\nIf it used another state, apply that configuration first. ${FORGET_STEP}`,
  },
  created_resource_not_visible: {
    summary: "Resource of a previous create is not visible",
    detail: `${PREVIOUS_CREATES}\n\nThe Host now returns 404 for that Resource. It also does so for a token with less access.`,
    nextStep:
      "Check the token. If you are sure that the Resource was deleted, run this command in the root module:\n\n  {{forgetCommand}}",
  },
  ambiguous_create: {
    summary: "Previous creates cannot be matched to addresses",
    detail: `${PREVIOUS_CREATES}\n\nSeveral resources have identical arguments, and Terraform does not send resource addresses to providers. The provider cannot match each UID to its address. A wrong match would make existing references point to another Resource.`,
    nextStep: IMPORT_OR_FORGET_STEP,
  },
  create_used_other_endpoint: {
    summary: "Previous create used another endpoint",
    detail: `${PREVIOUS_CREATES}\n\nThat run connected to this Host through another endpoint.`,
    nextStep: IMPORT_OR_FORGET_STEP,
  },
  created_resource_changed: {
    summary: "Resource of a previous create was changed",
    detail: `${PREVIOUS_CREATES}\n\nAnother client has changed the Resource since then, and may be managing it.`,
    nextStep: IMPORT_OR_FORGET_STEP,
  },
  create_inputs_unverifiable: {
    summary: "Private inputs of a previous create cannot be verified",
    detail: `${PREVIOUS_CREATES}\n\nThe Host can no longer verify that the Resource has the private inputs of this resource.`,
    nextStep: IMPORT_OR_FORGET_STEP,
  },
  recovery_blocked: {
    summary: "Create blocked by a previous create",
    detail: "No request was sent. This run has already reported an error for an identical request.",
    nextStep: "Follow the instructions in that error.",
  },
  journal_unwritable: {
    summary: "Journal entry cannot be claimed",
    detail:
      "No request was sent. A previous run sent the same request, but the provider cannot claim its journal entry in {{directory}} ({{errorCode}}).",
    nextStep: "Make that directory writable, and apply again.",
  },
  resumed_elsewhere: {
    summary: "Another run resumed the create",
    detail:
      "While this run was suspended, another run resumed the create. That run now manages the Resource with UID {{uid}}.",
    nextStep: REPLAN_HINT,
  },
  orphaned_create: {
    summary: "Unfinished create",
    detail: "A previous run may have ended before it saved these Resources in the state:\n\n{{creates}}",
    nextStep: `Apply the same configuration to finish each create without a duplicate. If the request has changed since then, for example because a random_id was not saved, import the Resource or delete it on the Host. ${DISMISS_WARNING_STEP}`,
  },
  orphaned_create_in_other_state: {
    summary: "Unfinished create of another state",
    detail:
      "A previous run may have ended before it saved these Resources. They appear to belong to another state:\n\n{{creates}}",
    nextStep: `Apply the configuration of that state to finish each create. ${DISMISS_WARNING_STEP}`,
  },
  journal_entry_unreadable: {
    summary: "Journal entry cannot be read",
    detail:
      "{{path}} is corrupt, or a later version of the provider wrote it. It may record a create that is not in any state.",
    nextStep: "Look for that Resource on the Host with `takoform list`. Then delete the file.",
  },
  journal_write_failed: {
    summary: "Journal cannot be written",
    detail:
      "Writing to {{directory}} failed with {{errorCode}}. If an apply is killed, the next run cannot resume its creates, and duplicates each Resource that uses name_prefix.",
    nextStep: "Set journal_dir (TAKOFORM_JOURNAL_DIR) to a writable directory.",
  },
  private_inputs_unverified: {
    summary: "Private inputs were not verified",
    detail: "A previous run created {{name}}. The Host can no longer compare its private inputs with the current ones.",
    nextStep: "If the private inputs have changed, increase private_inputs_wo_version.",
  },
} as const satisfies DiagnosticCatalog;
