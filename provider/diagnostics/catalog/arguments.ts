// Diagnostics about the arguments of a resource.
import type { DiagnosticCatalog } from "../../../src/diagnostics";

export const ARGUMENTS_DIAGNOSTICS = {
  name_missing: {
    summary: "Missing name",
    detail: "Neither `name` nor `name_prefix` is set.",
    nextStep: "Set `name`, or set `name_prefix` to generate a name.",
  },
  name_and_prefix_set: {
    summary: "Conflicting name arguments",
    detail: "`name` and `name_prefix` are both set.",
    nextStep: "Remove one of them.",
  },
  duplicate_spec_property: {
    summary: "Spec property set twice",
    detail: "The property {{property}} is set by its attribute name and also by its name in the Form.",
    nextStep: "Remove one of the two values. Check `additional_json` too.",
  },
  attribute_not_snake_case: {
    summary: "Attribute name is not in snake_case",
    detail: "`{{location}}` uses the Form's property name. The name of this attribute is `{{attribute}}`.",
    nextStep: "Rename `{{property}}` to `{{attribute}}`. The rename does not change the Resource on the Host.",
  },
  invalid_additional_json: {
    summary: "Invalid additional_json",
    detail: "`additional_json` must be the JSON text of an object.",
    nextStep: "Write it as `additional_json = jsonencode({ key = value })`.",
  },
  attribute_not_in_version: {
    summary: "Attribute not supported by this Form version",
    detail: "`{{attribute}}` belongs to another version of the Form. This version takes its entire spec in `spec`.",
    nextStep: "Remove `{{attribute}}` and set `spec`, or change `form_version`.",
  },
  invalid_form_definition: {
    summary: "Invalid Form definition",
    detail: "{{violations}}",
    nextStep: "Correct the files. docs/guides/form-definitions.md describes the format.",
  },
  invalid_attribute_name: {
    summary: "Form property has no valid attribute name",
    detail:
      '{{file}}, at {{pointer}}: the property {{property}} maps to the attribute name "{{attribute}}", which {{reason}}.',
    nextStep: 'Add "x-attribute": "spec_{{attribute}}" to the schema of that property.',
  },
  state_from_other_provider: {
    summary: "State written by another provider",
    detail: "Another provider wrote the state of this {{typeName}}. No request was sent to the Host.",
    nextStep:
      "Run `terraform state rm` on the resource, and then import the Resource with `takoform adopt`. docs/guides/go-provider.md describes the migration.",
  },
} as const satisfies DiagnosticCatalog;
