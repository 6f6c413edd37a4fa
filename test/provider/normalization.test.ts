import * as fc from "fast-check";
import { digestValue, recordNormalization, undoNormalization } from "../../provider/resource/state/normalization";

const OPTIONS = { seed: 5, numRuns: 1000 };
const key = fc.constantFrom("a", "b", "a/b", "~", "", "__proto__");
const { object } = fc.letrec((tie) => ({
  object: fc.array(fc.tuple(key, tie("json")), { maxLength: 4 }).map(Object.fromEntries),
  json: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(null, 1, "x"),
    fc.array(tie("json"), { maxLength: 2 }),
    tie("object"),
  ),
})) as any;
const containsNoSecret = () => false;

test("undoing a recorded normalization restores the spec that was sent", async () => {
  await fc.assert(
    fc.property(object, object, (sent: any, remote: any) => {
      expect(undoNormalization(remote, sent, recordNormalization(sent, remote, containsNoSecret))).toEqual(sent);
    }),
    OPTIONS,
  );
});

test("a member that another client adds is kept, and nothing else differs from the spec that was sent", async () => {
  await fc.assert(
    fc.property(object, object, (sent: any, remote: any) => {
      const normalization = recordNormalization(sent, remote, containsNoSecret);
      expect(undoNormalization({ ...remote, added: 1 }, sent, normalization)).toEqual({ ...sent, added: 1 });
    }),
    OPTIONS,
  );
});

test("a normalized value that another client changes is drift", () => {
  const sent = { tags: ["b", "a"], empty: {} };
  const normalization = recordNormalization(sent, { tags: ["a", "b"], ttl: 60 }, containsNoSecret);
  expect(undoNormalization({ tags: ["a", "b"], ttl: 90 }, sent, normalization)).toEqual({ ...sent, ttl: 90 });
  expect(undoNormalization({ tags: ["a"], ttl: 60 }, sent, normalization)).toEqual({ ...sent, tags: ["a"] });
});

test("the stored digests are stable, and a value with a secret gets none", () => {
  const normalization = recordNormalization({ dropped: 1 }, { ttl: 60, dsn: "x:hunter2" }, (text) =>
    text.includes("hunter2"),
  );
  expect(normalization).toEqual({ "/dropped": "44136fa355b3678a", "/ttl": digestValue(60), "/dsn": "*" });
  expect(undoNormalization({ ttl: 60, dsn: "x:rotated" }, { dropped: 1 }, normalization)).toEqual({ dropped: 1 });
});
