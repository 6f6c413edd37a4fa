import { readFileSync } from "node:fs";
import { join } from "node:path";
import { deriveWorkerForms } from "../../src/cdktf/worker-forms";
import { loadCatalog } from "../../src/forms";
import { createDirectoryWithFiles } from "../artifact/support";
import { cliSupports, scenario } from "../support/scenario";
import { REPOSITORY_ROOT, initStack } from "./project";

test("new definition files add a bindable kind and a pair of Form versions", async () => {
  const readDefinition = (name) =>
    JSON.parse(readFileSync(join(REPOSITORY_ROOT, `schemas/forms/${name}.json`), "utf8"));
  const buildNextVersion = (name, version) => {
    const { examples, ...definition } = readDefinition(name);
    return { ...definition, version, url: definition.url.replace(definition.version, version) };
  };
  const workerVersion = buildNextVersion("WorkerVersion-0.8.0", "0.10.0");
  const siteBindings = structuredClone(workerVersion.spec.properties.kvBindings);
  siteBindings.items.properties.resource["x-reference"] = [readDefinition("StaticSite-1.0.0").url];
  workerVersion.spec.properties.siteBindings = siteBindings;
  const deployment = buildNextVersion("WorkerDeployment-0.7.0", "2.0.0");
  deployment.spec.properties.versions.items.properties.workerVersion["x-reference"].push(workerVersion.url);
  const formsDirectory = createDirectoryWithFiles({
    "version.json": JSON.stringify(workerVersion),
    "deployment.json": JSON.stringify(deployment),
  });

  const { bindableForms, releaseForms } = deriveWorkerForms(await loadCatalog(formsDirectory));
  expect(bindableForms.takoform_static_site).toEqual({
    kind: "StaticSite",
    attribute: "siteBindings",
    defaultVersion: "1.0.0",
  });
  expect(releaseForms.at(-1)).toMatchObject({
    version: "0.10.0",
    deployment: "2.0.0",
    bindableVersions: { takoform_static_site: ["1.0.0"] },
  });
});

/** Returns the Form and spec of each Resource, keyed by kind. A UID in a spec is replaced by its Resource's kind. */
function describeResources(resources) {
  const getKind = ({ form }) => form.split("/")[4];
  const kindByUid = new Map(resources.map((resource) => [resource.uid, getKind(resource)]));
  // `handlers` is a set.
  const normalizeValue = (key, value) => (key === "handlers" ? value.toSorted() : (kindByUid.get(value) ?? value));
  return Object.fromEntries(
    resources.map(({ form, spec }) => [
      getKind({ form }),
      { form, spec: JSON.parse(JSON.stringify(spec, normalizeValue)) },
    ]),
  );
}

scenario(
  "the Worker construct and the worker-app module create the same Resources",
  { simulateEdge: true, needs: cliSupports.writeOnly },
  async ({ tf, createWorkspace, externalClient }) => {
    const moduleWorkspace = createWorkspace().copyExample("worker-app");
    const shopDirectory = join(moduleWorkspace.dir, "shop");
    moduleWorkspace.cwd = shopDirectory;
    moduleWorkspace.env.TF_VAR_api_key = "a-key-of-the-shop";
    await moduleWorkspace.runSuccessfully("init");
    await moduleWorkspace.apply();
    const moduleResources = await externalClient.listResources();

    const { App, LocalBackend, TerraformStack } = jest.requireActual("cdktf");
    const takoform = jest.requireActual("../../dist/cdktf");
    const app = new App({ outdir: join(tf.dir, "cdktf.out") });
    const stack = new TerraformStack(app, "shop");
    new LocalBackend(stack, { path: "terraform.tfstate" });
    new takoform.TakoformProvider(stack, "takoform");
    const jobs = new takoform.AtLeastOnceQueue(stack, "jobs", { name: "jobs", messageRetentionSeconds: 345600 });
    new takoform.Worker(stack, "copy", {
      directory: join(shopDirectory, "src"),
      entrypoint: "main.js",
      assets: join(shopDirectory, "public"),
      bindings: {
        CACHE: new takoform.EdgeKvNamespace(stack, "cache", { name: "cache" }),
        DB: new takoform.SqliteDatabase(stack, "db", { name: "db" }),
        JOBS: jobs,
        API_KEY: takoform.secret("api_key"),
      },
      migrations: { DB: join(shopDirectory, "migrations") },
      vars: { currency: "EUR", pageSize: 25, showBanner: true },
      crons: ["0 3 * * *"],
      consumes: [jobs],
      url: true,
    });
    app.synth();
    tf.env.TF_VAR_api_key = "a-key-of-the-shop";
    await initStack(tf, "shop");
    await tf.apply();

    const constructResources = (await externalClient.listResources()).filter(
      ({ uid }) => !moduleResources.some((resource) => resource.uid === uid),
    );
    expect([moduleResources.length, constructResources.length]).toEqual([13, 13]);
    expect(describeResources(constructResources)).toEqual(describeResources(moduleResources));
  },
);
