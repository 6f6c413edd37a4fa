// Digests that are stored in journals, private state, object keys and Host data. Commit eae3f4a computed the expected
// values. A changed digest makes stored data unrecognizable, so fix the code and never the expected value.
import fs from "node:fs";
import os from "node:os";
import { join } from "node:path";
import { buildPrivateStateAfterPlan, parsePrivateState } from "../../provider/resource/state/private-state";
import type { PriorState } from "../../provider/resource/state/prior-state";
import { computeImmutableDigests } from "../../provider/resource/checks/replacement";
import { parseCommandLine } from "../../src/terraform-cli/command-line";
import { identifyState } from "../../src/terraform-cli/state-identity";
import { createResourceTypeRegistry } from "../../provider/resource-types/registry";
import { buildArtifact } from "../../src/artifact/build";
import { loadCatalog } from "../../src/forms";
import { computePasswordDigest } from "../../src/local-host/backends/publishing";
import type { HostContext } from "../../src/local-host/context";
import { createPrivateInputRecord } from "../../src/local-host/operations/transfer";
import { Vault } from "../../src/local-host/storage/vault";
import { parseJson } from "../../src/json";
import { getInputFingerprint } from "../../src/lifecycle/journal/journal";
import { createWriterMonitor } from "../../src/lifecycle/journal/writers";
import { createTempDirectory } from "../support/workspace";
import { SAMPLES_DIRECTORY, readSample } from "./samples";

const EXPECTED = JSON.parse(readSample("digests.json"));
const expectDigests = (name: string, actual: unknown) => expect(actual).toEqual(EXPECTED[name]);

afterEach(() => jest.restoreAllMocks());

describe("the state identity is unchanged", () => {
  const backendConfig = {
    address: "https://user:password@state.example/app",
    bucket: "states",
    key: "app.tfstate",
    prefix: "app",
    path: "states/app",
    workspace_dir: "workspaces",
    workspace_key_prefix: "env",
    storage_account_name: "account",
    container_name: "container",
    namespace: "team",
    conn_str: "host=db.example password=secret",
    schema_name: "terraform",
    secret_suffix: "app",
    config_context: "production",
    hostname: "cloud.example",
    organization: "example",
    workspaces: { name: "app" },
    username: "user",
    profile: "production",
    access_key: "not-hashed",
  };
  const backendTypes = "local http s3 gcs azurerm cos oss oci consul pg kubernetes remote cloud unknown".split(" ");
  const cases: [name: string, args: string[], backendRecord: object, environment?: NodeJS.ProcessEnv][] = [
    ["no backend", ["apply"], {}],
    ["a workspace", ["apply"], {}, { TF_WORKSPACE: "green" }],
    ["-state", ["apply", "-state=in.tfstate"], {}],
    ["-state and -state-out", ["apply", "-state=in.tfstate", "-state-out=out.tfstate"], {}],
    ["terraform test", ["test"], {}],
    ["a state store", ["apply"], { state_store: {} }],
    ["TF_HTTP_ADDRESS", ["apply"], { backend: { type: "http" } }, { TF_HTTP_ADDRESS: "https://state.example/app" }],
    ...backendTypes.map((type): [string, string[], object] => [
      `the ${type} backend`,
      ["apply"],
      { backend: { type, config: backendConfig } },
    ]),
  ];

  test.each(cases.map((row) => [row[0], row] as const))("with %s", (name, [, args, backendRecord, variables]) => {
    const dataDirectory = createTempDirectory("data");
    fs.writeFileSync(join(dataDirectory, "terraform.tfstate"), JSON.stringify(backendRecord));
    const environment = { ...variables, TF_DATA_DIR: dataDirectory };
    const state = identifyState({ path: "/srv/module", environment }, parseCommandLine(args, {}));
    const digests = [state.identity.backend, state.identity.setup ?? null, state.legacyBackend ?? null];
    expectDigests(`state identity with ${name}`, digests);
  });
});

test("the layout digest of a typed resource is unchanged", async () => {
  const catalog = await loadCatalog(join(SAMPLES_DIRECTORY, "forms"));
  const types = createResourceTypeRegistry(catalog);
  const digests = catalog.all.map((form) => [
    form.url,
    types.getType(form.typeName).getSpecMapping(form).digest ?? null,
  ]);
  // A Form that was added later has no expected digest.
  expect(Object.fromEntries(digests)).toMatchObject(EXPECTED["layouts"]);
});

test("the drift digests of values that force replacement are unchanged", () => {
  const spec = parseJson('{"text":"é","number":9007199254740993,"object":{"b":[1,null],"a":true},"null":null}');
  const pointers = ["/text", "/number", "/object", "/null", "/absent"];
  expectDigests("drift", computeImmutableDigests({ spec, state: { replace_on_change: pointers } } as PriorState));
});

test("private state keeps every key, including `planned`, which only a plan file stores", () => {
  const text = EXPECTED["private state"];
  expect(buildPrivateStateAfterPlan(parsePrivateState(text), { uid: "uid-1", protected: true })).toBe(text);
});

test("the fingerprint that matches a create to a journal entry is unchanged", () => {
  const request = { space: "default", form: "https://forms.test.example/Anything/1.0.0", spec: { b: 1, a: [] } };
  expectDigests("create requests", [
    getInputFingerprint({ ...request, name: "app" }),
    getInputFingerprint({ ...request, namePrefix: "app-", privateInputNames: ["PASSWORD"] }),
  ]);
});

(process.platform === "linux" ? test : test.skip)(
  "the machine digest and the form of a writer ID are unchanged",
  () => {
    jest.spyOn(os, "hostname").mockReturnValue("runner");
    jest.spyOn(fs, "readlinkSync").mockReturnValue("pid:[4026531836]");
    jest.spyOn(fs, "readFileSync").mockReturnValue("boot-id\n");
    const writerId = createWriterMonitor({ pid: 42, startTime: "1000", program: "terraform", args: [] }).self;
    jest.restoreAllMocks();
    expectDigests("writer ID", writerId.replace(/_[0-9a-f]{8}-\d+$/, "_<random>-<pid>"));
  },
);

test("the object keys of an artifact are unchanged", async () => {
  const directory = createTempDirectory("artifact");
  fs.writeFileSync(join(directory, "index.html"), "<h1>Hello</h1>");
  const rules = (await loadCatalog()).all.find(({ kind }) => kind === "StaticAssetBundle")!.artifact!;
  const artifact = buildArtifact({ directory, rules, baseUrl: "https://artifacts.example" });
  expectDigests("artifact keys", [artifact.manifestKey, ...artifact.files.map((file) => file.key)]);
});

test("the local Host's keyed digests are unchanged", () => {
  const vault = new Vault(join(SAMPLES_DIRECTORY, "host"));
  const context = { vault, config: { privateInputLifetimeSeconds: 60 } } as HostContext;
  const record = createPrivateInputRecord(context, { PASSWORD: "sample-password" });
  expectDigests("vault", [
    computePasswordDigest(vault, { space: "default", name: "staff" }, "sample-password"),
    vault.unseal("private input comparison", record.comparison),
  ]);
});
