// Diagnostics about the provider block and the environment.
import type { DiagnosticCatalog } from "../../../src/diagnostics";

export const CONFIGURATION_DIAGNOSTICS = {
  invalid_endpoint_setting: {
    summary: "Missing or invalid endpoint",
    detail: "{{reason}}",
    nextStep: "Set endpoint (TAKOFORM_ENDPOINT) to the Host's origin, such as https://host.example.",
  },
  invalid_space_setting: {
    summary: "Missing or invalid default Space",
    detail: "{{reason}}",
    nextStep: "Set space (TAKOFORM_SPACE) to the name of a Space on the Host.",
  },
  invalid_token_setting: {
    summary: "Missing or invalid token",
    detail: "{{reason}}",
    nextStep: "Set either token (TAKOFORM_TOKEN) or token_file (TAKOFORM_TOKEN_FILE).",
  },
  invalid_token_file_setting: {
    summary: "Invalid token file",
    detail: "{{reason}}",
    nextStep: "Set token_file (TAKOFORM_TOKEN_FILE) to the path of a readable file that contains only the token.",
  },
  invalid_ca_file_setting: {
    summary: "Invalid CA file",
    detail: "{{reason}}",
    nextStep: "Set ca_file (TAKOFORM_CA_FILE) to the path of a readable file of PEM certificates.",
  },
  invalid_headers_setting: {
    summary: "Invalid headers",
    detail: "{{reason}}",
    nextStep: "Correct headers (TAKOFORM_HEADERS).",
  },
  invalid_proxy_setting: {
    summary: "Invalid proxy URL",
    detail: "{{reason}}",
    nextStep: "Correct or unset HTTPS_PROXY.",
  },
  conflicting_tokens: {
    summary: "Conflicting token settings",
    detail: "{{reason}}",
    nextStep: "Set only one of token (TAKOFORM_TOKEN) and token_file (TAKOFORM_TOKEN_FILE).",
  },
  invalid_api_setting: {
    summary: "Invalid protocol",
    detail: "{{reason}}",
    nextStep: "Correct api (TAKOFORM_API), or remove it to use the protocol that the Host offers.",
  },
  invalid_allow_insecure_loopback_setting: {
    summary: "Invalid allow_insecure_loopback",
    detail: "{{reason}}",
    nextStep: "Set TAKOFORM_ALLOW_INSECURE_LOOPBACK to true, or unset it.",
  },
  invalid_allowance_id_setting: {
    summary: "Invalid Allowance id",
    detail: "{{reason}}",
    nextStep: "Correct or remove allowance_id (TAKOFORM_ALLOWANCE_ID).",
  },
  invalid_offering_setting: {
    summary: "Missing Offering",
    detail: "{{reason}}",
    nextStep: "Choose one of the Offerings that the Host lists for the Form.",
  },
  space_is_not_principal: {
    summary: "Space is not the token's Principal",
    detail:
      "Takoform v1 has no Spaces, so a Space must be the id of the token's Principal. The Space is {{space}}, but the token belongs to {{principal}}.",
    nextStep:
      "If the token is for the wrong organization, replace it. Otherwise set space (TAKOFORM_SPACE) to {{principal}}. `takoform whoami` shows the Principal of a token.",
  },
} as const satisfies DiagnosticCatalog;
