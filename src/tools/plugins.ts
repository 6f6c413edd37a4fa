// Factories for esbuild plugins. Each plugin fails the build if one of its entries matches nothing, because a library
// update or a moved file would otherwise disable that entry without any error.
import type { Plugin, PluginBuild } from "esbuild";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";

/**
 * Returns a filter for absolute paths with either separator. `path` uses "/" and matches whole segments at the end of
 * a path. If it ends with "/", it matches every file under that directory.
 */
export function createPathFilter(path: string): RegExp {
  const pattern = ["", ...path.split("/")].map(escapePattern).join("[/\\\\]");
  return new RegExp(path.endsWith("/") ? pattern : `${pattern}$`);
}

/** Replaces the contents of files. Each key of `contentsByPath` is a path for `createPathFilter`. */
export function createStubPlugin(name: string, contentsByPath: Record<string, string>): Plugin {
  return createCheckedPlugin(name, contentsByPath, (bundler, path, contents, markMatched) =>
    bundler.onLoad({ filter: createPathFilter(path) }, () => {
      markMatched();
      return { contents };
    }),
  );
}

/** Excludes imports from the bundle. Each key is an import specifier, and its value is the specifier to emit. */
export function createExternalPlugin(name: string, targetBySpecifier: Record<string, string>): Plugin {
  return createCheckedPlugin(name, targetBySpecifier, (bundler, specifier, path, markMatched) =>
    bundler.onResolve({ filter: createSpecifierFilter(specifier) }, () => {
      markMatched();
      return { path, external: true };
    }),
  );
}

/** Bundles another module for an import. Each key is an import specifier, and its value is the specifier to bundle. */
export function createAliasPlugin(name: string, targetBySpecifier: Record<string, string>): Plugin {
  return createCheckedPlugin(name, targetBySpecifier, (bundler, specifier, target, markMatched) =>
    bundler.onResolve({ filter: createSpecifierFilter(specifier) }, ({ kind, resolveDir }) => {
      markMatched();
      return bundler.resolve(target, { kind, resolveDir });
    }),
  );
}

/** Replaces global identifiers with constant expressions, like esbuild's `define` option. */
export function createDefinePlugin(name: string, expressionByIdentifier: Record<string, string>): Plugin {
  return createCheckedPlugin(name, expressionByIdentifier, (bundler, identifier, expression, markMatched) => {
    const options = bundler.initialOptions;
    options.define = { ...options.define, [identifier]: expression };
    options.metafile = true;
    bundler.onEnd(({ metafile }) => {
      const paths = Object.keys(metafile?.inputs ?? {}).map((path) => resolve(options.absWorkingDir ?? "", path));
      if (paths.some((path) => readFileSync(path, "utf8").includes(identifier))) markMatched();
    });
  });
}

function createCheckedPlugin(
  name: string,
  entries: Record<string, string>,
  registerEntry: (bundler: PluginBuild, key: string, value: string, markMatched: () => void) => void,
): Plugin {
  return {
    name,
    setup(bundler) {
      const unmatchedKeys = new Set(Object.keys(entries));
      for (const [key, value] of Object.entries(entries))
        registerEntry(bundler, key, value, () => unmatchedKeys.delete(key));
      // A build that has already failed may have stopped before it reached a match.
      bundler.onEnd(({ errors }) => ({
        errors:
          errors.length > 0
            ? []
            : [...unmatchedKeys].map((key) => ({ text: `The entry "${key}" of the plugin ${name} matched nothing.` })),
      }));
    },
  };
}

function createSpecifierFilter(specifier: string): RegExp {
  return new RegExp(`^${escapePattern(specifier)}$`);
}

/** esbuild runs filters with Go's engine, which rejects the `\uXXXX` escapes that `RegExp.escape` can produce. */
function escapePattern(text: string): string {
  return text.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&");
}
