import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { LIBRARIES } from "../../src/cdktf/libraries";
import { readDirectory } from "../../src/release/files";
import { createDirectoryWithFiles } from "../artifact/support";
import { cliSupports, scenario } from "../support/scenario";
import { installation, createTempDirectory } from "../support/workspace";
import { initStack, rewriteLibraryImports, linkPackages, readOutputs, runTypeScript, runTypeCheck } from "./project";

const CONSUMER_STACK_SOURCE = `
  const other = new TerraformStack(app, "other");
  new TakoformProvider(other, "takoform");
  const api = new DataTakoformInterface(other, "api", { name: "http.request", resourceKind: "WorkerEndpoint", resourceName: "shop-endpoint" });
  new TerraformOutput(other, "url", { value: api.values.endpoint });
  new TerraformOutput(other, "again", { value: api.valuesAs({ endpoint: "string" }).endpoint });`;

describe.each(LIBRARIES)("%s", (library) => {
  const clis = [installation.clis.at(library === "cdktf" ? 0 : -1)];
  const options = { clis, simulateEdge: true, drainMs: 100, needs: cliSupports.writeOnly };

  scenario("the example deploys, updates and is destroyed", options, async ({ tf, externalClient, takeMutations }) => {
    linkPackages(tf.copyExample("cdktf-worker").dir);
    const example = readFileSync(join(tf.dir, "main.ts"), "utf8");
    expect(example.slice(example.indexOf("const app")).trimEnd().split("\n").length).toBeLessThanOrEqual(20);
    const source = example
      .replace("app.synth", `${CONSUMER_STACK_SOURCE}$&`)
      .replace("EdgeKvNamespace,", "DataTakoformInterface, $&");
    const synthesizeApp = () => runTypeScript(tf.dir, tf.writeFile("main.ts", rewriteLibraryImports(library, source)));
    tf.env.TF_VAR_api_key = "a-key-of-the-shop";
    await synthesizeApp();
    await runTypeCheck(tf.dir, "--module", "node16", "--skipLibCheck", "src/index.ts");
    await initStack(tf, "shop");
    expect(await tf.apply()).toContain("13 added");
    const { url } = await readOutputs(tf);

    tf.writeFile("src/index.ts", readFileSync(join(tf.dir, "src/index.ts"), "utf8").replace("Prices", "Costs"));
    await synthesizeApp();
    takeMutations();
    await tf.apply();
    expect(
      takeMutations()
        .map(({ method }) => method)
        .join(),
    ).toMatch(/^POST,POST,PUT(,DELETE)+$/);

    await initStack(tf, "other");
    await tf.runSuccessfully("apply", "-auto-approve");
    expect(await readOutputs(tf)).toEqual({ url, again: url });
    await initStack(tf, "shop");
    await tf.destroy();
    expect(await externalClient.listResources()).toEqual([]);
  });

  const { App, LocalBackend, TerraformProvider, TerraformStack, Testing } = jest.requireActual(library);
  const takoform = jest.requireActual(`../../dist/${library}`);

  function createStack(outdir = createTempDirectory("synth")) {
    const app = new App({ outdir });
    const stack = new TerraformStack(app, "main");
    new takoform.TakoformProvider(stack, "takoform");
    new LocalBackend(stack, { path: "terraform.tfstate" });
    const stackDirectory = join(outdir, "stacks/main");
    return { app, stack, stackDirectory };
  }
  const writeEntryFile = (code, extraFiles = {}) =>
    join(createDirectoryWithFiles({ "index.ts": code, ...extraFiles }), "index.ts");
  const createWorker = (code, props = {}) =>
    new takoform.Worker(createStack().stack, "it", { entry: writeEntryFile(code), ...props });

  test("the synthesized stack and bundle are byte-identical in different checkouts", () => {
    const files = {
      "node_modules/old/index.js": "module.exports = 1;",
      "a.wasm": "\0asm",
      "lib/b.ts": "export const b = 2;",
    };
    const firstCheckout = createDirectoryWithFiles({
      ...files,
      "index.ts":
        'import a from "old"; import w from "./a.wasm"; import { b } from "./lib/b"; export default { fetch: () => [a, b, w] };',
    });
    const secondCheckout = join(createTempDirectory(), "deeper", "still");
    cpSync(firstCheckout, secondCheckout, { recursive: true });
    const [firstResult, secondResult] = [firstCheckout, secondCheckout].map((root) => {
      const { app, stack, stackDirectory } = createStack(join(root, "out"));
      new takoform.Worker(stack, "it", { entry: join(root, "index.ts"), assets: join(root, "lib") });
      const { resource } = JSON.parse(Testing.synth(stack));
      app.synth();
      return [
        resource,
        Object.entries(readDirectory(join(stackDirectory, "takoform-code"))).map(([path, { content }]) => [
          path,
          String(content),
        ]),
      ];
    });
    expect(firstResult).toEqual(secondResult);
    expect(firstResult[1]).toHaveLength(2);
  });

  test.each([
    ["export default { async fetch() {}, 'queue': () => {}, other: 1 } satisfies object;", ["fetch", "queue"]],
    [
      "function scheduled() {} const base = { scheduled }; export default { ...base, fetch() {} };",
      ["fetch", "scheduled"],
    ],
    ["const main = { queue() {} }; export { main as default }; throw new Error('never run');", ["queue"]],
    ["export class Cart {}", []],
  ])("the handlers of %j are %j", (code, handlers) => expect(createWorker(code).release.handlers).toEqual(handlers));

  test.each<[string, () => unknown, RegExp]>([
    ["a syntax error", () => createWorker("export default {\n fetch( {} ,,\n"), /index\.ts:2:\d+: /],
    [
      "an import of a Node.js module",
      () => createWorker('\nimport fs from "node:fs"; export default { fs };'),
      /index\.ts:2:.*node:fs/,
    ],
    ["a missing entry", () => createWorker("", { entry: "nowhere.ts" }), /nowhere.ts does not exist/],
    [
      "a default export that is not an object literal",
      () => createWorker("export default new Map();"),
      /Cannot detect the handlers.*set handlers/,
    ],
    [
      "a cron without a scheduled handler",
      () => createWorker("export default {};", { crons: ["* * * * *"] }),
      /crons requires a scheduled handler/,
    ],
    [
      "a string as a binding",
      () => createWorker("", { bindings: { KEY: "s3cret" } }),
      /^(?!.*s3cret).*KEY.*unsupported type.*EdgeKVNamespace/,
    ],
    [
      "a secret value passed as a variable name",
      () => takoform.secret("s3cret value!"),
      /^(?!.*s3cret).*must be a variable name/,
    ],
    [
      "migrations for an unbound database",
      () => createWorker("", { migrations: { DB: "m" } }),
      /migrations\.DB .* bindings\.DB/,
    ],
    [
      "a canary percent above 100",
      () => createWorker("", { canary: { entry: writeEntryFile(""), percent: 101 } }),
      /0 to 100/,
    ],
    ["reading url without an endpoint or domain", () => createWorker("").url, /Set url: true/],
  ])("synthesis reports %s", (_, action, expectedMessage) => expect(action).toThrow(expectedMessage));

  scenario(
    "a Worker applies with a canary, a domain, and service and actor bindings",
    options,
    async ({ tf, externalClient }) => {
      const { app, stack } = createStack(join(tf.dir, "cdktf.out"));
      const entry = writeEntryFile("export default { fetch() {} }; export class Cart {}", {
        "built/main.js": "export default { fetch() {} };",
      });
      const key = takoform.secret("key");
      const api = new takoform.Worker(stack, "api", {
        directory: join(entry, "../built"),
        entrypoint: "main.js",
        bindings: { KEY: key },
      });
      const files = new takoform.ObjectBucket(stack, "files", { name: "files", formVersion: "0.3.0" });
      const shop = new takoform.Worker(stack, "shop", {
        entry,
        bindings: { API: api, FILES: files, KEY: key },
        vars: { script: takoform.literal("`${1 + 2}` $${a} %{b}\n"), limits: [1, null] },
        canary: { entry, percent: 12.5, vars: { fresh: true } },
        domains: ["shop.example.com"],
      });
      shop.bind(
        "CARTS",
        new takoform.ActorNamespace(stack, "carts", { name: "carts", worker: shop.worker.uid, className: "Cart" }),
      );
      app.synth();
      tf.env.TF_VAR_key = "a-shared-key";
      await initStack(tf, "main");
      await tf.apply();

      const resources = await externalClient.listResources();
      const { versions } = resources.find(({ name }) => name === "shop-deployment").spec;
      expect(versions.map(({ weight }) => weight)).toEqual([8750, 1250]);
      expect(resources.find(({ uid }) => uid === versions[1].workerVersion.resourceUid).spec).toMatchObject({
        vars: { script: "`${1 + 2}` $${a} %{b}\n", fresh: true },
        actorBindings: [{ name: "CARTS" }],
        serviceBindings: [{ name: "API" }],
      });
      expect(readFileSync(join(entry, "../index.env.d.ts"), "utf8")).toMatch(
        /"CARTS": ActorNamespace;[^]*"fresh": undefined \| boolean/,
      );
    },
  );

  test.each([
    [[["EdgeKvNamespace"]], "0.5.0", "0.4.0"],
    [[["ObjectBucket"]], "0.5.0", "0.4.0"],
    [[["Container", "0.1.0"]], "0.6.0", "0.5.0"],
    [
      [
        ["Container", "0.1.0"],
        ["ObjectBucket", "0.3.0"],
      ],
      "0.7.0",
      "0.6.0",
    ],
    [[["Container"]], "0.8.0", "0.7.0"],
    [[["Container", "${var.version}"]], "0.8.0", "0.7.0"],
  ])("binding %j selects WorkerVersion %s and WorkerDeployment %s", (targets, version, deployment) => {
    const worker = createWorker("");
    for (const [className, formVersion] of targets)
      worker.bind(className, new takoform[className](worker, className, { formVersion }));
    expect(worker.release.version.formVersionInput).toBe(version);
    expect(worker.deployment.formVersionInput).toBe(deployment);
  });

  test("synthesis does not overwrite an envFile that lacks the generated header", () => {
    const { app, stack } = createStack();
    const entry = writeEntryFile("", { "index.env.d.ts": "mine" });
    new takoform.Worker(stack, "it", { entry });
    expect(() => app.synth()).toThrow(/Cannot overwrite .*index\.env\.d\.ts/);
  });

  test("synthesis adds missing lock file entries and preserves existing hashes", () => {
    const outdir = createDirectoryWithFiles({
      "stacks/main/.terraform.lock.hcl":
        'provider "terraform.local/takoform/takoform" {\n  version = "0.0.1"\n}\n\nprovider "registry.terraform.io/hashicorp/null" {\n  version = "3.0.0"\n  hashes = ["h1:kept"]\n}',
    });
    const { app, stack, stackDirectory } = createStack(outdir);
    for (const [name, providerVersionConstraint] of [
      ["null", "3.0.0"],
      ["random", "= 3.1.0"],
      ["time", "~> 0.9"],
    ]) {
      const metadata = { providerName: name, providerVersionConstraint };
      new (class extends TerraformProvider {})(stack, name, {
        terraformResourceType: name,
        terraformProviderSource: name,
        terraformGeneratorMetadata: metadata,
      });
    }
    app.synth();
    const text = readFileSync(join(stackDirectory, ".terraform.lock.hcl"), "utf8");
    expect(
      text
        .match(/\/\w+" \{\n +version += "[^"]*"|h1:kept/g)!
        .join()
        .replace(/\W+version\W+/g, " "),
    ).toMatch(/^\/null 3.0.0",h1:kept,\/takoform (?!0.0.1)[\d.]+",\/random 3.1.0"$/);
  });

  test("HCL synthesis throws an error that gives the reason", () => {
    expect(() => Testing.synthHcl(createStack().stack)).toThrow(/does not support HCL output.*without --hcl/);
  });
});
