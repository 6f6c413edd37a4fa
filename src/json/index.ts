export * from "./parse";
export * from "./pointer";
export * from "./stringify";
export * from "./value";
