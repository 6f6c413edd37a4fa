import { mkdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { FormDefinitionError, loadCatalog, validateSpec } from "../../src/forms";
import { stringifyJson } from "../../src/json";
import { createDirectoryWithFiles, readGuideExample, getBuiltinDefinition } from "./support";

const route = readGuideExample();
const buildRouteVersion = (version, overrides = {}) => ({
  ...route,
  version,
  url: `https://forms.example.com/MailRoute/${version}`,
  ...overrides,
});

async function getLoadViolations(directory) {
  const error = await loadCatalog(directory).catch((cause) => cause);
  expect(error).toBeInstanceOf(FormDefinitionError);
  return error.violations.map(({ file, pointer, message }) => `${basename(file)} ${pointer} ${message}`);
}

test("one definition file adds a Form to the catalog", async () => {
  const directory = createDirectoryWithFiles({ "route.json": route });
  const catalog = await loadCatalog(directory);
  const { current } = catalog.types.get("takoform_mail_route");
  expect(current).toEqual(route);
  expect(catalog.findByUrl(route.url)).toBe(current);
  expect(catalog.findByUrl(`${route.url}/`)).toBeUndefined();
  expect(catalog.getFilePath(current)).toBe(join(directory, "route.json"));
  expect(validateSpec(current, { domain: "a.example", shares: [{ queue: { resourceUid: "q" }, percent: 9 }] })).toEqual(
    [{ pointer: "/shares", message: "must add up to 100 percent" }],
  );
});

test("a file with a BOM and CRLF line endings loads, and editor backup files are ignored", async () => {
  const windowsText = `\uFEFF${JSON.stringify(route, null, 2).replaceAll("\n", "\r\n")}`;
  const directory = createDirectoryWithFiles({
    "Route.JSON": windowsText,
    ".#route.json": "x",
    "route.json~": "x",
    "README.md": "x",
  });
  expect((await loadCatalog(directory)).findByUrl(route.url)).toEqual(route);
});

test("neither zod nor the validator is loaded if there is no definition file", async () => {
  await jest.isolateModulesAsync(async () => {
    const mockFactory = jest.fn(() => ({}));
    for (const name of ["zod", "@cfworker/json-schema"]) jest.doMock(name, mockFactory);
    const { loadCatalog } = await import("../../src/forms/catalog");
    await loadCatalog(createDirectoryWithFiles({ "notes.txt": "" }));
    for (const name of ["zod", "@cfworker/json-schema"]) jest.dontMock(name);
    expect(mockFactory).not.toHaveBeenCalled();
  });
});

test("validated files are cached by content, unless caching would round a number", async () => {
  const stored = new Map();
  const cache = { read: (name) => stored.get(name), write: jest.fn((name, content) => stored.set(name, content)) };
  const directory = createDirectoryWithFiles({ "route.json": route });
  const loadRoute = async () => (await loadCatalog(directory, cache)).findByUrl(route.url);
  expect([await loadRoute(), await loadRoute(), cache.write.mock.calls.length]).toEqual([route, route, 1]);

  const highPrecisionText = JSON.stringify(route).replace('"default":25', '"default":9007199254740993');
  writeFileSync(join(directory, "route.json"), highPrecisionText);
  await loadRoute();
  expect(stringifyJson(await loadRoute())).toContain('"default":9007199254740993');
});

test("a custom definition overrides the built-in definition with the same URL", async () => {
  const customDefinition = {
    ...getBuiltinDefinition("StaticSite"),
    description: "Written before the provider had it.",
  };
  const catalog = await loadCatalog(createDirectoryWithFiles({ "a.json": customDefinition }));
  expect([catalog.findByUrl(customDefinition.url), catalog.types.get(customDefinition.typeName).versions]).toEqual([
    customDefinition,
    [customDefinition],
  ]);
});

describe("the default version", () => {
  const loadFormType = async (typeName, ...files) =>
    (
      await loadCatalog(createDirectoryWithFiles(Object.fromEntries(files.map((file, i) => [`${i}.json`, file]))))
    ).types.get(typeName);

  test("is the numerically highest version", async () => {
    const { versions, current } = await loadFormType(
      route.typeName,
      buildRouteVersion("1.10.0"),
      buildRouteVersion("1.10.0-rc.1"),
      buildRouteVersion("1.9.0"),
    );
    expect(versions.map(({ version }) => version)).toEqual(["1.9.0", "1.10.0-rc.1", "1.10.0"]);
    expect(current.version).toBe("1.10.0");
  });

  test("is the version with current: true", async () => {
    expect(
      (await loadFormType(route.typeName, buildRouteVersion("1.0.0", { current: true }), buildRouteVersion("2.0.0")))
        .current.version,
    ).toBe("1.0.0");
  });

  test("of a built-in type does not change when a higher custom version is added", async () => {
    const queue = getBuiltinDefinition("AtLeastOnceQueue");
    const { versions, current } = await loadFormType(queue.typeName, {
      ...queue,
      version: "9.0.0",
      url: "https://example.com/q/9",
    });
    expect([versions.length, current]).toEqual([2, queue]);
  });
});

test.each([
  ["a URL", { "a.json": route, "b.json": route }, /^b.json \/url is already defined by .*a.json/],
  [
    "a version",
    { "a.json": route, "b.json": buildRouteVersion("1.0.0", { url: "https://example.com/b" }) },
    /^b.json \/version /,
  ],
  [
    "another kind's type name",
    { "a.json": { ...route, typeName: "takoform_container" } },
    /\/typeName belongs to the kind Container/,
  ],
  ["takoform_interface", { "a.json": { ...route, typeName: "takoform_interface" } }, /\/typeName is reserved/],
  ["takoform_resource", { "a.json": { ...route, typeName: "takoform_resource" } }, /\/typeName is reserved/],
  [
    "two defaults",
    {
      "a.json": buildRouteVersion("1.0.0", { current: true }),
      "b.json": buildRouteVersion("2.0.0", { current: true }),
    },
    /^b.json \/current /,
  ],
  [
    "a built-in default",
    { "a.json": { ...getBuiltinDefinition("ObjectBucket", "0.2.0"), version: "1.0.0", url: "https://example.com/b" } },
    /\/current .*form_version/,
  ],
])("a conflict over %s is rejected", async (_, files, expectedMessage) => {
  expect(await getLoadViolations(createDirectoryWithFiles(files))).toEqual([expect.stringMatching(expectedMessage)]);
});

test("all unreadable files are reported in one error", async () => {
  const directory = createDirectoryWithFiles({
    "comma.json": '{\n"format": 1,\n}',
    "deep.json": "[".repeat(100_000),
    "empty.json": "",
    "huge.json": " ".repeat(5 * 2 ** 20),
    "package.json": { name: "other" },
    "twice.json": '{"format": 1, "format": 1}',
    "utf16.json": Buffer.from("\uFEFF{}", "utf16le"),
  });
  mkdirSync(join(directory, "zone.json"));
  const causes = [
    /line 3/,
    /nesting deeper/,
    /syntax error/,
    /4 MiB/,
    /not a Form definition/,
    /duplicate key/,
    /not valid UTF-8/,
    /not a regular file/,
  ];
  expect(await getLoadViolations(directory)).toEqual(causes.map((cause) => expect.stringMatching(cause)));
});

test("the error message contains the file, the pointer and the remediation", async () => {
  const directory = createDirectoryWithFiles({ "a.json": { ...route, kind: "mail route" } });
  await expect(loadCatalog(directory)).rejects.toThrow(`${join(directory, "a.json")}: /kind must be a PascalCase name`);
  await expect(loadCatalog(join(directory, "absent"))).rejects.toThrow(`${join(directory, "absent")} does not exist`);
});
