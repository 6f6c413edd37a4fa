// The build evaluates this module and inlines its exports, so it must export only plain data. The definition files
// are validated by tests, not at run time.
import { join } from "node:path";
import type { FormDefinition } from "../../schemas/form-definition";
import { readJsonFiles } from "./read-json-files";

export const builtinDefinitions = readJsonFiles<FormDefinition>(join(__dirname, "../../schemas/forms"));
