import { build, type BuildOptions } from "esbuild";
import { createHash } from "node:crypto";
import { copyFile, readFile, writeFile } from "node:fs/promises";
import { builtinDefinitions } from "../forms/builtin";
import { builtinInterfaces } from "../forms/builtin-interfaces";
import { formatThirdPartyNotices } from "./notices";
import { createDefinePlugin, createExternalPlugin, createStubPlugin } from "./plugins";

const inlinedDefinitions = JSON.stringify(builtinDefinitions.map(({ examples, ...definition }) => definition));

/** Inlines the built-in Form and Interface definitions into a bundle, so that no definition file is read at startup. */
export const inlineFormsPlugin = createStubPlugin("inline-forms", {
  "src/forms/builtin.ts": `export const builtinDefinitions = JSON.parse(${JSON.stringify(inlinedDefinitions)});`,
  "src/forms/builtin-interfaces.ts": `export const builtinInterfaces = ${JSON.stringify(builtinInterfaces)};`,
});

/**
 * undici's entry point also loads fetch, WebSocket, caches and mocks, which would double the provider's startup work.
 * This replaces it with the three exports that the provider imports. The acceptance tests run this bundle, which
 * verifies these internal paths.
 */
const slimUndiciPlugin = createStubPlugin("slim-undici", {
  "node_modules/undici/index.js": `
    const { prototype } = require("./lib/dispatcher/dispatcher");
    prototype.request = require("./lib/api/api-request");
    prototype.connect = require("./lib/api/api-connect");
    exports.Agent = require("./lib/dispatcher/agent");
    exports.ProxyAgent = require("./lib/dispatcher/proxy-agent");
    exports.errors = require("./lib/core/errors");`,
  // These modules are needed only for FormData and Blob request bodies.
  "node_modules/undici/lib/web/": "",
});

/**
 * gRPC's entry point also loads its client and load balancers, and its debugging services import a `.proto` parser
 * that evaluates strings as code. This replaces it with the server exports only.
 */
const slimGrpcPlugin = createStubPlugin("slim-grpc", {
  "@grpc/grpc-js/build/src/index.js": `
    exports.Server = require("./server").Server;
    exports.ServerCredentials = require("./server-credentials").ServerCredentials;`,
  "@grpc/grpc-js/build/src/make-client.js": "",
  "@grpc/proto-loader/": "",
});

const libraryConstantsPlugin = createDefinePlugin("library-constants", {
  // Only unused parts of gRPC read `__dirname`, and Bun would embed the build directory in the executable.
  __dirname: '"/nowhere"',
  // As in Node's build of undici, this removes an experimental parser that an environment variable could enable.
  esbuildDetection: "1",
});

/** Large, rarely used libraries. Each is bundled into a separate file, which is read only when it is needed. */
const SPLIT_CHUNKS = [
  { specifier: "./aws-sdk", entry: "src/artifact/stores/aws-sdk.ts", file: "aws-sdk.cjs" },
  { specifier: "mime-types", entry: "mime-types", file: "mime-types.cjs" },
];

const splitChunksPlugin = createExternalPlugin(
  "split-chunks",
  Object.fromEntries(SPLIT_CHUNKS.map(({ specifier, file }) => [specifier, `./${file}`])),
);

/** The target for launcher scripts, so that an old Node.js can parse them and report that it is unsupported. */
const LAUNCHER_TARGET = "node12";

const commonOptions: BuildOptions = {
  bundle: true,
  platform: "node",
  target: "node26",
  // Prefer ES modules, which support tree shaking.
  mainFields: ["module", "main"],
  // system-ca loads these native addons on macOS and Windows. Bundling them would make the provider platform-specific.
  external: ["@mongodb-js/macos-export-certificate-and-key", "win-export-certificate-and-key"],
  logLevel: "warning",
};

/** Builds dist/provider, the directory that is installed. It is self-contained, and the build is reproducible. */
export async function bundleProvider(): Promise<void> {
  const outfile = "dist/provider/lib/provider.cjs";
  const minifiedOptions = { ...commonOptions, metafile: true, minify: true, legalComments: "none" } as const;
  const bundles = await Promise.all([
    build({
      ...minifiedOptions,
      entryPoints: ["provider/main.ts"],
      outfile,
      plugins: [inlineFormsPlugin, slimUndiciPlugin, slimGrpcPlugin, libraryConstantsPlugin, splitChunksPlugin],
    }),
    ...SPLIT_CHUNKS.map(({ entry, file }) =>
      build({ ...minifiedOptions, entryPoints: [entry], outfile: `dist/provider/lib/${file}` }),
    ),
  ]);
  const digest = createHash("sha256")
    .update(await readFile(outfile))
    .digest("hex")
    .slice(0, 32);
  const digestPlugin = createDefinePlugin("bundle-digest", { BUNDLE_DIGEST: JSON.stringify(digest) });
  await build({
    ...commonOptions,
    entryPoints: ["provider/launcher/native-entry.ts"],
    outfile: "dist/native.cjs",
    external: ["./provider/lib/provider.cjs"],
    plugins: [digestPlugin],
  });
  await build({
    ...commonOptions,
    entryPoints: ["provider/launcher/node-entry.ts"],
    outfile: "dist/provider/lib/launch.cjs",
    target: LAUNCHER_TARGET,
    plugins: [digestPlugin],
  });
  await copyFile("provider/launcher/terraform-provider-takoform", "dist/provider/terraform-provider-takoform");
  await copyFile("LICENSE", "dist/provider/LICENSE");
  await writeFile(
    "dist/provider/THIRD_PARTY_NOTICES",
    formatThirdPartyNotices(bundles.map(({ metafile }) => metafile)),
  );
}

export async function bundleCli(): Promise<void> {
  await build({
    ...commonOptions,
    entryPoints: ["src/cli/main.ts"],
    outfile: "dist/commands.js",
    packages: "external",
    plugins: [inlineFormsPlugin],
  });
  await build({
    ...commonOptions,
    entryPoints: ["src/cli/launcher.ts"],
    outfile: "dist/cli.js",
    external: ["./commands.js"],
    target: LAUNCHER_TARGET,
  });
}
