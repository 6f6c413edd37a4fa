// Caches V8 bytecode. Each CLI command starts the provider three or four times, and compilation dominates startup.
import { readFileSync } from "node:fs";
import { Script } from "node:vm";
import type { Cache } from "../../src/forms/catalog";
import { openUserCache } from "./user-cache";

export interface ProviderBundle {
  /**
   * The bundle calls `onCall` with the name of each RPC handler that it runs. V8 caches only functions that have been
   * executed, so the cache is rewritten when a new handler runs.
   */
  start(cache: Cache, onCall: (name: string) => void): void;
}

export function runBundleWithCodeCache(bundlePath: string, bundleDigest: string): void {
  const cache = openUserCache(bundleDigest);
  const cacheKey = `${process.version}-${process.arch}.v8`;
  // A cache entry is one line of comma-separated handler names, followed by the bytecode.
  const cacheEntry = cache.read(cacheKey);
  const headerEnd = cacheEntry?.indexOf("\n") ?? 0;
  const script = new Script(`(function (module, require) {${readFileSync(bundlePath, "utf8")}\n})`, {
    filename: bundlePath,
    cachedData: cacheEntry?.subarray(headerEnd + 1),
  });
  const bundleModule = { exports: {} as ProviderBundle };
  (script.runInThisContext() as (...wrapperArguments: unknown[]) => void)(bundleModule, require);

  const cachedMethods =
    cacheEntry && !script.cachedDataRejected ? cacheEntry.toString("latin1", 0, headerEnd).split(",") : [];
  const calledMethods = new Set(cachedMethods);
  process.on("exit", () => {
    if (calledMethods.size > cachedMethods.length)
      cache.write(
        cacheKey,
        Buffer.concat([Buffer.from(`${[...calledMethods].join(",")}\n`), script.createCachedData()]),
      );
  });
  bundleModule.exports.start(cache, (methodName) => calledMethods.add(methodName));
}
