import { Validator } from "@cfworker/json-schema";
import * as fc from "fast-check";
import { validateJson, validatePrivateInputs, validateSpec } from "../../src/forms";
import { parseJson } from "../../src/json";
import { readGuideExample, buildReference, SEEDED_RUN_OPTIONS, getBuiltinDefinition } from "./support";

const workerVersionForm = getBuiltinDefinition("WorkerVersion");
const codeSpec = { worker: buildReference("w"), bundle: buildReference("b"), handlers: ["fetch"] };
const assets = { bundle: buildReference("a"), runWorkerFirst: false, notFoundHandling: "none" };
const getViolationPointers = (definition, spec, unknownPointers?) =>
  validateSpec(definition, spec, unknownPointers).map(({ pointer }) => pointer);
const buildForm = (properties, overrides = {}) => ({
  ...readGuideExample(),
  rules: [],
  spec: { type: "object", properties },
  ...overrides,
});

test("each violation is reported once, at its pointer, without the value", () => {
  const spec = {
    worker: "s3cret",
    bundle: { resourceUid: "s3cret!" },
    handlers: ["fetch", "s3cret", "fetch"],
    vars: { "a/b": "s3cret" },
    requiredSensitiveVars: ["KEY", "KEY"],
    kvBindings: [{ name: "KV", resouce: buildReference("k") }],
  };
  expect(validateSpec(workerVersionForm, spec)).toEqual([
    { pointer: "/worker", message: "must be an object", expectedTypes: ["object"] },
    { pointer: "/bundle/resourceUid", message: "must be the UID of a Resource" },
    { pointer: "/handlers/1", message: 'must be one of "fetch", "scheduled", "queue"' },
    { pointer: "/handlers/2", message: "is listed twice" },
    { pointer: "/vars/a~1b", message: expect.stringMatching(/^has a name that must be a letter/) },
    { pointer: "/requiredSensitiveVars/1", message: "is listed twice" },
    { pointer: "/kvBindings/0/resource", message: "is required" },
    { pointer: "/kvBindings/0/resouce", message: "is not a known member; the members are name, resource" },
  ]);
});

test("Object.prototype property names are treated as ordinary members", () => {
  const spec = parseJson('{"key": "k", "value": "v", "__proto__": {}, "constructor": 1}');
  expect(getViolationPointers(getBuiltinDefinition("KeyValueEntry"), spec)).toEqual(["/__proto__", "/constructor"]);
  expect(validateJson({ required: ["toString"] }, {})).toEqual([{ pointer: "/toString", message: "is required" }]);
});

test.each([
  [{ type: "integer" }, "1.00000000000000000001", false],
  [{ type: "integer" }, "123456789012345678901234567890", true],
  [{ type: "object" }, "123456789012345678901234567890", false],
  [{ maximum: 100 }, "100.00000000000000000001", false],
  [{ multipleOf: 0.01 }, "19.99", true],
  [{ uniqueItems: true }, "[9007199254740992, 9007199254740993]", true],
  [{ maxLength: 1 }, '"🐙"', true],
])("%j evaluates %s without loss of precision", (schema: any, text, valid) => {
  expect(validateJson(schema, parseJson(text)).length === 0).toBe(valid);
});

