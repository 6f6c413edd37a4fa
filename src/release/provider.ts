// The portable and native builds of the provider. At run time, `__dirname` is dist/ (dist/commands.js).
import { cpSync, mkdirSync, mkdtempDisposableSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { version } from "../../package.json";
import { EXECUTABLE } from "./address";
import { BUN_VERSION, fetchBun, type Bun } from "./bun";
import { compileExecutable } from "./compile";
import { readDirectory, type Files } from "./files";
import { getPlatformName, assertPlatformSupported } from "./platforms";

const BUN_NOTICE = `This program includes Bun ${BUN_VERSION} (MIT), which links JavaScriptCore (LGPL-2) and other libraries.
Their licences and sources, and how to relink it: https://github.com/oven-sh/bun/blob/bun-v${BUN_VERSION}/LICENSE.md
The names of two environment variables are changed in this copy, so that it does not read them.
`;

/** Returns the portable build, which is identical on every platform and runs on the installed Node.js. */
export function readPortableProvider(): Files {
  // Set `executable` explicitly, because some package managers do not preserve file modes.
  const files = readDirectory(join(__dirname, "provider"));
  return Object.fromEntries(
    Object.entries(files).map(([path, { content }]) => [path, { content, executable: path === EXECUTABLE }]),
  );
}

/** Compiles the bundle to one executable for each of `platforms`. Yields them one at a time to limit memory use. */
export function* buildNativeProviders(platforms: string[], bytecode = false): Generator<[string, Files]> {
  const currentPlatform = getPlatformName();
  for (const platform of [currentPlatform, ...platforms]) assertPlatformSupported(platform, true);
  using disposableDirectory = mkdtempDisposableSync(join(tmpdir(), "takoform-native-"));
  const tempDirectory = disposableDirectory.path;
  const fetchPlatformBun = (platform: string): Bun => {
    mkdirSync(join(tempDirectory, platform));
    return fetchBun(platform, join(tempDirectory, platform));
  };
  // Bun embeds each source's path relative to its working directory, so copy the sources for a reproducible build.
  for (const source of ["native.cjs", "provider"])
    cpSync(join(__dirname, source), join(tempDirectory, source), { recursive: true });
  const compiler = fetchPlatformBun(currentPlatform);
  const licences = Object.entries(readPortableProvider()).filter(([path]) => /^[A-Z_]+$/.test(path));
  for (const platform of platforms) {
    const name = `${EXECUTABLE}_v${version}${platform.startsWith("windows") ? ".exe" : ""}`;
    const isCurrentPlatform = platform === currentPlatform;
    // Bun compiles to machine code only for the platform that it runs on.
    compileExecutable(compiler, {
      directory: tempDirectory,
      name,
      bun: isCurrentPlatform ? compiler : fetchPlatformBun(platform),
      aot: isCurrentPlatform && !bytecode,
    });
    const executable = { content: readFileSync(join(tempDirectory, name)), executable: true };
    yield [platform, { ...Object.fromEntries(licences), BUN_NOTICE: { content: BUN_NOTICE }, [name]: executable }];
  }
}
