// Diagnostics about the plugin protocol, which apply to any provider.
import type { DiagnosticCatalog } from "../diagnostics";

export const PLUGIN_PROTOCOL_DIAGNOSTICS = {
  provider_internal_error: {
    summary: "Bug in the provider",
    detail: "The provider failed with an unexpected error.",
    nextStep: "Report this bug, and include the stack trace below.",
  },
  invalid_attribute_value: {
    summary: "Invalid attribute value",
    detail: "The value of {{attribute}} is invalid. {{reason}}",
    nextStep: "Correct the value of {{attribute}}.",
  },
  write_only_unsupported: {
    summary: "Write-only attributes not supported",
    detail:
      "{{attribute}} requires Terraform or OpenTofu 1.11 or later. An older version would save its value in plans and state.",
    nextStep: "Upgrade Terraform or OpenTofu, or remove {{attribute}}.",
  },
  unknown_type_name: {
    summary: "Unknown resource or data source type",
    detail: "This provider has no type named {{typeName}}.",
    nextStep: "Check the type's name and the provider's version.",
  },
  move_source_unsupported: {
    summary: "Cannot move this object",
    detail:
      "This provider cannot read the state of {{typeName}} (schema version {{schemaVersion}}) of {{providerAddress}}.",
    nextStep: "Import the object instead of using a moved block.",
  },
  plugin_started_directly: {
    summary: "Plugin started directly",
    detail: "This program is a plugin for Terraform and OpenTofu.",
    nextStep: "Run terraform or tofu, which starts the plugin.",
  },
  plugin_protocol_unsupported: {
    summary: "Plugin protocol not supported",
    detail: "This provider requires plugin protocol 6.",
    nextStep: "Upgrade to Terraform 1.0 or later.",
  },
} as const satisfies DiagnosticCatalog;
