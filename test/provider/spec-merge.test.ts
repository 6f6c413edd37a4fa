import * as fc from "fast-check";
import { mergeSpec } from "../../provider/resource-types/spec-merge";
import { normalizeForState } from "../../src/plugin-protocol";
import { parseExactNumber, stringifyJson } from "../../src/json";

const PROPERTY_TEST_OPTIONS = { seed: 3, numRuns: 2000 };
const text = fc.constantFrom("caf\u00e9", "cafe\u0301", "\u212b", "\u00c5", "a", "");
const number = fc.constantFrom("1", "0.1", "117.73756885528564453125", "9007199254740993").map(parseExactNumber);
const { object } = fc.letrec((tie) => ({
  object: fc.dictionary(text, tie("json"), { maxKeys: 4, noNullPrototype: true }),
  json: fc.oneof(
    { maxDepth: 3 },
    fc.constant(null),
    text,
    number,
    fc.array(tie("json"), { maxLength: 3 }),
    tie("object"),
  ),
})) as any;

const mergeEdit = (remote, applyEdit) => {
  const prior = normalizeForState(remote);
  return mergeSpec({ remote, prior, priorWithDefaults: prior, planned: applyEdit(prior) });
};

test("mergeSpec preserves every other remote value byte for byte when a property is added", async () => {
  await fc.assert(
    fc.property(object, (remote: any) => {
      const { spec, ambiguousPointers } = mergeEdit(remote, (prior) => ({ ...prior, edit: 1 }));
      expect([stringifyJson(spec), ambiguousPointers]).toEqual([stringifyJson({ ...remote, edit: 1 }), []]);
    }),
    PROPERTY_TEST_OPTIONS,
  );
});

test("mergeSpec returns the planned spec, up to state normalization, if no key is ambiguous", async () => {
  await fc.assert(
    fc.property(object, object, (remote, planned: any) => {
      const { spec, ambiguousPointers } = mergeEdit(remote, () => normalizeForState(planned));
      if (ambiguousPointers.length === 0)
        expect(stringifyJson(normalizeForState(spec))).toBe(stringifyJson(normalizeForState(planned)));
    }),
    PROPERTY_TEST_OPTIONS,
  );
});

test("mergeSpec preserves the remote bytes of reordered array items", () => {
  const remote = { list: ["cafe\u0301", "\u212b"] };
  expect(mergeEdit(remote, ({ list }) => ({ list: ["new", ...list.toReversed()] })).spec).toEqual({
    list: ["new", "\u212b", "cafe\u0301"],
  });
});
