// Diagnostics of `takoform journal`.
import type { DiagnosticCatalog } from "../../../diagnostics";

export const JOURNAL_COMMAND_DIAGNOSTICS = {
  journal_key_not_found: {
    summary: "Journal entry not found",
    detail: "The journal in {{directory}} has no entry {{keys}}.",
    nextStep: "Run this command in the root module, or pass --dir.",
  },
  journal_key_required: {
    summary: "No journal entry specified",
    detail: "`takoform journal forget` requires at least one key, or the --all option.",
    nextStep: "Pass keys from the output of `takoform journal list`, or pass --all.",
  },
  journal_entry_in_use: {
    summary: "Journal entry in use",
    detail: "The entry {{key}} was not removed, because a running apply is using it.",
    nextStep: "Wait for the apply to end, then run this command again.",
  },
  journal_entries_skipped: {
    summary: "Journal entries not reopened",
    detail: "The command cannot verify that the listed entries belong to this state, so it did not change them.",
    nextStep: "To reopen an entry that belongs to this state, run `takoform journal resume KEY`.",
  },
  errored_state_not_pushed: {
    summary: "Unsaved state in errored.tfstate",
    detail:
      "errored.tfstate contains a state that a previous run could not save, so the saved state may be incomplete.",
    nextStep:
      "Run `terraform state push errored.tfstate`, then delete that file. After that, `takoform journal resume` may no longer be necessary.",
  },
  journal_writer_running: {
    summary: "Apply still running",
    detail: "A run that wrote to the journal is still running, and it may still save its state.",
    nextStep: "Wait for that run to end, then run this command again.",
  },
  state_cli_unavailable: {
    summary: "Cannot run Terraform or OpenTofu",
    detail: "{{program}} could not be started to read the state: {{reason}}.",
    nextStep: "Set --cli to the path of Terraform or OpenTofu.",
  },
  state_cli_failed: {
    summary: "Cannot read the state",
    detail: "`{{program}} show -json` failed, so the journal was not changed.\n\n{{stderr}}",
    nextStep: "Run this command in the root module, after `init`, with the credentials of the backend.",
  },
  state_cli_output_invalid: {
    summary: "Invalid output from Terraform or OpenTofu",
    detail: "`{{program}} show -json` did not print a state, so the journal was not changed.",
    nextStep: "Set --cli to the Terraform or OpenTofu executable, not to a wrapper.",
  },
} as const satisfies DiagnosticCatalog;
