// Custom Forms: schemas in common JSON Schema dialects, and definition versions that are added and removed.
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { getBuiltinDefinition } from "../forms/support";
import {
  CAMEL_CASE_CONFIG,
  NULLABLE_MEMBERS_SPEC,
  SNAKE_CASE_CONFIG,
  writeNullableMembersDefinition,
  writeNullableMembersState,
} from "../stored-formats/nullable-members";
import {
  CUSTOM_RESOURCE_ADDRESS,
  buildClosedSchema,
  writeCustomDefinition,
  buildImportBlock,
  buildCustomResourceBlock,
} from "../support/custom-forms";
import {
  ANYTHING_FORM_URL,
  ENTRY_FORM_URL,
  HOST_API_V2,
  RESOURCE_ADDRESS,
  buildResourceBlock,
  scenario,
} from "../support/scenario";
import { createTempDirectory } from "../support/workspace";

const takeLastSpec = (takeMutations) => takeMutations().at(-1).body.spec;
const buildNullableSchema = (schema) => ({ anyOf: [schema, { type: "null" }], default: null });

describe("a schema", () => {
  scenario(
    "with nullable members gets static types, and rejects camelCase member names",
    async ({ tf, takeMutations }) => {
      const target = buildClosedSchema(
        { hostName: { type: "string" }, portNumber: buildNullableSchema({ type: "integer" }) },
        ["hostName"],
      );
      const retry = buildNullableSchema(buildClosedSchema({ times: { type: "integer", default: 3 } }));
      writeCustomDefinition(tf, buildClosedSchema({ targets: { type: "array", items: target }, retry }));
      await tf.apply(
        buildCustomResourceBlock(
          `targets = [{ host_name = "x", port_number = "80" }, { host_name = "y" }]\n retry = {}`,
        ),
      );
      expect(takeLastSpec(takeMutations)).toEqual({
        targets: [{ hostName: "x", portNumber: 80 }, { hostName: "y" }],
        retry: {},
      });

      // Terraform would drop `portNumber` without a message if the type did not declare it.
      const unknownBlock = `resource "terraform_data" "host" {}\n`;
      for (const label of ["it", "new"]) {
        for (const hostName of ['"x"', "terraform_data.host.id"]) {
          const block = buildCustomResourceBlock(`targets = [{ host_name = ${hostName}, portNumber = 80 }]`, label);
          expect(await tf.planExpectingFailure(unknownBlock + block)).toMatch(
            /\(attribute_not_snake_case\).*`targets\[0\]\.portNumber`.*`port_number`/,
          );
        }
      }
      expect(await tf.planExpectingFailure(buildCustomResourceBlock(`targets = [{ port_number = 1 }]`))).toMatch(
        /invalid_spec_value.*targets\[0\]\.host_name/,
      );
    },
  );

  scenario(
    "in draft-07 with OpenAPI keywords loads, and an open object accepts additional members",
    async ({ tf, externalClient, takeMutations }) => {
      writeCustomDefinition(tf, {
        $schema: "http://json-schema.org/draft-07/schema#",
        $id: "https://forms.test.example/store.json",
        type: "object",
        required: ["quotaGb"],
        properties: {
          quotaGb: { type: "integer", format: "int64", minimum: 1, "x-position": 2 },
          tier: { $ref: "#/definitions/tier" },
          old: { type: "boolean", deprecated: true, nullable: true },
          notes: { type: "object", additionalProperties: true },
          limits: { type: "object", properties: { maxKeys: { type: "integer" } } },
        },
        definitions: { tier: { type: "string", enum: ["hot", "cold"] } },
      });
      expect(await tf.planExpectingFailure(buildCustomResourceBlock(`quota_gb = 1\n tier = "warm"`))).toMatch(
        /invalid_spec_value.*tier.*"hot"/,
      );
      const config = (additionalJson) =>
        buildCustomResourceBlock(
          `quota_gb = "2"\n notes = { aB = [1] }\n limits = { max_keys = 3, additional_json = jsonencode(${additionalJson}) }`,
        );
      expect(await tf.planExpectingFailure(config("{ maxKeys = 4 }"))).toContain("(duplicate_spec_property)");
      await tf.apply(config("{ maxAge = 4, none = null }"));
      const spec = { quotaGb: 2, notes: { aB: [1] }, limits: { maxKeys: 3, maxAge: 4, none: null } };
      expect(takeLastSpec(takeMutations)).toEqual(spec);

      await externalClient.update(tf.readState()[CUSTOM_RESOURCE_ADDRESS].uid, { ...spec, theirs: true });
      expect((await tf.plan()).actions).toEqual({});
      await tf.apply(config("{}"));
      expect(takeLastSpec(takeMutations)).toEqual({ ...spec, limits: { maxKeys: 3 }, theirs: true });
    },
  );

  scenario("with 300 violations is rejected with a truncated list", async ({ tf }) => {
    const fields = Array.from({ length: 300 }, (_, i) => [`f${i}`, { type: "string", maxLenght: 1 }]);
    writeCustomDefinition(tf, buildClosedSchema(Object.fromEntries(fields)));
    const text = await tf.write(buildCustomResourceBlock()).runExpectingFailure("validate");
    expect(text).toMatch(/f0\/maxLenght.*maxLength.*295 more/);
    expect(text.length).toBeLessThan(2000);
  });
});

