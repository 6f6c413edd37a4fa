export * from "./diagnostics";
export * from "./json-conversion";
export * from "./log";
export type * from "./provider";
export * from "./schema";
export * from "./values";
