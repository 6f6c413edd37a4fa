import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createMessage, readKey, readSignature, verify } from "openpgp";
import { version } from "../../package.json";
import { getProviderMirrorDirectory } from "../../src/release/address";
import { formatChecksums, readDirectory, computeSha256 } from "../../src/release/files";
import { PORTABLE_PLATFORMS } from "../../src/release/platforms";
import { createTempDirectory } from "../support/workspace";
import { generateSigningKey, runTakoform } from "./support";

test("the release is identical in every time zone, and SHA256SUMS lists its archives and manifest", async () => {
  const [utcDirectory, tokyoDirectory] = [createTempDirectory(), createTempDirectory()];
  await runTakoform(["package", "--out", utcDirectory], { TZ: "UTC" });
  await runTakoform(["package", "--out", tokyoDirectory], { TZ: "Asia/Tokyo" });
  const listDigests = (outputDirectory) =>
    Object.entries(readDirectory(getProviderMirrorDirectory(outputDirectory))).map(
      ([name, { content }]) => `${computeSha256(content)}  ${name}`,
    );
  expect(listDigests(tokyoDirectory)).toEqual(listDigests(utcDirectory));

  const sums = readFileSync(
    join(getProviderMirrorDirectory(utcDirectory), `terraform-provider-takoform_${version}_SHA256SUMS`),
    "utf8",
  );
  const checksumLines = sums.trim().split("\n");
  expect(checksumLines).toEqual(listDigests(utcDirectory).filter((line) => /\.zip$|_manifest\.json$/.test(line)));
  expect(checksumLines).toHaveLength(PORTABLE_PLATFORMS.length + 1);
});

test("existing versions are preserved in the mirror's index", async () => {
  const outputDirectory = createTempDirectory();
  const indexPath = join(getProviderMirrorDirectory(outputDirectory), "index.json");
  mkdirSync(getProviderMirrorDirectory(outputDirectory), { recursive: true });
  writeFileSync(indexPath, JSON.stringify({ versions: { "0.0.1": {} } }));
  await runTakoform(["package", "--out", outputDirectory]);
  expect(JSON.parse(readFileSync(indexPath, "utf8"))).toEqual({ versions: { "0.0.1": {}, [version]: {} } });
});

test("a corrupt mirror index is reported, and no file is written", async () => {
  const outputDirectory = createTempDirectory();
  const providerDirectory = getProviderMirrorDirectory(outputDirectory);
  mkdirSync(providerDirectory, { recursive: true });
  writeFileSync(join(providerDirectory, "index.json"), "{");
  await expect(runTakoform(["package", "--out", outputDirectory, "--platform", "linux_amd64"])).rejects.toThrow(
    "(invalid_mirror_index)",
  );
  expect(Object.keys(readDirectory(providerDirectory))).toEqual(["index.json"]);
});

test("a release with fewer platforms is rejected if existing archives would be missing from its checksums", async () => {
  const outputDirectory = createTempDirectory();
  const packageRelease = (...platforms) =>
    runTakoform(["package", "--out", outputDirectory, "--platform", ...platforms]);
  await packageRelease("linux_amd64");
  await packageRelease("linux_amd64", "darwin_arm64");
  const before = formatChecksums(readDirectory(outputDirectory));
  await expect(packageRelease("linux_amd64")).rejects.toThrow(
    /\(release_omits_archives\)(?!.*linux_amd64\.zip).*_darwin_arm64\.zip/,
  );
  expect(formatChecksums(readDirectory(outputDirectory))).toBe(before);
});

test("a release for a custom address is signed, and its manual uses that address", async () => {
  const [outputDirectory, key, address] = [
    createTempDirectory(),
    await generateSigningKey("phrase"),
    "registry.test/acme/takoform",
  ];
  writeFileSync(key.file, `\ufeff${readFileSync(key.file, "utf8").replaceAll("\n", "\r\n")}`);
  const args = [
    "package",
    "--out",
    outputDirectory,
    "--platform",
    "linux_amd64",
    "--address",
    "Registry.test/Acme/takoform",
  ];
  await expect(runTakoform([...args, "--sign", key.file])).rejects.toThrow("(signing_key_encrypted)");
  expect(readDirectory(outputDirectory)).toEqual({});
  await runTakoform([...args, "--sign", key.file], { TAKOFORM_SIGN_PASSPHRASE: "phrase" });

  const files = readDirectory(getProviderMirrorDirectory(outputDirectory, address));
  const sums = `terraform-provider-takoform_${version}_SHA256SUMS`;
  const { signatures } = await verify({
    message: await createMessage({ binary: new Uint8Array(files[sums].content as Buffer) }),
    signature: await readSignature({ binarySignature: new Uint8Array(files[`${sums}.sig`].content as Buffer) }),
    verificationKeys: await readKey({ armoredKey: key.publicKey }),
  });
  expect(await signatures[0].verified).toBe(true);
  const getManualPage = (path) => String(files[`${version}-manual/${path}`].content);
  expect(getManualPage("docs/guides/installation.md")).toMatch(/^---\npage_title: "Installation"\n---\n/);
  for (const path of ["docs/index.md", "examples/worker-app/main.tf"])
    expect(getManualPage(path)).toContain(`"${address}"`);

  await runTakoform(args);
  expect(Object.keys(readDirectory(getProviderMirrorDirectory(outputDirectory, address)))).not.toContain(`${sums}.sig`);
});

test.each([
  [["--address", "acme/takoform"], "(invalid_provider_address)"],
  [["--address", "registry.test/acme/other"], "(invalid_provider_address)"],
  [["--address", "../acme/takoform"], "(invalid_provider_address)"],
  [["--platform", "windows_amd64"], "(native_build_required)"],
  [["--native", "--platform", "linux_x64"], /\(unsupported_platform\).*linux_x64.*darwin_amd64/],
  [["--sign", "4A1B2C3D"], "(signing_key_not_found)"],
  [["--sign", __filename], "(invalid_signing_key)"],
])("package %j is rejected", (args, expected) => expect(runTakoform(["package", ...args])).rejects.toThrow(expected));

test("bindings use the address in TAKOFORM_PROVIDER_ADDRESS", async () => {
  const outputDirectory = createTempDirectory();
  await runTakoform(["bindings", "--out", outputDirectory], {
    TAKOFORM_PROVIDER_ADDRESS: "registry.test/acme/takoform",
  });
  const source = readFileSync(join(outputDirectory, "index.ts"), "utf8");
  expect(source).toMatch(/terraformProviderSource: .registry\.test\/acme\/takoform/);
  expect(source).not.toContain("terraform.local");
});
