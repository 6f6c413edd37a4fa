// Entry point of `./cdktf` and `./cdktn`: exports the generated classes and the constructs that are built on them.
export * from "../generated";
export { secret, type Secret } from "./bindings";
export type { Handler } from "./bundle";
export type { Folder } from "./source-directory";
export type { Assets, Code, Release, ReleaseProps } from "./release";
export { Worker, type Binding, type Consumption, type WorkerProps } from "./worker";
