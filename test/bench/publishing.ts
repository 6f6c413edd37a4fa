// Measures publishing a directory to a real S3 server, compared with rclone.
import { randomBytes } from "node:crypto";
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { installCondaPackage } from "../../src/tools/programs";
import { CREDENTIALS, startS3 } from "../support/s3";
import { buildIsolatedAwsEnv } from "../support/setup";
import { REQUIRED_PROVIDERS } from "./modules";
import { runProgram, tempDirectory, runWithHarness, type Subject } from "./harness";

/** Publishes `count` files of `bytes` bytes each. Before each round, `changedCount` of them get new content. */
export async function measurePublishing({ count, bytes, changedCount, rounds }) {
  const directory = mkdtempSync(join(tempDirectory, "publishing-"));
  const s3 = await startS3(directory);
  const source = join(directory, "public");
  const rewriteFiles = async (fileCount) => {
    for (let index = 0; index < fileCount; index++) {
      mkdirSync(join(source, `${index % 7}`), { recursive: true });
      writeFileSync(join(source, `${index % 7}/${index}.js`), randomBytes(bytes));
    }
  };
  await rewriteFiles(count);
  for (const bucket of ["takoform", "peer"]) await s3.createBucket(bucket);
  s3.latencyMs = 50;

  const rclone = join(installCondaPackage("rclone", "1.73.3"), "bin/rclone");
  const remote = `:s3,provider=Minio,env_auth,endpoint="${s3.endpoint}":peer`;
  const env = { ...CREDENTIALS, ...buildIsolatedAwsEnv(directory) };
  const peer: Subject = {
    run: () => runProgram(rclone, ["copy", "--checksum", "--ca-cert", s3.caFile, source, remote], { env }),
  };

  const measureSubjects = async (harness) => {
    const TAKOFORM_CA_FILE = join(directory, "roots.pem");
    writeFileSync(
      TAKOFORM_CA_FILE,
      [harness.host.connection.caFile, s3.caFile].map((path) => readFileSync(path)).join("\n"),
    );
    const createApplySubject = async (argument): Promise<Subject> => {
      const { runTerraform } = await harness.createModule({
        "main.tf": `${REQUIRED_PROVIDERS}
          provider "takoform" {
            artifact_store = { url = "s3://takoform", base_url = "${s3.endpoint}/takoform", endpoint = "${s3.endpoint}" }
          }
          resource "takoform_static_asset_bundle" "it" {\n name_prefix = "assets-"\n ${argument}\n}`,
      });
      return { run: (extraEnv) => runTerraform(["apply", "-auto-approve"], { ...env, TAKOFORM_CA_FILE, ...extraEnv }) };
    };
    const withSource = {
      ...(await createApplySubject(`source = { directory = "${source}" }`)),
      reset: () => rewriteFiles(changedCount),
    };
    const withArtifact = await createApplySubject(
      `artifact = { url = "https://a.example/m", sha256 = filesha256("${source}/0/0.js") }`,
    );
    return harness.measure({ withSource, withArtifact, peer }, rounds);
  };
  const { withSource, withArtifact, ...peerResults } = await runWithHarness(0, measureSubjects, {
    simulateEdge: true,
    completeBeforeResponse: true,
  }).finally(s3.close);
  // The publishing time is that of an apply with `source` minus one with `artifact`, so it includes the plan's hashing.
  return { takoform: { ...withSource, medianMs: withSource.medianMs - withArtifact.medianMs }, ...peerResults };
}
