// Bundles the cdktf and cdktn generators. As package dependencies, they would install both libraries for every user.
import { build } from "esbuild";
import { dependencies } from "../../package.json";
import { replaceDirectory } from "../release/files";
import { formatThirdPartyNotices } from "./notices";
import { createAliasPlugin, createStubPlugin } from "./plugins";

/** Must be two levels below the package root, like src/forms, so the path to the built-in definitions resolves. */
export const GENERATOR_DIRECTORY = "dist/generator";

/** Stubs the Terraform module parser, a large WebAssembly file that is never called to generate provider bindings. */
const stubHclParserPlugin = createStubPlugin("stub-hcl-parser", { "@cdktf/hcl2json/": "", "@cdktn/hcl2json/": "" });

/** The packages' index modules would import telemetry and the entire construct library. */
const schemaModulesPlugin = createAliasPlugin("schema-modules", {
  "@cdktf/commons": "@cdktf/commons/src/provider-schema",
  "@cdktn/commons": "@cdktn/commons/build/provider-schema",
  "@cdktf/provider-schema": "@cdktf/provider-schema/src/provider-schema",
  "@cdktn/provider-schema": "@cdktn/provider-schema/build/provider-schema",
});

export async function bundleGenerator(): Promise<void> {
  const { outputFiles, metafile } = await build({
    entryPoints: ["src/cdktf/generate.ts"],
    bundle: true,
    platform: "node",
    target: "node26",
    external: Object.keys(dependencies),
    plugins: [stubHclParserPlugin, schemaModulesPlugin],
    write: false,
    metafile: true,
    logLevel: "warning",
  });
  replaceDirectory(GENERATOR_DIRECTORY, {
    "index.js": { content: outputFiles.map(({ text }) => text).join("") },
    THIRD_PARTY_NOTICES: { content: formatThirdPartyNotices([metafile]) },
  });
}
