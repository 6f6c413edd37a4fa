// The Node entry point. It is bundled separately so that it can load the provider bundle with a code cache.
import { join } from "node:path";
import { formatTitle, renderDiagnostic } from "../../src/diagnostics";
import { LAUNCHER_DIAGNOSTICS } from "../diagnostics/catalog/launcher";
import { runBundleWithCodeCache } from "./code-cache";
import { getNodeVersionError } from "../../src/node-version";

/** The digest of the provider bundle. The build defines it, so that the bundle is not hashed at every startup. */
declare const BUNDLE_DIGEST: string;

const versionRequirement = getNodeVersionError();
if (versionRequirement) {
  const diagnostic = renderDiagnostic(LAUNCHER_DIAGNOSTICS, "node_too_old", { versionRequirement });
  console.log(`${formatTitle(diagnostic)}: ${diagnostic.detail.replace(/\n+/g, " ")}`);
  process.exit(1);
}
runBundleWithCodeCache(join(__dirname, "provider.cjs"), BUNDLE_DIGEST);
