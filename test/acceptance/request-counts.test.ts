// Checks the number of requests that a plan sends. The benchmarks in test/bench measure durations.
import { setImmediate as nextTurn } from "node:timers/promises";
import { cloneInstance } from "../support/clone-instance";
import { LIST_RESOURCES, READ_RESOURCE, buildHtmlResponse } from "../support/gateway";
import {
  ANYTHING_FORM_URL,
  HOST_API_V2,
  RESOURCE_ADDRESS,
  buildResourceBlock,
  scenario,
  type Fixture,
} from "../support/scenario";

async function seedManagedResources({ tf, host, requests }: Fixture, managedCount, spaceResourceCount) {
  const seeds = Array.from({ length: spaceResourceCount }, (_, index) => ({
    form: ANYTHING_FORM_URL,
    name: `r${index}`,
    spec: {},
  }));
  const seeded: any[] = [];
  // Seed in batches of 20, because the Hosts of concurrent scenarios share this thread and would block for seconds.
  for (; seeds.length > 0; await nextTurn()) seeded.push(...host.seed(seeds.splice(0, 20)));
  const resources = seeded.slice(0, managedCount);
  const buildConfig = (instanceCount) => buildResourceBlock(`count = ${instanceCount}\n name = "r\${count.index}"`);
  await tf.write(buildConfig(1)).runSuccessfully("import", `${RESOURCE_ADDRESS}[0]`, resources[0].uid);
  tf.write(buildConfig(managedCount)).writeFile(
    "terraform.tfstate",
    JSON.stringify(cloneInstance(tf.readStateText(), resources)),
  );
  requests.length = 0;
  return resources;
}

scenario(
  "a plan of 1,000 resources sends at most 60 requests and detects every change",
  { api: HOST_API_V2, latencyMs: 50 },
  async (fixture) => {
    const [, changed, deleted, changedLater] = await seedManagedResources(fixture, 1000, 1000);
    await fixture.externalClient.update(changed.uid, { drift: true });
    await fixture.externalClient.delete(deleted.uid);
    expect((await fixture.tf.plan()).actions).toEqual({
      [`${RESOURCE_ADDRESS}[1]`]: "update",
      [`${RESOURCE_ADDRESS}[2]`]: "create",
    });
    expect(fixture.requests.filter(({ path }) => !/support|previews/.test(path)).length).toBeLessThanOrEqual(60);

    // The second plan prefetches list pages, because the first plan recorded its read count.
    await fixture.externalClient.update(changedLater.uid, { drift: true });
    fixture.requests.length = 0;
    expect((await fixture.tf.plan()).actions).toMatchObject({
      [`${RESOURCE_ADDRESS}[1]`]: "update",
      [`${RESOURCE_ADDRESS}[3]`]: "update",
    });
    expect(fixture.requests.filter(({ path }) => !/support|previews/.test(path)).length).toBeLessThanOrEqual(60);
  },
);

scenario(
  "a plan resumes batched reads after a list request gets no response",
  { api: HOST_API_V2, gateway: true },
  async (fixture) => {
    const { tf, gateway } = fixture;
    await seedManagedResources(fixture, 300, 300);
    gateway.receivedRequests.length = 0;
    gateway.on(LIST_RESOURCES, () => undefined, 1);
    await tf.runSuccessfully("plan", "-detailed-exitcode");
    expect(gateway.receivedRequests.filter(({ line }) => READ_RESOURCE.test(line)).length).toBeLessThan(150);
  },
);

scenario("only a provider process that refreshes prefetches list pages", { api: HOST_API_V2 }, async (fixture) => {
  const { tf, requests, externalClient } = fixture;
  const [firstResource] = await seedManagedResources(fixture, 20, 20);
  const collectPageRequests = async (...command) => {
    requests.length = 0;
    await tf.runSuccessfully(...command);
    return requests.filter(({ method, path, query }) => method === "GET" && /resources$/.test(path) && !query.name);
  };
  expect(await collectPageRequests("plan")).toHaveLength(1);
  expect(await collectPageRequests("plan", "-refresh=false")).toHaveLength(0);
  expect(await collectPageRequests("plan", `-target=${RESOURCE_ADDRESS}[0]`)).toHaveLength(0);
  await externalClient.update(firstResource.uid, { drift: true });
  expect(await collectPageRequests("apply", "-auto-approve")).toHaveLength(1);

  // The first plan with one resource still expects 20 reads, but may exit before its prefetch request is sent.
  // Only the second plan's request count is deterministic.
  await tf.runSuccessfully(
    "state",
    "rm",
    ...Array.from({ length: 19 }, (_, index) => `${RESOURCE_ADDRESS}[${index + 1}]`),
  );
  tf.write(buildResourceBlock('count = 1\n name = "r0"'));
  await collectPageRequests("plan");
  expect(await collectPageRequests("plan")).toHaveLength(0);
});

scenario("a plan of 5 resources in a Space of 10,000 sends one request each, after discovery", async (fixture) => {
  await seedManagedResources(fixture, 5, 10_000);
  await fixture.tf.runSuccessfully("plan", "-detailed-exitcode");
  // takoform.com/v1 is discovered second, and needs GET /me.
  expect(fixture.requests).toHaveLength(fixture.api === HOST_API_V2 ? 6 : 8);
});

scenario("only a few of 100 reads send requests to an unavailable Host", { gateway: true }, async (fixture) => {
  const { tf, gateway } = fixture;
  await seedManagedResources(fixture, 100, 100);
  const countRequestsDuringOutage = async (pattern) => {
    gateway.clear();
    gateway.on(pattern, buildHtmlResponse(503));
    gateway.receivedRequests.length = 0;
    expect(await tf.planExpectingFailure()).toContain("HTTP 503");
    return gateway.receivedRequests.length;
  };
  expect(await countRequestsDuringOutage(/well-known/)).toBe(5);
  // 10 concurrent reads make 5 attempts each, and 10 more reads may start before the first exhausts its attempts.
  expect(await countRequestsDuringOutage(/resources/)).toBeLessThanOrEqual(102);
});

scenario(
  "growing 100 identical resources to 200 without a refresh reads only the new ones",
  { gateway: true },
  async ({ tf, gateway, externalClient }) => {
    const buildConfig = (count) => buildResourceBlock(`count = ${count}\n name_prefix = "app-"`);
    await tf.write(buildConfig(100)).runSuccessfully("apply", "-auto-approve");
    gateway.receivedRequests.length = 0;
    expect(
      (await tf.write(buildConfig(200)).runSuccessfully("apply", "-auto-approve", "-refresh=false")).text,
    ).not.toContain("Warning");
    expect(gateway.receivedRequests.filter(({ line }) => READ_RESOURCE.test(line))).toHaveLength(100);
    expect(await externalClient.listResources()).toHaveLength(200);
  },
);
