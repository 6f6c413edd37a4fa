import { cpSync, existsSync, readFileSync, readdirSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import {
  CUSTOM_RESOURCE_ADDRESS,
  buildClosedSchema,
  writeArtifactDefinition,
  writeCustomDefinition,
  buildCustomResourceBlock,
} from "../support/custom-forms";
import { buildHtmlResponse } from "../support/gateway";
import { scenario } from "../support/scenario";

const buildBundleBlock = (body) => `resource "takoform_anything" "it" {\n name_prefix = "assets-"\n ${body}\n}\n`;
const SOURCE_CONFIG = buildBundleBlock(`source = { directory = abspath("public") }`);

function listStoreObjects({ artifactStore }) {
  const directory = fileURLToPath(artifactStore.url);
  return existsSync(directory)
    ? (readdirSync(directory, { recursive: true }) as string[]).filter((key) => key.includes("/"))
    : [];
}

/** Returns the files of the published manifest that the state refers to. */
function readManifestFiles(tf, { artifactStore }) {
  const { url } = tf.readState()[CUSTOM_RESOURCE_ADDRESS].artifact;
  const path = join(fileURLToPath(artifactStore.url), url.slice(artifactStore.base_url.length));
  return JSON.parse(readFileSync(path, "utf8")).files;
}

scenario(
  "a directory is published once, from any checkout",
  async ({ tf, createWorkspace, connection, takeMutations }) => {
    writeArtifactDefinition(tf, "StaticAssetBundle");
    for (const name of ["a.html", "b.html", "cafe\u0301.html", "prod.tfvars"]) tf.writeFile(`public/${name}`, name);
    expect((await tf.plan(SOURCE_CONFIG)).warnings).toMatch(/^[^\n]*\(source_files_skipped\)[^"]*"prod.tfvars"[^"]*$/);
    expect(listStoreObjects(connection)).toEqual([]);
    await tf.runSuccessfully("apply", "-auto-approve");
    expect([readManifestFiles(tf, connection).length, listStoreObjects(connection).length]).toEqual([3, 4]);

    const otherCheckout = createWorkspace().write(SOURCE_CONFIG);
    for (const path of ["public", "takoform-forms", "terraform.tfstate"])
      cpSync(join(tf.dir, path), join(otherCheckout.dir, path), { recursive: true });
    utimesSync(otherCheckout.writeFile("public/a.html", "a.html"), 1, 1);
    otherCheckout.writeFile("public/.DS_Store", "");
    await otherCheckout.runSuccessfully("plan", "-detailed-exitcode");

    otherCheckout.writeFile("public/a.html", "new");
    const { text } = await otherCheckout.runSuccessfully("apply", "-auto-approve");
    expect(text).toMatch(/source_files += \{ ~ "a.html" += "\w+" -> "\w+" # \(2 unchanged/);
    expect(listStoreObjects(connection)).toHaveLength(6);

    // A refresh or a destroy needs neither the source directory nor the artifact store.
    rmSync(join(otherCheckout.dir, "public"), { recursive: true });
    expect(await otherCheckout.planExpectingFailure()).toMatch(/\(source_not_found\).*public"/);
    otherCheckout.env.TAKOFORM_ARTIFACT_STORE = undefined;
    await otherCheckout.runSuccessfully("apply", "-refresh-only", "-auto-approve");
    takeMutations();
    await otherCheckout.destroy();
    expect(takeMutations()).toHaveLength(1);
  },
);

scenario("switching between artifact and source causes no replacement", async ({ tf, takeMutations }) => {
  writeArtifactDefinition(tf, "StaticAssetBundle");
  tf.writeFile("public/cafe\u0301.html", "1");
  tf.writeFile("public/.env", "1");
  // Each `source` path in `files` must be readable by the user's own upload, even if the file name is not in NFC.
  const artifactConfig = `data "takoform_artifact" "it" {
      kind = "StaticAssetBundle"
      directory = "public"
      base_url = "https://cdn.example.com:8443/app"
    }
    output "read" { value = [for file in data.takoform_artifact.it.files : file(file.source)] }
    output "skipped" { value = keys(data.takoform_artifact.it.skipped) }
    ${buildBundleBlock("artifact = { url = data.takoform_artifact.it.url, sha256 = data.takoform_artifact.it.sha256 }")}`;
  expect((await tf.write(artifactConfig).runSuccessfully("apply", "-auto-approve")).text).toContain(
    "(base_url_not_public)",
  );
  expect(tf.readOutputs()).toEqual({ read: ["1"], skipped: [".env"] });

  takeMutations();
  tf.env.TAKOFORM_ARTIFACT_BASE_URL = "https://cdn.example.com:8443/app/";
  expect(await tf.apply(SOURCE_CONFIG)).toContain("0 added, 1 changed, 0 destroyed");
  expect((await tf.plan(artifactConfig)).actions).toEqual({ [CUSTOM_RESOURCE_ADDRESS]: "update" });
  expect(takeMutations()).toEqual([]);
});

scenario("a directory may be built during the apply if its path is unknown at plan", async (fixture) => {
  const { tf, connection, takeMutations } = fixture;
  writeArtifactDefinition(tf, "StaticAssetBundle");
  const buildBuildStepBlock = (revision) => `resource "terraform_data" "build" {
      input = "public"
      triggers_replace = ${revision}
      provisioner "local-exec" { command = "mkdir -p public && echo ${revision} > public/a.html" }
    }\n`;
  await tf.apply(buildBuildStepBlock(1) + buildBundleBlock("source = { directory = terraform_data.build.output }"));
  expect(readManifestFiles(tf, connection)).toMatchObject([{ path: "a.html" }]);

  const objectsBefore = listStoreObjects(connection);
  tf.writeFile("public/a.html", "stale");
  takeMutations();
  const dependentArguments = `source = { directory = "public" }\n depends_on = [terraform_data.build]\n lifecycle { create_before_destroy = true }`;
  expect(
    (await tf.write(buildBuildStepBlock(2) + buildBundleBlock(dependentArguments)).run("apply", "-auto-approve")).text,
  ).toContain('["a.html"]: was');
  expect([listStoreObjects(connection), takeMutations()]).toEqual([objectsBefore, []]);
});

scenario(
  "an invalid setting is reported before any create",
  { gateway: true },
  async ({ tf, connection, gateway, takeMutations }) => {
    writeArtifactDefinition(tf, "StaticAssetBundle");
    tf.writeFile("public/a.html", "1");
    const conflictingArguments = `source = { directory = "public" }\n artifact = { url = "https://a.example/m", sha256 = "${"a".repeat(64)}" }`;
    const text = await tf
      .write(buildBundleBlock(conflictingArguments) + buildBundleBlock("").replace('"it"', '"bare"'))
      .runExpectingFailure("validate");
    for (const code of ["conflicting_source_arguments", "missing_source_argument"]) expect(text).toContain(`(${code})`);

    tf.env.TAKOFORM_ARTIFACT_STORE = undefined;
    expect(await tf.planExpectingFailure(SOURCE_CONFIG)).toMatch(
      /\(artifact_store_not_configured\).*artifact_store\.url/,
    );
    const buildProviderBlock = (url, baseUrl) =>
      `provider "takoform" {\n artifact_store = { url = "${url}", base_url = "${baseUrl}" }\n}\n`;
    const { url, base_url } = connection.artifactStore;
    expect(
      await tf.applyExpectingFailure(buildProviderBlock(`file://${tf.dir}/main.tf`, base_url) + SOURCE_CONFIG),
    ).toContain("(artifact_store_unwritable)");
    expect(takeMutations()).toEqual([]);
    // This URL returns 401 for every path, like an origin that allows only the Host.
    const authenticatedUrl = `${gateway.endpoint}/private`;
    gateway.on(/^GET \/private\//, buildHtmlResponse(401));
    expect(
      (
        await tf
          .write(buildProviderBlock(url, authenticatedUrl) + SOURCE_CONFIG)
          .runSuccessfully("apply", "-auto-approve")
      ).text,
    ).toMatch(/\(base_url_not_verified\).*401/);
  },
);

scenario("a custom Form accepts source if its definition declares an artifact", async ({ tf }) => {
  const manifestSchema = buildClosedSchema({ url: { type: "string" }, sha256: { type: "string" } });
  writeCustomDefinition(tf, buildClosedSchema({ pages: manifestSchema, source: { type: "string" } }), {
    artifact: { member: "pages", holds: "assets", maxFiles: 1, maxFileBytes: 10, maxTotalBytes: 10 },
  });
  tf.writeFile("public/a.html", "1");
  await tf.apply(buildCustomResourceBlock(`source = { directory = "public" }\n spec_source = "git"`));
  expect(tf.readState()[CUSTOM_RESOURCE_ADDRESS].pages.url).toContain("/manifests/");
  tf.writeFile("public/b.html", "2");
  expect(await tf.planExpectingFailure()).toMatch(/\(source_too_large\).* 1 file/);
});
