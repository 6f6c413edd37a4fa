import { setFlagsFromString } from "node:v8";

/**
 * Disables V8's background optimization of WebAssembly, which undici uses to parse HTTP. The optimization takes longer
 * than a small plan, has no measurable benefit in a large one, and prevents Node from exiting until it finishes.
 */
export function disableWasmTierUp(): void {
  // The native build runs on Bun, which does not use V8.
  if (process.versions.bun) return;
  setFlagsFromString("--no-wasm-dynamic-tiering --no-wasm-tier-up");
  // Restore the flags before the code cache is written: V8 rejects a cache that was created under different flags.
  process.prependListener("exit", () => setFlagsFromString("--wasm-dynamic-tiering --wasm-tier-up"));
}
