import * as fc from "fast-check";
import { checkDefinition } from "../../src/forms/check/file";
import { formatPointer, parsePointer, parseJson } from "../../src/json";
import { readGuideExample, SEEDED_RUN_OPTIONS } from "./support";

/** Applies `changes` (pointer to value; `undefined` removes) to the guide's definition and returns its violations. */
function getViolationsAfterChanges(changes) {
  const definition = readGuideExample();
  for (const [pointer, value] of Object.entries(changes)) {
    const path = parsePointer(pointer);
    path.slice(0, -1).reduce((parent, key) => parent[key], definition)[path.at(-1)] = value;
  }
  return checkDefinition(parseJson(JSON.stringify(definition))).violations;
}

const fieldPointer = "/spec/properties/extra";
const descriptorPointer = "/interfaces/0";
const inputPointer = `${descriptorPointer}/inputs/0`;
const buildClosedSchema = (properties, required = []) => ({
  type: "object",
  additionalProperties: false,
  properties,
  required,
});
const selfRef = { $ref: "#/$defs/a" };
const exponentialDefinitions = Object.fromEntries(
  Array.from({ length: 30 }, (_, i) => [
    `d${i}`,
    i === 29 ? {} : { allOf: Array(2).fill({ $ref: `#/$defs/d${i + 1}` }) },
  ]),
);

