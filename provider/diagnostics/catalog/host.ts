// One entry for each error code of a Host. `{{reason}}` is the only placeholder: it describes the Host's response.
import type { DiagnosticCatalog } from "../../../src/diagnostics";

export const REPLAN_HINT = "Create a new plan, review what changed, and apply it.";
const SPACE_DEFINITION_HINT =
  "Each Host defines its own Spaces. On the production Host, Takoserver, the only Space is the ID of your organization.";
export const RETRY_LATER_HINT = "Try again later. If the error continues, contact the Host's operator.";

const ACCESS_NEXT_STEP = `Check that the token has access to this Space. A read-only token can plan, but cannot apply a change. If the Host requires a header, set it in headers (TAKOFORM_HEADERS). ${SPACE_DEFINITION_HINT}`;
const ALTERED_REQUEST_NEXT_STEP =
  "Check whether a proxy changes the requests. If none does, report the error to the Host's operator.";

export const HOST_DIAGNOSTICS = {
  invalid_request: {
    summary: "Invalid request",
    detail: "{{reason}}",
    nextStep: "Check the names and values of the arguments.",
  },
  invalid_argument: {
    summary: "Invalid Interface request",
    detail: "{{reason}}",
    nextStep:
      "Check the Interface's name, version and Resource. In a Space with many Resources, some Hosts require the Resource's kind and name (resource_kind and resource_name in a data source).",
  },
  unauthenticated: {
    summary: "Authentication failed",
    detail: "{{reason}}",
    nextStep:
      "Check token (TAKOFORM_TOKEN) or token_file (TAKOFORM_TOKEN_FILE). The token may be wrong, expired or issued for another Host. If it is the token that `takoform login` saved, run that command again.",
  },
  forbidden: { summary: "Access forbidden", detail: "{{reason}}", nextStep: ACCESS_NEXT_STEP },
  permission_denied: { summary: "Permission denied", detail: "{{reason}}", nextStep: ACCESS_NEXT_STEP },
  policy_denied: { summary: "Request denied by a policy", detail: "{{reason}}", nextStep: ACCESS_NEXT_STEP },
  not_found: {
    summary: "Not found on the Host",
    detail: "{{reason}}",
    nextStep: "Check the UID. Check that the endpoint and the token are those of the Resource's owner.",
  },
  gone: {
    summary: "Resource was deleted",
    detail: "{{reason}}",
    nextStep: `Check the UID. If Terraform manages the Resource, its plan is out of date. ${REPLAN_HINT}`,
  },
  capability_unavailable: {
    summary: "Optional feature not available",
    detail: "{{reason}}",
    nextStep: "Use a Host that has this feature. The takoform_host data source lists the features of a Host.",
  },
  method_not_allowed: { summary: "HTTP method not allowed", detail: "{{reason}}", nextStep: ALTERED_REQUEST_NEXT_STEP },
  unsupported_media_type: {
    summary: "Content-Type not supported",
    detail: "{{reason}}",
    nextStep: ALTERED_REQUEST_NEXT_STEP,
  },
  expected_generation_required: {
    summary: "Takoform-Expected-Generation header is missing",
    detail: "{{reason}}",
    nextStep: ALTERED_REQUEST_NEXT_STEP,
  },
  name_conflict: {
    summary: "Name already in use",
    detail: "{{reason}}",
    nextStep: "Choose another name, or use name_prefix instead of name.",
  },
  generation_conflict: {
    summary: "Resource changed after the plan",
    detail: "{{reason}}",
    nextStep: REPLAN_HINT,
  },
  resource_busy: {
    summary: "Another Operation is running",
    detail: "{{reason}}",
    nextStep: "Try again after that Operation has finished, or increase the resource's timeouts.",
  },
  operation_terminal: {
    summary: "Operation has already finished",
    detail: "{{reason}}",
    nextStep: REPLAN_HINT,
  },
  idempotency_conflict: {
    summary: "Request differs from its first attempt",
    detail:
      "{{reason}}\n\nThe Host received the same idempotency key with different content, most likely with different private inputs.",
    nextStep: "Apply again with the original private_inputs_wo.",
  },
  offering_changed: {
    summary: "Offering's terms have changed",
    detail: "{{reason}}",
    nextStep: "Read the takoform_offerings data source, and set offering.revision to the revision that you accept.",
  },
  dependency_conflict: {
    summary: "Another Resource blocks the change",
    detail: "{{reason}}",
    nextStep: "To find that Resource, run `takoform show`. It lists the references from and to a Resource.",
  },
  private_inputs_conflict: {
    summary: "Private inputs differ from the originals",
    detail: "{{reason}}\n\nThe waiting Operation accepts only the private inputs that it started with.",
    nextStep: "Apply with the original private_inputs_wo. Rotate the values in a later apply.",
  },
  private_inputs_unverifiable: {
    summary: "Private inputs cannot be verified",
    detail: "{{reason}}\n\nThe Host can no longer compare the private inputs with the originals.",
    nextStep: "Wait until the Operation fails, or ask the Host's operator to end it. Then apply again.",
  },
  cursor_expired: {
    summary: "List cursor expired",
    detail: "{{reason}}\n\nThe cursor expired on every attempt to read the list.",
    nextStep: "Use a filter to shorten the list, or try again.",
  },
  request_too_large: {
    summary: "Request too large",
    detail: "{{reason}}",
    nextStep: "Make the spec smaller. The limit is limits.max_request_bytes of the takoform_host data source.",
  },
  unsupported_form: {
    summary: "Form not supported by the Host",
    detail: "{{reason}}",
    nextStep:
      "Check the Form's URL. Letter case and a trailing slash are significant. Check that the Host implements that version of the Form.",
  },
  invalid_spec: {
    summary: "Spec rejected by the Host",
    detail: "{{reason}}",
    nextStep:
      "Compare the spec and the private inputs with the Form. To change an immutable field, list it in replace_on_change.",
  },
  capability_required: {
    summary: "Private inputs not supported",
    detail: "{{reason}}\n\nThis Host does not accept private inputs for this Form.",
    nextStep: "Remove private_inputs_wo, or ask the Host's operator to enable private inputs.",
  },
  rate_limited: {
    summary: "Rate limit exceeded",
    detail: "{{reason}}",
    nextStep: "Try again later. With Terraform or OpenTofu, you can also lower -parallelism.",
  },
  temporarily_unavailable: {
    summary: "Host temporarily unavailable",
    detail: "{{reason}}",
    nextStep: RETRY_LATER_HINT,
  },
  backend_unavailable: { summary: "Host's backend unavailable", detail: "{{reason}}", nextStep: RETRY_LATER_HINT },
  internal_error: { summary: "Internal error on the Host", detail: "{{reason}}", nextStep: RETRY_LATER_HINT },
  // The fallback for a code that has no entry.
  host_error: {
    summary: "Request rejected by the Host",
    detail: "{{reason}}",
    nextStep: "Report the Host's error code to the Host's operator.",
  },
  reference_not_found: {
    summary: "Referenced item not found",
    detail: "{{reason}}",
    nextStep:
      "Check each UID in the spec, the id in offering, and allowance_id. The token must be able to read each of them.",
  },
  allowance_exhausted: {
    summary: "Allowance has too little credit",
    detail: "{{reason}}",
    nextStep:
      "Add funds to the Allowance on the Host, or set allowance_id to another one. The takoform_allowance data source shows the available amount.",
  },
  allowance_state_conflict: {
    summary: "Allowance is not active",
    detail: "{{reason}}",
    nextStep: "Add funds to the Allowance on the Host, or set allowance_id to an active one. Then apply again.",
  },
  payment_required: {
    summary: "Payment required",
    detail: "{{reason}}",
    nextStep: "Complete the payment on the Host, and apply again. The provider never opens or funds an Allowance.",
  },
  payment_failed: {
    summary: "Payment failed",
    detail: "{{reason}}",
    nextStep: "Check the account's payment method and plan on the Host, and apply again.",
  },
  host_problem: {
    summary: "Host rejected the request",
    detail: "{{reason}}",
    nextStep:
      "This problem type is the Host's own, such as a quota. Read the Host's documentation for it, correct the cause, and try again.",
  },
} as const satisfies DiagnosticCatalog;
