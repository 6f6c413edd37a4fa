// Finds or downloads the programs that the demo, the tests and the benchmark run.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, writeFileSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { delimiter, join, resolve } from "node:path";
import { EnvHttpProxyAgent, fetch } from "undici";

export const OPENTOFU_VERSION = "1.11.5";
const OPENTOFU_RELEASES_URL = "https://github.com/opentofu/opentofu/releases/download";
const TOOLS_DIRECTORY = resolve(__dirname, "../../.cache/tools");

export function findOnPath(program: string): string | undefined {
  return (process.env.PATH ?? "")
    .split(delimiter)
    .map((directory) => resolve(directory, program))
    .find(existsSync);
}

/** Installs a conda-forge package under .cache/tools unless it is already installed. Returns its prefix directory. */
export function installCondaPackage(name: string, version: string): string {
  const prefix = join(TOOLS_DIRECTORY, `${name}-${version}`);
  const markerFile = join(prefix, "installed");
  if (!existsSync(markerFile)) {
    console.error(`Installing ${name} ${version} from conda-forge`);
    const createArguments = [
      "create",
      "--quiet",
      "--yes",
      "--override-channels",
      "--channel",
      "conda-forge",
      "--prefix",
      prefix,
    ];
    execFileSync("micromamba", [...createArguments, `${name}=${version}`], {
      stdio: ["ignore", process.stderr.fd, "inherit"],
    });
    writeFileSync(markerFile, "");
  }
  return prefix;
}

/** Returns the paths of `terraform` and `tofu` on PATH. If neither is found, installs the pinned OpenTofu version. */
export async function findClis(): Promise<[string, ...string[]]> {
  const [firstCli, ...otherClis] = ["terraform", "tofu"].flatMap((program) => findOnPath(program) ?? []);
  if (firstCli) return [firstCli, ...otherClis];
  if (findOnPath("micromamba")) return [join(installCondaPackage("opentofu", OPENTOFU_VERSION), "bin", "tofu")];
  return [await downloadOpenTofu(OPENTOFU_RELEASES_URL, join(TOOLS_DIRECTORY, `opentofu-release-${OPENTOFU_VERSION}`))];
}

export async function downloadOpenTofu(releasesUrl: string, directory: string): Promise<string> {
  const program = join(directory, "tofu");
  if (existsSync(program)) return program;
  const downloadAsset = async (name: string): Promise<Buffer> => {
    const response = await fetch(`${releasesUrl}/v${OPENTOFU_VERSION}/${name}`, {
      dispatcher: new EnvHttpProxyAgent(),
    });
    if (!response.ok)
      throw new Error(`Downloading ${name} gave HTTP ${response.status}. Put terraform or tofu on PATH instead.`);
    return Buffer.from(await response.arrayBuffer());
  };
  const name = `tofu_${OPENTOFU_VERSION}_${process.platform}_${process.arch.replace("x64", "amd64")}.tar.gz`;
  console.error(`Downloading ${name}`);
  const [archive, checksums] = await Promise.all([
    downloadAsset(name),
    downloadAsset(`tofu_${OPENTOFU_VERSION}_SHA256SUMS`),
  ]);
  const expectedChecksumLine = `${createHash("sha256").update(archive).digest("hex")}  ${name}`;
  if (!checksums.toString().split("\n").includes(expectedChecksumLine))
    throw new Error(`${name} does not match its published checksum.`);
  await mkdir(directory, { recursive: true });
  await writeFile(join(directory, name), archive);
  execFileSync("tar", ["-xzf", name, "tofu"], { cwd: directory });
  return program;
}
