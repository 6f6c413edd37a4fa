// Downloads Bun, which is both the compiler and the embedded runtime of the native provider.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { computeSha256 } from "./files";
import { throwDiagnostic } from "./diagnostics";

export const BUN_VERSION = "1.5.0";

/** Maps each platform to the name of Bun's npm package and the SHA-256 of its executable. */
const BUILDS: Record<string, [string, string]> = {
  darwin_amd64: ["bun-darwin-x64", "c446966a6e02f8c630c70668432c847c5a2e1638d0495bcd29ba48db4debba5d"],
  darwin_arm64: ["bun-darwin-aarch64", "1a41a4c12c8d5ea97ae760da50fdd914a8c912214ac12581026530f75f3a3a00"],
  linux_amd64: ["bun-linux-x64", "323303f7f3d43ff465f76d452a6a3a4a95c1493f76a4441b3f819f9a4e197f63"],
  linux_arm64: ["bun-linux-aarch64", "7f88e16aa5cf5a683d25b6896d10f1c9bd3d3c060055f668c309904da4d04a29"],
  windows_amd64: ["bun-windows-x64", "19c7f6a954e07af88d7bd7dbdbef6fc8f77a361a2dbd0d11d96f45cb45d0734e"],
  windows_arm64: ["bun-windows-aarch64", "6f5e9c6bdcbbf050e0e7d1202119a0a80a39423d190eaa6c6c994c80fda71b5c"],
};

/**
 * These variables make a compiled program load other code or act as the Bun CLI, and no option disables them. A user
 * sets them for the program that runs Terraform, so they are patched in the embedded runtime to names of equal length.
 */
const RENAMED_ENV_VARS = { BUN_OPTIONS: "BUN_IGNORED", BUN_BE_BUN: "BUN_UNUSED" };

export interface Bun {
  /** Bun's name for the platform. */
  target: string;
  /** The path of the unmodified Bun executable. */
  program: string;
  /** The path of the patched copy, which is embedded in the provider. */
  runtime: string;
}

/** Installs Bun for `platform` into `directory` with npm, so that the user's registry, proxy and cache apply. */
export function fetchBun(platform: string, directory: string): Bun {
  const [target, expectedSha256] = BUILDS[platform] ?? [];
  if (!target) throw new Error(`Bun has no build for ${platform}.`);
  const packageSpecifier = `@oven/${target}@${BUN_VERSION}`;
  // Without `--force`, npm rejects a package that is built for another platform.
  const options = "--prefix . --force --no-save --ignore-scripts --prefer-offline --no-audit --loglevel error";
  const { status, stderr } = spawnSync(`npm install ${options} ${packageSpecifier}`, {
    cwd: directory,
    shell: true,
    encoding: "utf8",
  });
  if (status !== 0) throwDiagnostic("bun_download_failed", { package: packageSpecifier, stderr });

  const program = join(
    directory,
    "node_modules/@oven",
    target,
    "bin",
    platform.startsWith("windows") ? "bun.exe" : "bun",
  );
  const bytes = readFileSync(program);
  if (computeSha256(bytes) !== expectedSha256) throwDiagnostic("bun_checksum_mismatch", { package: packageSpecifier });
  for (const [variable, replacementName] of Object.entries(RENAMED_ENV_VARS)) {
    assert(
      bytes.includes(variable),
      `${packageSpecifier} does not contain the text ${variable}, so it cannot be patched.`,
    );
    for (let offset = bytes.indexOf(variable); offset >= 0; offset = bytes.indexOf(variable, offset))
      bytes.write(replacementName, offset);
  }
  const runtime = join(directory, "runtime");
  writeFileSync(runtime, bytes, { mode: 0o755 });
  return { target, program, runtime };
}
