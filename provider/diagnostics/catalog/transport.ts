// Diagnostics about requests that got no usable response. Each code is a `TransportError.fault`.
import type { DiagnosticCatalog } from "../../../src/diagnostics";
import { RETRY_LATER_HINT } from "./host";

export const TRANSPORT_DIAGNOSTICS = {
  unreachable: {
    summary: "Host unreachable",
    detail: "{{reason}}",
    nextStep:
      "Check endpoint (TAKOFORM_ENDPOINT), and that the Host is running. If you use a proxy, check HTTPS_PROXY and NO_PROXY.",
  },
  untrusted_certificate: {
    summary: "TLS certificate not trusted",
    detail: "{{reason}}",
    nextStep:
      "If the Host uses a private CA, set ca_file (TAKOFORM_CA_FILE) to the CA's certificate. Check that the Host's certificate includes the endpoint's hostname.",
  },
  redirect: {
    summary: "Unexpected redirect",
    detail: "{{reason}}",
    nextStep: "Set endpoint (TAKOFORM_ENDPOINT) to the origin that serves the API without a redirect.",
  },
  foreign_response: {
    summary: "Response is not from the Host's API",
    detail: "{{reason}}\n\nThe response probably came from a proxy, or from a Host under maintenance.",
    nextStep: RETRY_LATER_HINT,
  },
  invalid_response: {
    summary: "Invalid response",
    detail: "{{reason}}\n\nNo data from the response was used.",
    nextStep: "Report the error to the Host's operator.",
  },
  response_too_large: {
    summary: "Response too large",
    detail: "{{reason}}\n\nNo data from the response was used.",
    nextStep: "Report the error to the Host's operator.",
  },
  invalid_discovery: {
    summary: "Invalid discovery document",
    detail: "{{reason}}\n\nNo credential was sent.",
    nextStep: "Check that endpoint (TAKOFORM_ENDPOINT) is the origin of a Takoform Host.",
  },
} as const satisfies DiagnosticCatalog;
