import { chmodSync, closeSync, openSync, readFileSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { computeLockHash, readDirectory } from "../../src/release/files";
import { getPlatformName, assertPlatformSupported } from "../../src/release/platforms";
import { scenario } from "../support/scenario";
import { Workspace, installation, createTempDirectory } from "../support/workspace";
import {
  applyQuickstart,
  getInstallDirectory,
  readLockedHashes,
  createUserEnv,
  writePrintedSettings,
  runTakoform,
} from "./support";

scenario("the CLI finds the default install directory without configuration", async ({ tf }) => {
  const userEnv = createUserEnv();
  Object.assign(tf.env, userEnv);
  expect(await runTakoform(["install"], userEnv)).toMatch(/find it there[^]*required_providers[^]*takoform host/);
  await applyQuickstart(tf);
  expect(readLockedHashes(tf)).toEqual([
    computeLockHash(readDirectory(getInstallDirectory(join(userEnv.HOME, ".terraform.d/plugins")))),
  ]);
});

describe.each<any>(installation.clis)("$name", (cli) => {
  test("finds a custom install directory through the printed configuration", async () => {
    const output = await runTakoform(["install", "--dir", join(createTempDirectory(), `it's a "mirror" $HOME`)]);
    const tf = new Workspace(cli, { TF_CLI_CONFIG_FILE: writePrintedSettings(output) }).write("");
    expect((await tf.runSuccessfully("validate")).text).toContain("Success");
  });

  test("finds terraform.d/plugins in the root module", async () => {
    const tf = new Workspace(cli, createUserEnv()).write("");
    expect(await runTakoform(["install", "--dir", join(tf.dir, "terraform.d/plugins")])).toContain(`run in ${tf.dir},`);
    expect((await tf.runSuccessfully("validate")).text).toContain("Success");
  });
});

test("reinstalling keeps an up-to-date directory, and replaces an outdated one without modifying open files", async () => {
  const mirror = createTempDirectory("mirror");
  const providerDirectory = getInstallDirectory(mirror);
  const installProvider = () => runTakoform(["install", "--dir", mirror]);
  await installProvider();
  const { ino } = statSync(providerDirectory);
  const hash = computeLockHash(readDirectory(providerDirectory));
  await installProvider();
  expect(statSync(providerDirectory).ino).toBe(ino);

  writeFileSync(join(providerDirectory, "lib/provider.cjs"), "another build");
  writeFileSync(join(providerDirectory, "extra-file"), "");
  const openDescriptor = openSync(join(providerDirectory, "lib/provider.cjs"), "r");
  await installProvider();
  expect(readFileSync(openDescriptor, "utf8")).toBe("another build");
  closeSync(openDescriptor);
  expect(computeLockHash(readDirectory(providerDirectory))).toBe(hash);
  expect(readdirSync(dirname(providerDirectory))).toHaveLength(1);

  chmodSync(join(providerDirectory, "terraform-provider-takoform"), 0o644);
  await installProvider();
  expect(readDirectory(providerDirectory)["terraform-provider-takoform"].executable).toBe(true);
});

test("the licences are installed with the provider", async () => {
  const mirror = createTempDirectory("mirror");
  await runTakoform(["install", "--dir", mirror]);
  const files = readDirectory(getInstallDirectory(mirror));
  expect(String(files.LICENSE.content)).toContain("Apache License");
  for (const name of ["@grpc/grpc-js", "undici", "zod"])
    expect(String(files.THIRD_PARTY_NOTICES.content)).toContain(`-\n${name} `);
});

test("platform names use Terraform's format, and an unsupported platform is rejected with a hint", () => {
  expect(getPlatformName("linux", "x64")).toBe("linux_amd64");
  expect(getPlatformName("darwin", "arm64")).toBe("darwin_arm64");
  expect(getPlatformName("win32", "x64")).toBe("windows_amd64");
  expect(() => assertPlatformSupported("windows_amd64", false)).toThrow(
    /\(native_build_required\)[^]*takoform install --standalone/,
  );
  expect(() => assertPlatformSupported("aix_ppc64", true)).toThrow(/\(unsupported_platform\).*aix_ppc64/);
});

test("--help describes each command", async () => {
  const help = await runTakoform(["--help"]);
  for (const command of ["install", "host", "bindings", "journal", "package"])
    expect(help).toMatch(new RegExp(`^  ${command}\\b.*  [A-Z]\\w+,? \\w+`, "m"));
});
