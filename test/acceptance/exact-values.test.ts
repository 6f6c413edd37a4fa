// The Host must receive exactly the configured values, and a value that the plan shows as unchanged keeps its bytes.
import * as fc from "fast-check";
import { normalizeForState } from "../../src/plugin-protocol";
import { isInexactAsDouble, parseExactNumber, mapValues, parseJson, stringifyJson } from "../../src/json";
import {
  CUSTOM_RESOURCE_ADDRESS,
  buildClosedSchema,
  writeCustomDefinition,
  buildImportBlock,
  buildCustomResourceBlock,
} from "../support/custom-forms";
import { ANYTHING_FORM_URL, HOST_API_V2, RESOURCE_ADDRESS, buildResourceBlock, scenario } from "../support/scenario";

const [COMPOSED, DECOMPOSED] = ["caf\u00e9", "cafe\u0301"];
const takeLastSpec = (takeMutations) => takeMutations().at(-1).body.spec;

scenario(
  "a computed number reaches the Host at full precision, and plans no change",
  async ({ tf, api, takeMutations }) => {
    // On takoform.com/v1, the plan rejects a number with more digits than the shortest form of a double.
    const [dividend, quotient] =
      api === HOST_API_V2 ? [123456789, "117.73756885528564453125"] : [123456512, "117.7373046875"];
    const numbers = `size = ${dividend} / 1048576, huge = pow(2, 70), log = log(10, 3), tenth = 0.1 + 0.2`;
    await tf.apply(buildResourceBlock(`spec = { ${numbers} }`));
    expect(takeMutations()[0].bodyText).toContain(
      `"huge":1.1805916207174113e+21,"log":2.095903274289385,"size":${quotient},"tenth":0.3`,
    );
    await tf.apply(buildResourceBlock(`spec = { ${numbers}, other = 1 }`));
    expect(takeMutations()).toHaveLength(1);
  },
);

describe("null in a typed attribute", () => {
  const nullableSchema = buildClosedSchema(
    { parent: { type: ["string", "null"] }, ttl: { type: ["integer", "null"], default: 3600 } },
    ["parent"],
  );

  scenario("is sent where the member is required, and otherwise means omitted", async ({ tf, takeMutations }) => {
    writeCustomDefinition(tf, nullableSchema);
    await tf.apply(buildCustomResourceBlock("parent = null\n ttl = null"));
    expect(takeLastSpec(takeMutations)).toEqual({ parent: null });
    await tf.apply(buildCustomResourceBlock(`parent = "p"\n ttl = 5`));
    await tf.apply(buildCustomResourceBlock("parent = null"));
    expect(takeLastSpec(takeMutations)).toEqual({ parent: null });
  });

  scenario(
    "stays null on the Host until the default value is configured explicitly",
    async ({ tf, externalClient, takeMutations }) => {
      writeCustomDefinition(tf, nullableSchema);
      const uid = await externalClient.create("it", { parent: "p", ttl: null });
      await tf.apply(buildCustomResourceBlock(`parent = "p"`) + buildImportBlock(CUSTOM_RESOURCE_ADDRESS, uid));
      expect(takeMutations()).toEqual([]);
      await tf.apply(buildCustomResourceBlock(`parent = "q"`));
      expect(takeLastSpec(takeMutations)).toEqual({ parent: "q", ttl: null });
      await tf.apply(buildCustomResourceBlock(`parent = "q"\n ttl = 3600`));
      expect(takeLastSpec(takeMutations)).toEqual({ parent: "q", ttl: 3600 });
    },
  );
});

