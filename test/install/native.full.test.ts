// Downloads Bun from the npm registry. Requires Linux, the only platform on which the CLIs read SSL_CERT_FILE.
import { unzipSync } from "fflate";
import { readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { version } from "../../package.json";
import { getProviderMirrorDirectory } from "../../src/release/address";
import { computeLockHash, readDirectory } from "../../src/release/files";
import { getPlatformName } from "../../src/release/platforms";
import { runProgram } from "../cdktf/project";
import { RESOURCE_ADDRESS, buildResourceBlock, scenario } from "../support/scenario";
import { installation, createTempDirectory } from "../support/workspace";
import { startRegistry } from "./registry";
import {
  applyQuickstart,
  getInstallDirectory,
  readLockedHashes,
  writePrintedSettings,
  generateSigningKey,
  runTakoform,
} from "./support";

const getArchiveName = (platform) => `terraform-provider-takoform_${version}_${platform}.zip`;
const createEnvWithoutNode = () => ({ PATH: createTempDirectory("empty"), TAKOFORM_NODE: undefined });
const memoizeAsync =
  <T>(compute: () => Promise<T>, result?: Promise<T>) =>
  () =>
    (result ??= compute());

async function installProvider(flag) {
  const mirror = join(createTempDirectory(), "it's a $mirror");
  const output = await runTakoform(["install", flag, "--dir", mirror]);
  return { mirror, output, nativeEnv: { ...createEnvWithoutNode(), TF_CLI_CONFIG_FILE: writePrintedSettings(output) } };
}
const installStandalone = memoizeAsync(() => installProvider("--standalone"));
const installBytecode = memoizeAsync(() => installProvider("--bytecode"));

const publishRelease = memoizeAsync(async () => {
  const [registry, key, unrelatedKey, outputDirectory] = [
    await startRegistry(),
    await generateSigningKey(),
    await generateSigningKey(),
    createTempDirectory(),
  ];
  const address = `${registry.host}/acme/takoform`;
  const platforms = ["--platform", getPlatformName(), "windows_amd64"];
  await runTakoform([
    "package",
    "--native",
    ...platforms,
    "--address",
    address,
    "--sign",
    key.file,
    "--out",
    outputDirectory,
  ]);
  const files = readDirectory(getProviderMirrorDirectory(outputDirectory, address));
  const corruptedArchive = Buffer.from(files[getArchiveName(getPlatformName())].content);
  corruptedArchive[5000] ^= 1;
  Object.assign(registry.releases, {
    acme: { files, publicKey: key.publicKey },
    unrelated: { files, publicKey: unrelatedKey.publicKey },
    changed: {
      files: { ...files, [getArchiveName(getPlatformName())]: { content: corruptedArchive } },
      publicKey: key.publicKey,
    },
  });
  return { registry, files };
});
afterAll(async () => (await publishRelease()).registry.close());

scenario(
  "init verifies a signed release from a registry, and it applies without Node",
  async ({ tf, externalClient }) => {
    const { registry } = await publishRelease();
    Object.assign(tf.env, createEnvWithoutNode(), {
      SSL_CERT_FILE: registry.caFile,
      TF_CLI_CONFIG_FILE: tf.writeFile("cli.tfrc", ""),
    });
    const writeConfigForNamespace = (namespace) => {
      const source = `${registry.host}/${namespace}/takoform`;
      tf.writeFile(
        "main.tf",
        `terraform {\n required_providers {\n takoform = { source = "${source}" }\n }\n}\n${buildResourceBlock()}`,
      );
    };
    writeConfigForNamespace("unrelated");
    expect(await tf.runExpectingFailure("init")).toMatch(/unknown issuer|not signed with a valid signing key/);
    writeConfigForNamespace("changed");
    expect(await tf.runExpectingFailure("init")).toContain("archive has incorrect checksum");
    writeConfigForNamespace("acme");
    expect((await tf.runSuccessfully("init")).text).toMatch(/signed, key ID/);
    await tf.apply();
    expect(await externalClient.listResources()).toHaveLength(1);
  },
);

test("a release has an executable for each platform, and builds in different directories are identical", async () => {
  const [{ files }, { mirror }] = [await publishRelease(), await installStandalone()];
  const { archives } = JSON.parse(String(files[`${version}.json`].content));
  expect(archives[getPlatformName()].hashes[0]).toBe(computeLockHash(readDirectory(getInstallDirectory(mirror))));

  const windows = unzipSync(files[getArchiveName("windows_amd64")].content as Buffer);
  const program = `terraform-provider-takoform_v${version}.exe`;
  expect(Object.keys(windows).sort()).toEqual(["BUN_NOTICE", "LICENSE", "THIRD_PARTY_NOTICES", program]);
  expect(Buffer.from(windows[program].subarray(0, 2)).toString()).toBe("MZ");
});

scenario(
  "the portable and native builds share a lock file, a state and a journal",
  async ({ tf, cli, host, externalClient }) => {
    const { output, nativeEnv } = await installStandalone();
    const portableEnv = { PATH: process.env.PATH, TF_CLI_CONFIG_FILE: installation.env.TF_CLI_CONFIG_FILE };
    Object.assign(tf.env, portableEnv, { TAKOFORM_JOURNAL_DIR: createTempDirectory("journal") });
    const switchEnvironment = (env) => {
      Object.assign(tf.env, env);
      rmSync(join(tf.dir, ".terraform"), { recursive: true, force: true });
    };
    const killDuringCreate = async (config) => {
      const hold = host.faults.holdOperation({ action: "create" });
      const apply = await tf.write(config).start("apply", "-auto-approve");
      await hold.reached;
      apply.signalGroup("SIGKILL");
      await apply.done;
      hold.release();
    };

    const firstConfig = buildResourceBlock('name_prefix = "first-"');
    await killDuringCreate(firstConfig);
    switchEnvironment(nativeEnv);
    expect(await tf.runExpectingFailure("init", "-lockfile=readonly")).toMatch(/checksums/);
    const command = /^ {2}terraform (providers lock .*)$/m.exec(output)![1];
    await runProgram(tf.dir, "/bin/sh", ["-c", `${cli.name} ${command}`], {
      ...installation.env,
      PATH: dirname(cli.path),
    });
    expect(readLockedHashes(tf)).toHaveLength(2);
    await tf.runSuccessfully("init", "-lockfile=readonly");
    await tf.apply();
    expect(await externalClient.listResources()).toMatchObject([{ uid: tf.readState()[RESOURCE_ADDRESS].uid }]);

    await killDuringCreate(firstConfig + buildResourceBlock('name_prefix = "second-"', "second"));
    switchEnvironment(portableEnv);
    await tf.runSuccessfully("init", "-lockfile=readonly");
    await tf.apply();
    expect((await externalClient.listResources()).map(({ uid }) => uid).sort()).toEqual(tf.listUids());
    expect(tf.listUids()).toHaveLength(2);
  },
);

for (const [kind, installBuild] of Object.entries({ "machine code": installStandalone, bytecode: installBytecode }))
  scenario(`the native provider, as ${kind}, reads no settings that are meant for Bun or Node`, async ({ tf }) => {
    const { nativeEnv } = await installBuild();
    const marker = tf.writeFile("marker", "unmodified");
    const preload = tf.writeFile("preload.js", `require("fs").writeFileSync(${JSON.stringify(marker)}, "loaded")`);
    tf.writeFile(".env", "TAKOFORM_HEADERS=not headers\n");
    tf.writeFile("bunfig.toml", 'preload = ["./preload.js"]\n');
    const settings = { BUN_OPTIONS: `--preload ${preload}`, NODE_OPTIONS: `--require ${preload}`, BUN_BE_BUN: "1" };
    Object.assign(tf.env, nativeEnv, settings);
    await applyQuickstart(tf);
    expect(readFileSync(marker, "utf8")).toBe("unmodified");
  });
