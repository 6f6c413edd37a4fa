// A custom Form whose nullable members were free-form in version 0.1.0, and had camelCase aliases in version 0.2.0.
// Those versions wrote the states in test/stored/nullable-members. Never regenerate them to make a test pass.
// Version 0.1.0 rejected an open object with `properties`, so its definition had `options` as a map of any values.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { buildClosedSchema, buildCustomResourceBlock, writeCustomDefinition } from "../support/custom-forms";

const hostProperties = { hostName: { type: "string" }, portNumber: { type: "integer" } };
const toNullable = (schema) => ({ ...schema, type: [schema.type, "null"] });

const SPEC_SCHEMA = buildClosedSchema({
  primary: toNullable(buildClosedSchema(hostProperties)),
  replicas: {
    type: "array",
    items: buildClosedSchema({ ...hostProperties, zoneName: toNullable({ type: "string" }) }, ["hostName"]),
  },
  // These two are still free-form: the first is an open object, and the second has a key that is not an HCL identifier.
  options: toNullable({ type: "object", properties: { maxAge: { type: "integer" } } }),
  labels: toNullable(buildClosedSchema({ "app.name": { type: "string" } })),
});

export const NULLABLE_MEMBERS_SPEC = {
  primary: { hostName: "a", portNumber: 1 },
  replicas: [{ hostName: "b", zoneName: "z" }],
  options: { maxAge: 2, undeclaredKey: true },
  labels: { "app.name": "shop" },
};

export const CAMEL_CASE_CONFIG = buildCustomResourceBlock(`
  primary  = { hostName = "a", portNumber = 1 }
  replicas = [{ hostName = "b", zoneName = "z" }]
  options  = { maxAge = 2, undeclaredKey = true }
  labels   = { "app.name" = "shop" }`);

export const SNAKE_CASE_CONFIG = CAMEL_CASE_CONFIG.replace(/(host|port|zone)N/g, "$1_n");

/** The entire spec is immutable, so any value that is lost from the state would cause a replacement. */
export function writeNullableMembersDefinition(tf) {
  writeCustomDefinition(tf, SPEC_SCHEMA, { immutable: [""] });
}

/** Writes the sample state `name` to the workspace, with `uid` instead of the UID that the sample has. */
export function writeNullableMembersState(tf, name: string, uid: string) {
  const text = readFileSync(join(__dirname, `../stored/nullable-members/${name}.json`), "utf8");
  tf.writeFile("terraform.tfstate", text.replaceAll(JSON.parse(text).resources[0].instances[0].attributes.uid, uid));
}
