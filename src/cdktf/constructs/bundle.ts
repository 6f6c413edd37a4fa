// Bundles a Worker's source code and detects its exported handlers by static analysis. The code is never executed.
import type * as Acorn from "acorn";
import type * as Esbuild from "esbuild";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join, relative, resolve } from "node:path";

export const HANDLERS = ["fetch", "scheduled", "queue"] as const;
export type Handler = (typeof HANDLERS)[number];

export const MAIN_MODULE = "index.js";

/** Loads a library on first use, so that a stack without a Worker does not incur the load time. */
const loadLibrary = <T>(name: "acorn" | "esbuild"): T => createRequire(__filename)(name) as T;

/** File contents, keyed by file name. */
export type Bundle = Record<string, Uint8Array>;

export function bundleEntry(entry: string): Bundle {
  if (!existsSync(entry)) throw new Error(`The entry file ${resolve(entry)} does not exist.`);
  const entryDirectory = dirname(resolve(entry));
  try {
    const { outputFiles } = loadLibrary<typeof Esbuild>("esbuild").buildSync({
      entryPoints: [{ in: resolve(entry), out: basename(MAIN_MODULE, ".js") }],
      absWorkingDir: entryDirectory,
      outdir: "bundle",
      write: false,
      bundle: true,
      format: "esm",
      target: "es2022",
      platform: "browser",
      conditions: ["worker"],
      loader: { ".wasm": "copy", ".html": "text", ".sql": "text" },
      // Unminified output contains source paths, which differ between checkouts.
      minify: true,
      keepNames: true,
      logLevel: "silent",
    });
    return Object.fromEntries(outputFiles.map(({ path, contents }) => [basename(path), contents]));
  } catch (error) {
    const errorLines = (error as Partial<Esbuild.BuildFailure>).errors?.map(({ text, location }) =>
      location
        ? `  ${relative(".", join(entryDirectory, location.file))}:${location.line}:${location.column + 1}: ${text}`
        : `  ${text}`,
    );
    throw errorLines ? new Error(`Cannot bundle ${entry}:\n${errorLines.join("\n")}`) : error;
  }
}

/** Lists the default export's handlers. Returns undefined if it is not an object literal with statically known keys. */
export function detectHandlers(bundle: Bundle): Handler[] | undefined {
  const text = new TextDecoder().decode(bundle[MAIN_MODULE]);
  const { body } = loadLibrary<typeof Acorn>("acorn").parse(text, { ecmaVersion: "latest", sourceType: "module" });
  const variables = body.flatMap((node) => (node.type === "VariableDeclaration" ? node.declarations : []));
  const getNodeName = (node: Acorn.AnyNode): unknown =>
    node.type === "Identifier" ? node.name : node.type === "Literal" && node.value;

  const listObjectKeys = (node: Acorn.AnyNode | null | undefined): unknown[] => {
    if (node?.type === "Identifier")
      return listObjectKeys(variables.find(({ id }) => getNodeName(id) === node.name)?.init);
    if (node?.type !== "ObjectExpression") return [false];
    return node.properties.flatMap((property) =>
      property.type === "SpreadElement"
        ? listObjectKeys(property.argument)
        : !property.computed && getNodeName(property.key),
    );
  };
  const exportSpecifiers = body.flatMap((node) => (node.type === "ExportNamedDeclaration" ? node.specifiers : []));
  const defaultExport = exportSpecifiers.find((specifier) => getNodeName(specifier.exported) === "default");
  const keys = defaultExport ? listObjectKeys(defaultExport.local) : [];
  return keys.includes(false) ? undefined : HANDLERS.filter((handler) => keys.includes(handler));
}
