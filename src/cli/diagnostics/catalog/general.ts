// Diagnostics about the arguments and the environment of a command.
import type { DiagnosticCatalog } from "../../../diagnostics";

export const GENERAL_DIAGNOSTICS = {
  invalid_usage: {
    summary: "Invalid command line",
    detail: "{{reason}}",
    nextStep: "Run `{{command}} --help` to see the valid arguments and options.",
  },
  file_system_error: {
    summary: "File system operation failed",
    detail: "The command could not access {{path}}: {{reason}}.",
    nextStep: "Check the path, its permissions and the free disk space. Then run the command again.",
  },
  unknown_mock_type: {
    summary: "Unknown type for a mock",
    detail: "{{type}} is not a resource type or a data source that has a mock.",
    nextStep: "Pass a type such as takoform_worker_version, or pass no type to generate every mock.",
  },
  command_internal_error: {
    summary: "Bug in the takoform command",
    detail: "The command failed with an unexpected exception.",
    nextStep: "Report this bug with the command line and the stack trace below.",
  },
} as const satisfies DiagnosticCatalog;
