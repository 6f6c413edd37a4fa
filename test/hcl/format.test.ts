import * as fc from "fast-check";
import { normalizeForState } from "../../src/plugin-protocol";
import { formatBlock } from "../../src/hcl/format";
import { parseJson, stringifyJson } from "../../src/json";
import { Workspace, installation } from "../support/workspace";

const fragments = [
  "$",
  "%",
  "{",
  "}",
  "${",
  "%{",
  "\\",
  '"',
  "\n",
  "\r",
  "\0",
  "\x1b",
  "\u202e",
  "\u2028",
  "é",
  "蛸",
  "😀",
  " ",
  "#",
  "a",
  "for",
  "-",
];
const stringArbitrary = fc.array(fc.constantFrom(...fragments), { maxLength: 6 }).map((parts) => parts.join(""));
const { value: valueArbitrary } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    stringArbitrary,
    fc.constantFrom(null, true, -1, 1.5, 1e21, 2e-7, "x".repeat(100)),
    fc.array(tie("value"), { maxLength: 4 }),
    fc.dictionary(fc.oneof(stringArbitrary, fc.constantFrom("null", "a-b", "1a", "longer_name")), tie("value"), {
      maxKeys: 4,
    }),
  ),
}));

test.each<any>(installation.clis)("$name parses formatted values unchanged, and fmt -check passes", async (cli) => {
  const values = JSON.parse(JSON.stringify(await fc.sample(valueArbitrary, { seed: 1, numRuns: 600 })));
  const tf = new Workspace(cli, {});
  tf.writeFile("main.tf", `${formatBlock('output "all"', [["value", values]])}\n`);
  expect((await tf.run("fmt", "-check", "-diff")).stdout).toBe("");
  await tf.runSuccessfully("apply", "-auto-approve");
  expect(tf.readOutputs().all).toEqual(normalizeForState(parseJson(stringifyJson(values))));
});
