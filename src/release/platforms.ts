// Platform names in Terraform's `<os>_<arch>` format.
import { throwDiagnostic } from "./diagnostics";

/** The platforms that support Node.js and have the `/bin/sh` that the launcher script requires. */
export const PORTABLE_PLATFORMS = [
  "darwin_amd64",
  "darwin_arm64",
  "freebsd_amd64",
  "freebsd_arm64",
  "linux_amd64",
  "linux_arm",
  "linux_arm64",
];

export const NATIVE_PLATFORMS = [
  "darwin_amd64",
  "darwin_arm64",
  "linux_amd64",
  "linux_arm64",
  "windows_amd64",
  "windows_arm64",
];

/** Converts Node's `process.platform` and `process.arch` values to a Terraform platform name. */
export function getPlatformName(os: string = process.platform, arch: string = process.arch): string {
  return `${os.replace("win32", "windows")}_${arch.replace("x64", "amd64")}`;
}

export function assertPlatformSupported(platform: string, native: boolean): void {
  const [buildName, supportedPlatforms] = native ? ["native", NATIVE_PLATFORMS] : ["portable", PORTABLE_PLATFORMS];
  if (supportedPlatforms.includes(platform)) return;
  const values = { build: buildName, platform, supportedPlatforms: supportedPlatforms.join(", ") };
  throwDiagnostic(NATIVE_PLATFORMS.includes(platform) ? "native_build_required" : "unsupported_platform", values);
}
