// The errors that building and publishing an artifact can raise. The provider's catalog includes them.
import type { DiagnosticCatalog } from "../diagnostics";

const BASE_URL_NEXT_STEP = "Set `base_url` to the URL that serves the objects of `artifact_store.url`.";
const S3_DETAIL = "A request to the artifact store {{store}} failed. {{reason}}";
const CREDENTIALS_NEXT_STEP =
  "Check the AWS credentials: AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or `artifact_store.profile`.";
const REJECTED_FILES_NEXT_STEP = "To skip all of these files, set:\n\n  exclude = {{exclude}}";
const LISTABLE_STORE_DETAIL =
  "Anonymous clients can list the objects of the artifact store. Code and SQL are private only while their object keys are secret, so the provider published nothing.";

export const ARTIFACT_ERRORS = {
  source_not_found: {
    summary: "Source path not found",
    detail: "{{path}} does not exist, or is a symbolic link whose target does not exist.",
    nextStep: "Run your build before the plan, or correct `directory`.",
  },
  source_not_directory: {
    summary: "Source is not a directory",
    detail: "{{path}} is not a directory.",
    nextStep: "Set `directory` to the directory that contains the files.",
  },
  source_unreadable: {
    summary: "Cannot read source path",
    detail: "Reading {{path}} failed with {{errorCode}}.",
    nextStep: "Check the permissions of that path.",
  },
  source_empty: {
    summary: "No files to publish",
    detail: "{{directory}} contains no {{fileDescription}} to publish.\n\n{{skippedExample}}",
    nextStep: "Run your build before the plan, or correct `directory`, `include` or `exclude`.",
  },
  source_changed: {
    summary: "Source file changed during the apply",
    detail: "The content of {{path}} changed after the provider computed its digest.",
    nextStep: "Wait until your build has finished, and apply again.",
  },
  source_too_large: {
    summary: "Source exceeds the Form's limit",
    detail: "{{directory}} contains more than {{limit}}, which is the Form's limit.",
    nextStep: "Set `directory` to a directory that contains only build output, or add patterns to `exclude`.",
  },
  source_too_many_entries: {
    summary: "Too many entries in the source directory",
    detail: "{{directory}} contains more than {{limit}} files and directories.",
    nextStep: "Set `directory` to a smaller directory, or add patterns to `exclude`.",
  },
  source_file_too_large: {
    summary: "Source file too large",
    detail: "{{path}} is larger than {{limit}}, which is the Form's limit for one file.",
    nextStep: "Split the file, or add it to `exclude`.",
  },
  source_path_invalid: {
    summary: "Invalid character in a source path",
    detail: "The path {{path}} contains \\, ?, # or a control character.",
    nextStep: "Rename the file, or add it to `exclude`.",
  },
  source_path_too_long: {
    summary: "Source path too long",
    detail: "The relative path of {{path}} is longer than {{limit}} bytes.",
    nextStep: "Shorten the path, or add it to `exclude`.",
  },
  source_path_duplicate: {
    summary: "Duplicate source path",
    detail: "{{path}} has the same path as another file after Unicode NFC normalization.",
    nextStep: "Rename one of the two files.",
  },
  source_symlink_cycle: {
    summary: "Symbolic link cycle in the source",
    detail: "{{path}} is a symbolic link to itself or to a directory that contains it.",
    nextStep: "Remove the link.",
  },
  source_symlink_not_allowed: {
    summary: "Symbolic link target not allowed",
    detail: "{{path}} is a symbolic link to a hidden, private or ignored file, or to a path outside `directory`.",
    nextStep: "To publish the target, replace the link with a copy of it. Otherwise add the link to `exclude`.",
  },
  source_special_file: {
    summary: "Source file is not a regular file",
    detail: "{{path}} is a socket, pipe or device.",
    nextStep: "Remove it, or add it to `exclude`.",
  },
  source_content_invalid: {
    summary: "Invalid source file content",
    detail: "{{path}} {{reason}}",
    nextStep: "Correct the file, or add it to `exclude`.",
  },
  source_has_server_code: {
    summary: "Source may contain server code",
    detail: "{{directory}} contains files that may be server code. Assets are public.\n\n{{files}}",
    nextStep: `Set \`directory\` to the subdirectory that contains the site, or choose for each file.\n\n${REJECTED_FILES_NEXT_STEP}\n\nTo publish a file, list its exact path:\n\n  include = {{include}}`,
  },
  source_has_non_migrations: {
    summary: "Source may contain files that are not migrations",
    detail:
      "{{directory}} contains files that may not be forward migrations. The Host runs every published file.\n\n{{files}}",
    nextStep: `${REJECTED_FILES_NEXT_STEP}\n\nTo publish a file unchanged, list its exact path. You must do this if a database has already run the file:\n\n  include = {{include}}`,
  },
  ignore_file_not_utf8: {
    summary: "Ignore file is not UTF-8",
    detail: "The provider cannot read the rules in {{path}}, because the file is not UTF-8.",
    nextStep: "Save the file as UTF-8.",
  },
  invalid_file_pattern: {
    summary: "Invalid file pattern",
    detail: "The pattern {{pattern}} in `{{argument}}` cannot match any file.",
    nextStep:
      'Write a path relative to `directory`, with "/" separators and without "!" or "..", such as "*.map" or "drafts/**".',
  },
  include_matches_only_skipped_files: {
    summary: "Include pattern matches only skipped files",
    detail: "Every file that {{pattern}} matches is skipped. For example, {{path}} is skipped because {{reason}}.",
    nextStep: "To publish such a file, list its exact path in `include`.",
  },
  invalid_media_type_override: {
    summary: "Invalid media type for a source file",
    detail: "{{path}} {{reason}}",
    nextStep: "Correct or remove the entry of `media_types` that matches this file.",
  },
  source_has_no_module: {
    summary: "No JavaScript module in the source",
    detail: "The source directory contains no .js or .mjs file.",
    nextStep: "Set `directory` to the output directory of your bundler.",
  },
  entrypoint_ambiguous: {
    summary: "Cannot determine the entrypoint",
    detail: "The source contains several modules, and not exactly one is named index, main, worker or _worker.",
    nextStep: "Set `entrypoint` to one of these paths: {{modules}}.",
  },
  entrypoint_not_found: {
    summary: "Entrypoint not found",
    detail: "{{entrypoint}} is not a JavaScript module of the source.",
    nextStep: "Set `entrypoint` to a path relative to `directory`: {{modules}}.",
  },
  entrypoint_not_supported: {
    summary: "Entrypoint not supported",
    detail: "`entrypoint` applies only to an artifact of modules. This artifact contains {{contents}}.",
    nextStep: "Remove `entrypoint`.",
  },
  manifest_too_large: {
    summary: "Manifest too large",
    detail: "The manifest is larger than 1 MiB.",
    nextStep: "Shorten `base_url` or the paths of the files.",
  },
  invalid_base_url: {
    summary: "Invalid base_url",
    detail:
      "`base_url` must be an HTTPS URL without userinfo, query or fragment. The Host downloads from it without credentials.",
    nextStep: 'Set `base_url` to a URL such as "https://cdn.example.com/app".',
  },
  base_url_too_long: {
    summary: "Object URL too long",
    detail: "The URLs of the objects would be longer than {{limit}} characters.",
    nextStep: "Shorten `base_url`.",
  },
  base_url_content_mismatch: {
    summary: "Unexpected content at base_url",
    detail: "The manifest is in the artifact store, but {{url}} returns different content.",
    nextStep: BASE_URL_NEXT_STEP,
  },
  base_url_http_error: {
    summary: "Cannot download the manifest from base_url",
    detail: "The manifest is in the artifact store, but {{url}} returns HTTP status {{status}}.",
    nextStep: BASE_URL_NEXT_STEP,
  },
  base_url_redirects: {
    summary: "Redirect at base_url",
    detail:
      "The manifest is in the artifact store, but {{url}} returns a redirect (HTTP status {{status}}). The Host does not follow redirects.",
    nextStep: "Set `base_url` to the final URL.",
  },
  base_url_compressed: {
    summary: "Compressed response at base_url",
    detail:
      "The manifest is in the artifact store, but {{url}} returns it compressed despite `Accept-Encoding: identity`. The Host rejects such a response.",
    nextStep: "Disable compression for `base_url`.",
  },
  base_url_listable: {
    summary: "Public directory listing at base_url",
    detail: LISTABLE_STORE_DETAIL,
    nextStep: "Disable the listing at {{listingUrl}}.",
  },
  artifact_store_listable: {
    summary: "Artifact store is publicly listable",
    detail: LISTABLE_STORE_DETAIL,
    nextStep: "Allow anonymous clients s3:GetObject, but not s3:ListBucket.",
  },
  invalid_artifact_store_url: {
    summary: "Invalid artifact store URL",
    detail:
      '`artifact_store.url` must be "s3://bucket/prefix" or "file:///absolute/path", without credentials or a query.',
    nextStep:
      'Correct the URL. For R2, MinIO or GCS, use s3:// and set `artifact_store.endpoint`. In a file path, write "#", "?" and "%" as %23, %3F and %25.',
  },
  artifact_store_object_mismatch: {
    summary: "Stored object has the wrong size",
    detail:
      "The object {{key}} in the artifact store has {{actualSize}} bytes. Expected {{expectedSize}} bytes. The provider never overwrites an object.",
    nextStep: "Delete that object, and apply again.",
  },
  artifact_store_unwritable: {
    summary: "Cannot write to the artifact store",
    detail: "Writing to the directory {{directory}} failed with {{errorCode}}.",
    nextStep: "Correct `artifact_store.url`, or the permissions of the directory.",
  },
  s3_bucket_not_found: {
    summary: "S3 bucket not found",
    detail: S3_DETAIL,
    nextStep: "Correct the bucket name in `artifact_store.url`, or correct `artifact_store.endpoint`.",
  },
  s3_credentials_expired: {
    summary: "AWS credentials expired",
    detail: S3_DETAIL,
    nextStep: "Renew the AWS credentials, and apply again.",
  },
  s3_credentials_invalid: {
    summary: "Missing or invalid AWS credentials",
    detail: S3_DETAIL,
    nextStep: CREDENTIALS_NEXT_STEP,
  },
  s3_access_denied: {
    summary: "Access to the S3 bucket denied",
    detail: S3_DETAIL,
    nextStep: `Grant s3:PutObject on {{store}}. ${CREDENTIALS_NEXT_STEP}`,
  },
  s3_region_mismatch: {
    summary: "Wrong region for the S3 bucket",
    detail: S3_DETAIL,
    nextStep: "Set `artifact_store.region` to the region of the bucket.",
  },
  s3_request_failed: {
    summary: "S3 request failed",
    detail: S3_DETAIL,
    nextStep: "Check `artifact_store.url` and `artifact_store.endpoint`, and apply again.",
  },
} as const satisfies DiagnosticCatalog;
