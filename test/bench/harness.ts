// The benchmark harness: a local Host, and root modules whose commands are timed against it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, readdirSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startTestHost } from "../support/test-host";
import { createCleanEnvironment, installTempMirror, type Build } from "../../src/tools/mirror";
import { installCondaPackage } from "../../src/tools/programs";
import { measureUsage } from "./usage";

export const tempDirectory = mkdtempSync(join(tmpdir(), "takoform-bench-"));
process.on("exit", () => rmSync(tempDirectory, { recursive: true, force: true }));

const cli = process.env.BENCH_CLI ?? join(installCondaPackage("terraform", "1.15.5"), "bin/terraform");
const mirrors: Record<string, object> = {};
let baseEnv;

/** Selects the provider build that harnesses started after this call will install. */
export function useBuild(build: Build) {
  if (!mirrors[build]) {
    const directory = mkdtempSync(join(tempDirectory, "build-"));
    mirrors[build] = installTempMirror(directory, build);
    const peer = join(installCondaPackage("terraform-provider-restapi", "3.0.0"), "plugins");
    cpSync(peer, join(directory, "mirror"), { recursive: true });
  }
  baseEnv = { ...createCleanEnvironment(), ...mirrors[build], XDG_CACHE_HOME: join(tempDirectory, "cache") };
}

/** Deletes the cached read counts that enable prefetching, to simulate a new CI runner. */
export async function clearPrefetchCache() {
  const cache = join(baseEnv.XDG_CACHE_HOME, "terraform-provider-takoform");
  for (const name of readdirSync(cache)) if (name.endsWith(".reads")) rmSync(join(cache, name));
}

export async function runProgram(program, args, options) {
  const child = spawn(program, args, { ...options, stdio: ["ignore", "ignore", "pipe"] });
  let stderr = "";
  child.stderr!.on("data", (chunk) => (stderr += chunk));
  const [code] = await once(child, "close");
  if (code !== 0) throw new Error(`${args.join(" ")} exited with ${code}\n${stderr.slice(0, 2000)}`);
}

/** An operation to time. `reset` runs before each round and is not timed. */
export interface Subject {
  run(extraEnv?): Promise<void>;
  reset?(): Promise<void>;
}

async function startHarness(latencyMs, options = {}) {
  let requestCount = 0;
  const host = await startTestHost({
    dataDir: mkdtempSync(join(tempDirectory, "host-")),
    formsDir: join(__dirname, "../support/forms"),
    onRequest: () => requestCount++,
    latencyMs,
    ...options,
  });
  const { endpoint, space, token, caFile } = host.connection;
  const env = {
    ...baseEnv,
    TAKOFORM_ENDPOINT: endpoint,
    TAKOFORM_SPACE: space,
    TAKOFORM_TOKEN: token,
    TAKOFORM_CA_FILE: caFile,
  };

  return {
    host,
    async createModule(files: Record<string, string>) {
      const cwd = mkdtempSync(join(tempDirectory, "module-"));
      const writeFile = (name, text) => writeFileSync(join(cwd, name), text);
      const runTerraform = (args, extraEnv?) =>
        runProgram(cli, [...args, "-no-color"], { cwd, env: { ...env, ...extraEnv } });
      for (const [name, text] of Object.entries(files)) writeFile(name, text);
      await runTerraform(["init"]);
      return {
        cwd,
        writeFile,
        runTerraform,
        createSubject: (...args): Subject => ({ run: (extraEnv) => runTerraform(args, extraEnv) }),
      };
    },

    /**
     * Returns the median time of each subject. The subjects alternate, so that a load spike does not favour one. An
     * initial untimed run measures the request count, CPU time and memory.
     */
    async measure(subjects: Record<string, Subject>, rounds) {
      const results: Record<string, any> = {};
      for (const [name, subject] of Object.entries(subjects)) {
        await subject.reset?.();
        requestCount = 0;
        const usage = await measureUsage(() => subject.run(), realpathSync(cli));
        results[name] = { requestCount, ...usage, times: [] };
      }
      for (let round = 0; round < rounds; round++) {
        for (const [name, subject] of Object.entries(subjects)) {
          await subject.reset?.();
          const startTime = performance.now();
          await subject.run();
          results[name].times.push(performance.now() - startTime);
        }
      }
      for (const result of Object.values(results))
        result.medianMs = result.times.sort((a, b) => a - b)[result.times.length >> 1];
      return results;
    },
  };
}

export type Harness = Awaited<ReturnType<typeof startHarness>>;

export async function runWithHarness(latencyMs, callback: (harness: Harness) => Promise<any>, options?) {
  const harness = await startHarness(latencyMs, options);
  return callback(harness).finally(() => harness.host.close());
}
