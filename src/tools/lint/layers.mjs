// The layers, and what each may import. A change flows one way:
// Terraform → src/plugin-protocol → provider → src/lifecycle → src/client → Host.

/** Modules without knowledge of a Host or of Terraform's protocol. */
const UTILITIES = ["src/json", "src/diagnostics", "src/hcl", "schemas"];
const HOST_ACCESS = [...UTILITIES, "src/http", "src/secrets", "src/forms", "src/client"];
const PROVIDER_BASE = [
  ...HOST_ACCESS,
  "src/artifact",
  "src/dependencies",
  "src/lifecycle",
  "src/plugin-protocol",
  "src/terraform-cli",
];
const PROVIDER_ARGUMENTS = ["provider/diagnostics", "provider/attribute-checks", "provider/configuration"];
const PROVIDER_MODEL = [...PROVIDER_BASE, ...PROVIDER_ARGUMENTS, "provider/resource-types", "provider/session"];

/**
 * Each key is a directory, or a file without its extension. A file belongs to the longest key that contains it, and
 * may import its own layer and those listed. A layer lists only layers above it, so the table has no cycle.
 */
export const LAYERS = {
  "package.json": [],
  "src/node-version": [],
  "src/json": [],
  "src/diagnostics": [],
  "src/hcl": ["src/json"],
  schemas: ["src/json"],
  "src/http": ["src/json", "src/diagnostics"],
  "src/secrets": ["src/json"],
  "src/terraform-cli": UTILITIES,
  "src/plugin-protocol": UTILITIES,
  "src/release": [...UTILITIES, "package.json"],
  "src/forms": [...UTILITIES, "src/terraform-cli"],
  "src/local-host": [...UTILITIES, "src/forms"],
  "src/client": [...UTILITIES, "src/http", "src/secrets", "src/forms"],
  "src/artifact": HOST_ACCESS,
  "src/dependencies": HOST_ACCESS,
  "src/lifecycle": [...HOST_ACCESS, "src/terraform-cli"],
  "src/sdk": [...HOST_ACCESS, "src/dependencies", "src/lifecycle"],

  "provider/diagnostics": PROVIDER_BASE,
  "provider/launcher": ["src/diagnostics", "src/forms", "src/node-version", "provider/diagnostics"],
  "provider/attribute-checks": [...PROVIDER_BASE, "provider/diagnostics"],
  "provider/load-forms": [...PROVIDER_BASE, "provider/diagnostics"],
  "provider/configuration": [...PROVIDER_BASE, "provider/diagnostics", "provider/attribute-checks"],
  "provider/resource-types": [...PROVIDER_BASE, "provider/diagnostics", "provider/attribute-checks"],
  "provider/session": [...PROVIDER_BASE, ...PROVIDER_ARGUMENTS, "provider/launcher"],
  "provider/resource": PROVIDER_MODEL,
  "provider/data-sources": PROVIDER_MODEL,
  "provider/provider": [...PROVIDER_MODEL, "provider/resource", "provider/data-sources"],
  "provider/main": [...PROVIDER_MODEL, "provider/launcher", "provider/load-forms", "provider/provider"],
  "provider/index": [...PROVIDER_ARGUMENTS, "provider/load-forms", "provider/resource-types", "provider/provider"],

  "src/cdktf": [...UTILITIES, "package.json", "src/forms", "src/plugin-protocol", "src/release", "provider/index"],
  "src/cli": [
    ...PROVIDER_BASE,
    "package.json",
    "src/cdktf",
    "src/local-host",
    "src/node-version",
    "src/release",
    "provider/index",
  ],
  "src/tools": [
    ...UTILITIES,
    "package.json",
    "src/cdktf",
    "src/cli",
    "src/client",
    "src/forms",
    "src/local-host",
    "src/plugin-protocol",
    "src/release",
    "src/terraform-cli",
    "provider/index",
  ],
};
