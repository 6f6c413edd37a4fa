import { Command, Option } from "commander";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { version } from "../../package.json";
import { getProviderMirrorDirectory } from "../release/address";
import { formatMirrorSettings } from "../release/cli-settings";
import { replaceDirectory } from "../release/files";
import { getPlatformName, assertPlatformSupported } from "../release/platforms";
import { buildNativeProviders, readPortableProvider } from "../release/provider";
import { createAddressOption } from "./address-option";

interface Flags {
  dir?: string;
  standalone?: boolean;
  bytecode?: boolean;
  address: string;
}

export function createInstallCommand(): Command {
  return new Command("install")
    .summary("Install the provider for Terraform and OpenTofu")
    .description(
      "Writes the provider into a filesystem mirror. Both CLIs search the default mirror without configuration. It is safe to run this command again, even while Terraform is running.",
    )
    .option("--dir <dir>", "the mirror directory (default: ~/.terraform.d/plugins)")
    .option("--standalone", "build a native provider, which does not require Node.js; downloads Bun with npm")
    .addOption(
      new Option(
        "--bytecode",
        "like --standalone, but compile to bytecode, as a release does for other platforms",
      ).implies({
        standalone: true,
      }),
    )
    .addOption(createAddressOption())
    .action(installProvider);
}

function installProvider({ dir, address, standalone = false, bytecode }: Flags): void {
  const platform = getPlatformName();
  assertPlatformSupported(platform, standalone);
  const mirror = dir === undefined ? getDefaultMirrorDirectory() : resolve(dir);
  const targetDirectory = join(getProviderMirrorDirectory(mirror, address), version, platform);
  if (standalone)
    for (const [, files] of buildNativeProviders([platform], bytecode)) replaceDirectory(targetDirectory, files);
  else replaceDirectory(targetDirectory, readPortableProvider());

  const paragraphs = [
    `Installed ${address} ${version} in ${targetDirectory}`,
    formatMirrorInstructions(mirror, address),
    formatNextSteps(address),
  ];
  if (standalone) paragraphs.push(formatLockFileHint(mirror, address, platform));
  console.log(paragraphs.join("\n\n"));
}

function getDefaultMirrorDirectory(): string {
  const { APPDATA } = process.env;
  const terraformDirectory =
    process.platform === "win32" && APPDATA ? join(APPDATA, "terraform.d") : join(homedir(), ".terraform.d");
  return join(terraformDirectory, "plugins");
}

function formatMirrorInstructions(mirror: string, address: string): string {
  const exceptionClause = "unless their CLI configuration has a provider_installation block";
  if (mirror === getDefaultMirrorDirectory()) return `Terraform and OpenTofu find it there, ${exceptionClause}.`;
  if (mirror.endsWith(join("/", "terraform.d", "plugins")))
    return `Terraform and OpenTofu find it when they run in ${dirname(dirname(mirror))}, ${exceptionClause}.`;
  return formatMirrorSettings(address, "filesystem_mirror", "path", mirror);
}

function formatNextSteps(address: string): string {
  return `Declare the provider in each module, then run "terraform init" or "tofu init":

  terraform {
    required_providers {
      takoform = { source = "${address}" }
    }
  }

"takoform host" starts a local Host for development.`;
}

function formatLockFileHint(mirror: string, address: string, platform: string): string {
  return `A standalone provider has a different hash. To add the hash to an existing .terraform.lock.hcl, run this command in the directory of that file:

  terraform providers lock ${quoteShellArgument(`-fs-mirror=${mirror}`)} -platform=${platform} ${address}`;
}

function quoteShellArgument(text: string): string {
  return /^[\w./=:-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}
