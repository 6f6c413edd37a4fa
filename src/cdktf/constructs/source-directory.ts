import { App, TerraformStack, Token } from "cdktf";
import type { Construct } from "constructs";
import { join, relative, sep } from "node:path";
import type { WorkerBundleSource } from "../generated";
import { literal } from "../runtime";

/** A path relative to the current directory, or a `source` object with `directory` and its other settings. */
export type Folder = string | Omit<WorkerBundleSource, "entrypoint">;

export function getStackDirectory(scope: Construct): string {
  return join(App.of(scope).outdir, "stacks", TerraformStack.of(scope).node.id);
}

/**
 * Converts `source` to a `source` argument. `directory` becomes relative to the stack directory, where Terraform runs,
 * so that the synthesized stack is identical in every checkout.
 */
export function toSourceArgument(scope: Construct, source: Folder): WorkerBundleSource {
  const { directory, ...sourceOptions } = typeof source === "string" ? { directory: source } : source;
  if (Token.isUnresolved(directory)) return { ...sourceOptions, directory };
  return { ...sourceOptions, directory: literal(relative(getStackDirectory(scope), directory).replaceAll(sep, "/")) };
}
