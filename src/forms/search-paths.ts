// Finds the directories with custom Form definitions: one in the root module, and one in each module that it calls.
import { existsSync, readFileSync } from "node:fs";
import { join, normalize } from "node:path";
import { getDataDirectory } from "../terraform-cli/data-directory";

const DEFINITIONS_DIRECTORY = "takoform-forms";

/** Relative paths are based on the current directory, which is the root module when the CLI starts the provider. */
export function findDefinitionDirectories(environment: NodeJS.ProcessEnv = process.env): string[] {
  const moduleDirectories = listInstalledModules(environment).map((module) => join(module, DEFINITIONS_DIRECTORY));
  const { TAKOFORM_FORMS_DIR: configuredDirectory } = environment;
  const existingDirectories = [...(configuredDirectory ? [] : [DEFINITIONS_DIRECTORY]), ...moduleDirectories].filter(
    (directory) => existsSync(directory),
  );
  return [...new Set([...(configuredDirectory ? [normalize(configuredDirectory)] : []), ...existingDirectories])];
}

/** Reads the `modules.json` that `init` writes. Errors are ignored, because the CLI itself rejects a corrupt file. */
function listInstalledModules(environment: NodeJS.ProcessEnv): string[] {
  try {
    const text = readFileSync(join(getDataDirectory(environment), "modules", "modules.json"), "utf8");
    const { Modules } = JSON.parse(text) as { Modules: { Key: string; Dir: string }[] };
    return Modules.flatMap(({ Key, Dir }) => (Key === "" ? [] : Dir)).sort();
  } catch {
    return [];
  }
}
