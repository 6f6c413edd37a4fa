import { setMaxListeners } from "node:events";
import { BatchedReader } from "../../src/lifecycle/batched-reader";
import { buildErrorResponse, buildResponse } from "../model/model-host";
import { createFakeHost, buildResource } from "../support/fake-host";
import { createSeededRandom } from "../support/random";

const { signal } = new AbortController();
setMaxListeners(0, signal);

/** Creates a fake Host that responds to all pending requests at once, so that time is measured in round trips. */
function createSpaceFixture(resourceCount, seed = 0, respondToList = (page) => buildResponse(200, page)) {
  const random = createSeededRandom(seed);
  const uids = Array.from({ length: resourceCount }, (_, index) => `${random.drawInteger(1e9)}-${index}`);
  const sortedUids = uids.toSorted();
  const pendingResponses: (() => void)[] = [];
  const clock = { rounds: 0, now: () => 0, setTimer: () => () => {} };
  const { host, sent } = createFakeHost(
    async ({ path }, query) => {
      if (pendingResponses.length === 0)
        setImmediate(
          () => (clock.rounds++, pendingResponses.splice(0).forEach((resolveResponse) => resolveResponse())),
        );
      await new Promise<void>((resolve) => pendingResponses.push(resolve));
      if (!query.has("space")) return buildResponse(200, buildResource(path.split("/").at(-1), { generation: 2 }));
      const offset = Number(query.get("cursor"));
      return respondToList({
        items: sortedUids.slice(offset, offset + 100).map((uid) => buildResource(uid)),
        nextCursor: offset + 100 < resourceCount ? `${offset + 100}` : null,
      });
    },
    { clock },
  );
  const reader = new BatchedReader(host);
  const readResource = (uid, generation = 1) =>
    reader.read({ uid, space: "s" }, (listedResource) => listedResource.generation === generation, signal);
  const refreshResources = async (readCount) => {
    const queue = uids.slice(0, readCount);
    const runWorker = async () => {
      for (let uid; (uid = queue.pop());) expect((await readResource(uid)).uid).toBe(uid);
    };
    await Promise.all(Array.from({ length: 10 }, runWorker));
    return { requests: sent.length, rounds: clock.rounds };
  };
  return { clock, uids, reads: reader, read: readResource, refresh: refreshResources, sent };
}

const seeds = Array.from({ length: 20 }, (_, seed) => seed);

test("reading all 1,000 Resources of a Space takes under 60 requests, for any UID order", async () => {
  for (const seed of seeds) expect((await createSpaceFixture(1000, seed).refresh(1000)).requests).toBeLessThan(60);
});

test.each([
  [5, 10_000],
  [20, 1000],
  [50, 10_000],
  [300, 10_000],
])(
  "reading %i of %i Resources takes at most 30 percent more requests than reads by UID",
  async (readCount, resourceCount) => {
    for (const seed of seeds.slice(0, 5)) {
      const { requests, rounds } = await createSpaceFixture(resourceCount, seed).refresh(readCount);
      expect(requests).toBeLessThanOrEqual(readCount * 1.3);
      expect(rounds).toBeLessThanOrEqual(readCount / 10 + 12);
    }
  },
);

test("reads after a prefetch need no further requests", async () => {
  const { reads: reader, refresh: refreshResources, sent } = createSpaceFixture(1000);
  reader.prefetch("s", 1000);
  for (let tick = 0; tick < 30; tick++) await new Promise(setImmediate);
  expect(sent).toHaveLength(10);
  expect(await refreshResources(1000)).toEqual({ requests: 10, rounds: 10 });
});

test("an unused prefetch fetches one page per five expected reads, and does not add to the read count", async () => {
  const { reads: reader, refresh: refreshResources, sent } = createSpaceFixture(10_000);
  reader.prefetch("s", 20);
  await refreshResources(5);
  for (let tick = 0; tick < 30; tick++) await new Promise(setImmediate);
  expect(sent.length).toBeLessThanOrEqual(4 + 5);
  expect(reader.getReadCount("s")).toBe(0);
});

test("a forbidden list request is not retried, and the reader falls back to reads by UID", async () => {
  expect((await createSpaceFixture(50, 0, () => buildErrorResponse("forbidden")).refresh(50)).requests).toBe(51);
});

test.each([1, 2, 7])("a transient error at page %i adds only a few dozen reads by UID", async (failingPage) => {
  for (const seed of seeds.slice(0, 3)) {
    let page = 0;
    const respondToList = (body) => (++page === failingPage ? buildResponse(503, {}) : buildResponse(200, body));
    expect((await createSpaceFixture(1000, seed, respondToList).refresh(1000)).requests).toBeLessThan(90);
  }
});

test("a page that keeps failing is retried with exponential backoff, and is awaited only once", async () => {
  const { requests, rounds } = await createSpaceFixture(1000, 0, () => buildResponse(503, {})).refresh(1000);
  expect(requests).toBe(1000 + 3);
  expect(rounds).toBeLessThanOrEqual(1000 / 10 + 1);
});

test("a page is not retried before its Retry-After delay", async () => {
  const {
    clock,
    read: readResource,
    refresh: refreshResources,
    sent,
    uids,
  } = createSpaceFixture(200, 0, () => buildResponse(429, {}, { "retry-after": "5" }));
  const countPageRequests = () => sent.filter(({ path }) => path.includes("?")).length;
  await refreshResources(100);
  expect(countPageRequests()).toBe(1);
  clock.now = () => 5000;
  await readResource(uids[100]);
  expect(countPageRequests()).toBe(2);
});

test("a Resource is read by UID if it is not listed, differs from state, or was invalidated", async () => {
  const { uids, reads: reader, read: readResource, refresh: refreshResources } = createSpaceFixture(50);
  await refreshResources(10);
  reader.invalidate(uids[21]);
  const resources = [
    await readResource(uids[20]),
    await readResource("unlisted"),
    await readResource(uids[22], 2),
    await readResource(uids[21]),
  ];
  expect(resources.map(({ generation }) => generation)).toEqual([1, 2, 2, 2]);
});
