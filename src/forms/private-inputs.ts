import type { FormDefinition, PrivateInputs } from "../../schemas/form-definition";
import { getValueAtPointer } from "../json/pointer";
import type { Json, JsonObject } from "../json/value";
import { applyDefaults } from "./normalize";
import { validateJson } from "./validate";

/**
 * Returns error messages as complete sentences that contain input names but never values. An update with `inputs`
 * undefined is valid, because it keeps the inputs that the Host already has.
 */
export function validatePrivateInputs(
  definition: FormDefinition,
  spec: JsonObject,
  inputs: Record<string, string> | undefined,
  action: "create" | "update",
): string[] {
  if (inputs === undefined && action === "update") return [];
  const { kind, version, privateInputs: inputRules } = definition;
  const providedInputs = inputs ?? {};
  if (inputRules === undefined) {
    return Object.keys(providedInputs).length === 0 ? [] : [`${kind} ${version} takes no private inputs.`];
  }
  return [
    ...validateInputNames(definition, inputRules, spec, Object.keys(providedInputs)),
    ...validateInputValues(inputRules, providedInputs),
  ];
}

export function listRequiredInputs(definition: FormDefinition, spec: JsonObject): string[] {
  const declaredNames = listDeclaredInputs(definition, spec).filter((entry) => typeof entry === "string");
  return [...new Set([...(definition.privateInputs?.required ?? []), ...declaredNames])];
}

function listDeclaredInputs(definition: FormDefinition, spec: JsonObject): Json[] {
  const { listedAt } = definition.privateInputs ?? {};
  const list = listedAt === undefined ? undefined : getValueAtPointer(applyDefaults(definition, spec), listedAt);
  return list === undefined ? [] : [list].flat();
}

function validateInputNames(
  definition: FormDefinition,
  inputRules: PrivateInputs,
  spec: JsonObject,
  providedNames: string[],
): string[] {
  const required = listRequiredInputs(definition, spec);
  const allowed = new Set([...required, ...(inputRules.optional ?? [])]);

  const missing = required.filter((name) => !providedNames.includes(name));
  // If the list at `listedAt` has an unknown entry, that entry could be any name, so no name is unexpected.
  const isKnown = listDeclaredInputs(definition, spec).every((entry) => typeof entry === "string");
  const unexpected = !isKnown ? [] : providedNames.filter((name) => !allowed.has(name));
  const remediation =
    inputRules.listedAt === undefined
      ? `the Form takes ${[...allowed].map(quoteName).join(", ")}`
      : `remove it, or list its name in the spec at ${inputRules.listedAt}`;
  return [
    ...missing.map((name) => `The private input ${quoteName(name)} is required.`),
    ...unexpected.map((name) => `The private input ${quoteName(name)} is not expected: ${remediation}.`),
  ];
}

function validateInputValues(
  { value = {}, maxTotalBytes = Infinity }: PrivateInputs,
  providedInputs: Record<string, string>,
): string[] {
  const errorMessages = Object.entries(providedInputs).flatMap(([name, text]) =>
    validateJson(value, text).map(({ message }) => `The private input ${quoteName(name)} ${message}.`),
  );
  if (Buffer.byteLength(Object.values(providedInputs).join("")) <= maxTotalBytes) return errorMessages;
  return [...errorMessages, `The private inputs must have a total size of at most ${maxTotalBytes} bytes of UTF-8.`];
}

function quoteName(name: string): string {
  return JSON.stringify(name);
}
