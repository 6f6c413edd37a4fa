// Builds what the package exports: the bindings for each library, and the client.
import { build, type Plugin } from "esbuild";
import { copyFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import type * as Generator from "../cdktf/generate";
import { LIBRARIES, type Library } from "../cdktf/libraries";
import { readFolder, replaceFolder, type File, type Files } from "../release/files";
import { inlineForms } from "./bundle";
import { declarations } from "./declarations";
import { GENERATOR_FOLDER, bundleGenerator } from "./generator";

const SOURCES = ".cache/bindings";
const CLIENT = "src/sdk/index.ts";
const ENTRY = "constructs/index.ts";

export async function buildExports(): Promise<void> {
  await bundleGenerator();
  for (const library of LIBRARIES) replaceFolder(join(SOURCES, library), await bindingSources(library));
  // The constructs are type-checked against it.
  copyFileSync(join(SOURCES, "cdktf/generated.ts"), "src/cdktf/generated.ts");
  const types = declarations([CLIENT, ...LIBRARIES.map((library) => join(SOURCES, library, ENTRY))]);

  for (const library of LIBRARIES) {
    const sources = join(SOURCES, library);
    replaceFolder(join("dist", library), {
      ...filesUnder(`${sources}/`, types),
      "index.d.ts": { content: 'export * from "./constructs";\n' },
      "index.js": await compile(join(sources, ENTRY), [sharedRuntime]),
      "runtime/index.js": await compile(join(sources, "runtime/index.ts")),
    });
  }
  replaceFolder("dist/client", {
    ...Object.fromEntries(Object.entries(types).filter(([path]) => !path.startsWith(SOURCES))),
    "index.d.ts": { content: 'export * from "./src/sdk";\n' },
    "index.js": await compile(CLIENT, [inlineForms]),
  });
}

async function bindingSources(library: Library): Promise<Files> {
  const { shippedBindings } = createRequire(__filename)(resolve(GENERATOR_FOLDER)) as typeof Generator;
  const files: Files = { "generated.ts": { content: (await shippedBindings(library, "./runtime")).source } };
  for (const folder of ["runtime", "constructs"])
    for (const [name, { content }] of Object.entries(readFolder(`src/cdktf/${folder}`)))
      files[`${folder}/${name}`] = { content: String(content).replaceAll('from "cdktf', `from "${library}`) };
  return files;
}

/** The user's own bindings import the same copy. */
const sharedRuntime: Plugin = {
  name: "shared-runtime",
  setup: (bundler) => bundler.onResolve({ filter: /^\.+\/runtime$/ }, () => ({ path: "./runtime", external: true })),
};

/** CommonJS only, which ES modules can import by name. Two formats would give two copies of each class. */
async function compile(entry: string, plugins: Plugin[] = []): Promise<File> {
  const { outputFiles } = await build({
    entryPoints: [entry],
    bundle: true,
    platform: "node",
    target: "node26",
    packages: "external",
    plugins,
    write: false,
    logLevel: "warning",
  });
  return { content: outputFiles.map(({ text }) => text).join("") };
}

function filesUnder(prefix: string, files: Files): Files {
  return Object.fromEntries(
    Object.entries(files).flatMap(([path, file]) =>
      path.startsWith(prefix) ? [[path.slice(prefix.length), file]] : [],
    ),
  );
}
