// Hints for common configuration mistakes, mainly those of users who migrate from the Go provider.
import type { Violation } from "../../src/forms/violation";
import { isJsonObject, getValueAtPointer, type JsonObject } from "../../src/json";
import { throwDiagnostic } from ".";

/** Returns a hint to append to the message of a violation in `spec`, or "" if no hint applies. */
export function getViolationMigrationHint(
  spec: JsonObject,
  { pointer, expectedTypes = [] }: Omit<Violation, "message">,
): string {
  const expectsCollection = expectedTypes.some((type) => type === "object" || type === "array");
  const value = getValueAtPointer(spec, pointer);
  const parent = getValueAtPointer(spec, pointer.replace(/\/[^/]*$/, ""));
  if (typeof value === "string" && /^\s*[[{]/.test(value) && expectsCollection)
    return " The value is JSON text. Remove jsonencode(), or wrap the text in jsondecode().";
  if (isJsonObject(parent) && ("resource_uid" in parent || "target_name" in parent))
    return " In a spec, a reference is { resourceUid = x.uid }. In a typed resource, it is x.uid.";
  return "";
}

export function getPrivateInputsMigrationHint(privateInputs: object | undefined): string {
  const usesLegacyEnvVar = privateInputs === undefined && process.env.TAKOFORM_V2_PRIVATE_INPUTS_JSON;
  return usesLegacyEnvVar ? " This provider does not read TAKOFORM_V2_PRIVATE_INPUTS_JSON. Set private_inputs_wo." : "";
}

export function throwForeignStateError(typeName: string): never {
  return throwDiagnostic("state_from_other_provider", { typeName });
}
