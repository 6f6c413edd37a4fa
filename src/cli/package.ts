import { Command } from "commander";
import { join, resolve } from "node:path";
import { version } from "../../package.json";
import { getProviderMirrorDirectory } from "../release/address";
import { assertNoOtherArchives, writeRelease } from "../release/archives";
import { formatMirrorSettings } from "../release/cli-settings";
import { replaceDirectory, type Files } from "../release/files";
import { buildManual } from "../release/manual";
import { NATIVE_PLATFORMS, PORTABLE_PLATFORMS, assertPlatformSupported } from "../release/platforms";
import { buildNativeProviders, readPortableProvider } from "../release/provider";
import { loadSigner } from "../release/signature";
import { createAddressOption } from "./address-option";

interface Flags {
  out: string;
  address: string;
  native?: boolean;
  platform?: string[];
  sign?: string;
}

export function createPackageCommand(): Command {
  return new Command("package")
    .summary("Write a release for a registry or a network mirror")
    .description(
      "Writes an archive for each platform, their checksums, a registry manifest, the manual and the index of a network mirror. Other versions in the output directory stay in the index.",
    )
    .option("--out <dir>", "the output directory", "takoform-mirror")
    .option("--native", "build executables that do not require Node.js, including for Windows; downloads Bun with npm")
    .option("--platform <names...>", "build only these platforms, such as linux_amd64")
    .addOption(createAddressOption())
    .option("--sign <file>", "a private OpenPGP key to sign the checksums with; TAKOFORM_SIGN_PASSPHRASE decrypts it")
    .action(packageRelease);
}

async function packageRelease({ out, address, native = false, platform, sign }: Flags): Promise<void> {
  const platforms = [...new Set(platform ?? (native ? NATIVE_PLATFORMS : PORTABLE_PLATFORMS))];
  for (const name of platforms) assertPlatformSupported(name, native);
  const signer = sign === undefined ? undefined : await loadSigner(sign, process.env.TAKOFORM_SIGN_PASSPHRASE);
  const outputDirectory = getProviderMirrorDirectory(resolve(out), address);
  assertNoOtherArchives(outputDirectory, platforms);
  const buildPortableEntry = (name: string): [string, Files] => [name, readPortableProvider()];
  await writeRelease(
    outputDirectory,
    native ? buildNativeProviders(platforms) : platforms.map(buildPortableEntry),
    signer,
  );
  replaceDirectory(join(outputDirectory, `${version}-manual`), buildManual(address));

  const registryHint = signer
    ? `Upload these files and the public key ${signer.fingerprint} to the registry.`
    : "To publish to a registry, also pass --sign.";
  console.log(`Wrote ${version} for ${platforms.join(", ")} to ${outputDirectory}

${registryHint}

For a mirror, serve ${resolve(out)} over HTTPS. ${formatMirrorSettings(address, "network_mirror", "url", "https://mirror.example/")}`);
}
