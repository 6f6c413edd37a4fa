// Helpers for a consumer TypeScript project that has the built package and the construct libraries symlinked into it.
import { mkdirSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { TSC_PATH } from "../../src/tools/declarations";
import { createCleanEnvironment } from "../../src/tools/mirror";
import { startProcess } from "../support/workspace";

export const REPOSITORY_ROOT = resolve(__dirname, "../..");

export function linkPackages(projectDirectory) {
  mkdirSync(join(projectDirectory, "node_modules"));
  symlinkSync(REPOSITORY_ROOT, join(projectDirectory, "node_modules/terraform-provider-takoform"));
  for (const name of ["cdktf", "cdktn", "constructs", "@types"])
    symlinkSync(join(REPOSITORY_ROOT, "node_modules", name), join(projectDirectory, "node_modules", name));
}

/** Rewrites the cdktf imports in `source` to import `library`. */
export const rewriteLibraryImports = (library, source) => source.replace(/cdktf";/g, `${library}";`);

/** Runs `program` and returns its stdout. Throws if the exit code is not 0. */
export async function runProgram(cwd, program, args, env = {}) {
  const { code, text, stdout } = await startProcess(program, args, {
    cwd,
    env: { ...createCleanEnvironment(), ...env },
  }).done;
  if (code !== 0) throw new Error(`${program} ${args.join(" ")} exited with ${code}: ${text}`);
  return stdout;
}

export const runTypeScript = (cwd, file) => runProgram(cwd, process.execPath, [require.resolve("tsx/cli"), file]);

export const TYPE_CHECK_FLAGS = ["--noEmit", "--strict", "--target", "es2022", "--types", "node"];

export const runTypeCheck = (cwd, ...args) =>
  runProgram(cwd, process.execPath, [TSC_PATH, ...TYPE_CHECK_FLAGS, ...args]);

/** Sets the working directory of `tf` to the synthesized stack `name`, and runs `init` there. */
export async function initStack(tf, name) {
  tf.cwd = join(tf.dir, "cdktf.out/stacks", name);
  await tf.runSuccessfully("init");
}

export async function readOutputs(tf) {
  const outputs = JSON.parse((await tf.runSuccessfully("output", "-json")).stdout);
  return Object.fromEntries(Object.entries<any>(outputs).map(([name, { value }]) => [name, value]));
}