test.each([
  [{ "/format": 2, "/future": true }, "/format", "must be the number 1"],
  [{ "/url": undefined }, "/url", "is required"],
  [{ "/url": "http://example.com/x" }, "/url", "HTTPS"],
  [{ "/immutible": [] }, "/immutible", "immutable"],
  [{ "/immutable": ["domain"] }, "/immutable/0", "JSON Pointer"],
  [{ "/immutable": ["/domian"] }, "/immutable/0", "spelling"],
  [{ "/stableOutputs": ["url"] }, "/stableOutputs/0", "spelling"],
  [{ "/ready/when": { ready: true } }, "/ready/when/ready", "JSON Pointer"],
  [{ "/ready/when": { "/redy": true } }, "/ready/when/~1redy", "spelling"],
  [{ "/ready/when": { "/ready": "true" } }, "/ready/when/~1ready", "true or false"],
  [{ "/privateInputs": { rotate: true } }, "/privateInputs", "listedAt"],
  [{ "/privateInputs/listedAt": "/domain" }, "/privateInputs/listedAt", "array"],
  [{ "/rules/0/rule": "total" }, "/rules/0/rule", '"sum" or "distinct"'],
  [{ "/rules/0/at": "/shares/*/percnt" }, "/rules/0/at", "spelling"],
  [{ "/rules/0": { rule: "cron", at: "/maxMegabytes" } }, "/rules/0/at", "string"],
  [{ "/examples/valid/0/domain": 1 }, "/examples/valid/0/domain", "must be a string"],
  [{ "/examples/invalid/0/pointer": "/domain" }, "/examples/invalid/0", "/shares: "],

  [{ "/output": {} }, "/output/type", '"object"'],
  [{ [fieldPointer]: { type: "string", maxLenght: 1 } }, `${fieldPointer}/maxLenght`, "maxLength"],
  [{ [fieldPointer]: { type: "text" } }, `${fieldPointer}/type`, "string"],
  [
    { [fieldPointer]: { type: "object", additionalProperties: { tpye: "string" } } },
    `${fieldPointer}/additionalProperties/tpye`,
    "not a known member",
  ],
  [
    { [fieldPointer]: { type: "object", unevaluatedProperties: false } },
    `${fieldPointer}/unevaluatedProperties`,
    "not",
  ],
  [{ [fieldPointer]: { type: "array", "x-unorderd": true } }, `${fieldPointer}/x-unorderd`, "x-unordered"],
  [
    { [fieldPointer]: { $ref: "#/definitions/a" }, "/spec/definitions": { a: { tpye: 1 } } },
    "/spec/definitions/a/tpye",
    "type",
  ],
  [{ [fieldPointer]: buildClosedSchema({}, ["a"]) }, `${fieldPointer}/required/0`, "one of the properties"],
  [{ [fieldPointer]: { "x-attribute": "Spec Name" } }, `${fieldPointer}/x-attribute`, "snake_case"],
  [{ [fieldPointer]: { pattern: "(" } }, `${fieldPointer}/pattern`, "Unterminated group"],
  [{ [fieldPointer]: { type: "integer", default: "1" } }, `${fieldPointer}/default`, "integer"],
  [{ [fieldPointer]: { type: "string", "x-unordered": true } }, `${fieldPointer}/x-unordered`, "array"],
  [
    { [fieldPointer]: { anyOf: [{ "x-reference": ["https://example.com/f"] }, {}] } },
    `${fieldPointer}/anyOf/0/x-reference`,
    "no effect",
  ],
  [{ [fieldPointer]: { $ref: "https://example.com/schema" } }, `${fieldPointer}/$ref`, "within the same schema"],
  [{ [fieldPointer]: { $ref: "#/$defs/constructor" } }, `${fieldPointer}/$ref`, "does not resolve"],
  [
    { [fieldPointer]: { ...selfRef, minimum: 1, default: 0 }, "/spec/$defs": { a: {} } },
    `${fieldPointer}/default`,
    "1",
  ],
  [{ "/spec/$defs": { a: selfRef } }, "/spec/$defs/a/$ref", "recursive"],
  [
    { [fieldPointer]: selfRef, "/spec/$defs": { a: buildClosedSchema({ next: selfRef }) } },
    "/spec/$defs/a/properties/next/$ref",
    "recursive",
  ],
  [
    { [fieldPointer]: selfRef, "/spec/$defs": { a: { items: selfRef, not: {} } } },
    "/spec/$defs/a/items/$ref",
    "recursive",
  ],
  [{ [fieldPointer]: { $ref: "#/$defs/d0" }, "/spec/$defs": exponentialDefinitions }, "/spec", "simplify"],
  [{ [fieldPointer]: { pattern: "^(a+)+$", default: `${"a".repeat(60)}!` } }, "", "nested repetition"],
  [
    { [fieldPointer]: buildClosedSchema(JSON.parse('{"__proto__": {}}')) },
    `${fieldPointer}/properties/__proto__`,
    "reserved",
  ],

  [{ "/interfaces/1": { name: "mail.receive", version: "1" } }, "/interfaces/1", "duplicates"],
  [{ [`${descriptorPointer}/id`]: "if_1" }, `${descriptorPointer}/id`, "not a known member"],
  [
    { [`${descriptorPointer}/document`]: { auth: [{ apiKey: 1 }] } },
    `${descriptorPointer}/document/auth/0/apiKey`,
    "data-only",
  ],
  [
    { [`${descriptorPointer}/documentSchema`]: buildClosedSchema({}) },
    `${descriptorPointer}/document/protocol`,
    "not a known member",
  ],
  [
    { [`${descriptorPointer}/documentSchema`]: buildClosedSchema({ protocol: {} }) },
    `${descriptorPointer}/documentSchema/properties/protocol`,
    "additionalProperties",
  ],
  [
    { [descriptorPointer]: { name: "a", version: "1", documentSchema: buildClosedSchema({ a: { const: 1 } }, ["a"]) } },
    `${descriptorPointer}/document`,
    "does not accept {}",
  ],
  [
    { [`${descriptorPointer}/inputs/1`]: { name: "host", source: "output" } },
    `${descriptorPointer}/inputs/1/name`,
    "must differ",
  ],
  [{ [`${inputPointer}/name`]: "region" }, `${inputPointer}/name`, "data-only"],
  [{ [`${inputPointer}/source`]: "environment" }, `${inputPointer}/source`, "<host>.<token>"],
  [{ [`${inputPointer}/pointer`]: "/a~2" }, `${inputPointer}/pointer`, "~0"],
  [{ [`${inputPointer}/pointer`]: "/url" }, `${inputPointer}/pointer`, "spelling"],
  [{ [`${inputPointer}/value`]: null }, `${inputPointer}/value`, "not allowed"],
  [{ [inputPointer]: { name: "a", source: "literal" } }, `${inputPointer}/value`, "is required"],
  [
    { [inputPointer]: { name: "a", source: "literal", value: 1, pointer: "" } },
    `${inputPointer}/pointer`,
    "not allowed",
  ],
  [
    { [inputPointer]: { name: "a", source: "literal", value: { token: 1 } } },
    `${inputPointer}/value/token`,
    "data-only",
  ],
  [{ [`${descriptorPointer}/resourceUriInput`]: "host" }, `${descriptorPointer}/resourceUriInput`, "resource_uri"],
])("invalid definition %#: %j", (changes, pointer, message) => {
  expect(getViolationsAfterChanges(changes)).toEqual([{ pointer, message: expect.stringContaining(message) }]);
});

