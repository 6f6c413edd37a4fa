import { loadCatalog, validateJson } from "../../src/forms";
import type { HostOptions } from "../../src/local-host";
import { TestClient, TWO_PRINCIPALS, waitUntil, expectProblem, startFixture } from "./harness";

const artifact = { url: "https://cdn.example.invalid/manifest.json", sha256: "a".repeat(64) };
const image = `registry.example.invalid/app@sha256:${"b".repeat(64)}`;
const delivery = { maxBatchSize: 1, maxBatchTimeoutSeconds: 1, maxConcurrency: 1, maxRetries: 1, retryDelaySeconds: 1 };
const toReference = ({ uid }: any) => ({ resourceUid: uid });
const routeAllTraffic = (version: any) => [{ workerVersion: toReference(version), weight: 10_000 }];

/** Starts a Host with `simulateEdge`, creates a Worker and a bundle, and returns helpers that create more Resources. */
async function createEdgeFixture(options: Partial<HostOptions> = {}) {
  const { api, host } = await startFixture({ simulateEdge: true, principals: TWO_PRINCIPALS, ...options });
  let serial = 0;
  const createSpaceHelpers = (api: TestClient, space: string) => {
    const buildRequest = (form: string, spec: object, overrides = {}) => ({
      form: `https://edge.forms.takoform.com/forms/${form}/`,
      space,
      name: `r${serial++}`,
      spec,
      ...overrides,
    });
    const createResource = (form: string, spec: object = {}, overrides = {}) =>
      api.createAndRead(buildRequest(form, spec, overrides));
    const expectConflict = (form: string, spec: object, detail: string) =>
      expectProblem(api.create(buildRequest(form, spec)), "dependency_conflict", detail);
    const createWorker = async () => {
      const worker = toReference(await createResource("ModuleWorker/0.3.0"));
      const code = { worker, bundle: toReference(await createResource("WorkerBundle/0.2.0", { artifact })) };
      const createVersion = (spec = {}, overrides = {}) =>
        createResource(
          "WorkerVersion/0.5.0",
          { ...code, handlers: ["fetch", "scheduled", "queue"], ...spec },
          overrides,
        );
      const createDeployment = async (version?: any) =>
        createResource("WorkerDeployment/0.4.0", {
          worker,
          versions: routeAllTraffic(version ?? (await createVersion())),
        });
      return { worker, code, createVersion, createDeployment };
    };
    return { buildRequest, createResource, expectConflict, createWorker };
  };
  const helpers = createSpaceHelpers(api, "default");
  return { api, host, createSpaceHelpers, ...helpers, ...(await helpers.createWorker()) };
}

test("every kind is created with a schema-valid observation and can be deleted in reverse order", async () => {
  const { api, createResource, worker, createVersion, createDeployment } = await createEdgeFixture();
  const buildBindings = (name: string, target: any) => [{ name, resource: toReference(target) }];
  const [queue, database] = [
    await createResource("AtLeastOnceQueue/0.2.0", { messageRetentionSeconds: 60 }),
    await createResource("SQLiteDatabase/0.2.0"),
  ];
  await createResource("SQLiteMigrationApplication/0.2.0", {
    database: toReference(database),
    migrationSet: toReference(await createResource("SQLiteMigrationSet/0.2.0", { artifact })),
  });
  await createResource("Container/0.2.0", { image, httpPort: 80, healthPath: "/", workloadRevision: "1" });
  await createDeployment(
    await createVersion({
      assets: {
        bundle: toReference(await createResource("StaticAssetBundle/0.2.0", { artifact })),
        runWorkerFirst: false,
        notFoundHandling: "none",
      },
      kvBindings: buildBindings("KV", await createResource("EdgeKVNamespace/0.2.0")),
      bucketBindings: buildBindings("FILES", await createResource("ObjectBucket/0.2.0")),
      actorBindings: buildBindings(
        "ACTORS",
        await createResource("ActorNamespace/0.3.0", { worker, className: "Actor" }),
      ),
      workflowBindings: buildBindings(
        "FLOWS",
        await createResource("DurableWorkflow/0.3.0", { worker, className: "Flow" }),
      ),
    }),
  );
  await createResource("WorkerEndpoint/0.3.0", { worker });
  await createResource("WorkerCustomDomain/0.3.0", { worker, hostname: "shop.example.test" });
  await createResource("WorkerCronTrigger/0.3.0", { worker, cron: "0 3 * * *" });
  await createResource("QueueConsumer/0.3.0", { worker, queue: toReference(queue), ...delivery });

  const catalog = await loadCatalog();
  const { items } = (await api.get("/resources")).body;
  expect(new Set(items.map(({ form }: any) => form)).size).toBe(18);
  for (const { form, observed, output } of items) {
    const definition = catalog.findByUrl(form)!;
    expect([form, validateJson(definition.observed, observed), validateJson(definition.output, output)]).toEqual([
      form,
      [],
      [],
    ]);
    for (const [pointer, value] of Object.entries(definition.ready?.when ?? {}))
      expect([form, observed[pointer.slice(1)]]).toEqual([form, value]);
  }
  for (const { uid } of items.sort((left: any, right: any) => right.name.slice(1) - left.name.slice(1))) {
    expect((await api.delete(uid, 1)).body.status).toBe("succeeded");
  }
});

