import type { ArtifactRules } from "../../../schemas/form-definition";
import { assetRules } from "./assets";
import type { FileRules } from "./file-rules";
import { migrationRules } from "./migrations";
import { createModuleRules } from "./modules";

export function getFileRules(rules: ArtifactRules): FileRules {
  return rules.holds === "modules"
    ? createModuleRules(rules.scriptType)
    : { assets: assetRules, migrations: migrationRules }[rules.holds];
}