test.each([
  [
    "a renamed reference",
    { [fieldPointer]: { "x-reference": ["https://example.com/f"], "x-attribute": "spec_extra" } },
  ],
  ["an invalid example whose message differs from the violation's", { "/examples/invalid/0/message": "other wording" }],
  ["a null literal", { [inputPointer]: { name: "a", source: "literal", value: null } }],
  ["a resource_uri input without resourceUriInput", { [inputPointer]: { name: "a", source: "resource_uri" } }],
  [
    "an object with arbitrary members",
    { [fieldPointer]: { type: "object" }, [`${fieldPointer}2`]: { additionalProperties: true } },
  ],
  ["a draft 4 bound", { [fieldPointer]: { type: "number", minimum: 0, exclusiveMinimum: true, default: 0.5 } }],
  [
    "a pattern in another regular expression dialect",
    { [fieldPointer]: { type: "string", pattern: "\\A[\\w-.\\_]+\\Z", default: "a-b_" } },
  ],
  ["Kubernetes' integer or string", { [fieldPointer]: { "x-kubernetes-int-or-string": true, default: "1%" } }],
  ["OpenAPI's nullable", { [fieldPointer]: { type: "string", enum: ["a"], nullable: true, default: null } }],
  ["pydantic's null default on a non-nullable type", { [fieldPointer]: { type: "string", default: null } }],
  ["a pointer to the root of the output", { [inputPointer]: { name: "a", source: "output", pointer: "" } }],
  ["a Host-specific source", { [inputPointer]: { name: "a", source: "acme.ledger", pointer: "/x" } }],
  [
    "one name at two versions",
    { "/interfaces/1": { name: "mail.receive", version: "2", documentSchema: buildClosedSchema({}) } },
  ],
  [
    "free-form nested JSON",
    { [fieldPointer]: selfRef, "/spec/$defs": { a: { items: selfRef, additionalProperties: selfRef } } },
  ],
])("%s is valid", (_, changes) => {
  expect(getViolationsAfterChanges(changes)).toEqual([]);
});

test("any JSON value at any pointer yields well-formed violations and never throws", async () => {
  const listPointers = (value, path = []) =>
    typeof value === "object"
      ? Object.entries(value).flatMap(([key, item]) => [
          formatPointer([...path, key]),
          ...listPointers(item, [...path, key]),
        ])
      : [];
  const changes = fc.tuple(fc.constantFrom(...listPointers(readGuideExample())), fc.jsonValue({ maxDepth: 2 }));
  await fc.assert(
    fc.property(changes, ([pointer, value]) =>
      getViolationsAfterChanges({ [pointer]: value }).every(
        (violation) => /^(\/|$)/.test(violation.pointer) && /^[a-z]/.test(violation.message),
      ),
    ),
    { ...SEEDED_RUN_OPTIONS, numRuns: 1000 },
  );
});