test("a Worker allows one Deployment, only of its Versions, and is ready while that Deployment exists", async () => {
  const { api, createWorker, expectConflict, worker, createVersion, createDeployment } = await createEdgeFixture();
  const getObserved = async () => (await api.read(worker.resourceUid)).observed;
  expect(await getObserved()).toEqual({ ready: false, activeDeploymentUid: null });
  await expectConflict(
    "WorkerDeployment/0.4.0",
    { worker, versions: routeAllTraffic(await (await createWorker()).createVersion()) },
    "another Worker",
  );
  const deployment = await createDeployment();
  expect(await getObserved()).toEqual({ ready: true, activeDeploymentUid: deployment.uid });
  await expectConflict(
    "WorkerDeployment/0.7.0",
    { worker, versions: routeAllTraffic(await createVersion()) },
    "one Deployment",
  );
  await api.delete(deployment.uid, 1);
  expect(await getObserved()).toEqual({ ready: false, activeDeploymentUid: null });
});

test("references require exact Form versions, and a Version's spec and secrets are immutable", async () => {
  const { api, createResource, expectConflict, code, createVersion } = await createEdgeFixture();
  const bucketBindings = [{ name: "FILES", resource: toReference(await createResource("ObjectBucket/0.3.0")) }];
  await expectConflict("WorkerVersion/0.5.0", { ...code, handlers: [], bucketBindings }, "/bucketBindings/0/resource");
  await createResource("WorkerVersion/0.7.0", { ...code, handlers: [], bucketBindings });

  const { uid, spec } = await createVersion({ requiredSensitiveVars: ["KEY"] }, { privateInputs: { KEY: "one" } });
  await expectProblem(api.update(uid, 1, { spec: { ...spec, vars: { a: 1 } } }), "invalid_spec", "immutable");
  await expectProblem(api.update(uid, 1, { spec, privateInputs: { KEY: "two" } }), "invalid_spec");
  expect((await api.update(uid, 1, { spec: { ...spec, vars: {}, handlers: spec.handlers.toReversed() } })).status).toBe(
    200,
  );
});

test("a Version cannot be deleted while it is deployed or draining", async () => {
  const { api, worker, createVersion, createDeployment } = await createEdgeFixture({ drainMs: 1500 });
  const [oldVersion, newVersion] = [await createVersion(), await createVersion()];
  const { uid } = await createDeployment(oldVersion);
  const versions = [
    { workerVersion: toReference(oldVersion), weight: 9000 },
    { workerVersion: toReference(newVersion), weight: 1000 },
  ];
  await api.update(uid, 1, { spec: { worker, versions } });
  await expectProblem(api.delete(oldVersion.uid, 1), "dependency_conflict", "referenced");
  await api.update(uid, 2, { spec: { worker, versions: routeAllTraffic(newVersion) } });
  await expectProblem(api.delete(oldVersion.uid, 1), "dependency_conflict", "draining");
  await waitUntil(
    () => api.delete(oldVersion.uid, 1),
    ({ status }) => status === 200,
  );
});

test("every deployed Version must support the Worker's attachments, regardless of creation order", async () => {
  const { api, createWorker, createResource, expectConflict, worker, createVersion, createDeployment } =
    await createEdgeFixture();
  await expectConflict("WorkerEndpoint/0.3.0", { worker }, "no active Deployment");
  const { uid } = await createDeployment(await createVersion({ handlers: ["scheduled"] }));
  await expectConflict("WorkerEndpoint/0.3.0", { worker }, "fetch handler or assets");
  await expectConflict(
    "WorkerVersion/0.5.0",
    { ...(await createWorker()).code, handlers: [], serviceBindings: [{ name: "API", resource: worker }] },
    "fetch handler",
  );
  await createResource("WorkerCronTrigger/0.3.0", { worker, cron: "0 3 * * *" });
  const versions = routeAllTraffic(await createVersion({ handlers: ["fetch"] }));
  await expectProblem(api.update(uid, 1, { spec: { worker, versions } }), "dependency_conflict", "scheduled handler");
});

