import { execFileSync } from "node:child_process";
import { dirname, join, resolve } from "node:path";
import { readDirectory, replaceDirectory, type Files } from "../release/files";

export const TSC_PATH = join(dirname(require.resolve("@typescript/native/package.json")), "bin/tsc");
const OUTPUT_DIRECTORY = ".cache/declarations";

/**
 * Returns the `.d.ts` files of `entries` and their imports, keyed by path relative to the repository root. It does not
 * check types: `npm run typecheck` does.
 */
export function emitDeclarations(entries: string[]): Files {
  const project = {
    extends: resolve("tsconfig.json"),
    compilerOptions: {
      noEmit: false,
      noCheck: true,
      declaration: true,
      emitDeclarationOnly: true,
      rootDir: resolve(),
      outDir: "out",
    },
    include: entries.map((entry) => resolve(entry)),
  };
  replaceDirectory(OUTPUT_DIRECTORY, { "tsconfig.json": { content: JSON.stringify(project) } });
  execFileSync(process.execPath, [TSC_PATH, "--project", OUTPUT_DIRECTORY], { stdio: "inherit" });
  return readDirectory(join(OUTPUT_DIRECTORY, "out"));
}
