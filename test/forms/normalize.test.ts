import * as fc from "fast-check";
import {
  normalizeSpec,
  listReferences,
  resolveSchema,
  builtinDefinitions,
  isEquivalentSpec,
  validateSpec,
} from "../../src/forms";
import { parseJson, stringifyJson } from "../../src/json";
import { buildReference, SEEDED_RUN_OPTIONS, getBuiltinDefinition } from "./support";

const workerVersionForm = getBuiltinDefinition("WorkerVersion", "0.7.0");
const buildBinding = (name) => ({ name, resource: buildReference(`uid-${name}`) });

test.each([
  ["defaults", "WorkerVersion", {}, { vars: {}, kvBindings: [] }, true],
  ["a value other than the default", "AtLeastOnceQueue", {}, { deliveryDelaySeconds: 1 }, false],
  ["null versus an absent member", "AtLeastOnceQueue", {}, { deliveryDelaySeconds: null }, false],
  ["the order of handlers", "WorkerVersion", { handlers: ["queue", "fetch"] }, { handlers: ["fetch", "queue"] }, true],
  ["order inside vars", "WorkerVersion", { vars: { A: [1, 2] } }, { vars: { A: [2, 1] } }, false],
  [
    "a hostname's case and trailing dot",
    "WorkerCustomDomain",
    { hostname: "A.Example." },
    { hostname: "a.example" },
    true,
  ],
])("comparison of specs that differ in %s", (_, kind, left, right, equal) => {
  expect(isEquivalentSpec(getBuiltinDefinition(kind), left, right)).toBe(equal);
  expect(isEquivalentSpec(undefined, left, right)).toBe(false);
});

test("bindings are equal in any order", async () => {
  const bindings = ["A", "B", "C", "D"].map(buildBinding);
  await fc.assert(
    fc.property(fc.shuffledSubarray(bindings, { minLength: 4 }), (kvBindings) =>
      isEquivalentSpec(workerVersionForm, { kvBindings }, { kvBindings: bindings }),
    ),
    SEEDED_RUN_OPTIONS,
  );
});

test("normalization of any spec, valid or not, is idempotent and does not mutate its input", async () => {
  const cases = fc.constantFrom(...builtinDefinitions).chain((form) => {
    const names = fc.constantFrom("__proto__", ...Object.keys(form.spec.properties ?? {}));
    return fc.tuple(fc.constant(form), fc.dictionary(names, fc.jsonValue({ maxDepth: 2 })));
  });
  await fc.assert(
    fc.property(cases, ([form, generated]) => {
      const text = stringifyJson(generated);
      const spec: any = parseJson(text);
      const normalized = normalizeSpec(form, spec);
      expect(stringifyJson(normalizeSpec(form, normalized))).toBe(stringifyJson(normalized));
      expect(Object.keys(normalized)).toEqual(expect.arrayContaining(Object.keys(spec)));
      expect(validateSpec(form, normalized).length === 0).toBe(validateSpec(form, spec).length === 0);
      expect(stringifyJson(spec)).toBe(text);
    }),
    { ...SEEDED_RUN_OPTIONS, numRuns: 500 },
  );
});

test("references are listed only at x-reference locations, in spec order", () => {
  const spec = {
    worker: "malformed",
    vars: { lookalike: buildReference("x") },
    bucketBindings: [buildBinding("B"), buildBinding("A")],
  };
  const forms = [getBuiltinDefinition("ObjectBucket", "0.2.0").url, getBuiltinDefinition("ObjectBucket", "0.3.0").url];
  expect(listReferences(workerVersionForm, spec)).toEqual([
    { pointer: "/bucketBindings/0/resource", uid: "uid-B", forms },
    { pointer: "/bucketBindings/1/resource", uid: "uid-A", forms },
  ]);
});

test("a $ref resolves to its target, overridden by sibling annotations", () => {
  const root: any = { $defs: { a: { $ref: "#/$defs/b" }, b: { type: "string", description: "General." } } };
  expect(resolveSchema(root, { $ref: "#/$defs/a", description: "Own." })).toEqual({
    type: "string",
    description: "Own.",
  });
});
