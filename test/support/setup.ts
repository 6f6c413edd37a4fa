// Jest's global setup. Installs the built provider once and finds the CLIs on which every scenario runs.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, delimiter, join } from "node:path";
import { installTempMirror } from "../../src/tools/mirror";
import { findClis } from "../../src/tools/programs";

/** Returns variables that stop the AWS SDK from reading the user's credentials or querying instance metadata. */
export const buildIsolatedAwsEnv = (directory) => ({
  AWS_EC2_METADATA_DISABLED: "true",
  AWS_CONFIG_FILE: join(directory, "no-aws-config"),
  AWS_SHARED_CREDENTIALS_FILE: join(directory, "no-aws-credentials"),
});

export default async function setUpInstallation() {
  const tempDirectory = mkdtempSync(join(tmpdir(), "takoform-test-"));
  process.on("exit", () => rmSync(tempDirectory, { recursive: true, force: true }));
  // TEST_NATIVE lists the CLIs that use the native build, such as "tofu" or "terraform,tofu". With TEST_BYTECODE=1,
  // they use the bytecode build instead.
  const nativeCliNames = process.env.TEST_NATIVE?.split(",") ?? [];
  const nativeEnv =
    nativeCliNames.length > 0
      ? installTempMirror(
          mkdtempSync(join(tempDirectory, "native-")),
          process.env.TEST_BYTECODE ? "bytecode" : "native",
        )
      : undefined;
  // The saved login is in XDG_CONFIG_HOME. Jest's workers inherit `process.env`, and child processes receive `env`.
  process.env.XDG_CONFIG_HOME = join(tempDirectory, "config");
  const env = {
    ...installTempMirror(tempDirectory),
    XDG_CONFIG_HOME: process.env.XDG_CONFIG_HOME,
    XDG_CACHE_HOME: join(tempDirectory, "cache"),
    // A higher GOGC makes the CLIs collect garbage less often, which shortens a scenario by about 7%.
    GOGC: "400",
    ...buildIsolatedAwsEnv(tempDirectory),
  };
  const describeCli = (path) => {
    const { terraform_version } = JSON.parse(execFileSync(path, ["version", "-json"], { env, encoding: "utf8" }));
    const name = basename(path);
    const minor = Number(terraform_version.split(".")[1]);
    return { path, name, minor, nativeEnv: nativeCliNames.includes(name) ? nativeEnv : undefined };
  };
  const clis = (process.env.TEST_CLIS?.split(delimiter).filter(Boolean) ?? (await findClis())).map(describeCli);
  const oldCli = process.env.TEST_OLD_CLI ? describeCli(process.env.TEST_OLD_CLI) : undefined;
  process.env.TEST_INSTALLATION = JSON.stringify({ tempDirectory, env, clis, oldCli });
}
