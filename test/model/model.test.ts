import { API_VERSIONS } from "../../schemas/grammar";
import { loadCatalog } from "../../src/forms";
import { runSimulation } from "./simulation";

jest.mock("node:fs/promises", () => ({
  ...jest.requireActual("node:fs/promises"),
  ...jest.requireActual("./synchronous-fs"),
}));

const SEEDS_PER_PROTOCOL = process.env.SOAK ? 10_000 : 200;
const BATCH_SIZE = 100;

async function runSeeds(api, firstSeed) {
  const catalog = await loadCatalog();
  for (let seed = firstSeed; seed < firstSeed + BATCH_SIZE; seed++) await runSimulation(seed, catalog, { api });
}

const batches = Array.from({ length: SEEDS_PER_PROTOCOL / BATCH_SIZE }, (_, index) => index * BATCH_SIZE);
const apis = API_VERSIONS.filter((api) => api === (process.env.TEST_API || api));
describe.each(apis)("on %s", (api) => {
  test.each(batches)(
    `no Resource is orphaned, duplicated or shared in ${BATCH_SIZE} random simulations from seed %i`,
    async (firstSeed) => {
      await expect(runSeeds(api, firstSeed)).resolves.toBeUndefined();
    },
  );
});
