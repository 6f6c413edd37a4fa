// The CI test run: runs the demo and `npm test` with pinned CLI versions, then prints jest's test counts.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { delimiter, join } from "node:path";
import { OPENTOFU_VERSION, installCondaPackage } from "./programs";

const RESULTS_FILE = ".cache/jest-results.json";

interface JestCounts {
  numPassedTests: number;
  numFailedTests: number;
  numPendingTests: number;
  numRuntimeErrorTestSuites: number;
}

const cliDirectories = [
  join(installCondaPackage("terraform", "1.15.5"), "bin"),
  join(installCondaPackage("opentofu", OPENTOFU_VERSION), "bin"),
];
const env = {
  ...process.env,
  PATH: [...cliDirectories, process.env.PATH].join(delimiter),
  TEST_OLD_CLI: join(installCondaPackage("terraform", "1.5.7"), "bin", "terraform"),
  CI_FULL: "1",
  // OpenTofu uses the native build, so each scenario covers both CLIs and both builds in two runs instead of four.
  // A scenario runs one protocol on each CLI. TEST_PAIRING, which is inherited, selects other combinations.
  TEST_NATIVE: "tofu",
};
const runNpm = (...args: string[]): boolean => spawnSync("npm", args, { env, stdio: "inherit" }).status === 0;

rmSync(RESULTS_FILE, { force: true });
const stepResults = [
  runNpm("run", "demo"),
  runNpm("test", "--", "--maxWorkers=100%", "--json", `--outputFile=${RESULTS_FILE}`),
];
if (existsSync(RESULTS_FILE)) {
  const counts = JSON.parse(readFileSync(RESULTS_FILE, "utf8")) as JestCounts;
  const failureCount = counts.numFailedTests + counts.numRuntimeErrorTestSuites;
  console.log(`${counts.numPassedTests} passed, ${failureCount} failed, ${counts.numPendingTests} skipped`);
}
process.exitCode = stepResults.every(Boolean) ? 0 : 1;
