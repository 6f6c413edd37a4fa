// Implements `npm run build`. It never empties dist/, which a running test or Host may be using.
import { bundleCli, bundleProvider } from "./bundle";
import { buildExports } from "./exports";
import { generateProtocol } from "./protocol";

async function main(): Promise<void> {
  generateProtocol();
  await Promise.all([bundleProvider(), bundleCli(), buildExports()]);
}

void main();
