import {
  buildPrivateStateAfterApply,
  buildPrivateStateAfterImport,
  buildPrivateStateAfterPlan,
  buildPrivateStateAfterRefresh,
  parsePrivateState,
} from "../../provider/resource/state/private-state";

const lastSeen = { host: "h", lastOperation: "op" };
const refreshed = {
  ...lastSeen,
  wasJustImported: false,
  overwrittenDigests: undefined,
  isReady: true,
  omitted: [],
  changedPointers: [],
};
const written = {
  ...{ action: "write", ...lastSeen, failure: undefined, isComplete: true, hasPrivateInputs: false },
  ...{ wasSpecSent: true, isFullyScanned: false, omitted: [], changedPointers: [] },
};
const leakedSecretPointers = ["/output/dsn", "/spec/note"];

test.each([
  [{ isImportBlock: true, omitted: [] }, { imported: "planned" }],
  [
    { isImportBlock: false, omitted: leakedSecretPointers },
    { imported: "unchecked", omitted: leakedSecretPointers },
  ],
])("an import with %j sets imported and omitted", (imported, expected) => {
  expect(parsePrivateState(buildPrivateStateAfterImport(imported))).toEqual(expected);
});

test.each<any>([
  ["records the current Host origin", { host: "old" }, {}, {}],
  [
    "keeps imported as planned in the run that imported the Resource",
    { imported: "planned" },
    { wasJustImported: true },
    { imported: "planned" },
  ],
  ["changes imported from planned to compared in a later run", { imported: "planned" }, {}, { imported: "compared" }],
  ["keeps imported as unchecked after the import command", { imported: "unchecked" }, {}, { imported: "unchecked" }],
  [
    "appends the digest of each value that drift overwrote",
    { drift: { "/a": ["1"] } },
    { overwrittenDigests: { "/a": "2" } },
    { drift: { "/a": ["1", "2"] } },
  ],
  ["clears awaiting if the Resource is ready", { awaiting: true }, {}, {}],
  ["keeps awaiting if the Resource is not ready", { awaiting: true }, { isReady: false }, { awaiting: true }],
  ["keeps failure if lastOperation is unchanged", { ...lastSeen, failure: "why" }, {}, { failure: "why" }],
  ["clears failure if lastOperation has changed", { lastOperation: "earlier", failure: "why" }, {}, {}],
  [
    "clears omitted pointers into spec, and keeps those into output",
    { omitted: leakedSecretPointers },
    {},
    { omitted: ["/output/dsn"] },
  ],
  [
    "adds changed pointers to unsearched if the Resource has private inputs",
    { secrets: true },
    { changedPointers: ["/output/a"] },
    { secrets: true, unsearched: ["/output/a"] },
  ],
  ["does not set unsearched if the Resource has no private inputs", {}, { changedPointers: ["/output/a"] }, {}],
  ["clears planned", { planned: { uid: "u" } }, {}, {}],
])("a refresh %s", (_, before, overrides, expected) => {
  expect(parsePrivateState(buildPrivateStateAfterRefresh(before, { ...refreshed, ...overrides }))).toEqual({
    ...lastSeen,
    ...expected,
  });
});

test("a plan replaces planned and keeps all other fields", () => {
  expect(
    parsePrivateState(buildPrivateStateAfterPlan({ ...lastSeen, planned: { protected: true } }, { uid: "u" })),
  ).toEqual({
    ...lastSeen,
    planned: { uid: "u" },
  });
});

const markers = { imported: "compared", drift: { "/a": ["1"] }, awaiting: true };
test.each<any>([
  [
    "that sends no request clears imported, drift and awaiting",
    { ...lastSeen, ...markers, omitted: leakedSecretPointers, planned: {} },
    { action: "none" },
    { omitted: leakedSecretPointers },
  ],
  [
    "that fails to delete keeps imported, drift and awaiting",
    markers,
    { action: "delete", ...lastSeen, failure: "why" },
    { ...markers, failure: "why" },
  ],
  ["that writes the Resource clears imported, drift and awaiting", markers, written, {}],
  [
    "that does not finish sets awaiting",
    {},
    { ...written, isComplete: false, failure: "why" },
    { awaiting: true, failure: "why" },
  ],
  ["with private inputs sets secrets", {}, { ...written, hasPrivateInputs: true }, { secrets: true }],
  ["without private inputs keeps secrets", { secrets: true }, written, { secrets: true }],
  [
    "that sends the spec clears omitted pointers into spec",
    { omitted: leakedSecretPointers },
    written,
    { omitted: ["/output/dsn"] },
  ],
  [
    "that does not send the spec keeps omitted pointers into spec",
    { omitted: leakedSecretPointers },
    { ...written, wasSpecSent: false },
    { omitted: leakedSecretPointers },
  ],
  [
    "that searched for all secrets resets omitted and unsearched",
    { omitted: leakedSecretPointers, unsearched: ["/output"] },
    { ...written, isFullyScanned: true, omitted: ["/output/b"] },
    { omitted: ["/output/b"] },
  ],
  [
    "that did not search for all secrets adds changed pointers to unsearched",
    { unsearched: ["/output/a"] },
    { ...written, changedPointers: ["/output/b"] },
    { unsearched: ["/output/a", "/output/b"] },
  ],
])("an apply %s", (_, before, applied, expected) => {
  expect(parsePrivateState(buildPrivateStateAfterApply(before, applied))).toEqual({ ...lastSeen, ...expected });
});

test("parsePrivateState converts format 1 redaction placeholders to omitted pointers, and rejects format 3", () => {
  const common = { ...lastSeen, ...markers, secrets: true, failure: "why" };
  const text = JSON.stringify({ format: 1, ...common, masked: ["/output/dsn"] });
  expect(parsePrivateState(text, { note: "[redacted]", other: "x" })).toEqual({
    ...common,
    omitted: leakedSecretPointers,
    unsearched: ["/observed", "/output"],
  });
  expect(parsePrivateState("")).toEqual({});
  expect(() => parsePrivateState('{"format":3}')).toThrow("(state_format_too_new)");
});
