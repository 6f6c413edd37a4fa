import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";

export const TAKOFORM_CLI_PATH = resolve(__dirname, "../../dist/cli.js");

export const INSTALL_FLAGS_BY_BUILD = { native: ["--standalone"], bytecode: ["--bytecode"], Node: [] };
export type Build = keyof typeof INSTALL_FLAGS_BY_BUILD;

/** Installs the built provider into a mirror in `directory`. Returns the variables that restrict a CLI to it. */
export function installTempMirror(directory: string, build: Build = "Node"): Record<string, string> {
  const mirror = join(directory, "mirror");
  execFileSync(process.execPath, [TAKOFORM_CLI_PATH, "install", "--dir", mirror, ...INSTALL_FLAGS_BY_BUILD[build]]);
  const configurationFile = join(directory, "cli.tfrc");
  writeFileSync(
    configurationFile,
    `provider_installation {\n  filesystem_mirror {\n    path = ${JSON.stringify(mirror)}\n  }\n}\n`,
  );
  return { TF_CLI_CONFIG_FILE: configurationFile, CHECKPOINT_DISABLE: "1", TF_IN_AUTOMATION: "1", TF_INPUT: "0" };
}

/** Returns a copy of `process.env` without the user's Terraform, Takoform, AWS, CA and proxy settings. */
export function createCleanEnvironment(): NodeJS.ProcessEnv {
  return Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(TF_|AWS_|TAKOFORM_(?!NODE)|NODE_EXTRA_CA)|_proxy$/i.test(name)),
  );
}