test("a Worker allows one Endpoint, whose address is assigned at acceptance and never changes", async () => {
  const { api, host, buildRequest, expectConflict, worker, createDeployment } = await createEdgeFixture();
  await createDeployment();
  host.faults.failOperation({});
  const uid = (await api.create(buildRequest("WorkerEndpoint/0.3.0", { worker }))).body.resourceUid;
  const { output } = await api.read(uid);
  expect(output).toEqual({ hostname: "127.0.0.1", url: expect.stringMatching(/^https:..127.0.0.1:\d+.$/) });
  await expectConflict("WorkerEndpoint/0.3.0", { worker }, "one Endpoint");
  await api.update(uid, 1, { spec: { worker } });
  expect(await api.read(uid)).toMatchObject({ phase: "idle", output });
});

test("a hostname is unique across a principal's Spaces, and a class allows one ActorNamespace", async () => {
  const { api, host, createSpaceHelpers, createResource, expectConflict, worker, createDeployment } =
    await createEdgeFixture();
  await createDeployment();
  const domain = await createResource("WorkerCustomDomain/0.3.0", { worker, hostname: "Shop.Example.test." });
  expect(domain.output.hostname).toBe("shop.example.test");
  const buildDomainSpec = async ({ createWorker }: ReturnType<typeof createSpaceHelpers>) => {
    const other = await createWorker();
    await other.createDeployment();
    return { worker: other.worker, hostname: "shop.example.test" };
  };
  const [staging, bobSpace] = [
    createSpaceHelpers(api, "staging"),
    createSpaceHelpers(new TestClient(host.getConnection("bob")), "bobs"),
  ];
  await staging.expectConflict("WorkerCustomDomain/0.3.0", await buildDomainSpec(staging), "one owner");
  await bobSpace.createResource("WorkerCustomDomain/0.3.0", await buildDomainSpec(bobSpace));

  await createResource("ActorNamespace/0.3.0", { worker, className: "A" });
  await createResource("ActorNamespace/0.3.0", { worker, className: "B" });
  await expectConflict("ActorNamespace/0.3.0", { worker, className: "A" }, "one ActorNamespace");
});

test("a queue allows one consumer, and dead-letter queues cannot form a cycle", async () => {
  const { createResource, expectConflict, worker, createDeployment } = await createEdgeFixture();
  await createDeployment();
  const [queueA, queueB, queueC] = await Promise.all(
    [1, 2, 3].map(async () =>
      toReference(await createResource("AtLeastOnceQueue/0.2.0", { messageRetentionSeconds: 60 })),
    ),
  );
  const buildConsumerSpec = (queue: object, deadLetterQueue?: object) => ({
    worker,
    queue,
    deadLetterQueue,
    ...delivery,
  });
  await createResource("QueueConsumer/0.3.0", buildConsumerSpec(queueA, queueB));
  await createResource("QueueConsumer/0.3.0", buildConsumerSpec(queueB, queueC));
  await expectConflict("QueueConsumer/0.3.0", buildConsumerSpec(queueA), "one consumer");
  await expectConflict("QueueConsumer/0.3.0", buildConsumerSpec(queueC, queueA), "cycle");
  await createResource("QueueConsumer/0.3.0", buildConsumerSpec(queueC));
});

test("a Container update without private inputs can remove a secret but cannot add one", async () => {
  const { api, createResource } = await createEdgeFixture();
  const buildContainerSpec = (...requiredSensitiveVars: string[]) => ({
    image,
    httpPort: 80,
    healthPath: "/",
    workloadRevision: "1",
    requiredSensitiveVars,
  });
  const { uid } = await createResource("Container/0.2.0", buildContainerSpec("A", "B"), {
    privateInputs: { A: "1", B: "2" },
  });
  expect((await api.update(uid, 1, { spec: buildContainerSpec("A") })).status).toBe(200);
  await expectProblem(api.update(uid, 2, { spec: buildContainerSpec("A", "B") }), "invalid_spec", '"B"');
  await api.update(uid, 2, { spec: buildContainerSpec("A", "B"), privateInputs: { A: "3", B: "4" } });
  expect((await api.read(uid)).observed.servingGeneration).toBe(3);
});