describe("on random schemas", () => {
  const scalar = fc.constantFrom(null, true, 0, 1, 2.5, "", "a", "ab");
  const key = fc.constantFrom("a", "b", "ab");
  const smallInteger = fc.nat(2);
  const { schema, value }: any = fc.letrec((tie) => {
    const subschema = fc.oneof({ maxDepth: 2 }, fc.constant({}), tie("schema"), tie("schema"));
    const subschemas = fc.array(subschema, { minLength: 1, maxLength: 2 });
    const keywords = [
      { type: fc.constantFrom("null", "integer", "number", "string", "array", "object") },
      { enum: fc.array(tie("value"), { minLength: 1, maxLength: 2 }) },
      { minimum: smallInteger, maxLength: smallInteger, minItems: smallInteger, maxProperties: smallInteger },
      { items: subschema, uniqueItems: fc.boolean() },
      { contains: subschema },
      { properties: fc.dictionary(key, subschema), additionalProperties: fc.oneof(fc.constant(false), subschema) },
      { required: fc.uniqueArray(key), propertyNames: subschema },
      { dependentRequired: fc.dictionary(key, fc.uniqueArray(key)) },
      { allOf: subschemas },
      { anyOf: subschemas },
      { oneOf: subschemas },
      { not: subschema },
      { if: subschema, then: subschema, else: subschema },
    ];
    return {
      schema: fc.oneof(...keywords.map((model: any) => fc.record(model))),
      value: fc.oneof(
        { maxDepth: 2 },
        scalar,
        fc.array(tie("value"), { maxLength: 2 }),
        fc.dictionary(key, tie("value")),
      ),
    };
  });
  const runOptions = { ...SEEDED_RUN_OPTIONS, numRuns: 2000 };

  test("the result matches that of a complete JSON Schema validator", async () => {
    await fc.assert(
      fc.property(schema, value, (schema: any, value: any) => {
        const { valid } = new Validator(JSON.parse(JSON.stringify(schema))).validate(value);
        expect(validateJson(schema, value).length === 0).toBe(valid);
      }),
      runOptions,
    );
  });

  test("a spec with an unknown value has no violation if some value would make it valid", async () => {
    await fc.assert(
      fc.property(schema, value, value, fc.boolean(), (schema, knownValue, resolvedValue, inList) => {
        const form = buildForm({ x: schema });
        const buildSpec = (part) => ({ x: inList ? [part, knownValue] : { a: part, b: knownValue } });
        fc.pre(validateSpec(form, buildSpec(resolvedValue)).length === 0);
        expect(validateSpec(form, buildSpec(null), [inList ? "/x/0" : "/x/a"])).toEqual([]);
      }),
      runOptions,
    );
  });
});

describe("unknown values", () => {
  const buildDeployment = (...versions) => ({
    worker: buildReference("w"),
    versions: versions.map(([uid, weight]) => ({ workerVersion: buildReference(uid), weight })),
  });
  const unknownUids = ["/versions/0/workerVersion/resourceUid", "/versions/1/workerVersion/resourceUid"];

  test.each([
    [
      "unknown UIDs are not duplicates, and the sum rule still applies",
      "WorkerDeployment",
      buildDeployment([null, 90], [null, 10]),
      unknownUids,
      ["/versions"],
    ],
    [
      "an unknown weight skips only the sum rule",
      "WorkerDeployment",
      buildDeployment(["a", null], ["a", 1]),
      ["/versions/0/weight"],
      ["/versions/1/workerVersion"],
    ],
    [
      "an unknown bundle may be present or absent",
      "WorkerVersion",
      { ...codeSpec, bundle: null, assets },
      ["/bundle"],
      [],
    ],
    [
      "an unknown handler may be fetch",
      "WorkerVersion",
      { ...codeSpec, handlers: [null], assets: { ...assets, runWorkerFirst: true } },
      ["/handlers/0"],
      [],
    ],
    [
      "a rule ignores unknowns that it does not read",
      "WorkerVersion",
      { worker: null, handlers: [], assets, vars: { A: null } },
      ["/worker", "/vars/A"],
      ["/vars"],
    ],
    [
      "the name of an unknown value is checked",
      "WorkerVersion",
      { ...codeSpec, vars: { "1st": null }, typo: null },
      ["/vars/1st", "/typo"],
      ["/vars/1st", "/typo"],
    ],
    ["an entirely unknown spec has no violation", "WorkerVersion", {}, [""], []],
  ])("%s", (_, kind, spec, unknownPointers, expected) => {
    expect(getViolationPointers(getBuiltinDefinition(kind), spec, unknownPointers)).toEqual(expected);
  });

  test("the sum rule is skipped if a list is unknown", () => {
    const form = buildForm({}, { rules: [{ rule: "sum", at: "/groups/*/parts/*", equals: 3, message: "must be 3" }] });
    expect(getViolationPointers(form, { groups: [{ parts: [1] }, null] }, ["/groups/1"])).toEqual([]);
    expect(getViolationPointers(form, { groups: [{ parts: [1] }, { parts: [1] }] })).toEqual(["/groups"]);
  });
});