describe("a state with nullable members", () => {
  async function loadSampleState({ tf, externalClient }, name) {
    const uid = await externalClient.create("it", NULLABLE_MEMBERS_SPEC);
    writeNullableMembersDefinition(tf);
    writeNullableMembersState(tf, name, uid);
    return uid;
  }

  scenario("that 0.2.0 wrote with snake_case names has an empty plan", { api: HOST_API_V2 }, async (fixture) => {
    await loadSampleState(fixture, "0.2.0-snake-case");
    for (const flag of ["-refresh=false", "-refresh=true"])
      expect(await fixture.tf.plan(SNAKE_CASE_CONFIG, flag)).toEqual({ actions: {}, warnings: "" });
  });

  for (const version of ["0.1.0", "0.2.0"]) {
    scenario(
      `that ${version} wrote with camelCase names keeps every value through the rename`,
      { api: HOST_API_V2 },
      async (fixture) => {
        const { tf, takeMutations } = fixture;
        const uid = await loadSampleState(fixture, `${version}-camel-case`);
        expect(await tf.planExpectingFailure(CAMEL_CASE_CONFIG)).toMatch(/attribute_not_snake_case.*primary\.hostName/);
        // The CLI empties a free-form value whose attribute is now an object, so a 0.1.0 state needs a refresh.
        const needsRefresh = version === "0.1.0";
        if (needsRefresh)
          expect(await tf.applyExpectingFailure(SNAKE_CASE_CONFIG, "-refresh=false")).toContain(
            "(state_needs_refresh)",
          );
        for (const flag of needsRefresh ? ["-refresh=true"] : ["-refresh=false", "-refresh=true"]) {
          writeNullableMembersState(tf, `${version}-camel-case`, uid);
          await tf.apply(SNAKE_CASE_CONFIG, flag);
          expect(tf.readState()[CUSTOM_RESOURCE_ADDRESS]).toMatchObject({
            uid,
            primary: { host_name: "a", port_number: 1, hostName: null },
            replicas: [{ host_name: "b", zone_name: "z" }],
            options: NULLABLE_MEMBERS_SPEC.options,
            labels: NULLABLE_MEMBERS_SPEC.labels,
          });
        }
        expect(takeMutations()).toEqual([]);
      },
    );
  }
});

