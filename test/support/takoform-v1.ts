// Scenarios for what only Takoform v1 has. The Host has the Forms of forms-v1/, and responds like the real Host.
import { join } from "node:path";
import { scenario, type Fixture } from "./scenario";

export const FORMS_DIRECTORY = join(__dirname, "forms-v1");
export const getFormUrl = (kind) => `https://forms.test.example/${kind}/1.0.0`;

/** Builds a `takoform_resource.<label>` block. The provider has no definition of `kind`, unless the test loads them. */
export const buildGenericBlock = (kind, body = "", label = "it") =>
  `resource "takoform_resource" "${label}" {\n form = "${getFormUrl(kind)}"\n ${/name(_prefix)? =/.test(body) ? "" : `name = "${label}"`}\n ${body}\n}\n`;

export function scenarioOnTakoformV1(title: string, options, body: (fixture: Fixture) => Promise<void>) {
  const templates = { output: { url: "https://{/name}.test" }, observed: { exists: true } };
  const forms = { Topic: templates, Store: templates, Note: templates };
  scenario(title, { api: "takoform.com/v1", formsDir: FORMS_DIRECTORY, backends: {}, forms, ...options }, body);
}

/** Returns the method and the last path segment, if it is not a UID, of each mutation since the last call. */
export const takeMutationLines = ({ takeMutations }: Fixture) =>
  takeMutations().map(({ method, path }) => (path.endsWith("/billing") ? `${method} billing` : method));
