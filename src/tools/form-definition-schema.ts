import { writeFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { FormDefinition } from "../../schemas/form-definition";

export const FORM_DEFINITION_SCHEMA_FILE = join(__dirname, "../../schemas/form-definition.schema.json");

/** Builds the JSON Schema of the Form definition file format, for use in editors. */
export function buildFormDefinitionSchema(): object {
  const { $defs, ...rootSchema } = z.toJSONSchema(FormDefinition, { unrepresentable: "any" });
  // Editors should autocomplete the supported keywords without reporting those of another dialect as errors.
  const keywords = Object.entries($defs?.schema?.properties ?? {}).filter(([keyword]) => keyword !== "respelled");
  const properties = Object.fromEntries(keywords.map(([keyword, schema]) => [keyword, { anyOf: [schema, true] }]));
  return {
    title: "Takoform Form definition",
    ...rootSchema,
    $defs: { schema: { type: ["object", "boolean"], properties } },
  };
}

if (require.main === module) {
  writeFileSync(FORM_DEFINITION_SCHEMA_FILE, `${JSON.stringify(buildFormDefinitionSchema(), null, 2)}\n`);
}
