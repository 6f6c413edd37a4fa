// Collects the license texts of the libraries in a bundle, which must be distributed with it.
import type { Metafile } from "esbuild";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";

interface PackageManifest {
  name: string;
  version: string;
  license: string;
  repository?: string | { url: string };
}

export function formatThirdPartyNotices(bundles: Metafile[]): string {
  const outputs = bundles.flatMap((bundle) => Object.values(bundle.outputs));
  const inputs = outputs.flatMap((output) => Object.keys(output.inputs));
  const packageDirectories = new Set(
    inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []),
  );
  const sections = new Set([...packageDirectories].map(formatPackageNotice).sort());
  return ["This program includes the following libraries.\n", ...sections].join(`\n${"-".repeat(80)}\n`);
}

function formatPackageNotice(packageDirectory: string): string {
  const readPackageFile = (file: string): string => readFileSync(join(packageDirectory, file), "utf8");
  const { name, version, license, repository } = JSON.parse(readPackageFile("package.json")) as PackageManifest;
  const source = typeof repository === "object" ? repository.url : repository;
  const licenseFiles = readdirSync(packageDirectory).filter((file) => /^(licen[cs]e|copying|notice)/i.test(file));
  const heading = `${name} ${version} (${license})\n${source ? `Source: ${source}\n` : ""}`;
  return [heading, ...licenseFiles.sort().map(readPackageFile)].join("\n");
}
