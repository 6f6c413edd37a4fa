// Custom Form definitions that only the provider loads. The test Host accepts any spec for these Forms, so a test can
// inspect exactly what the provider sent.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createTempDirectory } from "./workspace";

export const CUSTOM_RESOURCE_ADDRESS = "takoform_anything.it";

export const buildClosedSchema = (properties, required: string[] = []) => ({
  type: "object",
  additionalProperties: false,
  properties,
  required,
});

export function buildCustomDefinition(spec, { version = "1.0.0", ...overrides }: Record<string, any> = {}) {
  const baseDefinition = JSON.parse(readFileSync(join(__dirname, `forms/Anything-${version}.json`), "utf8"));
  return JSON.stringify({ ...baseDefinition, spec, ...overrides });
}

/** Writes a definition with the schema `spec` to the workspace's `takoform-forms/`. Returns the file's path. */
export function writeCustomDefinition(tf, spec, overrides: Record<string, any> = {}) {
  return tf.writeFile(
    `takoform-forms/anything-${overrides.version ?? "1.0.0"}.json`,
    buildCustomDefinition(spec, overrides),
  );
}

/** Defines `takoform_anything` like the built-in Form `kind`, which has an artifact but exists on only one protocol. */
export function writeArtifactDefinition(tf, kind: "StaticAssetBundle" | "WorkerBundle") {
  const path = join(__dirname, `../../schemas/forms/${kind}-0.2.0.json`);
  const { spec, immutable, artifact } = JSON.parse(readFileSync(path, "utf8"));
  return writeCustomDefinition(tf, spec, { immutable, artifact });
}

export const buildCustomResourceBlock = (body = "", label = "it") =>
  `resource "takoform_anything" "${label}" {\n name = "${label}"\n ${body}\n}\n`;

export const buildImportBlock = (address, uid) => `import {\n to = ${address}\n id = "${uid}"\n}\n`;

/** Returns a `formsDir` for the test Host, in which the member `next` of an Anything refers to a Resource of `forms`. */
export function createReferenceFormsDirectory(forms: string[]) {
  const directory = createTempDirectory("forms");
  const spec = { type: "object", additionalProperties: {}, properties: { next: { "x-reference": forms } } };
  writeFileSync(join(directory, "anything.json"), buildCustomDefinition(spec));
  return directory;
}
