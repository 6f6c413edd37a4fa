import * as fc from "fast-check";
import { Dynamic, UNKNOWN, fromJson, toJson } from "../../src/plugin-protocol";
import { decodeMsgpack, encodeMsgpack } from "../../src/plugin-protocol/msgpack-codec";
import { decodeStateJson } from "../../src/plugin-protocol/state-codec";
import { parseExactNumber, isJsonEqual, parseJson, stringifyJson } from "../../src/json";

const PROPERTY_TEST_OPTIONS = { seed: 1, numRuns: 300 };
const toHex = (text) => Buffer.from(text).toString("hex");

// The bytes are taken from the protocol specification, because a round trip cannot detect a symmetric encoding bug.
test.each([
  ["a small integer", "number", "07", 7],
  ["an inexact decimal, which is encoded as a string", "number", "a3302e31", 0.1],
  ["an exact float", "number", "cb3fe0000000000000", 0.5],
  ["an integer above 2^53", "number", "cf0020000000000001", parseExactNumber("9007199254740993")],
  ["a leading byte-order mark", "string", "a4efbbbf78", "\uFEFFx"],
  ["a plain unknown", "string", "d40000", UNKNOWN],
  ["an unknown with a known prefix", "string", "c7070c8201c202a2782d", UNKNOWN],
  ["an unknown inside a list", ["list", "bool"], "92c3d40000", [true, UNKNOWN]],
  ["an untyped null", "dynamic", "c0", null],
  ["a typed null", "dynamic", `92c408${toHex('"string"')}c0`, new Dynamic("string", null)],
  ["the key __proto__", ["map", "number"], `81a9${toHex("__proto__")}01`, parseJson('{"__proto__":1}')],
] as any)("decodes %s", (_, type, bytes, value) => {
  const decoded = decodeMsgpack(type, Buffer.from(bytes, "hex"));
  expect(decoded).toEqual(value);
  expect(decodeMsgpack(type, encodeMsgpack(type, decoded))).toEqual(value);
});

test("encodeMsgpack writes every attribute of an object type, and writes a fraction as a string", () => {
  const encoded = encodeMsgpack(["object", { a: "number", b: "string", c: "bool" }], { a: 0.1, c: UNKNOWN, extra: 1 });
  expect(toHex(encoded)).toBe("83a161a3302e31a162c0a163d40000");
});

const key = fc.oneof(fc.constantFrom("__proto__", "constructor", "0", ""), fc.string());
const { json } = fc.letrec((tie) => ({
  json: fc.oneof(
    { maxDepth: 4 },
    fc.constantFrom(null, true, false),
    fc.string({ unit: "grapheme" }).map((text) => text.normalize()),
    fc
      .tuple(fc.bigInt(), fc.integer({ min: -40, max: 40 }))
      .map(([digits, exponent]) => parseExactNumber(`${digits}e${exponent}`)),
    fc.array(tie("json"), { maxLength: 4 }),
    fc.array(fc.tuple(key, tie("json")), { maxLength: 4 }).map(Object.fromEntries),
  ),
})) as any;

test("any JSON value round-trips through MessagePack and state JSON with any type hint", async () => {
  await fc.assert(
    fc.property(json, json, (value: any, hintSource: any) => {
      const typed = fromJson(value, fromJson(hintSource).type);
      const wireValue = decodeMsgpack("dynamic", encodeMsgpack("dynamic", typed));
      const stateValue = decodeStateJson("dynamic", Buffer.from(stringifyJson({ value, type: typed.type })));
      expect([wireValue, stateValue].map((decoded) => isJsonEqual(toJson(decoded).json, value))).toEqual([true, true]);
    }),
    PROPERTY_TEST_OPTIONS,
  );
});

test.each([
  [["a"], ["list", "string"], ["list", "string"]],
  [
    ["a", 1],
    ["list", "string"],
    ["tuple", ["string", "number"]],
  ],
  [
    ["a", "a"],
    ["set", "string"],
    ["tuple", ["string", "string"]],
  ],
  [{ a: null }, ["map", "bool"], ["map", "bool"]],
  [{ a: [] }, ["map", "bool"], ["object", { a: ["tuple", []] }]],
] as any)("fromJson(%j) uses the type hint %j only where the value matches it", (value, hint, type) => {
  expect(fromJson(value, hint).type).toEqual(type);
});

test("toJson returns pointers to nested unknown values", () => {
  expect(toJson({ "a/b": [1, new Dynamic("string", UNKNOWN)] })).toEqual({
    json: { "a/b": [1, null] },
    unknownPointers: ["/a~1b/1"],
  });
});

test("decodeStateJson drops removed attributes, and sets new attributes and mismatched values to null", () => {
  const type = ["object", { kept: ["list", "string"], added: "bool" }] as const;
  expect(decodeStateJson(type, Buffer.from('{"kept":["a"],"removed":1}'))).toEqual({ kept: ["a"], added: null });
  expect(decodeStateJson(type, Buffer.from('{"kept":{"a":1},"added":true}'))).toEqual({ kept: null, added: true });
});
