import { DatabaseSync } from "node:sqlite";
import { once } from "node:events";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { findForbiddenSql } from "../../src/local-host/edge/migration-sql";
import { computeSha256 } from "../artifact/support";
import { registerCleanup, startFixture } from "./harness";

const toReference = ({ uid }) => ({ resourceUid: uid });
const SCRIPT_MEDIA_TYPE = "application/javascript+module";

async function startEdgeHost() {
  const { api, host, dataDir } = await startFixture({ simulateEdge: true });
  const { url, base_url } = host.connection.artifactStore;
  let resourceCount = 0;
  const putObject = (key, content) => {
    const path = join(fileURLToPath(url), key);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
    return { url: `${base_url}/${key}`, sha256: computeSha256(content) };
  };
  const publishArtifact = (files, mediaType, editManifest = (manifest): any => manifest) => {
    const manifestFiles = Object.entries(files).map(([path, content]) => ({
      path,
      mediaType,
      ...putObject(`files/${computeSha256(content)}-${"0".repeat(12)}`, content),
    }));
    const edited = editManifest({ files: manifestFiles });
    const text = typeof edited === "string" ? edited : JSON.stringify(edited);
    return { artifact: putObject(`manifests/${computeSha256(text)}.json`, text) };
  };
  const buildRequest = (form, spec) => ({
    form: `https://edge.forms.takoform.com/forms/${form}/`,
    space: "default",
    name: `r${++resourceCount}`,
    spec,
  });
  const createResource = (form, spec = {}) => api.createAndRead(buildRequest(form, spec));
  const submitCreate = async (form, spec) => (await api.create(buildRequest(form, spec))).body;
  return { api, host, dataDir, publishArtifact, createResource, submitCreate, store: fileURLToPath(url) };
}

test("an artifact is verified and remains usable after the store is deleted", async () => {
  const { api, dataDir, publishArtifact, createResource, store } = await startEdgeHost();
  const spec = publishArtifact({ "a.js": "one", "b.js": "three" }, SCRIPT_MEDIA_TYPE, (manifest) => ({
    ...manifest,
    entrypoint: "a.js",
  }));
  const { uid, observed } = await createResource("WorkerBundle/0.2.0", spec);
  expect(observed).toMatchObject({ entrypoint: "a.js", fileCount: 2, totalBytes: 8, files: [{ byteSize: 3 }, {}] });
  expect((await api.fetchContent(spec.artifact.url)).text).toContain("a.js");
  for (const path of ["/_artifacts/manifests/", "/_artifacts/../secret.key", "/_artifacts/"])
    expect((await api.fetchContent(spec.artifact.url, undefined, path)).status).toBe(404);

  rmSync(store, { recursive: true });
  expect((await api.update(uid, 1, { spec })).body.status).toBe("succeeded");
  await api.delete(uid, 2);
  expect(existsSync(join(dataDir, "artifacts", uid))).toBe(false);
});

