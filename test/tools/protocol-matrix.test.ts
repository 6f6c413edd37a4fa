import { HOST_API_V2, TAKOFORM_V1, inferApi, selectCombinations } from "../support/protocol-matrix";

const CLIS = ["terraform", "tofu"];
const selectApis = (env = {}, title = "title", clis = CLIS, pinnedApi?) =>
  selectCombinations(title, clis, pinnedApi, env).map(({ api }) => api);

test("two CLIs run different protocols, and the title decides which", () => {
  const pairings = Array.from({ length: 20 }, (_, index) => selectApis({}, `title ${index}`).join());
  expect(new Set(pairings)).toEqual(new Set([`${HOST_API_V2},${TAKOFORM_V1}`, `${TAKOFORM_V1},${HOST_API_V2}`]));
});

test("a single CLI runs both protocols", () => {
  expect(selectApis({}, "title", ["tofu"])).toEqual([HOST_API_V2, TAKOFORM_V1]);
});

test("TEST_PAIRING swaps the protocols or selects every combination", () => {
  expect(selectApis({ TEST_PAIRING: "inverse" })).toEqual(selectApis().toReversed());
  expect(selectApis({ TEST_PAIRING: "all" })).toEqual([HOST_API_V2, TAKOFORM_V1, HOST_API_V2, TAKOFORM_V1]);
});

test("TEST_API and a pinned protocol each select one protocol for every CLI", () => {
  expect(selectApis({ TEST_API: TAKOFORM_V1 })).toEqual([TAKOFORM_V1, TAKOFORM_V1]);
  expect(selectApis({}, "title", CLIS, HOST_API_V2)).toEqual([HOST_API_V2, HOST_API_V2]);
  expect(selectApis({ TEST_API: TAKOFORM_V1 }, "title", CLIS, HOST_API_V2)).toEqual([]);
});

test.each(["TEST_API", "TEST_PAIRING"])("an invalid %s is rejected", (variableName) => {
  expect(() => selectApis({ [variableName]: "v1" })).toThrow(variableName);
});

test("a Host option of Host API v2 pins that protocol, unless api is set", () => {
  expect(inferApi({ completeBeforeResponse: false })).toBeUndefined();
  expect(inferApi({ simulateEdge: true })).toBe(HOST_API_V2);
  expect(inferApi({ interfaceRoutes: false, api: TAKOFORM_V1 })).toBe(TAKOFORM_V1);
});