describe("string constraints of the built-in Forms", () => {
  const digest = `@sha256:${"a".repeat(64)}`;
  const label = "a".repeat(63);
  const longestHostname = `${label}.${label}.${label}.${"a".repeat(61)}`;
  const cases = [
    [
      "WorkerCronTrigger",
      "cron",
      ["* * * * *", "0,30 1-5/2 */7 12 0", "05 0 31 2 6"],
      [
        "* * * *",
        "* * * *  *",
        "60 * * * *",
        "* * 0 * *",
        "5/2 * * * *",
        "5-1 * * * *",
        "*/0 * * * *",
        "*/999 * * * *",
        "* */25 * * *",
        "* * * JAN *",
        "1, * * * *",
      ],
    ],
    [
      "WorkerCustomDomain",
      "hostname",
      ["A.example.", "xn--r8jz45g.example", longestHostname, `${longestHostname}.`],
      ["localhost", "a..b", "-a.example", "https://a.example", "例え.example", `${longestHostname}a`],
    ],
    [
      "Container",
      "image",
      [`localhost:5000/a/b-c:v1${digest}`],
      [`app${digest}`, `r.example:65536/a${digest}`, `https://r.example/a${digest}`],
    ],
    [
      "Container",
      "healthPath",
      ["/", "/a/%C3%A9", "/...", "/%F0%9F%90%99"],
      ["", "up", "/up/", "/a/../b", "/%2e%2E", "/a%2Fb", "/a%00", "/a?b", "/%FF", "/%C3", "/%ED%A0%80", "/%C0%AF"],
    ],
    [
      "StaticSite",
      "index",
      ["a.html", ".well-known/a b", "a..b/蛸"],
      ["", "/a", "a/", "a//b", "a/../b", "..", "./a", "a\\b", "a\n"],
    ],
  ] as const;

  test.each(cases)("%s %s", (kind, name, valid, invalid) => {
    const form = getBuiltinDefinition(kind);
    const validateText = (text) => [text, getViolationPointers(form, { ...form.examples.valid[0], [name]: text })];
    expect(valid.map(validateText)).toEqual(valid.map((text) => [text, []]));
    expect(invalid.map(validateText)).toEqual(invalid.map((text) => [text, [`/${name}`]]));
  });

  test("vars are limited at every depth", () => {
    const buildNestedArray = (levels) => (levels === 0 ? null : [buildNestedArray(levels - 1)]);
    const vars = { deep: buildNestedArray(8), deeper: buildNestedArray(9), long: [{ text: "x".repeat(8193) }] };
    expect(getViolationPointers(workerVersionForm, { ...codeSpec, vars })).toEqual([
      "/vars/long/0/text",
      "/vars/deeper",
    ]);
  });
});

describe("private inputs", () => {
  const specWithSecret = { requiredSensitiveVars: ["KEY"] };
  const largeValue = "é".repeat(16384);

  test.each([
    ["WorkerVersion", specWithSecret, { KEY: "s3cret" }, "create", []],
    ["WorkerVersion", specWithSecret, undefined, "create", ['"KEY" is required']],
    ["WorkerVersion", specWithSecret, undefined, "update", []],
    ["WorkerVersion", specWithSecret, { OTHER: "s3cret" }, "update", ['"KEY" is required', '"OTHER" is not expected']],
    ["WorkerVersion", specWithSecret, { KEY: "" }, "create", ['"KEY" must not be empty']],
    ["WorkerVersion", {}, {}, "create", []],
    ["WorkerVersion", { requiredSensitiveVars: null }, { KEY: "s3cret" }, "create", []],
    ["Container", specWithSecret, { KEY: "s3cret\0" }, "update", ["free of NUL"]],
    [
      "Container",
      { requiredSensitiveVars: ["A", "B", "C"] },
      { A: largeValue, B: largeValue, C: "x" },
      "create",
      ["65536 bytes"],
    ],
    ["StaticSite", {}, undefined, "create", []],
    ["StaticSite", {}, { password: "s3cret" }, "create", ['the Form takes "PASSWORD"']],
    ["KeyValueEntry", {}, { KEY: "s3cret" }, "create", ["takes no private inputs"]],
  ])("case %#: %s", (kind, spec, inputs, action: any, expected) => {
    const messages = validatePrivateInputs(getBuiltinDefinition(kind), spec, inputs, action);
    expect(messages).toEqual(expected.map((part) => expect.stringContaining(part)));
    expect(messages.join()).not.toContain("s3cret");
  });
});

test("the violation of a distinct rule points to the first occurrence of the value", () => {
  const spec = {
    worker: buildReference("w"),
    bundle: buildReference("b"),
    handlers: [],
    vars: { CACHE: 1 },
    kvBindings: [{ name: "CACHE", resource: buildReference("k") }],
  };
  expect(validateSpec(workerVersionForm, spec)).toMatchObject([
    { pointer: "/kvBindings/0/name", duplicatePointer: "/vars/CACHE" },
  ]);
});
