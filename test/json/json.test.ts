import * as fc from "fast-check";
import {
  formatPointer,
  isPointer,
  isJsonEqual,
  parseJson,
  parsePointer,
  stringifyJson,
  getValueAtPointer,
} from "../../src/json";

const PROPERTY_TEST_OPTIONS = { seed: 1, numRuns: 300 };

describe("parseJson", () => {
  test.each([
    ["9007199254740993", "9007199254740993"],
    ["9223372036854775808", "9223372036854775808"],
    ["0.1000000000000000000000001", "0.1000000000000000000000001"],
    ["1.0", "1"],
    ["-0", "0"],
    ["1000000000000000000000", "1e+21"],
    ['{"b":1,"__proto__":{"a":2}}', '{"__proto__":{"a":2},"b":1}'],
    ['{"constructor":1}\r\n', '{"constructor":1}'],
  ])("keeps the exact value of %s", (text, canonical) => {
    expect(stringifyJson(parseJson(text))).toBe(canonical);
  });

  test.each([
    ['{"a":1,"\\u0061":1}', "duplicate key at line 1, column 8"],
    ['"\\ud800"', "invalid Unicode"],
    ['{"\\udc00":1}', "invalid Unicode"],
    ["1e999", "out of range"],
    ["1e-999", "out of range"],
    ["[".repeat(100_000), "nesting deeper than 256"],
    ...["", "{} {}", "[1,]", "01", "1.", "1e", "// note\n1", '"a\tb"', "NaN"].map((text) => [text, "syntax error"]),
  ])("rejects invalid input %#", (text, expectedMessage) => {
    expect(() => parseJson(text)).toThrow(expectedMessage);
  });

  test("rejects invalid UTF-8 and ignores a byte-order mark", () => {
    expect(() => parseJson(Buffer.from([0x22, 0xff, 0x22]))).toThrow("UTF-8");
    expect(parseJson(Buffer.from("\uFEFF[1]"))).toEqual([1]);
  });

  test("returns the same value as JSON.parse if all numbers are representable as doubles", async () => {
    await fc.assert(
      fc.property(fc.json({ stringUnit: "grapheme" }), (text) => {
        const parsed = parseJson(Buffer.from(text));
        expect(isJsonEqual(parsed, JSON.parse(text))).toBe(true);
        expect(isJsonEqual(parseJson(stringifyJson(parsed)), parsed)).toBe(true);
      }),
      PROPERTY_TEST_OPTIONS,
    );
  });

  test("rejects every input that JSON.parse rejects", async () => {
    const randomTokenText = fc.string({ unit: fc.constantFrom(...'{}[]",:01.e-+ \\/\u00a0\n', "true"), maxLength: 7 });
    const canParse = (parse, text) => {
      try {
        parse(text);
        return true;
      } catch {
        return false;
      }
    };
    await fc.assert(
      fc.property(randomTokenText, (text) => !canParse(parseJson, text) || canParse(JSON.parse, text)),
      { ...PROPERTY_TEST_OPTIONS, numRuns: 10_000 },
    );
  });
});

describe("JSON Pointers", () => {
  test("formatPointer and parsePointer round-trip any segments", async () => {
    const segments = fc.array(fc.string({ unit: fc.constantFrom(..."~/01a") }));
    await fc.assert(
      fc.property(segments, (path) => {
        expect(isPointer(formatPointer(path))).toBe(true);
        expect(parsePointer(formatPointer(path))).toEqual(path);
      }),
      PROPERTY_TEST_OPTIONS,
    );
  });

  test("getValueAtPointer selects only own properties and canonical array indexes", () => {
    const document = { list: ["a"], "a/b": null };
    const selected = ["/list/0", "/a~1b", "/list/00", "/list/length", "/constructor"].map((pointer) =>
      getValueAtPointer(document, pointer),
    );
    expect(selected).toEqual(["a", null, undefined, undefined, undefined]);
    expect(["a", "/~", "/~2"].filter(isPointer)).toEqual([]);
  });
});
