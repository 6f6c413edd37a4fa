// Unless the lock file lists every provider, `cdktf` and `cdktn` run `providers lock`, which ignores mirrors and
// queries a registry for this provider. An entry without hashes prevents that, and `init` adds the hashes.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export interface ProviderRequirement {
  source: string;
  version: string | undefined;
}

const EXACT_VERSION = /^=?\s*(\d+\.\d+\.\d+[\w.-]*)$/;

export function updateLockFile(stackDirectory: string, requirements: ProviderRequirement[]): void {
  const file = join(stackDirectory, ".terraform.lock.hcl");
  const existingText = existsSync(file) ? readFileSync(file, "utf8") : "";
  let entries = existingText.split(/^(?=provider ")/m);
  for (const { source, version: constraint = "" } of requirements) {
    const version = EXACT_VERSION.exec(constraint)?.[1];
    const address = [...["registry.terraform.io", "hashicorp"].slice(0, 3 - source.split("/").length), source].join(
      "/",
    );
    const blockHeader = `provider ${JSON.stringify(address.toLowerCase())} {`;
    const isCurrent = (entry: string): boolean =>
      entry.startsWith(blockHeader) && /version\s*= "(.*)"/.exec(entry)?.[1] === version;
    if (!version || entries.some(isCurrent)) continue;
    entries = entries.filter((entry) => !entry.startsWith(blockHeader));
    entries.push(`${blockHeader}\n  version     = "${version}"\n  constraints = "${version}"\n}\n`);
  }
  const updatedText = entries.map((entry) => entry.replace(/(?<=[^\n])$/, "\n")).join("");
  if (updatedText !== existingText) writeFileSync(file, updatedText);
}
