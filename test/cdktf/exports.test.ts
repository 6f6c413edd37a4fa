import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createProvider } from "../../provider/provider";
import { LIBRARIES } from "../../src/cdktf/libraries";
import { loadCatalog } from "../../src/forms";
import { createTempDirectory } from "../support/workspace";
import { TYPE_CHECK_FLAGS, linkPackages, runProgram, runTypeCheck } from "./project";

const projectDirectory = createTempDirectory("exports");
linkPackages(projectDirectory);

test.each(LIBRARIES)("%s has a class for the provider and for each resource and data source", async (library) => {
  const { resources, dataSources } = createProvider(await loadCatalog());
  const types = Object.values<any>(jest.requireActual(`../../dist/${library}`)).flatMap(
    ({ tfResourceType }) => tfResourceType ?? [],
  );
  expect(types.sort()).toEqual(["takoform", ...resources.keys(), ...dataSources.keys()].sort());
});

test.each(["cjs", "mjs"])("a .%s file imports every entry point by name", async (extension) => {
  const formatImport = (names, path) =>
    extension === "cjs"
      ? `const { ${names} } = require("terraform-provider-takoform/${path}");`
      : `import { ${names} } from "terraform-provider-takoform/${path}";`;
  const source = [
    formatImport("StaticSite, stringAt", "cdktf"),
    formatImport("Resource", "cdktn"),
    formatImport("connect", "client"),
  ];
  source.push("console.log([StaticSite, stringAt, Resource, connect].map((it) => typeof it).join());");
  writeFileSync(join(projectDirectory, `use.${extension}`), source.join("\n"));
  expect(await runProgram(projectDirectory, process.execPath, [`use.${extension}`])).toBe(
    "function,function,function,function\n",
  );
});

test("package.json and the schema files can be required", async () => {
  const paths = ["package.json", "schemas/form-definition.schema.json", "schemas/forms/StaticSite-1.0.0.json"];
  const source = `${JSON.stringify(paths)}.map((path) => typeof require("terraform-provider-takoform/" + path)).join()`;
  expect(await runProgram(projectDirectory, process.execPath, ["-p", source])).toBe("object,object,object\n");
});

const TYPED_USAGE_SOURCE = `
import { TerraformStack as OldStack } from "cdktf";
import { TerraformStack as NewStack } from "cdktn";
import { StaticSite, stringAt } from "terraform-provider-takoform/cdktf";
import { DataTakoformInterface, numberAt } from "terraform-provider-takoform/cdktn";
import { connect, type Resource } from "terraform-provider-takoform/client";
declare const oldStack: OldStack, newStack: NewStack;

export const url: string = stringAt(new StaticSite(oldStack, "a", { files: {} }).output, "url");
export const port: number = numberAt(new DataTakoformInterface(newStack, "b", { name: "c" }).values, "port");
export const read: Promise<Resource> = connect({ endpoint: "https://host.example" }).host.resource("uid");
// @ts-expect-error: files is required
new StaticSite(oldStack, "d", {});
// @ts-expect-error: a UID is a string
void read.then(({ uid }): number => uid);
`;

test.each([
  ["node16", "node16", ["use.cts", "use.mts"]],
  ["bundler", "esnext", ["use.ts"]],
])("the declarations compile under %s resolution", async (resolution, module, files) => {
  for (const file of files) writeFileSync(join(projectDirectory, file), TYPED_USAGE_SOURCE);
  // The declaration files are the same for every resolution mode, so only node16 checks them.
  const flags = resolution === "node16" ? [] : ["--skipLibCheck"];
  expect(
    await runTypeCheck(projectDirectory, "--moduleResolution", resolution, "--module", module, ...flags, ...files),
  ).toBe("");
});

test("the declarations compile under node10 resolution, which TypeScript 7 removed", async () => {
  writeFileSync(join(projectDirectory, "old.ts"), TYPED_USAGE_SOURCE);
  const resolution = ["--moduleResolution", "node10", "--module", "commonjs", "--ignoreDeprecations", "6.0"];
  const tsc = [require.resolve("typescript/bin/tsc6"), ...TYPE_CHECK_FLAGS, "--skipLibCheck"];
  expect(await runProgram(projectDirectory, process.execPath, [...tsc, ...resolution, "old.ts"])).toBe("");
});
