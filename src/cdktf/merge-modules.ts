// Merges the generated modules into one. A single module needs no relative imports, whose syntax differs between
// CommonJS and ES module projects, and every class can be imported by name. The generators keep names unique across
// a provider.
import type { FormCatalog } from "../forms";
import { Declarations } from "./declarations";
import type { Library } from "./libraries";
import { addTypes } from "./add-types";
import { applyPatches, type TextPatch } from "./patch-text";

interface MergeOptions {
  library: Library;
  /** The provider's source address. */
  address: string;
  /** The module specifier of the runtime support code. */
  runtime: string;
  /** The module specifier to re-export the constructs from. Undefined if the constructs import the merged module. */
  constructs?: string | undefined;
  catalog: FormCatalog;
  /** The contents of the custom Form definition files, keyed by file name. */
  formFiles: Record<string, string>;
}

/** Matches an import or a re-export. The import list of a large type spans several lines. */
const IMPORT_STATEMENT = /^(?:import|export \*) (?:.|(?<=, )\n)*?from '[^']+';?$\n?/gm;
/** Matches generated comment lines that link to a registry page. No such page exists for `terraform.local`. */
const LOCAL_REGISTRY_LINK = /^(?:\/\/ | *\* .*\{@link )https:\/\/terraform\.local\/.*\n/gm;

/** Creates nested attribute objects on first access, because each captures a stack trace and most are never used. */
const LAZY_MEMBER_PATCHES: TextPatch[] = [
  [
    /^ {2}private (_\w+) = (new ([\w.]+).*);$/gm,
    (_, name, expression, type) =>
      `  private ${name}Cache?: ${type};\n  private get ${name}() { return (this.${name}Cache ??= ${expression}); }`,
  ],
  [/^ {4}this\._\w+\.internalValue = (config\.\w+);$/gm, (line, value) => `    if (${value} !== undefined)${line}`],
  [/\(this\.(_\w+)\.internalValue\)/g, (_, name) => `(this.${name}Cache?.internalValue)`],
];

export function mergeModules(
  modules: string[],
  { library, address, runtime, constructs, catalog, formFiles }: MergeOptions,
): string {
  const buildSecretMapPatch = (attribute: string): TextPatch => [
    `hashMapper(${library}.stringToTerraform)(this._${attribute})`,
    `hashMapper(takoform.keepMissing)(this._${attribute})`,
  ];
  const body = applyPatches(modules.join("\n"), [
    [IMPORT_STATEMENT, ""],
    ...(address.startsWith("terraform.local/") ? [[LOCAL_REGISTRY_LINK, ""] satisfies TextPatch] : []),
    // The generators treat a dynamic attribute as a map, which would serialize a free-form list as an object.
    [`${library}.hashMapper(${library}.anyToTerraform)`, `${library}.anyToTerraform`],
    buildSecretMapPatch("privateInputsWo"),
    buildSecretMapPatch("headers"),
    [/(?<=^ {6}headers: )(.*\(this\._headers\)),$/gm, (_, value) => `takoform.withKeysKept(${value}),`],
    // Treat null as omitted for a nullable object attribute.
    [/(?<=set internalValue\(.*\n {4}if \(value) === undefined/g, " === undefined || value === null"],
    [`extends ${library}.TerraformResource {`, "extends takoform.ResourceBase {"],
    [
      `\nexport class TakoformProvider extends ${library}.TerraformProvider {`,
      `\nexport class TakoformProvider extends takoform.ProviderBase {\n  protected readonly formFiles: { [name: string]: string } = ${JSON.stringify(formFiles)};`,
    ],
  ]);

  const declarations = new Declarations(body);
  addTypes(declarations, catalog, library);
  // Skip a name that is already the class name of a custom Form.
  const reexportedNames = ["Worker", "secret"].filter((name) => !declarations.getText(name));

  return `// Generated from the Takoform provider's schema. Do not edit.
/* eslint-disable */
// @ts-nocheck: generated code does not satisfy every compiler option, such as noImplicitOverride.
import { Construct } from "constructs";
import * as ${library} from "${library}";
import * as takoform from "${runtime}";
export { EphemeralVariable, anyAt, booleanAt, literal, numberAt, stringAt, stringListAt } from "${runtime}";
${declarations.getText("Uid") ? "" : `export type { Uid } from "${runtime}";`}
${constructs ? `export { ${reexportedNames.join(", ")} } from "${constructs}";` : ""}
${applyPatches(declarations.toString(), LAZY_MEMBER_PATCHES)}`;
}
