// Mutation tests: the simulation must fail when a lifecycle rule is replaced with one that is known to be wrong.
import type { SimulationOptions } from "./model-system";

jest.mock("node:fs/promises", () => ({
  ...jest.requireActual("node:fs/promises"),
  ...jest.requireActual("./synchronous-fs"),
}));

const LIFECYCLE = "../../src/lifecycle";

async function simulateUntilFailure(options: Partial<SimulationOptions> = {}, firstSeed = 0) {
  const { runSimulation } = await import("./simulation");
  const catalog = await (await import("../../src/forms")).loadCatalog();
  for (let seed = firstSeed; seed < firstSeed + 1200; seed++)
    await runSimulation(seed, catalog, { api: "forms.takoform.com/v2", ...options });
}

function mockExports(module, buildReplacements) {
  jest.doMock(`${LIFECYCLE}/${module}`, () => {
    const actual = jest.requireActual(`${LIFECYCLE}/${module}`);
    return { ...actual, ...buildReplacements(actual) };
  });
}

afterEach(() => {
  for (const module of [
    "journal/recovery-action",
    "confirm-deletion",
    "batched-reader",
    "journal/journal",
    "send-create",
    "update",
  ])
    jest.dontMock(`${LIFECYCLE}/${module}`);
  jest.resetModules();
});

test("the simulation fails if a returned create is assumed to be in state", async () => {
  mockExports("journal/recovery-action", ({ getRecoveryAction }) => ({
    getRecoveryAction: (entry, ...otherArguments) =>
      entry.file.returned ? "ignore" : getRecoveryAction(entry, ...otherArguments),
  }));
  await expect(simulateUntilFailure()).rejects.toThrow(/^Seed \d+: uid-\d+-x duplicates/);
});

test("the simulation fails if a returned create is assumed to be orphaned", async () => {
  mockExports("journal/recovery-action", ({ getRecoveryAction }) => ({
    getRecoveryAction: (...args) => getRecoveryAction(...args).replace("maybe_saved", "resume"),
  }));
  // Few seeds detect this mutation, and a search from seed 0 would take a minute to reach the first.
  await expect(simulateUntilFailure({}, 290)).rejects.toThrow(/^Seed \d+: A Resource has two owners/);
});

test("the simulation fails if a 404 counts as a deletion because another Resource is readable", async () => {
  mockExports("confirm-deletion", ({ readResourceOrConfirmDeleted }) => ({
    readResourceOrConfirmDeleted: (context, tracked, read) =>
      readResourceOrConfirmDeleted(context, tracked, read).catch(async (error) => {
        const { items } = await context.host.resourcePage({ space: tracked.space });
        if (error.reason?.kind !== "absence_unproven" || items[0].uid === tracked.uid) throw error;
      }),
  }));
  // Depending on the seed, either a refresh removes the Resource from state or a recovery creates a duplicate.
  await expect(simulateUntilFailure()).rejects.toThrow(/^Seed \d+: (A Resource was dropped from state|\S+ duplicates)/);
});

test("the simulation fails if a list item is trusted when its generation equals the one in state", async () => {
  mockExports("batched-reader", ({ BatchedReader }) => ({
    BatchedReader: class extends BatchedReader {
      read(tracked, _, signal) {
        return super.read(tracked, ({ generation }) => generation >= tracked.generation, signal);
      }
    },
  }));
  await expect(simulateUntilFailure()).rejects.toThrow(/^Seed \d+: The refresh of uid-\d+-x gave the outdated/);
});

test.each([{ freshKeys: true }, { noJournal: true }])(
  "the simulation fails with the mutation %j",
  async (mutations) => {
    await expect(simulateUntilFailure(mutations)).rejects.toThrow(
      /duplicates|should have been recovered|was not named/,
    );
  },
);

describe("on takoform.com/v1, the simulation fails", () => {
  // Where few seeds detect a mutation, the search starts shortly before the first that does.
  const simulateFromSeed = (firstSeed = 0) => simulateUntilFailure({ api: "takoform.com/v1" }, firstSeed);

  test("if any 404 counts as a deletion", async () => {
    mockExports("confirm-deletion", ({ readResourceOrConfirmDeleted }) => ({
      readResourceOrConfirmDeleted: (...args) =>
        readResourceOrConfirmDeleted(...args).catch((error) => {
          if (error.reason?.kind !== "absence_unproven") throw error;
        }),
    }));
    await expect(simulateFromSeed()).rejects.toThrow(/^Seed \d+: (A Resource was dropped from state|\S+ duplicates)/);
  });

  test("if a free name proves the deletion of a Resource with a generated name", async () => {
    mockExports("confirm-deletion", ({ readResourceOrConfirmDeleted }) => ({
      readResourceOrConfirmDeleted: (context, locator, read) =>
        readResourceOrConfirmDeleted(context, { ...locator, hasFixedName: true }, read),
    }));
    await expect(simulateFromSeed()).rejects.toThrow(/^Seed \d+: (A Resource was dropped from state|\S+ duplicates)/);
  });

  test("if an unreachable target counts as a deletion", async () => {
    mockExports("confirm-deletion", ({ readResourceOrConfirmDeleted }) => ({
      async readResourceOrConfirmDeleted(context, locator, read) {
        const resource = await readResourceOrConfirmDeleted(context, locator, read);
        const error =
          read && (await context.host.resource(locator.uid, { live: true, retry: "never" }).catch((error) => error));
        return error?.status === 503 ? undefined : resource;
      },
    }));
    await expect(simulateFromSeed(60)).rejects.toThrow(/^Seed \d+: (A Resource was dropped from state|\S+ duplicates)/);
  });

  test("if the Offering's revision is part of the journal's fingerprint", async () => {
    mockExports("journal/journal", ({ Journal: { prototype } }) => {
      const { findMatchingEntries } = prototype;
      prototype.findMatchingEntries = function (input) {
        return findMatchingEntries
          .call(this, input)
          .filter(({ entry }) => entry.intent.request.offering?.revision === input.billing?.offering.revision);
      };
      return {};
    });
    await expect(simulateFromSeed()).rejects.toThrow(/^Seed \d+: .*(duplicates|should have been recovered)/);
  });

  test("if a replay is repeated although its Offering's revision is retired", async () => {
    mockExports("send-create", ({ sendCreate, getUnexpiredReplayDeadline }) => ({
      async replayCreate(context, journal, entry, options) {
        const deadline = getUnexpiredReplayDeadline(context, entry.intent);
        return deadline && sendCreate(context, journal, entry, options, deadline);
      },
    }));
    await expect(simulateFromSeed(142)).rejects.toThrow(/^Seed \d+: The error create_outcome_unknown has no next step/);
  });

  test("if the private inputs of a failed update are not sent again", async () => {
    mockExports("update", ({ updateResource }) => ({
      updateResource: (context, tracked, request) =>
        updateResource(context, tracked, {
          ...request,
          rotatePrivateInputs: request.rotatePrivateInputs && tracked.phase !== "error",
        }),
    }));
    await expect(simulateFromSeed(36)).rejects.toThrow(/^Seed \d+: \w is not as configured/);
  });
});