scenario(
  "text that Terraform normalizes keeps its bytes until it is edited",
  async ({ tf, externalClient, takeMutations }) => {
    const remoteSpec = { text: DECOMPOSED, keys: { [COMPOSED]: 1, [DECOMPOSED]: 1 }, n: 1 };
    const buildConfig = (text, key, n) =>
      buildResourceBlock(`spec = { text = "${text}", keys = { "${COMPOSED}" = ${key} }, n = ${n} }`);
    await tf.apply(
      buildConfig(COMPOSED, 1, 1) + buildImportBlock(RESOURCE_ADDRESS, await externalClient.create("it", remoteSpec)),
    );
    await tf.apply(buildConfig(COMPOSED, 1, 2));
    expect(takeLastSpec(takeMutations)).toEqual({ ...remoteSpec, n: 2 });
    await tf.apply(buildConfig("tea", 1, 2));
    expect(takeLastSpec(takeMutations)).toEqual({ ...remoteSpec, text: "tea", n: 2 });
    expect(await tf.applyExpectingFailure(buildConfig("tea", 2, 2))).toContain("(ambiguous_map_key)");
    expect(takeMutations()).toEqual([]);
  },
);

describe("random specs", () => {
  const UNDEFINED_FORM_URL = ANYTHING_FORM_URL.replace("1.0.0", "2.0.0");
  const sampleValues = (arbitrary, numRuns = 120) => fc.sample(arbitrary, { seed: 12, numRuns });
  const buildBlock = (type, name, body) => `resource "takoform_${type}" "${name}" {\n name = "${name}"\n ${body}\n}\n`;
  const buildGenericBlock = (name, spec) =>
    buildBlock("resource", name, `form = "${UNDEFINED_FORM_URL}"\n spec = ${spec}`);
  const listSpecsByName = async (externalClient) =>
    Object.fromEntries((await externalClient.listResources()).map(({ name, spec }) => [name, spec]));
  const toHclExpression = (json) => `jsondecode(${JSON.stringify(stringifyJson(normalizeForState(json)))})`;

  const operand = fc.oneof(
    fc.integer({ min: 1, max: 2 ** 31 }).map(String),
    fc.integer({ min: 0, max: 80 }).map((power) => `pow(2, ${power})`),
    fc.constantFrom("0.1", "1048576", "3", "9007199254740993", "1e21", "2.5e-7", "log(7, 2)", "pow(1.1, 9)", "-4"),
  );
  const arithmetic = fc.oneof(
    operand,
    fc.tuple(operand, fc.constantFrom("+", "-", "*", "/", "/"), operand).map((parts) => parts.join(" ")),
  );

  scenario(
    "with computed numbers and nulls reach the Host with Terraform's values",
    async ({ tf, api, externalClient, takeMutations }) => {
      writeCustomDefinition(
        tf,
        buildClosedSchema({ n: { type: "number" }, list: { type: "array", items: { type: "number" } }, edit: {} }),
      );
      // On takoform.com/v1, round each number as the diagnostic number_would_be_rounded suggests.
      const expression =
        api === HOST_API_V2 ? arithmetic : arithmetic.map((text) => `tonumber(format("%.15g", ${text}))`);
      const cases = await sampleValues(fc.tuple(expression, expression));
      const buildConfig = (revision) =>
        cases
          .map(([first, second], i) =>
            i % 2
              ? buildGenericBlock(`r${i}`, `{ n = ${first}, list = [${second}], none = null, edit = ${revision} }`)
              : buildBlock("anything", `r${i}`, `n = ${first}\n list = [${second}]\n edit = ${revision}`),
          )
          .join("") + `output "own" { value = jsonencode([${cases.map((pair) => `[${pair}]`)}]) }`;
      await tf.apply(buildConfig(1));
      const created = await listSpecsByName(externalClient);
      // A double may be serialized in its shortest round-trip form or as its exact decimal expansion.
      const listDecimalForms = (double) => [`${double}`, `${parseExactNumber(double.toPrecision(100))}`];
      const isSameNumber = (sent, printed) =>
        `${sent}` === `${printed}` ||
        [sent, printed].every((number) => listDecimalForms(Number(sent)).includes(`${number}`));
      (parseJson(tf.readOutputs().own) as any[]).forEach(([first, second], i) => {
        const { n, list, none } = created[`r${i}`];
        expect([cases[i], isSameNumber(n, first), isSameNumber(list[0], second), none]).toEqual([
          cases[i],
          true,
          true,
          i % 2 ? null : undefined,
        ]);
      });

      takeMutations();
      await tf.apply(buildConfig(2));
      expect(takeMutations()).toHaveLength(cases.length);
      expect(stringifyJson(await listSpecsByName(externalClient))).toBe(
        stringifyJson(mapValues(created, (spec) => ({ ...spec, edit: 2 }))),
      );
    },
  );

  const text = fc.constantFrom(
    COMPOSED,
    DECOMPOSED,
    "\u212b",
    "\u00c5",
    "A\u030a",
    "\u1100\u1161",
    "\uac00",
    "plain",
    "",
  );
  const numbers = [
    "1",
    "0.1",
    "117.73756885528564453125",
    "1180591620717411303424",
    "1e-30",
    `0.${"3".repeat(200)}`,
  ].map(parseExactNumber);
  const buildMapArbitrary = (values) => fc.dictionary(text, values, { maxKeys: 4, noNullPrototype: true });
  function buildSpecArbitrary(number) {
    const { json } = fc.letrec((tie) => ({
      json: fc.oneof(
        { maxDepth: 3 },
        fc.constant(null),
        text,
        number,
        fc.array(tie("json"), { maxLength: 3 }),
        buildMapArbitrary(tie("json")),
      ),
    }));
    const row = fc.record({ label: fc.option(text), size: fc.option(number), unknown: json }, { requiredKeys: [] });
    return fc.record({
      free: json,
      tags: buildMapArbitrary(text),
      rows: fc.array(row, { maxLength: 3 }),
      unknown: json,
    });
  }

  scenario(
    "keep every byte through an import and unrelated edits",
    async ({ tf, api, externalClient, host, connection }) => {
      const buildNullableSchema = (type) => ({ anyOf: [{ type }, { type: "null" }] });
      const rows = {
        type: "array",
        items: buildClosedSchema({ label: buildNullableSchema("string"), size: buildNullableSchema("number") }),
      };
      const tags = { type: "object", additionalProperties: { type: "string" } };
      writeCustomDefinition(tf, { type: "object", properties: { free: {}, tags, rows, edit: {} } });
      const supportedNumbers = numbers.filter((number) => api === HOST_API_V2 || !isInexactAsDouble(number));
      const specs = await sampleValues(buildSpecArbitrary(fc.constantFrom(...supportedNumbers)));
      const seeded = host.seed(
        specs.map((spec, i) => ({
          form: i % 2 ? ANYTHING_FORM_URL : UNDEFINED_FORM_URL,
          space: connection.space,
          name: `r${i}`,
          spec,
        })),
      );
      const toTypedRow = ({ label = null, size = null }) => ({ label, size });
      const buildConfig = (revision) =>
        specs
          .map((spec, i) =>
            i % 2
              ? buildBlock(
                  "anything",
                  `r${i}`,
                  `free = ${toHclExpression(spec.free)}\n tags = ${toHclExpression(spec.tags)}\n rows = ${toHclExpression(spec.rows.map(toTypedRow))}\n edit = ${revision}`,
                )
              : buildGenericBlock(`r${i}`, toHclExpression({ ...spec, edit: revision })),
          )
          .join("");
      const imports = seeded.map(({ uid }, i) =>
        buildImportBlock(`takoform_${i % 2 ? "anything" : "resource"}.r${i}`, uid),
      );
      for (const revision of [1, 2]) {
        await tf.apply(buildConfig(revision) + imports.splice(0).join(""));
        const remoteSpec = await listSpecsByName(externalClient);
        specs.forEach((spec, i) =>
          expect(stringifyJson(remoteSpec[`r${i}`])).toBe(stringifyJson({ ...spec, edit: revision })),
        );
      }
    },
  );
});
