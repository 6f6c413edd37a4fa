// Runtime support code for the generated bindings. It imports cdktf, and the build makes a copy that imports cdktn.
export { ProviderBase, ResourceBase } from "./base-classes";
export { EphemeralVariable } from "./ephemeral-variable";
export { literal, withKeysKept } from "./literal";
export { anyAt, booleanAt, numberAt, stringAt, stringListAt, withMembers } from "./nested-values";
export { keepMissing } from "./secrets";
export type { Choice, Members, Name, Shape, Uid } from "./types";
