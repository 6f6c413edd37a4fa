import dataStoreUrlPrefixes from "../../schemas/data-store-forms.json";
import type { FormDefinition } from "../../schemas/form-definition";

/**
 * Whether deleting a Resource of `formUrl` erases data. If `definition` is missing or has no `erasesData`, the URL
 * decides, so that every version of a known data store is protected.
 */
export function isDataStoreForm(formUrl: string, definition: FormDefinition | undefined): boolean {
  return definition?.deletion?.erasesData ?? dataStoreUrlPrefixes.some((prefix) => formUrl.startsWith(prefix));
}
