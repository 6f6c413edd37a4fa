// Diagnostics about installing, building and signing the provider.
import type { DiagnosticCatalog } from "../../diagnostics";

const EXPORT_KEY_NEXT_STEP = "Export a key with `gpg --armor --export-secret-keys <id>`, and set --sign to that file.";

export const RELEASE_DIAGNOSTICS = {
  invalid_provider_address: {
    summary: "Invalid provider source address",
    detail: "{{address}} does not have the format <host>/<namespace>/takoform.",
    nextStep: "Set --address or TAKOFORM_PROVIDER_ADDRESS to an address such as registry.opentofu.org/acme/takoform.",
  },
  unsupported_platform: {
    summary: "Unsupported platform",
    detail: "The {{build}} build of the provider does not run on {{platform}}.",
    nextStep: "Use one of these platforms: {{supportedPlatforms}}.",
  },
  native_build_required: {
    summary: "Platform requires the native build",
    detail: "The portable build of the provider does not run on {{platform}}. It runs on {{supportedPlatforms}}.",
    nextStep: "Run `takoform install --standalone` or `takoform package --native`.",
  },
  directory_restore_failed: {
    summary: "Cannot restore the previous directory",
    detail:
      "The command could not replace {{directory}}: {{reason}}. It also could not restore the previous files, which are now in {{backupDirectory}}.",
    nextStep: "Run the command again and delete {{backupDirectory}}, or rename that directory to {{directory}}.",
  },
  release_omits_archives: {
    summary: "Release would omit existing archives",
    detail: "{{directory}} contains archives of this version that the new release would not list:\n\n{{archives}}",
    nextStep: "Add their platforms to --platform, delete the archives, or set --out to another directory.",
  },
  invalid_mirror_index: {
    summary: "Invalid mirror index",
    detail: "{{file}} is not the index of a network mirror, so the command cannot add this version to it.",
    nextStep: "Repair or delete the file, or set --out to another directory.",
  },
  signing_key_not_found: {
    summary: "Signing key not found",
    detail: "The file {{file}} does not exist.",
    nextStep: EXPORT_KEY_NEXT_STEP,
  },
  invalid_signing_key: {
    summary: "Invalid signing key",
    detail: "{{file}} does not contain a private OpenPGP key.",
    nextStep: EXPORT_KEY_NEXT_STEP,
  },
  signing_key_encrypted: {
    summary: "Cannot decrypt the signing key",
    detail: "The key in {{file}} is encrypted, and the passphrase is missing or incorrect.",
    nextStep: "Set TAKOFORM_SIGN_PASSPHRASE to the passphrase of the key.",
  },
  signing_key_unusable: {
    summary: "Key cannot sign",
    detail: "The key in {{file}} cannot create a signature: {{reason}}",
    nextStep: "Set --sign to a key that has the signing capability, and that is not expired or revoked.",
  },
  bun_download_failed: {
    summary: "Cannot download Bun",
    detail: "npm could not install {{package}}, which compiles the native provider.\n\n{{stderr}}",
    nextStep: "Check that npm is on PATH and can reach your npm registry. Then run the command again.",
  },
  bun_checksum_mismatch: {
    summary: "Bun checksum mismatch",
    detail: "The executable in {{package}} from your npm registry does not have the SHA-256 of the official release.",
    nextStep: "Check which registry `npm config get registry` prints, and report the mismatch to its operator.",
  },
  bun_start_failed: {
    summary: "Cannot run Bun",
    detail: "Bun could not be started on this machine: {{reason}}.",
    nextStep: "On Linux, run the command on a system that has glibc. Alternatively, use the portable build.",
  },
  bun_compile_failed: {
    summary: "Cannot compile the native provider",
    detail: "Bun could not compile the provider for {{target}}.\n\n{{stderr}}",
    nextStep: "Check the free memory and disk space. If the error persists, report it with this output.",
  },
} as const satisfies DiagnosticCatalog;
