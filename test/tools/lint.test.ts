import { Linter } from "eslint";
import { spawnSync } from "node:child_process";
import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parser } from "typescript-eslint";
import { createProjectConfig } from "../../src/tools/lint/config.mjs";
import { EXEMPT_NAMES } from "../../src/tools/lint/glossary.mjs";
import { LAYERS } from "../../src/tools/lint/layers.mjs";
import { REPOSITORY_ROOT } from "../cdktf/project";

const config = [{ files: ["**/*.ts"], languageOptions: { parser } }, ...createProjectConfig(REPOSITORY_ROOT)];
const lintSource = (path, source) =>
  new Linter({ cwd: REPOSITORY_ROOT }).verify(source, config as any, join(REPOSITORY_ROOT, path));
const listProblemIds = (path, source) =>
  lintSource(path, source).map(({ ruleId, messageId }) => (ruleId?.startsWith("project/") ? messageId : ruleId));

describe("the layer rule", () => {
  test.each([
    'import { startHost } from "../local-host";',
    'import "../local-host/";',
    'import type { HostOptions } from "../local-host/start";',
    'import { startHost } from "./../../src/client/../local-host/index.ts";',
    'export * from "../local-host";',
    'export { startHost } from "../local-host";',
    'const host = import("../local-host");',
    "const host = import(`../local-host/${name}`);",
    'type Host = typeof import("../local-host");',
    'import host = require("../local-host");',
    'const host = require("../local-host");',
    'import "../../provider";',
  ])("src/lifecycle may not contain %s", (source) =>
    expect(listProblemIds("src/lifecycle/create.ts", source)).toEqual(["forbiddenImport"]),
  );

  test.each([
    ["src/lifecycle/journal/files.ts", "../../client", []],
    ["src/lifecycle/journal/files.ts", "..", []],
    ["src/lifecycle/journal/files.ts", "../../local-host", ["forbiddenImport"]],
    ["src/client/index.ts", "../lifecycle/create", ["forbiddenImport"]],
    ["schemas/journal.ts", "../src/forms", ["forbiddenImport"]],
    ["provider/resource/checks/protection.ts", "../../session/session", []],
    ["provider/resource-types/layout.ts", "../resource/plan", ["forbiddenImport"]],
    ["provider/resource/plan.ts", "..", ["forbiddenImport"]],
    ...["cli", "cdktf", "tools"].flatMap((directory): any[] => [
      [`src/${directory}/example.ts`, "../../provider", []],
      [`src/${directory}/example.ts`, "../../provider/index", []],
      [`src/${directory}/example.ts`, "../../provider/provider", ["forbiddenImport"]],
    ]),
    ["src/cli/main.ts", "../unlisted", ["unknownLayer"]],
    ["src/cli/main.ts", "../../test/support/scenario", ["unknownLayer"]],
    ["src/unlisted/index.ts", "node:fs", ["unknownLayer"]],
    ["provider/unlisted/index.ts", "node:fs", ["unknownLayer"]],
  ])("an import in %s of %s gives %j", (path, specifier, expectedIds) =>
    expect(listProblemIds(path, `import "${specifier}";`)).toEqual(expectedIds),
  );

  test("each layer exists and lists only earlier layers, so the table has no cycle", () => {
    const layerNames = Object.keys(LAYERS);
    expect(layerNames.filter((name) => globSync([name, `${name}.ts`], { cwd: REPOSITORY_ROOT }).length === 0)).toEqual(
      [],
    );
    for (const [index, name] of layerNames.entries())
      expect(layerNames.slice(0, index)).toEqual(expect.arrayContaining(LAYERS[name]));
  });
});

describe("the vocabulary rule", () => {
  test.each([
    "const outputFolder = 1;",
    "const OUTPUT_FOLDERS = 1;",
    "const HTTPFolder2 = 1;",
    "function read(folder) {}",
    "function listFolders() {}",
    "const { path: folder } = options;",
    "class Folder {}",
    "class Store { #folder = 1; }",
    "class Store { getFolder() {} }",
    "class Store { constructor(private folder: string) {} }",
    "interface Store { folder: string }",
    "type Store<Folder> = Folder;",
    "type Entry = [folder: string];",
    "enum Kind { Folder }",
    "const options = { folder: 1 };",
    'import { path as folder } from "library";',
    'export { path as folder } from "library";',
  ])("rejects %s, and names the standard term", (source) => {
    for (const path of ["src/json/example.ts", "test/example.test.ts"])
      expect(lintSource(path, source).map(({ message }) => message)).toEqual([
        expect.stringMatching(/"folder".*: directory\.$/),
      ]);
  });

  test("rejects a phrase of several words", () =>
    expect(listProblemIds("src/json/example.ts", "let hasHeadStart;")).toEqual(["everydayWord"]));

  test.each([
    "let placeholder, replace, toString, launcher, isUpdatedInPlace;",
    'import { folder } from "library"; entry.folder; const text = "folder"; // folder',
    "const { folder: directoryId } = entry;",
  ])("accepts %s", (source) => expect(listProblemIds("src/json/example.ts", source)).toEqual([]));

  test("an exemption applies to one name in one file", () => {
    expect(listProblemIds("schemas/journal.ts", "let folder;")).toEqual([]);
    expect(listProblemIds("schemas/journal.ts", "let folderId;")).toEqual(["everydayWord"]);
    expect(listProblemIds("schemas/manifest.ts", "let folder;")).toEqual(["everydayWord"]);
  });

  test.each<[string, any]>(Object.entries(EXEMPT_NAMES))("%s still declares its exempt names", (path, names) => {
    const messages = lintSource("test/example.ts", readFileSync(join(REPOSITORY_ROOT, path), "utf8"));
    expect(messages.map(({ message }) => message.split(" ")[0])).toEqual(expect.arrayContaining(names));
  });
});

test.each([
  ["provider/resource/checks/protection.ts", ["no-restricted-syntax"]],
  ["src/dependencies/conflicts.ts", ["no-restricted-syntax"]],
  ["src/local-host/edge/workers.ts", []],
])("a Form kind in %s gives %j", (path, expectedIds) =>
  expect(listProblemIds(path, 'let kind = "WorkerVersion";')).toEqual(expectedIds),
);

test("eslint.config.mjs enables both rules", () => {
  const eslintPath = join(REPOSITORY_ROOT, "node_modules/eslint/bin/eslint.js");
  const { status, stdout } = spawnSync(
    process.execPath,
    [eslintPath, "--format=json", "--stdin", "--stdin-filename=src/lifecycle/example.mjs"],
    { cwd: REPOSITORY_ROOT, input: 'export { startHost as folder } from "../local-host";', encoding: "utf8" },
  );
  expect(JSON.parse(stdout)[0].messages.map(({ ruleId }) => ruleId)).toEqual(["project/vocabulary", "project/layers"]);
  expect(status).toBe(1);
});
