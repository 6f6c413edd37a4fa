// Diagnostics about the Node.js executable. Each is printed as one line, because Terraform shows only the first line of
// a plugin that does not start. The launcher script cannot import this file, so a test compares its output with it.
import type { DiagnosticCatalog } from "../../../src/diagnostics";

const INSTALL_STEP =
  'Put a working node on PATH, set TAKOFORM_NODE to its path, or install with "takoform install --standalone".';

export const LAUNCHER_DIAGNOSTICS = {
  node_not_found: {
    summary: "Node.js not found",
    detail: 'The Takoform provider needs Node.js 26 or later and cannot find "{{executable}}".',
    nextStep: INSTALL_STEP,
  },
  node_failed: {
    summary: "Node.js does not start",
    detail: 'The Takoform provider cannot run "{{executable}}" in {{directory}}: {{output}}',
    nextStep: INSTALL_STEP,
  },
  node_too_old: {
    summary: "Node.js is too old",
    detail: "The Takoform provider {{versionRequirement}}.",
    nextStep: "Put a newer node on PATH, or set TAKOFORM_NODE to its path.",
  },
} as const satisfies DiagnosticCatalog;
