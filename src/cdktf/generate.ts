// Runs the cdktf or cdktn generator on the provider's schema, and merges its output into one TypeScript module.
import { TerraformProviderGenerator as CdktfGenerator } from "@cdktf/provider-generator/lib/get/generator/provider-generator";
import { TerraformProviderGenerator as CdktnGenerator } from "@cdktn/provider-generator/build/get/generator/provider-generator";
import { CodeMaker } from "codemaker";
import { mkdtempDisposable, readFile, readdir } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { version } from "../../package.json";
import { createProvider, loadForms } from "../../provider";
import { isBuiltin, loadCatalog, type FormCatalog } from "../forms";
import { SOURCE_ADDRESS } from "../release/address";
import { mergeModules } from "./merge-modules";
import type { Library } from "./libraries";
import { toProviderDocument } from "./schema-document";

const GENERATORS = { cdktf: CdktfGenerator, cdktn: CdktnGenerator };

export interface Bindings {
  source: string;
  /** The resource types that custom Form definitions add or extend. */
  customTypes: string[];
}

/** Generates bindings for the built-in Forms. `runtime` is the module specifier of the runtime support code. */
export async function generateBuiltinBindings(library: Library, runtime: string): Promise<Bindings> {
  return generateBindings(await loadCatalog(), library, SOURCE_ADDRESS, runtime);
}

/**
 * Generates bindings for the built-in and custom Forms. `entry` is the specifier of this package's module for
 * `library`. If `formsDirectory` is undefined, custom Forms are loaded from the provider's search paths.
 */
export async function generateCustomBindings(
  library: Library,
  entry: string,
  address: string,
  formsDirectory?: string,
): Promise<Bindings> {
  const catalog = await (formsDirectory ? loadCatalog(formsDirectory) : loadForms());
  return generateBindings(catalog, library, address, `${entry}/runtime`, entry);
}

async function generateBindings(
  catalog: FormCatalog,
  library: Library,
  address: string,
  runtime: string,
  constructs?: string,
): Promise<Bindings> {
  const customDefinitions = catalog.all.filter((definition) => !isBuiltin(definition));
  const formFiles: Record<string, string> = {};
  // Files are named by type and version, because two Terraform modules may use the same file name.
  for (const definition of customDefinitions)
    formFiles[`${definition.typeName}-${definition.version}.json`] = await readFile(
      catalog.getFilePath(definition),
      "utf8",
    );
  return {
    source: mergeModules(await generateModules(catalog, library, address), {
      library,
      address,
      runtime,
      constructs,
      catalog,
      formFiles,
    }),
    customTypes: [...new Set(customDefinitions.map(({ typeName }) => typeName))],
  };
}

async function generateModules(catalog: FormCatalog, library: Library, address: string): Promise<string[]> {
  const codeMaker = new CodeMaker();
  const schema = {
    provider_schemas: { [address]: toProviderDocument(createProvider(catalog)) },
    provider_versions: { [address]: version },
  };
  // The generators declare these parameters with private copies of the types, and read only the properties set here.
  const generator = new GENERATORS[library](codeMaker as never, schema as never);
  generator.generate({ name: "takoform", source: address, version } as never);

  await using tempDirectory = await mkdtempDisposable(join(tmpdir(), "takoform-bindings-"));
  await codeMaker.save(tempDirectory.path);
  const providerDirectory = join(tempDirectory.path, "providers", "takoform");
  // Skip the files directly in `providerDirectory`, which contain only re-exports.
  const modulePaths = (await readdir(providerDirectory, { recursive: true })).filter((path) =>
    /[/\\].*\.ts$/.test(path),
  );
  return await Promise.all(modulePaths.sort().map((path) => readFile(join(providerDirectory, path), "utf8")));
}
