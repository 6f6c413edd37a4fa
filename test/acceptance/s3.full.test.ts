import { readFileSync } from "node:fs";
import { Agent, request } from "undici";
import { CUSTOM_RESOURCE_ADDRESS, writeArtifactDefinition } from "../support/custom-forms";
import { CREDENTIALS, startS3 } from "../support/s3";
import { scenario, waitUntil } from "../support/scenario";
import { createTempDirectory } from "../support/workspace";

const BUNDLE_BLOCK = `resource "takoform_anything" "it" {
  name_prefix = "code-"
  source = { directory = "dist" }
  lifecycle { create_before_destroy = true }
}`;

function defineS3Scenario(title, body) {
  scenario(title, async (fixture) => {
    const s3 = await startS3(createTempDirectory("s3"));
    const { tf, connection } = fixture;
    writeArtifactDefinition(tf, "WorkerBundle");
    const roots = [connection.caFile, s3.caFile].map((path) => readFileSync(path, "utf8"));
    Object.assign(tf.env, CREDENTIALS, { TAKOFORM_CA_FILE: tf.writeFile("roots.pem", roots.join("\n")) });
    // The credential chain may call other AWS services, and a test must not leave this machine.
    tf.env.AWS_ENDPOINT_URL = s3.endpoint;
    // Requests of the AWS SDK for any other service, such as STS, also go to the test's server.
    tf.env.AWS_ENDPOINT_URL = s3.endpoint;
    for (const name of ["index.js", "a.txt", "b.wasm"]) tf.writeFile(`dist/${name}`, name);
    const buildStoreConfig = (bucket, publicBucket = bucket) => `provider "takoform" {
        artifact_store = { url = "s3://${bucket}/my app", base_url = "${s3.endpoint}/${publicBucket}/my app", endpoint = "${s3.endpoint}" }
      }\n${BUNDLE_BLOCK}`;
    const takeUploads = () =>
      s3.requests.splice(0).flatMap((line) => /^PUT .*\/(files|manifests)\//.exec(line)?.[1] ?? []);
    await body({ ...fixture, s3, buildStoreConfig, takeUploads }).finally(s3.close);
  });
}

defineS3Scenario("a release uploads only what has changed", async ({ tf, s3, buildStoreConfig, takeUploads }) => {
  await s3.createBucket("shop");
  await tf.plan(buildStoreConfig("shop"));
  expect(s3.requests).toEqual([]);
  const { text } = await tf.runSuccessfully("apply", "-auto-approve");
  expect([takeUploads(), text.includes("(base_url_not_verified)")]).toEqual([
    ["files", "files", "files", "manifests"],
    false,
  ]);

  tf.writeFile("dist/index.js", "edited");
  await tf.apply();
  expect(takeUploads()).toEqual(["files", "manifests"]);
  const dispatcher = new Agent({ connect: { ca: readFileSync(s3.caFile) } });
  const { files } = (await (
    await request(tf.readState()[CUSTOM_RESOURCE_ADDRESS].artifact.url, { dispatcher })
  ).body.json()) as any;
  const { headers, body } = await request(files[1].url, { dispatcher });
  expect([headers["content-type"], await body.text()]).toEqual(["application/wasm", "b.wasm"]);

  // Kill the apply during the upload, then apply again without the s3:ListBucket permission.
  tf.writeFile("dist/a.txt", "edited");
  s3.getInjectedError = (line) => (/^PUT .*manifests/.test(line) ? [503, "SlowDown"] : undefined);
  const cliProcess = await tf.start("apply", "-auto-approve", "-lock=false");
  await waitUntil(() => s3.requests.some((line) => /^PUT .*manifests/.test(line)));
  cliProcess.signalGroup("SIGKILL");
  await cliProcess.done;
  s3.getInjectedError = (line) => (line.includes("list-type") ? [403, "AccessDenied"] : undefined);
  takeUploads();
  await tf.runSuccessfully("apply", "-auto-approve");
  expect(takeUploads()).toEqual(["manifests"]);
  expect(tf.readStateText()).not.toContain(CREDENTIALS.AWS_SECRET_ACCESS_KEY);
});

defineS3Scenario(
  "a large file is uploaded intact, with credentials from credential_process",
  async ({ tf, s3, buildStoreConfig }) => {
    await s3.createBucket("shop");
    const content = Array.from({ length: 200_000 }, (_, index) => index).join();
    tf.writeFile("dist/a.txt", content);
    const { AWS_ACCESS_KEY_ID: AccessKeyId, AWS_SECRET_ACCESS_KEY: SecretAccessKey } = CREDENTIALS;
    const credentialsFile = tf.writeFile(
      "credentials.json",
      JSON.stringify({ Version: 1, AccessKeyId, SecretAccessKey }),
    );
    const AWS_CONFIG_FILE = tf.writeFile(
      "aws-config",
      `[default]\ncredential_process = /bin/cat "${credentialsFile}"\n`,
    );
    Object.assign(tf.env, { AWS_CONFIG_FILE, AWS_ACCESS_KEY_ID: undefined, AWS_SECRET_ACCESS_KEY: undefined });
    await tf.apply(buildStoreConfig("shop"));

    const dispatcher = new Agent({ connect: { ca: readFileSync(s3.caFile) } });
    const fetchText = async (url) => (await request(url, { dispatcher })).body.text();
    const { files } = JSON.parse(await fetchText(tf.readState()[CUSTOM_RESOURCE_ADDRESS].artifact.url));
    expect(await fetchText(files[0].url)).toBe(content);
  },
);

defineS3Scenario(
  "a misconfigured or publicly listable store blocks the create",
  async ({ tf, s3, buildStoreConfig, takeUploads, takeMutations }) => {
    await s3.createBucket("open", ["s3:GetObject", "s3:ListBucket"]);
    await s3.createBucket("closed", []);
    expect(await tf.applyExpectingFailure(buildStoreConfig("open"))).toMatch(/artifact_store_listable.*s3:ListBucket/);
    expect(await tf.applyExpectingFailure(buildStoreConfig("absent"))).toMatch(/s3_bucket_not_found.*NoSuchBucket/);
    s3.getInjectedError = () => [400, "ExpiredToken"];
    const expiredTokenError = await tf.applyExpectingFailure(buildStoreConfig("closed"));
    expect(expiredTokenError).toMatch(/s3_credentials_expired.*ExpiredToken: \[redacted\]/);
    s3.getInjectedError = () => undefined;
    tf.env.AWS_ACCESS_KEY_ID = undefined;
    expect(await tf.applyExpectingFailure()).toMatch(/s3_credentials_invalid.*AWS_ACCESS_KEY_ID/);
    expect([takeUploads(), takeMutations()]).toEqual([[], []]);

    // A 403 on read-back is only a warning, because the bucket policy might allow only the Host.
    Object.assign(tf.env, CREDENTIALS);
    expect((await tf.runSuccessfully("apply", "-auto-approve")).text).toMatch(/base_url_not_verified.* 403/);
  },
);
