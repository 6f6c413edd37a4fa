// The provider's API for src/cli, src/cdktf and src/tools, which import no other file of this directory.
export { toDiagnostic } from "./diagnostics/from-error";
export { REMEDIATION_BY_CODE, getTransportRemediation } from "./diagnostics/remediation";
export { loadForms } from "./load-forms";
export { createProvider } from "./provider";
export { formatHclTraversal, genericType } from "./resource-types/generic-type";
export { toSnakeCase, type Field, type Layout, type ObjectLayout, type SchemaSource } from "./resource-types/layout";
export { createResourceTypeRegistry } from "./resource-types/registry";
export type { ResourceType } from "./resource-types/resource-type";
export { buildTypeLayout, buildTypedResourceType } from "./resource-types/typed-type";
