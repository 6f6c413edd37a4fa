export type {
  FormDefinition,
  InterfaceDescriptor,
  InterfaceInput,
  JsonSchema,
  JsonType,
} from "../../schemas/form-definition";
export { isBuiltin, loadCatalog, type FormCatalog, type FormType } from "./catalog";
export { findForbiddenMember } from "./data-only";
export { isDataStoreForm } from "./data-stores";
export { FormDefinitionError, type DefinitionViolation } from "./definition-error";
export { normalizeSpec, listReferences, isEquivalentSpec, applyDefaults, type Reference } from "./normalize";
export { validatePrivateInputs } from "./private-inputs";
export { resolveSchema } from "./schema";
export { builtinDefinitions } from "./builtin";
export { validateJson, validateSpec } from "./validate";
export type { Violation } from "./violation";
