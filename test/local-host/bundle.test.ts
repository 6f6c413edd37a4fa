import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";

const SUPPORT_DIRECTORY = join(__dirname, "../support");
const readSupportFile = (path: string) => readFileSync(join(SUPPORT_DIRECTORY, path), "utf8");

test("dist/commands.js contains the Host, but no fault injection or other test controls", () => {
  const bundle = readFileSync(join(__dirname, "../../dist/commands.js"), "utf8");
  const supportSource = readdirSync(join(SUPPORT_DIRECTORY, "faults"))
    .map((file) => readSupportFile(`faults/${file}`))
    .concat(readSupportFile("test-host.ts"))
    .join("");
  // Property names and strings, which minification does not change.
  const markers = [
    "A fault was injected",
    "loseResponse",
    "holdOperation",
    "injectUnknownOutcome",
    "expireCursors",
    "dropComparison",
    "latencyMs",
    "rotateToken",
    "setOfferings",
  ];
  expect(bundle.includes("host_data_locked")).toBe(true);
  expect(markers.filter((marker) => supportSource.includes(marker))).toEqual(markers);
  expect(markers.filter((marker) => bundle.includes(marker))).toEqual([]);
});
