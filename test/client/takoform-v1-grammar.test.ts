import * as fc from "fast-check";
import { isExactUrl, isSafeBrowserUrl } from "../../schemas/grammar";

test.each([
  ["https://forms.example/a/1.0.0/", true],
  ["https://localhost:8443/@scope/%E8%9B%B8", true],
  ["https://forms.example", false],
  ["https://Forms.example/a", false],
  ["https://forms.example./a", false],
  ["https://forms.example:443/a", false],
  ["https://forms.example:65536/a", false],
  ["https://127.0.0.1/a", false],
  ["https://a.0x7f/a", false],
  ["https://forms.example/a//b", false],
  ["https://forms.example/a/%2E%2e/b", false],
  ["https://forms.example/%FF", false],
  ["https://forms.example/a?b", false],
  [`https://forms.example/${"a".repeat(2048)}`, false],
])("isExactUrl case %#", (url, expected) => expect(isExactUrl(url)).toBe(expected));

test("a URL parser leaves every ExactUrl unchanged", async () => {
  const part = fc.constantFrom("a", "A", "1", ".", "..", "/", "%2e", "%41", "%", ":", "443", "@", "-", "\\", "?");
  const text = fc.array(part, { maxLength: 5 }).map((parts) => parts.join(""));
  let acceptedCount = 0;
  await fc.assert(
    fc.property(text, text, (authority, path) => {
      const url = `https://h${authority}/${path}`;
      if (isExactUrl(url) && ++acceptedCount) expect(new URL(url).href).toBe(url);
    }),
    { seed: 11, numRuns: 5000 },
  );
  expect(acceptedCount).toBeGreaterThan(100);
});

test.each([
  ["https://pay.example/checkout?id=1#step", "https://host.example/v1", true],
  ["http://localhost:8080/confirm", "http://localhost:8080/v1", true],
  ["http://localhost:8080/confirm", "https://host.example/v1", false],
  ["http://localhost.example/confirm", "http://localhost:8080/v1", false],
  ["https://user@pay.example/", "https://host.example/v1", false],
  ["https://pay.example/a/../b", "https://host.example/v1", false],
  ["https://pay.example/\u001b[2J", "https://host.example/v1", false],
  ["javascript:alert(1)", "https://host.example/v1", false],
])("%j is a SafeBrowserUrl on %s: %s", (url, baseUrl, expected) =>
  expect(isSafeBrowserUrl(url, baseUrl)).toBe(expected),
);
