import { DatabaseSync } from "node:sqlite";
import { appendFileSync, cpSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Agent, request } from "undici";
import { createFixture, cliSupports, scenario, testEachCli } from "../support/scenario";
import { createTempDirectory } from "../support/workspace";

function setUpShopExample(tf) {
  tf.copyExample("worker-app");
  tf.cwd = join(tf.dir, "shop");
  tf.env.TF_VAR_api_key = "first-key";
  const mainConfig = readFileSync(join(tf.cwd, "main.tf"), "utf8");
  return { mainConfig, editConfig: (from, to) => tf.writeFile("shop/main.tf", mainConfig.replace(from, to)) };
}

scenario(
  "the worker-app example is created, migrated, released, rolled back, rotated and destroyed",
  { simulateEdge: true, drainMs: 300, needs: cliSupports.writeOnly },
  async ({ tf, externalClient, takeMutations, connection, dataDir }) => {
    const { mainConfig, editConfig } = setUpShopExample(tf);
    expect(mainConfig.trimEnd().split("\n").length).toBeLessThanOrEqual(25);
    const applyAndListMutations = async () => {
      const resourcesBefore = await externalClient.listResources();
      takeMutations();
      await tf.runSuccessfully("apply", "-auto-approve");
      const getKind = ({ form }) => form.split("/")[4];
      const describeMutation = ({ method, path, body }) =>
        `${method} ${getKind(method === "POST" ? body : resourcesBefore.find(({ uid }) => path.endsWith(uid)))}`;
      // Remove duplicates, because the delete of a draining Version is retried until the drain ends.
      return [...new Set(takeMutations().map(describeMutation))];
    };
    const readDeployment = () => tf.readState()["module.shop.takoform_worker_deployment.this"];
    const dispatcher = new Agent({ connect: { ca: readFileSync(connection.caFile) }, pipelining: 0 });
    const fetchHomePage = async () => (await request(tf.readOutputs().url, { dispatcher })).body.text();

    expect(await applyAndListMutations()).toHaveLength(13);
    await tf.runSuccessfully("plan", "-detailed-exitcode");
    const [{ url }, { uid }] = [tf.readOutputs(), readDeployment()];
    expect(await fetchHomePage()).toContain("Open for business");
    const databaseUid = tf.readState()["module.shop.takoform_sqlite_database.main[0]"].uid;
    const database = new DatabaseSync(join(dataDir, "databases", `${databaseUid}.sqlite`));
    database.exec("INSERT INTO carts (id) VALUES ('mine')");

    tf.writeFile("shop/public/index.html", "Sale");
    tf.writeFile("shop/migrations/2_orders.sql", "CREATE TABLE orders AS SELEKT id FROM carts;\n");
    expect(await tf.applyExpectingFailure()).toMatch(/migration_sql_error: "2_orders.sql" failed/);
    expect(await fetchHomePage()).toContain("Open for business");
    tf.writeFile("shop/migrations/2_orders.sql", "CREATE TABLE orders AS SELECT id FROM carts;\n");
    await applyAndListMutations();
    expect([await fetchHomePage(), database.prepare("SELECT id FROM orders").all()]).toEqual([
      "Sale",
      [{ id: "mine" }],
    ]);

    appendFileSync(join(tf.cwd, "src/main.js"), "// new code\n");
    expect(await applyAndListMutations()).toEqual([
      "POST WorkerBundle",
      "POST WorkerVersion",
      "PUT WorkerDeployment",
      "DELETE WorkerVersion",
      "DELETE WorkerBundle",
    ]);

    tf.writeFile("shop/next/index.html", "Canary");
    const buildCanaryRelease = (percent) =>
      `$&\n releases = { next = { code = "src", assets = "next", percent = ${percent} } }`;
    editConfig('"../"', buildCanaryRelease(100));
    await applyAndListMutations();
    expect(await fetchHomePage()).toBe("Canary");
    editConfig('"../"', buildCanaryRelease(0));
    expect([await applyAndListMutations(), await fetchHomePage()]).toEqual([["PUT WorkerDeployment"], "Sale"]);

    tf.env.TF_VAR_api_key = "second-key";
    editConfig("API_KEY = 1", "API_KEY = 2");
    tf.writeFile("shop/migrations/1_carts.sql", "DROP TABLE carts;\n");
    expect(await tf.applyExpectingFailure()).toMatch(/migration_history_conflict.*"1_carts.sql"/);
    cpSync(join(__dirname, "../../examples/worker-app/shop/migrations"), join(tf.cwd, "migrations"), {
      recursive: true,
    });
    expect(await applyAndListMutations()).toContain("PUT WorkerDeployment");
    expect(database.prepare("SELECT id FROM carts").all()).toEqual([{ id: "mine" }]);
    expect([tf.readOutputs().url, readDeployment().uid]).toEqual([url, uid]);
    expect(tf.readStateText()).not.toMatch(/(first|second)-key/);

    rmSync(join(tf.cwd, "src"), { recursive: true });
    await tf.destroy();
    expect(await externalClient.listResources()).toEqual([]);
  },
);

scenario(
  "the module creates only the configured resources, from code that is built during the apply",
  { simulateEdge: true, needs: cliSupports.writeOnly },
  async ({ tf, externalClient }) => {
    tf.copyExample("worker-app").writeFile(
      "hello/main.tf",
      `
      resource "terraform_data" "build" {
        input = "."
        provisioner "local-exec" { command = "mkdir dist && echo 'export default {}' > dist/index.js" }
      }
      module "hello" {
        source = "../"
        name = "hello"
        code = "\${terraform_data.build.output}/dist"
        handlers = ["fetch"]
        kv = null
        database = null
        queue = null
      }`,
    );
    tf.cwd = join(tf.dir, "hello");
    await tf.apply();
    expect((await externalClient.listResources()).map(({ form }) => form.split("/")[4]).sort()).toEqual([
      "ModuleWorker",
      "WorkerBundle",
      "WorkerDeployment",
      "WorkerEndpoint",
      "WorkerVersion",
    ]);
  },
);

testEachCli(
  "the shop state of 0.1.0 plans no change with the current module",
  { needs: cliSupports.writeOnly },
  async (cli) => {
    const [samplesDirectory, dataDir] = [join(__dirname, "../stored/shop-1"), createTempDirectory("host")];
    cpSync(join(samplesDirectory, "host"), dataDir, { recursive: true });
    const principals: any = [{ name: "me", spaces: ["default"], tokens: ["token-of-the-samples"] }];
    const { tf, takeMutations, close } = await createFixture(cli, {
      dataDir,
      principals,
      simulateEdge: true,
      contentPort: 0,
    });
    try {
      setUpShopExample(tf);
      cpSync(join(samplesDirectory, "main.tf"), join(tf.cwd, "main.tf"));
      cpSync(join(samplesDirectory, "state.json"), join(tf.cwd, "terraform.tfstate"));
      const { url } = tf.readOutputs();
      expect(await tf.apply()).toContain("0 added, 0 changed, 0 destroyed");
      expect([tf.readOutputs().url, takeMutations()]).toEqual([url, []]);
      expect((await tf.runTakoform("interfaces")).text).toContain(`shop-endpoint host {"endpoint":"${url}"}`);
    } finally {
      await close();
    }
  },
);