test("a create fails if the artifact violates a rule of its Form", async () => {
  const { publishArtifact, submitCreate } = await startEdgeHost();
  const overrideFirstFile =
    (changes) =>
    ({ files: [file] }) => ({ files: [{ ...file, ...changes }] });
  const cases: [any, RegExp, any?][] = [
    [overrideFirstFile({ sha256: "0".repeat(64) }), /digest/],
    [overrideFirstFile({ url: "https://cdn.example.invalid/a" }), /not in this Host's store/],
    [overrideFirstFile({ path: "../a" }), /relative path/],
    [overrideFirstFile({ size: 1 }), /size/],
    [overrideFirstFile({ mediaType: "text/html; charset=utf-8" }), /without parameters/],
    [({ files }) => ({ files: [...files, ...files] }), /twice/],
    [({ files }) => ({ files: Array(513).fill(files[0]) }), /over 512/],
    [({ files }) => ({ files, entrypoint: "a" }), /Only code/],
    [({ files }) => `{"files":[],"files":${JSON.stringify(files)}}`, /not JSON/],
    [undefined, /over 16777216 bytes/, Buffer.alloc(2 ** 24 + 1)],
  ];
  for (const [editManifest, message, content = "x"] of cases) {
    const { error } = await submitCreate(
      "StaticAssetBundle/0.2.0",
      publishArtifact({ a: content }, "text/html", editManifest),
    );
    expect(error).toEqual({ code: "artifact_invalid", message: expect.stringMatching(message) });
  }
  expect(
    (await submitCreate("WorkerBundle/0.2.0", publishArtifact({ a: "x" }, SCRIPT_MEDIA_TYPE))).error.message,
  ).toContain("entrypoint");
  const specWithBom = publishArtifact({ a: "\uFEFFSELECT 1" }, "application/sql");
  expect((await submitCreate("SQLiteMigrationSet/0.2.0", specWithBom)).error.message).toContain("byte-order mark");
});

test("migrations are checked against the history, and a failed migration preserves the data", async () => {
  const { api, dataDir, publishArtifact, createResource, submitCreate } = await startEdgeHost();
  const database = await createResource("SQLiteDatabase/0.2.0");
  const file = join(dataDir, "databases", `${database.uid}.sqlite`);
  const applyMigrations = async (files) =>
    submitCreate("SQLiteMigrationApplication/0.2.0", {
      database: toReference(database),
      migrationSet: toReference(
        await createResource("SQLiteMigrationSet/0.2.0", publishArtifact(files, "application/sql")),
      ),
    });
  const readRows = () =>
    new DatabaseSync(file)
      .prepare("SELECT n FROM t")
      .all()
      .map(({ n }) => n);
  const oneMigration = { z: "CREATE TABLE t (n UNIQUE); SELECT 1; INSERT INTO t VALUES (1); -- done" };
  const twoMigrations = { ...oneMigration, a: "INSERT INTO t VALUES (2)" };

  const { resourceUid: firstApplicationUid } = await applyMigrations(oneMigration);
  const failed = await applyMigrations({ ...twoMigrations, b: "INSERT INTO t VALUES (3); INSERT INTO t VALUES (1)" });
  expect(failed).toMatchObject({ effect: "partial", error: { code: "migration_sql_error" } });
  expect(failed.error.message).toMatch(/"b" failed: UNIQUE/);
  expect((await api.read(firstApplicationUid)).observed).toMatchObject({ ready: false, appliedEntries: [{}, {}] });
  for (const files of [oneMigration, { ...twoMigrations, z: "DROP TABLE t" }, { a: twoMigrations.a, ...oneMigration }])
    expect(await applyMigrations(files)).toMatchObject({
      effect: "none",
      error: { code: "migration_history_conflict" },
    });
  expect((await applyMigrations({ ...twoMigrations, b: "DELETE FROM t; COMMIT; nonsense" })).error.message).toContain(
    "forbids COMMIT",
  );
  expect(readRows()).toEqual([1, 2]);

  const lockingConnection = new DatabaseSync(file);
  lockingConnection.exec("BEGIN IMMEDIATE");
  const blocked = await applyMigrations({ ...twoMigrations, b: "INSERT INTO t VALUES (3)" });
  expect(blocked).toMatchObject({ effect: "none", error: { code: "database_busy" } });
  lockingConnection.close();

  expect((await applyMigrations({ ...twoMigrations, b: "INSERT INTO t VALUES (3)", c: "-- Nothing yet" })).status).toBe(
    "succeeded",
  );
  expect(readRows()).toEqual([1, 2, 3]);
});

test.each([
  ["begin; SELECT 1", "0.4.0", "BEGIN"],
  ["SELECT 1; /* ; */ End", "0.4.0", "END"],
  ["ATTACH 'other.db' AS other", "0.4.0", "ATTACH"],
  ["EXPLAIN PRAGMA foreign_keys = 0", "0.4.0", "PRAGMA"],
  ["DELETE FROM '_TAKOFORM_migrations'", "0.4.0", "_takoform_migrations"],
  ["SELECT load_extension('a')", "0.4.0", "load_extension"],
  ["PRAGMA defer_foreign_keys=on", "0.2.0", "PRAGMA"],
  ["PRAGMA defer_foreign_keys=on", "0.3.0", undefined],
  ["SELECT * FROM pragma_table_info('t')", "0.3.0", "pragma_table_info"],
  ["PRAGMA table_info(t); SELECT * FROM sqlite_master, pragma_index_list('t')", "0.4.0", undefined],
  ["INSERT OR ROLLBACK INTO t VALUES ('it''s; COMMIT'); -- ; VACUUM", "0.2.0", undefined],
  ["CREATE TRIGGER a AFTER INSERT ON t BEGIN SELECT CASE 1 WHEN 1 THEN 2 END; SELECT 1; END;", "0.2.0", undefined],
  ["CREATE TRIGGER a AFTER INSERT ON t BEGIN SELECT 1; END; END", "0.2.0", "END"],
  ["PRAGMA defer_foreign_keys = on; SELECT * FROM sqlite_master", "0.10.0", undefined],
])("in %j, version %s forbids %s", (sql, version, expected) => expect(findForbiddenSql(sql, version)).toBe(expected));

test("an Endpoint serves the deployed assets before and after a restart, and runs no code", async () => {
  const { api, host, dataDir, publishArtifact, createResource, submitCreate } = await startEdgeHost();
  const worker = toReference(await createResource("ModuleWorker/0.3.0"));
  const code = publishArtifact({ a: "" }, SCRIPT_MEDIA_TYPE, (manifest) => ({ ...manifest, entrypoint: "a" }));
  const bundle = toReference(await createResource("WorkerBundle/0.2.0", code));
  const buildVersionSpec = async (files, overrides = {}) => ({
    worker,
    bundle,
    handlers: ["fetch"],
    assets: {
      bundle: toReference(await createResource("StaticAssetBundle/0.2.0", publishArtifact(files, "text/html"))),
      runWorkerFirst: false,
      notFoundHandling: "none",
      ...overrides,
    },
  });
  const buildDeploymentSpec = async (...args: Parameters<typeof buildVersionSpec>) => ({
    worker,
    versions: [
      {
        workerVersion: toReference(await createResource("WorkerVersion/0.5.0", await buildVersionSpec(...args))),
        weight: 10_000,
      },
    ],
  });
  const deployment = await createResource(
    "WorkerDeployment/0.4.0",
    await buildDeploymentSpec({ "index.html": "home", "a b/é": "page" }),
  );
  const endpoint = await createResource("WorkerEndpoint/0.3.0", { worker });
  const { url } = endpoint.output;
  const fetchPath = async (path) =>
    api.fetchContent(url, undefined, path).then(({ status, text }) => `${status} ${text}`);
  expect([await fetchPath("/?q"), await fetchPath("/a%20b/%C3%A9")]).toEqual(["200 home", "200 page"]);
  expect(await fetchPath("/api")).toMatch(/^501 .*does not run/);

  const spaOptions = { notFoundHandling: "single_page_application" };
  expect(
    (await submitCreate("WorkerVersion/0.5.0", await buildVersionSpec({ a: "" }, spaOptions))).error.message,
  ).toContain("index");
  await api.update(deployment.uid, 1, { spec: await buildDeploymentSpec({ "index.html": "app" }, spaOptions) });
  await host.close();
  const restarted = await startFixture({ dataDir, simulateEdge: true, contentPort: 0 });
  expect((await restarted.api.fetchContent(`${url}deep/link`)).text).toBe("app");

  await restarted.host.close();
  const conflictingServer = createServer().listen(Number(new URL(url).port), "127.0.0.1");
  registerCleanup(() => conflictingServer.close());
  await once(conflictingServer, "listening");
  const consoleError = jest.spyOn(console, "error").mockImplementationOnce(() => {});
  const hostWithPortConflict = await startFixture({ dataDir, simulateEdge: true, contentPort: 0 });
  expect(consoleError.mock.calls).toEqual([[expect.stringMatching(/\(host_port_in_use\)[^]*replace the Endpoint/)]]);
  expect((await hostWithPortConflict.api.read(endpoint.uid)).output).toEqual(endpoint.output);
});
