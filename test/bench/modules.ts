// Equivalent root modules for this provider, the restapi provider (`peer`) and `terraform_data` (`baseline`).
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { cloneInstance } from "../support/clone-instance";
import type { Harness } from "./harness";

export const ANYTHING_FORM = "https://forms.test.example/Anything/1.0.0";
export const KEY_VALUE_ENTRY_FORM = "https://forms.takoform.example/KeyValueEntry/1.0.0";
export const REQUIRED_PROVIDERS = `terraform {\n required_providers {\n takoform = { source = "terraform.local/takoform/takoform" }\n }\n}\n`;
const getResourcesPath = (host) => `/apis/${host.api}/resources`;

export const buildSeeds = (count, form, prefix, value = "hello") =>
  Array.from({ length: count }, (_, index) => ({ form, name: `${prefix}${index}`, spec: { key: "greeting", value } }));

export const buildGenericBlock = (count, prefix = "r") => `${REQUIRED_PROVIDERS}
  resource "takoform_resource" "it" {
    count = ${count}
    form  = "${ANYTHING_FORM}"
    name  = "${prefix}\${count.index}"
    spec  = { key = "greeting", value = file("value.txt") }
  }`;

const buildTypedBlock = (count) => `${REQUIRED_PROVIDERS}
  resource "takoform_key_value_entry" "it" {
    count = ${count}
    name  = "r\${count.index}"
    key   = "greeting"
    value = file("value.txt")
  }`;

const buildPeerBlock = (count, { endpoint, token, caFile }, resourcesPath) => `
  terraform {
    required_providers {
      restapi = { source = "registry.terraform.io/hashicorp/restapi" }
    }
  }
  provider "restapi" {
    uri          = "${endpoint}"
    bearer_token = "${token}"
    root_ca_file = "${caFile}"
    id_attribute = "uid"
  }
  resource "restapi_object" "it" {
    count = ${count}
    path  = "${resourcesPath}"
    data  = jsonencode({ name = "r\${count.index}", spec = { key = "greeting", value = file("value.txt") } })
    lifecycle { ignore_changes = all }
  }`;

const buildBaselineBlock = (count) => `
  resource "terraform_data" "it" {
    count = ${count}
    input = { key = "greeting", value = file("value.txt") }
  }`;

/** Replaces the `count` argument with one block per instance, because Terraform's cost is quadratic in `count`. */
function unrollCount(hcl, count) {
  const [head, body] = hcl.replace(/count = 1\n/, "").split(/(?=resource ")/);
  const blocks = Array.from({ length: count }, (_, index) =>
    body.replace('"it"', `"r${index}"`).replace("${count.index}", index),
  );
  return head + blocks.join("\n");
}

/** Creates a module whose state contains `resources`, and returns a subject that runs a plan that must be empty. */
export async function createEmptyPlanSubject(
  harness: Harness,
  kind: "generic" | "typed" | "peer" | "baseline",
  resources,
  separateBlocks = false,
) {
  const resourcesPath = getResourcesPath(harness.host);
  const buildBlock = {
    generic: buildGenericBlock,
    typed: buildTypedBlock,
    baseline: buildBaselineBlock,
    peer: (count) => buildPeerBlock(count, harness.host.connection, resourcesPath),
  }[kind];
  const [first] = resources;
  const module = await harness.createModule({ "main.tf": buildBlock(1), "value.txt": first.spec.value });
  if (kind !== "baseline") {
    const type = /resource "(\w+)"/.exec(buildBlock(1))![1];
    module.writeFile(
      "import.tf",
      `import {\n to = ${type}.it[0]\n id = "${kind === "peer" ? `${resourcesPath}/` : ""}${first.uid}"\n}`,
    );
  }
  await module.runTerraform(["apply", "-auto-approve"]);

  const state = cloneInstance(readFileSync(join(module.cwd, "terraform.tfstate"), "utf8"), resources);
  if (separateBlocks) {
    const [{ instances, ...resource }] = state.resources;
    state.resources = instances.map(({ index_key, ...instance }) => ({
      ...resource,
      name: `r${index_key}`,
      instances: [instance],
    }));
  }
  module.writeFile("terraform.tfstate", JSON.stringify(state, null, 2));
  module.writeFile(
    "main.tf",
    separateBlocks ? unrollCount(buildBlock(1), resources.length) : buildBlock(resources.length),
  );
  module.writeFile("import.tf", "");
  return module.createSubject("plan", "-detailed-exitcode");
}
