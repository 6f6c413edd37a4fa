// Diagnostics of the launcher. They are separate, so that dist/cli.js does not include the other catalogs.
import type { DiagnosticCatalog } from "../../../diagnostics";

export const COMMAND_LAUNCHER_DIAGNOSTICS = {
  unsupported_node_version: {
    summary: "Unsupported Node.js version",
    detail: "This command {{versionRequirement}}.",
    nextStep: "Put a newer version of Node.js on PATH.",
  },
} as const satisfies DiagnosticCatalog;
