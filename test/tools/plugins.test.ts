import { build } from "esbuild";
import {
  createAliasPlugin,
  createDefinePlugin,
  createExternalPlugin,
  createPathFilter,
  createStubPlugin,
} from "../../src/tools/plugins";
import { createDirectoryWithFiles } from "../artifact/support";

test.each([
  ["src/forms/builtin.ts", "/repository/src/forms/builtin.ts", true],
  ["src/forms/builtin.ts", "C:\\repository\\src\\forms\\builtin.ts", true],
  ["src/forms/builtin.ts", "C:\\repository\\other-src\\forms\\builtin.ts", false],
  ["src/forms/builtin.ts", "/repository/src/forms/builtin.tsx", false],
  ["src/forms/builtin.ts", "/repository/src/forms/builtin_ts", false],
  ["@grpc/proto-loader/", "C:\\repository\\node_modules\\@grpc\\proto-loader\\build\\index.js", true],
  ["@grpc/proto-loader/", "/repository/node_modules/@grpc/proto-loader-other/index.js", false],
])("the filter for %s, applied to %s, gives %s", (filterPath, path, isMatch) =>
  expect(createPathFilter(filterPath).test(path)).toBe(isMatch),
);

async function bundleWithPlugin(plugin) {
  const absWorkingDir = createDirectoryWithFiles({
    "main.js": 'import value from "./lib/original"; console.log(value, BUILD_ID);',
    "lib/original.js": 'export default "original text";',
    "lib/other.js": 'export default "other text";',
  });
  const options = { bundle: true, format: "esm", write: false, logLevel: "silent" } as const;
  const { outputFiles } = await build({ ...options, absWorkingDir, entryPoints: ["main.js"], plugins: [plugin] });
  return outputFiles[0].text;
}

describe.each([
  ["stub", createStubPlugin, { "lib/original.js": 'export default "stub text";' }, '"stub text"'],
  ["external", createExternalPlugin, { "./lib/original": "./chunk.js" }, 'from "./chunk.js"'],
  ["alias", createAliasPlugin, { "./lib/original": "./lib/other" }, '"other text"'],
  ["define", createDefinePlugin, { BUILD_ID: '"defined text"' }, '"defined text"'],
])("the %s plugin", (name, createPlugin, entries, expectedText) => {
  test("changes the bundle", async () =>
    expect(await bundleWithPlugin(createPlugin(name, entries))).toContain(expectedText));

  test("fails the build if one entry matches nothing", () =>
    expect(bundleWithPlugin(createPlugin(name, { ...entries, missing: "1" }))).rejects.toThrow(
      `"missing" of the plugin ${name} matched nothing`,
    ));
});
