// Compiles the provider's bundle into a single executable.
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Bun } from "./bun";
import { throwDiagnostic } from "./diagnostics";

/**
 * Large Bun features that the provider never uses. Removing them saves time, because Terraform hashes the executable on
 * every command. Bun cannot detect that they are unused, because some libraries pass `globalThis` as a value. The small
 * features are kept, because Bun's `node:` modules depend on some of them.
 */
const UNUSED_BUN_FEATURES =
  "bundler http3 image inspector intl native-code profiler redis serve shell sql sqlite temporal test";

export interface CompileOptions {
  /** The directory that contains `native.cjs` and receives the executable. */
  directory: string;
  name: string;
  /** The Bun build for the target platform. */
  bun: Bun;
  /** If true, compiles ahead of time to machine code. If false, compiles to bytecode. */
  aot: boolean;
}

export function compileExecutable(compiler: Bun, { directory, name, bun, aot }: CompileOptions): void {
  const options = {
    entrypoints: ["./native.cjs"],
    // Prevents Bun from resolving the bundle's optional dependencies from `node_modules` in an ancestor directory.
    packages: "external",
    bytecode: !aot,
    compile: {
      outfile: name,
      target: bun.target,
      executablePath: bun.runtime,
      ...(aot && { aot, functionSource: false }),
      trim: { remove: UNUSED_BUN_FEATURES.split(" ") },
      // The provider runs in the user's root module, and must not load the `.env` or `bunfig.toml` there.
      autoloadDotenv: false,
      autoloadBunfig: false,
    },
  };
  // Use a build script, because the Bun CLI has no option for `trim.remove`.
  writeFileSync(join(directory, "build.mjs"), `await Bun.build(${JSON.stringify(options)});`);
  const env = Object.fromEntries(Object.entries(process.env).filter(([key]) => !/^(BUN|NODE)_/.test(key)));
  const { error, status, stderr } = spawnSync(compiler.program, ["build.mjs"], {
    cwd: directory,
    env,
    maxBuffer: Infinity,
  });
  if (error) throwDiagnostic("bun_start_failed", { reason: error.message });
  if (status !== 0)
    throwDiagnostic("bun_compile_failed", { target: bun.target, stderr: stderr.toString().slice(-2000) });
}
