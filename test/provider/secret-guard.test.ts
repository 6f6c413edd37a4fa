import * as fc from "fast-check";
import { SecretGuard } from "../../provider/session/secret-guard";
import { Secrets } from "../../src/secrets/secrets";
import { isPointerWithin, listLeafValues, stringifyJson, getValueAtPointer } from "../../src/json";

const TOKEN = "the-secret-token";
const guard = new SecretGuard(new Secrets([TOKEN, "short"]));

test("filter keeps non-secret values, lists removed pointers, and removes the same values given only those", async () => {
  const text = fc.constantFrom("a", "b/~", "__proto__", "", `x${TOKEN}y`, "the-password", btoa("the-password"));
  const { json } = fc.letrec((tie) => ({
    json: fc.oneof(
      { maxDepth: 4 },
      text,
      fc.constantFrom(null, 1, true),
      fc.array(tie("json"), { maxLength: 3 }),
      tie("object"),
    ),
    object: fc.array(fc.tuple(text, tie("json")), { maxLength: 3 }).map(Object.fromEntries),
  }));
  await fc.assert(
    fc.property(json, json, (first, second) => {
      const response: any = { output: { first, second } };
      const { documents, omitted } = guard.filter(response, { privateInputs: ["the-password"] });
      expect(stringifyJson([documents, omitted])).not.toMatch(/secret-token|the-password|dGhlLXBhc3N3b3Jk/);
      for (const [pointer, value] of listLeafValues(response))
        expect(getValueAtPointer(documents, pointer)).toBe(
          omitted.some((omittedPointer) => isPointerWithin(pointer, omittedPointer)) ? undefined : value,
        );
      expect(stringifyJson(guard.filter(response, { leakedSecretPointers: omitted }).documents)).toBe(
        stringifyJson(documents),
      );
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("filter matches a short token only as an entire value, and matches secrets in numbers", () => {
  const output = { exact: "short", part: "shortcut", pin: 12345678 };
  expect(guard.filter({ output }, { privateInputs: ["12345678"] }).documents).toEqual({ output: { part: "shortcut" } });
});
