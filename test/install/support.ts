import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { generateKey } from "openpgp";
import { version } from "../../package.json";
import { SOURCE_ADDRESS } from "../../src/release/address";
import { getPlatformName } from "../../src/release/platforms";
import { TAKOFORM_CLI_PATH } from "../../src/tools/mirror";
import { runProgram } from "../cdktf/project";
import { createTempDirectory } from "../support/workspace";

export const runTakoform = (args, env = {}) =>
  runProgram(createTempDirectory(), process.execPath, [TAKOFORM_CLI_PATH, ...args], env);

export const getInstallDirectory = (mirror) => join(mirror, SOURCE_ADDRESS, version, getPlatformName());

/** Writes the `provider_installation` block in `output` to a CLI configuration file, and returns the file's path. */
export function writePrintedSettings(output) {
  const file = join(createTempDirectory(), "cli.tfrc");
  writeFileSync(file, /^ {2}provider_installation \{[^]*?^ {2}\}/m.exec(output)![0]);
  return file;
}

/** Returns the environment of a user with an empty home directory and no CLI configuration. */
export const createUserEnv = () => ({
  HOME: createTempDirectory("home"),
  TF_CLI_CONFIG_FILE: undefined,
  XDG_CONFIG_HOME: undefined,
  XDG_DATA_HOME: undefined,
});

export const readLockedHashes = (tf) => readFileSync(join(tf.cwd, ".terraform.lock.hcl"), "utf8").match(/h1:[^"]+/g);

export async function applyQuickstart(tf, ...args) {
  await tf.copyExample("quickstart").apply(undefined, ...args);
  expect(tf.readOutputs().endpoint).toMatch(/^https:\/\//);
}

/** Generates an RSA key, because every registry accepts that key type. */
export async function generateSigningKey(passphrase?) {
  const options = { type: "rsa", rsaBits: 2048, userIDs: [{ name: "Test" }], passphrase } as const;
  const { privateKey, publicKey } = await generateKey(options);
  const file = join(createTempDirectory(), "key.asc");
  writeFileSync(file, privateKey);
  return { file, publicKey };
}
