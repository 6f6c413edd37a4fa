// Diagnostics about sources and artifact stores.
import { ARTIFACT_ERRORS } from "../../../src/artifact/diagnostics";
import type { DiagnosticCatalog } from "../../../src/diagnostics";

export const ARTIFACTS_DIAGNOSTICS = {
  ...ARTIFACT_ERRORS,
  artifact_store_not_configured: {
    summary: "Artifact store not configured",
    detail:
      "`source` requires an artifact store, from which the Host downloads the files. The provider configuration lacks {{missingArguments}}.",
    nextStep:
      'In the provider block, set:\n\n  artifact_store = { url = "s3://bucket/app", base_url = "https://cdn.example.com/app" }\n\nAlternatively, set TAKOFORM_ARTIFACT_STORE and TAKOFORM_ARTIFACT_BASE_URL. For a local Host, use `artifactStore` from its connection.json.',
  },
  invalid_artifact_kind: {
    summary: "Kind has no artifact",
    detail: "No Form definition of the kind {{kind}} has an artifact.",
    nextStep: "Set `kind` to one of: {{kinds}}.",
  },
  source_files_skipped: {
    summary: "Some source files are not published",
    detail: "The provider skipped these files:\n\n{{files}}",
    nextStep:
      "To remove this warning, add the files to `exclude`. To publish a file, list its exact path in `include`.",
  },
  base_url_not_public: {
    summary: "The Host may reject base_url",
    detail: "{{origin}} has {{urlPart}}. By default, a Host downloads only from a public host name on port 443.",
    nextStep: "Set `base_url` to a public URL, or ask the Host's operator to allow this origin.",
  },
  base_url_not_verified: {
    summary: "Cannot verify the manifest at base_url",
    detail:
      "The provider could not download {{url}}. {{reason}}\n\nThe apply continues, because some servers allow access only to the Host.",
    nextStep:
      "If the Host cannot download the manifest either, check `base_url` and check that the objects are public.",
  },
} as const satisfies DiagnosticCatalog;
