import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseCommandLine } from "../../src/terraform-cli/command-line";
import { identifyState } from "../../src/terraform-cli/state-identity";
import { getOwnership } from "../../src/lifecycle/journal/recovery-action";
import { createTempDirectory } from "../support/workspace";

/** Identifies the state in a new working directory on each call, as on a CI runner. */
function identifyTestState(type, { env: environment = {}, args = ["apply"], ...config }) {
  const path = createTempDirectory();
  mkdirSync(join(path, ".terraform"));
  writeFileSync(join(path, ".terraform/terraform.tfstate"), JSON.stringify({ backend: { type, config } }));
  return identifyState({ path, environment }, parseCommandLine(args, environment));
}

const s3 = { bucket: "b", key: "k" };
const cluster = { secret_suffix: "a", config_context: "c" };

test.each<any>([
  ["s3", s3, { ...s3, max_retries: 9, access_key: "other" }, "this"],
  ["s3", s3, { ...s3, key: "other" }, "elsewhere"],
  ["s3", s3, { ...s3, env: { AWS_ENDPOINT_URL_S3: "https://other" } }, "unknown"],
  ["s3", s3, { ...s3, env: { TF_WORKSPACE: "other" } }, "other"],
  ["s3", s3, { ...s3, args: ["test"] }, "other"],
  ["s3", s3, { ...s3, args: [] }, "unknown"],
  ["http", { address: "https://u:one@h/a" }, { address: "https://u:two@h/a" }, "this"],
  ["http", { env: { TF_HTTP_ADDRESS: "a" } }, { env: { TF_HTTP_ADDRESS: "b" } }, "elsewhere"],
  ["pg", { conn_str: "host=h password='o n e'" }, { conn_str: "host=h password=two" }, "this"],
  ["kubernetes", cluster, cluster, "this"],
  ["kubernetes", cluster, { ...cluster, secret_suffix: "b" }, "elsewhere"],
  ["kubernetes", { secret_suffix: "a" }, { secret_suffix: "a" }, "unknown"],
  ["of-a-later-release", {}, {}, "unknown"],
  ["local", {}, {}, "elsewhere"],
])(
  "a journal entry for the backend %s with %j, read with %j, has the owner %s",
  (type, recordedConfig, currentConfig, expectedOwner) => {
    const entry: any = { file: {}, intent: { scope: identifyTestState(type, recordedConfig).identity } };
    expect(getOwnership(entry, identifyTestState(type, currentConfig))).toBe(expectedOwner);
  },
);
