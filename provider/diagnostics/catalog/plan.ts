// Diagnostics about the checks that run when a resource is validated or planned.
import type { DiagnosticCatalog } from "../../../src/diagnostics";

export const PLAN_DIAGNOSTICS = {
  invalid_spec_value: {
    summary: "Invalid value in spec",
    detail: "{{attribute}} {{reason}}.{{hint}}",
    nextStep: "Correct the value.",
  },
  invalid_private_inputs: {
    summary: "Invalid private inputs",
    detail: "{{reason}}{{hint}}",
    nextStep: "Correct private_inputs_wo.",
  },
  undefined_form_version: {
    summary: "Form version has no definition",
    detail: "{{typeName}} has no definition of {{form}}. It has the versions {{versions}}.",
    nextStep:
      "Set form_version to one of those versions. To create or update a Resource of another version, add its Form definition file to takoform-forms/.",
  },
  private_inputs_not_sent: {
    summary: "New private inputs would not be sent",
    detail: "The plan adds {{names}} to {{attribute}}, but the update would not send their values.",
    nextStep: "Set every value in private_inputs_wo, and set or increase private_inputs_wo_version.",
  },
  conflicting_source_arguments: {
    summary: "Conflicting source arguments",
    detail: "Both source and {{attribute}} are set. The provider computes {{attribute}} from source.",
    nextStep: "Remove one of the two arguments.",
  },
  missing_source_argument: {
    summary: "Missing source argument",
    detail: "Neither source nor {{attribute}} is set, so the Resource has no files.",
    nextStep:
      'Set source = { directory = "..." }. For a manifest that is already published, set {{attribute}} instead.',
  },
  source_not_supported: {
    summary: "Form version does not support source",
    detail: 'The definition of {{kind}} {{version}} has no "artifact" member.',
    nextStep: 'Add "artifact" to the definition file, or remove source.',
  },
  invalid_space_name: {
    summary: "Invalid Space",
    detail: "The Space is not a valid Space name in Host API v2, so it cannot contain Resources. {{reason}}",
    nextStep: "Set a valid space in this block or in the provider block, or set TAKOFORM_SPACE.",
  },
  space_access_denied: {
    summary: "Token is not authorized for the Space",
    detail:
      "The Host returned 403 forbidden for the Space {{space}}. Spaces in which this token can list Resources include: {{visibleSpaces}}.",
    nextStep:
      "Set space in this block or in the provider block, or set TAKOFORM_SPACE. Each Host defines its own Spaces. On the production Host, Takoserver, the only Space is the ID of your organization.",
  },
  create_not_supported: {
    summary: "Host cannot create Resources of this Form",
    detail: "{{origin}} does not support creating Resources of {{form}}.",
    nextStep:
      "Check the Form's URL, in which letter case and a trailing slash are significant. Check that this Host implements that version and has not withdrawn it.",
  },
  update_not_supported: {
    summary: "Host cannot update Resources of this Form",
    detail: "The operations that the Host supports for {{form}} do not include update.",
    nextStep: 'Undo the change. To replace the Resource on every change instead, set replace_on_change = [""].',
  },
  private_inputs_not_supported: {
    summary: "Host does not accept private inputs",
    detail:
      "The Host does not accept private inputs for {{form}}. It would reject the request with capability_required.",
    nextStep: "Remove private_inputs_wo, or ask the Host's operator to enable private inputs.",
  },
  offerings_not_supported: {
    summary: "Host does not support Offerings",
    detail: "The offering argument is set, but the Host does not have the offerings capability.",
    nextStep: "Remove offering.",
  },
  no_offering_available: {
    summary: "No Offering is available",
    detail: "The Host requires an Offering, but lists none for {{form}} in the Space {{space}}.",
    nextStep: "Check the Space, or ask the Host's operator.",
  },
  offering_required: {
    summary: "Offering is required",
    detail: "The Host requires an Offering for {{form}}, and offering is not set.",
    nextStep: "Read the terms in the takoform_offerings data source. Then set offering to one of these:\n\n{{choices}}",
  },
  offering_not_found: {
    summary: "Offering not found",
    detail: "The Host lists no Offering with the id {{id}} for {{form}}.",
    nextStep: "Read the terms in the takoform_offerings data source. Then set offering to one of these:\n\n{{choices}}",
  },
  offering_revision_outdated: {
    summary: "Offering revision is not current",
    detail:
      "Revision {{revision}} is not the current revision of the Offering {{id}}. The Host would reject the request with offering_changed.",
    nextStep: "Read the terms in the takoform_offerings data source. Then set offering to one of these:\n\n{{choices}}",
  },
  planned_request_too_large: {
    summary: "Planned request is too large",
    detail:
      "The request would be {{byteLength}} bytes of UTF-8, and the Host's maxRequestBytes is {{maxRequestBytes}}. The Host would reject it with request_too_large.",
    nextStep: "Make the spec smaller.",
  },
  preview_rejected: {
    summary: "Host would reject this change",
    detail: "The Host's preview of the {{action}} returned {{errorCode}}: {{message}}",
    nextStep: "{{remediation}}",
  },
  preview_warning: {
    summary: "Host may reject this change",
    detail: "The Host's preview of the {{action}} returned {{errorCode}}: {{message}}",
    nextStep: "Check that another change in this plan resolves that error. Otherwise the apply fails.",
  },
  preview_without_reason: {
    summary: "Host may reject this change without a reason",
    detail: "The Host's preview reported that the {{action}} is not valid, but listed no errors. The apply may fail.",
    nextStep: "Compare the spec with the Form, or ask the Host's operator for the reason.",
  },
  duplicate_name: {
    summary: "Two resources have the same name",
    detail:
      "This resource is named {{name}}, and the configuration also has {{existingResource}}. A name must be unique in its Space across all kinds.",
    nextStep: "Rename the new resource.",
  },
  ambiguous_map_key: {
    summary: "Ambiguous map key",
    detail:
      "{{attribute}} matches several keys of {{resource}} on the Host after Unicode NFC normalization. Terraform cannot distinguish those keys, so the update could change the wrong one.",
    nextStep: "Undo the change, or remove one of the keys on the Host.",
  },
  deletion_protected: {
    summary: "Resource is protected from deletion",
    detail: "{{resource}} has {{protectionAttribute}} enabled, so the provider did not send the delete.",
    nextStep:
      "If you renamed its block or key, add a moved block. To delete it, first apply {{protectionAttribute}} = false with no other change.\n\nA tainted or deposed object cannot be updated that way. To keep a tainted object, run `terraform untaint`. To delete a tainted or deposed object, set:\n\n  TAKOFORM_ALLOW_DELETE={{uid}}",
  },
  replacement_protected: {
    summary: "Resource is protected from replacement",
    detail:
      "These arguments cannot be changed in place: {{attributes}}. The change would delete {{resource}} and create a new Resource, but {{protectionAttribute}} is enabled.",
    nextStep:
      "Undo the change. To replace the Resource, first apply {{protectionAttribute}} = false with no other change.",
  },
  forced_replacement_protected: {
    summary: "Resource is protected from forced replacement",
    detail:
      "-replace or replace_triggered_by would delete the Resource with UID {{uid}}, but {{protectionAttribute}} is enabled.",
    nextStep: "To replace the Resource, first apply {{protectionAttribute}} = false with no other change.",
  },
  replacement_erases_data: {
    summary: "Replacement would erase data",
    detail:
      "These arguments cannot be changed in place: {{attributes}}. The change would delete {{resource}} with all of its data, and create a new Resource.",
    nextStep: "Undo the change. To replace the Resource, set {{protectionAttribute}} = false.",
  },
  data_will_be_erased: {
    summary: "Data will be erased",
    detail: "This plan {{action}} {{resource}}. The Host deletes all of the Resource's data with it.",
    nextStep: "To prevent that, set {{protectionAttribute}} = true.",
  },
  replacement_causes_outage: {
    summary: "Replacement causes an outage",
    detail:
      "These arguments cannot be changed in place: {{attributes}}. {{resource}} serves no traffic from its delete until the new Resource is ready. The Host allows only one such Resource, so create_before_destroy does not prevent the outage.",
    nextStep: "Apply this change when traffic is low, or undo it.",
  },
  migration_history_rewritten: {
    summary: "Migration history is rewritten",
    detail:
      "The plan changes the existing migrations of {{resource}}: {{changes}}. A database that has run the previous history rejects the new one. A change of line endings also counts as an edit.",
    nextStep:
      "Restore the previous files, and put the change in a new file that sorts last. If the changed migration never succeeded, ignore this warning.",
  },
  outside_default_space: {
    summary: "Resource is outside the default Space",
    detail: "{{resource}} stays in its current Space. The default Space, {{defaultSpace}}, applies only to creates.",
    nextStep: "Set space on the resource. Its current Space keeps the Resource, and another Space replaces it.",
  },
  offering_revision_ignored: {
    summary: "Offering revision is not changed",
    detail:
      "{{resource}} keeps revision {{revision}}, under whose terms it was created. A new revision applies only to a new Resource.",
    nextStep:
      "To use the new revision, replace the Resource. Otherwise set the revision in offering back to {{revision}}.",
  },
  no_private_inputs_to_send: {
    summary: "No private inputs to send",
    detail:
      "private_inputs_wo_version of {{resource}} has changed, but private_inputs_wo is empty. The Host keeps its current values.",
    nextStep: "To rotate the private inputs, set private_inputs_wo and change private_inputs_wo_version again.",
  },
  identity_unknown_until_apply: {
    summary: "Immutable argument is unknown until apply",
    detail:
      '{{attribute}} is not known until apply, and this plan assumes that it is unchanged. If it differs, Terraform stops with "inconsistent final plan" before {{resource}} is changed.',
    nextStep: "If the apply stops with that error, plan again to see the replacement.",
  },
  form_protocol_mismatch: {
    summary: "Form is for another protocol",
    detail: "{{form}} is a Form of {{formProtocols}}, but the provider is using {{hostProtocol}} on {{origin}}.",
    nextStep:
      "Use a Form that this Host implements, with takoform_resource if it has no typed resource. If the Host offers both protocols, you can instead set api in the provider block.",
  },
  number_would_be_rounded: {
    summary: "Number cannot be sent exactly",
    detail:
      "{{attribute}} has more digits than a double can represent. A Host of {{hostProtocol}} may round it without an error.",
    nextStep:
      'Round the number yourself, for example with tonumber(format("%.15g", …)). If the Form allows it, make it a string.',
  },
} as const satisfies DiagnosticCatalog;
