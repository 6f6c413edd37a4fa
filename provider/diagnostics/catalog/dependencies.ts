// Diagnostics about references and other dependencies between Resources. Each `detail` is one paragraph.
import type { DiagnosticCatalog } from "../../../src/diagnostics";

const WAIT_STEP =
  "Apply again when that Resource is idle and ready. To see its status, run:\n\n  takoform show {{targetSpace}}/{{targetName}}";
const REFERRER_DETAIL = "It is still used by {{referrer}} (phase {{phase}}), {{usage}}.";
const REQUIREMENT_DETAIL = "For {{owner}}, {{target}} must have {{requirement}}, but it does not.";

export const DEPENDENCIES_DIAGNOSTICS = {
  reference_is_name: {
    summary: "Reference is a name instead of a UID",
    detail: "The value of {{attribute}} {{problem}}.",
    nextStep: "Use .uid instead of .name, as in {{example}}.",
  },
  reference_target_missing: {
    summary: "Referenced Resource not found",
    detail: "The value of {{attribute}} {{problem}}.",
    nextStep: "Refer to an existing Resource, as in {{example}}. `takoform list` shows the Resources in the Space.",
  },
  reference_target_deleting: {
    summary: "Referenced Resource is being deleted",
    detail: "The value of {{attribute}} {{problem}}.",
    nextStep: "Refer to another Resource, as in {{example}}. `takoform list` shows the Resources in the Space.",
  },
  reference_wrong_kind: {
    summary: "Referenced Resource has the wrong kind",
    detail: "The value of {{attribute}} {{problem}}.",
    nextStep: "Set the value to {{example}}, or move the {{targetKind}} to an attribute that accepts that kind.",
  },
  reference_wrong_version: {
    summary: "Referenced Resource has the wrong Form version",
    detail: "The value of {{attribute}} {{problem}}.",
    nextStep: 'Set the form_version of "{{targetName}}" to the version of {{acceptedVersions}}.',
  },
  reference_needs_other_version: {
    summary: "Reference requires another Form version",
    detail: "The value of {{attribute}} {{problem}}.",
    nextStep:
      'Set {{formAttribute}} = "{{compatibleValue}}" on this resource, which replaces it. Or set the form_version of "{{targetName}}" to the version of {{acceptedVersions}}.',
  },
  reference_other_space: {
    summary: "Referenced Resource is in another Space",
    detail: "The value of {{attribute}} {{problem}}.",
    nextStep: "Set the same space on both resources. A reference cannot cross Spaces.",
  },
  reference_target_not_ready: {
    summary: "Referenced Resource is not ready",
    detail: "The value of {{attribute}} {{problem}}.",
    nextStep: WAIT_STEP,
  },
  still_referenced: {
    summary: "Resource is still referenced",
    detail: REFERRER_DETAIL,
    nextStep:
      "First remove the reference, or destroy the referrer. If this apply was meant to do that, Terraform ordered it after the delete: apply the referrer alone, with -target. The referrer may also be in another state, or in no state. To see it, run:\n\n  takoform show {{uid}}",
  },
  replaced_resource_still_referenced: {
    summary: "Replaced Resource is still referenced",
    detail: REFERRER_DETAIL,
    nextStep:
      "This delete is part of a replacement. To create the new Resource first, use name_prefix instead of name, and add:\n\n  lifecycle {\n    create_before_destroy = true\n  }\n\nIf the resource already has both, this apply does not update the referrer. The referrer may be in another state.",
  },
  uniqueness_conflict: {
    summary: "Value must be unique",
    detail: "The value of {{attributes}} must be unique, and {{existingResource}} (UID {{uid}}) has the same value.",
    nextStep:
      "If this resource replaces that Resource, remove create_before_destroy from it and from each resource that depends on it, because the setting is inherited. Otherwise, update the existing Resource instead of adding a second one. Import it first if necessary.",
  },
  prerequisite_missing: {
    summary: "Required Resource is missing",
    detail: "There is no {{kind}} for {{target}}, and {{owner}} requires one.",
    nextStep:
      "Add a {{typeName}} if there is none, and make this resource wait for it:\n\n  depends_on = [{{typeName}}.<label>]",
  },
  prerequisite_not_idle: {
    summary: "Required Resource is not idle",
    detail: "The change requires {{prerequisite}}, which is not idle.",
    nextStep: WAIT_STEP,
  },
  reference_parent_mismatch: {
    summary: "References belong to different Resources",
    detail: "A Resource in {{attribute}} belongs to {{target}}, but {{sameAsAttribute}} refers to another Resource.",
    nextStep: "Use the same {{sameAsAttribute}} in both resources.",
  },
  requirement_unmet: {
    summary: "Referenced Resource lacks a required value",
    detail: REQUIREMENT_DETAIL,
    nextStep: "Add {{requirement}} to {{target}}, or remove {{owner}}.",
  },
  dependent_requirement_unmet: {
    summary: "Change breaks a requirement of another Resource",
    detail: REQUIREMENT_DETAIL,
    nextStep: "Add {{requirement}} to {{target}}, or first remove {{owner}} in a separate apply.",
  },
  resource_draining: {
    summary: "Resource is still finishing its work",
    detail:
      "No Resource refers to it any more, so the Host is waiting for its running work to finish. That can take 15 minutes.",
    nextStep: "Apply again to delete it.",
  },
} as const satisfies DiagnosticCatalog;
