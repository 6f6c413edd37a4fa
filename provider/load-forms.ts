import { FormDefinitionError, loadCatalog, type Cache, type FormCatalog } from "../src/forms/catalog";
import { findDefinitionDirectories } from "../src/forms/search-paths";
import { throwDiagnostic } from "./diagnostics";

/** Loads the built-in and custom Form definitions. Reports an invalid definition as a diagnostic. */
export async function loadForms(cache?: Cache): Promise<FormCatalog> {
  try {
    return await loadCatalog(findDefinitionDirectories(), cache);
  } catch (error) {
    if (error instanceof FormDefinitionError) throwDiagnostic("invalid_form_definition", { violations: error.message });
    throw error;
  }
}
