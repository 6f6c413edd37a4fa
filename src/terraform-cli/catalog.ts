// Diagnostics about files that Terraform or OpenTofu writes.
import type { DiagnosticCatalog } from "../diagnostics";

const STATE_FILE_STEP = "Pass a UTF-8 state file to --not-in, or pipe `terraform state pull` to `--not-in -`.";

export const TERRAFORM_CLI_DIAGNOSTICS = {
  backend_record_unreadable: {
    summary: "Backend configuration cannot be read",
    detail:
      "{{path}} cannot be read as a JSON object. `terraform init` saves the backend configuration in that file. It identifies the state that a create belongs to.",
    nextStep:
      "Delete that file, which is not the state itself. Then run `terraform init` with the same backend settings as before.",
  },
  state_file_unreadable: {
    summary: "State file cannot be read",
    detail: "Reading {{source}} failed with {{errorCode}}.",
    nextStep: STATE_FILE_STEP,
  },
  state_file_empty: {
    summary: "State file is empty",
    detail: "There is no data in {{source}}.",
    nextStep: STATE_FILE_STEP,
  },
  state_file_encrypted: {
    summary: "State file is encrypted",
    detail: "The state in {{source}} is encrypted.",
    nextStep: STATE_FILE_STEP,
  },
  state_file_invalid: {
    summary: "File is not a Terraform state",
    detail: "The content of {{source}} is neither a state file nor the `show -json` output of a state.",
    nextStep: STATE_FILE_STEP,
  },
} as const satisfies DiagnosticCatalog;