describe("definition versions", () => {
  const buildSizeSchema = (type) => buildClosedSchema({ size: { type }, limits: buildClosedSchema({ max: { type } }) });
  const pinnedConfig = buildCustomResourceBlock(`form_version = "1.0.0"\n size = 1\n limits = { max = 2 }`);

  scenario("can be added and removed while the state stays readable", async ({ tf, externalClient, takeMutations }) => {
    writeCustomDefinition(tf, buildSizeSchema("integer"));
    await tf.apply(pinnedConfig);
    takeMutations();
    const otherSchemas = [
      buildSizeSchema("string"),
      buildClosedSchema({ size: buildClosedSchema({ a: {} }), limits: { type: "array", items: {} } }),
      buildClosedSchema({}),
    ];
    for (const spec of [...otherSchemas, { type: "object", additionalProperties: {} }]) {
      const file = writeCustomDefinition(tf, spec, { version: "2.0.0" });
      await tf.apply();
      rmSync(file);
      await tf.apply();
    }
    expect(takeMutations()).toEqual([]);

    writeCustomDefinition(tf, buildSizeSchema("string"), { version: "2.0.0" });
    await tf.apply(pinnedConfig.replace("size = 1", "size = 3") + buildCustomResourceBlock(`size = "s"`, "new"));
    expect(await externalClient.listResources()).toMatchObject(
      expect.arrayContaining([
        expect.objectContaining({ name: "it", spec: { size: 3, limits: { max: 2 } } }),
        expect.objectContaining({ name: "new", spec: { size: "s" } }),
      ]),
    );
    await tf.destroy();
    expect(await externalClient.listResources()).toEqual([]);
  });

  scenario(
    "a state from which the CLI dropped attributes to fit a new type causes no replacement",
    async ({ tf, takeMutations }) => {
      writeCustomDefinition(tf, buildSizeSchema("integer"), { immutable: ["/limits"] });
      const file = writeCustomDefinition(tf, buildClosedSchema({ limits: { type: "string" } }), { version: "2.0.0" });
      await tf.apply(pinnedConfig);
      takeMutations();
      rmSync(file);
      expect(await tf.applyExpectingFailure(undefined, "-refresh=false")).toContain("(state_needs_refresh)");
      await tf.apply();
      expect(takeMutations()).toEqual([]);
    },
  );

  scenario(
    "a Resource whose definition version was changed or removed can be destroyed",
    async ({ tf, externalClient }) => {
      const file = writeCustomDefinition(tf, buildSizeSchema("integer"));
      writeCustomDefinition(tf, buildSizeSchema("string"), { version: "2.0.0" });
      await tf.apply(pinnedConfig + pinnedConfig.replaceAll('"it"', '"second"'));
      writeCustomDefinition(
        tf,
        buildClosedSchema({ size: { type: "boolean" }, limits: buildClosedSchema({ max: {} }) }),
      );
      await tf.destroy("-target", CUSTOM_RESOURCE_ADDRESS);
      rmSync(file);
      expect(await tf.planExpectingFailure()).toContain("(undefined_form_version)");
      await tf.destroy();
      expect(await externalClient.listResources()).toEqual([]);
    },
  );

  scenario(
    "after the last version is removed, takoform_resource can import the Resource",
    async ({ tf, takeMutations }) => {
      const file = writeCustomDefinition(tf, buildSizeSchema("integer"));
      await tf.apply(pinnedConfig);
      const { uid } = tf.readState()[CUSTOM_RESOURCE_ADDRESS];
      takeMutations();
      rmSync(file);
      await tf.runSuccessfully("state", "rm", CUSTOM_RESOURCE_ADDRESS);
      await tf.apply(
        buildResourceBlock("spec = { size = 1, limits = { max = 2 } }") + buildImportBlock(RESOURCE_ADDRESS, uid),
      );
      expect([tf.readState()[RESOURCE_ADDRESS], takeMutations()]).toMatchObject([{ uid, form: ANYTHING_FORM_URL }, []]);
    },
  );

  const nextDefinition = {
    ...getBuiltinDefinition("KeyValueEntry"),
    version: "2.0.0",
    url: ENTRY_FORM_URL.replace("1.0.0", "2.0.0"),
    ready: undefined,
  };
  const formsDir = createTempDirectory("forms");
  writeFileSync(join(formsDir, "next.json"), JSON.stringify(nextDefinition));

  scenario(
    "an existing Resource moves to a custom version of a built-in Form",
    { formsDir, backends: {} },
    async (fixture) => {
      const { tf, takeMutations } = fixture;
      const config = (extraArguments = "") => `resource "takoform_key_value_entry" "it" {
      name_prefix = "it-"
      key         = "k"
      value       = "v"
      ${extraArguments}
      lifecycle { create_before_destroy = true }
    }`;
      await tf.apply(config());
      takeMutations();
      tf.writeFile("takoform-forms/next.json", JSON.stringify(nextDefinition));
      expect(await tf.plan()).toEqual({ actions: {}, warnings: "" });
      await tf.apply(config(`form_version = "2.0.0"`));
      expect(takeMutations()).toMatchObject([
        { method: "POST", body: { form: nextDefinition.url } },
        { method: "DELETE" },
      ]);
    },
  );

  scenario("a custom definition of a version that is also built in is accepted", async ({ tf, takeMutations }) => {
    const config = `resource "takoform_key_value_entry" "it" {\n name = "it"\n key = "k"\n value = "v"\n}`;
    const file = tf.writeFile(
      "takoform-forms/entry.json",
      JSON.stringify({ ...getBuiltinDefinition("KeyValueEntry"), description: "Mine" }),
    );
    await tf.apply(config);
    expect(takeMutations()).toMatchObject([{ body: { form: ENTRY_FORM_URL } }]);
    rmSync(file);
    expect(await tf.plan()).toEqual({ actions: {}, warnings: "" });
  });
});
