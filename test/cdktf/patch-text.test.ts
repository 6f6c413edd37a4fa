import { applyPatches, patchText } from "../../src/cdktf/patch-text";

test("a patch replaces every match, and inserts a string replacement literally", () => {
  expect(patchText("a.a.", ".", "$&")).toBe("a$&a$&");
  expect(patchText("a1 b2", /([a-z])(\d)/g, (_, letter, digit) => digit + letter)).toBe("1a 2b");
});

test("a match that leaves the text unchanged is not an error", () => expect(patchText("a", "a", "a")).toBe("a"));

test.each(["missing", /missing/g])("a patch for %s throws if it matches nothing", (pattern) =>
  expect(() =>
    applyPatches("a", [
      ["a", "b"],
      [pattern, ""],
    ]),
  ).toThrow(`${pattern} matched nothing`),
);
