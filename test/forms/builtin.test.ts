import { Validator } from "@cfworker/json-schema";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { loadCatalog, resolveSchema, builtinDefinitions, validateSpec } from "../../src/forms";
import { checkDefinitionFile } from "../../src/forms/check/file";
import { listAllSchemas } from "../../src/forms/check/subschemas";
import { findDefinitionConflicts } from "../../src/forms/definition-conflicts";
import { FORM_DEFINITION_SCHEMA_FILE, buildFormDefinitionSchema } from "../../src/tools/form-definition-schema";
import { readGuideExample } from "./support";

const editorSchema = JSON.parse(readFileSync(FORM_DEFINITION_SCHEMA_FILE, "utf8"));
const urls = builtinDefinitions.map(({ url }) => url);

describe.each(builtinDefinitions)("$kind $version", (definition) => {
  test("passes the same checks as a custom definition", async () => {
    const file = (await loadCatalog()).getFilePath(definition);
    expect(checkDefinitionFile(readFileSync(join(__dirname, "../..", file)))).toEqual({ definition, violations: [] });
    const otherFiles = builtinDefinitions
      .filter((other) => other !== definition)
      .map((other) => ({ file, definition: other }));
    expect(findDefinitionConflicts(definition, [], otherFiles)).toEqual([]);
  });

  test("accepts its valid examples and rejects each invalid example with the stated violation", () => {
    const { valid, invalid } = definition.examples;
    expect(Math.min(valid.length, invalid.length)).toBeGreaterThan(0);
    for (const spec of valid) expect(validateSpec(definition, spec)).toEqual([]);
    for (const { spec, pointer, message } of invalid) {
      expect(validateSpec(definition, spec)).toMatchObject([{ pointer, message: expect.stringContaining(message) }]);
    }
  });

  test("describes each property and references only built-in Forms", () => {
    const nodes = listAllSchemas(definition.spec).map(({ schema }) => schema);
    const properties = nodes.flatMap((node) => Object.values(node.properties ?? {}));
    expect(properties.filter((node) => !resolveSchema(definition.spec, node).description?.endsWith("."))).toEqual([]);
    expect(urls).toEqual(expect.arrayContaining(nodes.flatMap((node) => node["x-reference"] ?? [])));
  });
});

test("there are 18 Edge Form kinds with 30 versions in total", () => {
  const edgeForms = builtinDefinitions.filter(
    ({ url, kind, version }) => url === `https://edge.forms.takoform.com/forms/${kind}/${version}/`,
  );
  expect([new Set(edgeForms.map(({ kind }) => kind)).size, edgeForms.length]).toEqual([18, 30]);
});

test("a type with several versions defaults to the one that its publisher recommends", async () => {
  const { types } = await loadCatalog();
  const multiVersionTypes = [...types].filter(([, { versions }]) => versions.length > 1);
  expect(Object.fromEntries(multiVersionTypes.map(([name, { current }]) => [name, current.version]))).toEqual({
    takoform_container: "0.2.0",
    takoform_object_bucket: "0.2.0",
    takoform_sqlite_migration_application: "0.2.0",
    takoform_sqlite_migration_set: "0.2.0",
    takoform_worker_deployment: "0.4.0",
    takoform_worker_version: "0.5.0",
  });
});

test("readiness is not awaited for kinds whose readiness depends on a Resource created later", () => {
  const awaitedKinds = new Set(builtinDefinitions.filter(({ ready }) => ready?.wait).map(({ kind }) => kind));
  expect([...awaitedKinds]).toEqual([
    "KeyValueEntry",
    "SQLiteMigrationApplication",
    "StaticSite",
    "WorkerDeployment",
    "WorkerVersion",
  ]);
});

describe("the JSON Schema for editors", () => {
  test("is up to date; if not, run `npx tsx src/tools/form-definition-schema.ts`", () => {
    expect(editorSchema).toEqual(buildFormDefinitionSchema());
  });

  test("accepts valid definitions and rejects a misspelled member", () => {
    const validator = new Validator(editorSchema);
    expect([...builtinDefinitions, readGuideExample()].filter((file) => !validator.validate(file).valid)).toEqual([]);
    expect(validator.validate({ ...readGuideExample(), outptu: {} }).valid).toBe(false);
  });
});
