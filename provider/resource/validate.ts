// Configuration checks that make no request to the Host.
import type { Violation } from "../../src/forms/violation";
import { DiagnosticError, UNKNOWN, type Call, type Diagnostic } from "../../src/plugin-protocol";
import { validatePrivateInputs } from "../../src/forms/private-inputs";
import { validateSpec } from "../../src/forms/validate";
import {
  formatPointer,
  isJsonNumber,
  isJsonObject,
  hasPointerOverlap,
  stringifyJson,
  getValueAtPointer,
  type Json,
} from "../../src/json";
import { createDiagnostic, throwDiagnostic } from "../diagnostics";
import { getPrivateInputsMigrationHint, getViolationMigrationHint } from "../diagnostics/migration-hints";
import { validateNaming, type CommonConfig } from "../resource-types/attributes";
import type { ResourceType } from "../resource-types/resource-type";
import type { ResourceContext } from "./context";
import { readDesiredState, shouldRotatePrivateInputs, type DesiredState } from "./state/desired-state";
import type { PriorState } from "./state/prior-state";
import { validateSourceConfig } from "./source";

/** Lower than the client's nesting limit for responses, so that the spec still fits inside a response envelope. */
const MAX_SPEC_DEPTH = 128;

export function validateResourceConfig(context: ResourceContext, rawConfig: CommonConfig, call: Call): void {
  const { type, session } = context;
  validateNaming(rawConfig, call);
  const config = validateSourceConfig(context, rawConfig);
  // If `form_version` is unset, the version in state applies, and validation has no access to state. So accept a spec
  // that is valid for any version.
  const versions =
    type.getFormUrl(config) === null ? type.forms?.map(({ version }) => ({ form_version: version })) : undefined;
  const validators = (versions ?? [{}]).map((version) => () => listSpecViolations(context, { ...config, ...version }));
  // A destroy reports no errors: it sends no spec, and the definition may have been edited or removed since the apply.
  if (validators.some((listViolations) => listViolations().length === 0) || session.isDestroying) return;
  for (const violation of validators[0]?.() ?? []) call.error(violation);
}

function listSpecViolations(context: ResourceContext, config: CommonConfig): Diagnostic[] {
  try {
    const desired = readDesiredState(context, config);
    const unserializableValue = findUnserializableValue(desired.spec.json, []);
    if (unserializableValue) return [createInvalidValueError(desired, unserializableValue)];
    return listDefinitionViolations(context, desired, "update");
  } catch (error) {
    if (error instanceof DiagnosticError) return [error.diagnostic];
    throw error;
  }
}

/** If `action` is "update", the configuration may omit private inputs that a create requires. */
export function listDefinitionViolations(
  { type }: ResourceContext,
  desired: DesiredState,
  action: "create" | "update",
): Diagnostic[] {
  const { definition, spec, privateInputs } = desired;
  if (!definition)
    return type.forms && desired.form !== UNKNOWN ? [createUndefinedVersionError(type, desired.form)] : [];
  const formSuffix = ` (${definition.kind} ${definition.version})`;
  const violations = validateSpec(definition, spec.json, spec.unknownPointers).map(
    ({ message, duplicatePointer, ...violation }) => {
      const duplicateSuffix =
        duplicatePointer === undefined
          ? ""
          : `, but is the same as ${desired.mapping.locatePointer(duplicatePointer).text}`;
      return createInvalidValueError(desired, { ...violation, message: message + duplicateSuffix + formSuffix });
    },
  );
  const namesPointer = definition.privateInputs?.listedAt;
  if (
    privateInputs === UNKNOWN ||
    (namesPointer && spec.unknownPointers.some((pointer) => hasPointerOverlap(pointer, namesPointer)))
  )
    return violations;
  return violations.concat(
    validatePrivateInputs(definition, spec.json, privateInputs, action).map((message) =>
      createDiagnostic(
        "invalid_private_inputs",
        { reason: message, hint: getPrivateInputsMigrationHint(privateInputs) },
        ["private_inputs_wo"],
      ),
    ),
  );
}

/** The Host rejects a spec that lists a new private input name unless the same update sends the values. */
export function assertNewPrivateInputsSent(desired: DesiredState, prior: PriorState): void {
  const namesPointer = prior.definition?.privateInputs?.listedAt;
  if (namesPointer === undefined || shouldRotatePrivateInputs(desired, prior)) return;
  const [plannedNames = [], priorNames = []] = [desired.spec.json, prior.spec].map((spec) =>
    [getValueAtPointer(spec, namesPointer)].flat(),
  );
  const addedNames = plannedNames.filter((name) => typeof name === "string" && !priorNames.includes(name));
  if (addedNames.length === 0) return;
  const { text } = desired.mapping.locatePointer(namesPointer);
  throwDiagnostic("private_inputs_not_sent", { attribute: text, names: stringifyJson(addedNames) }, [
    "private_inputs_wo_version",
  ]);
}

function createUndefinedVersionError(type: ResourceType, form: string): Diagnostic {
  const versions = (type.forms ?? []).map(({ version }) => version).sort();
  return createDiagnostic("undefined_form_version", { typeName: type.name, form, versions: versions.join(", ") }, [
    "form_version",
  ]);
}

function createInvalidValueError({ mapping, spec }: DesiredState, violation: Violation): Diagnostic {
  const { pointer, message } = violation;
  const { text, path } = mapping.locatePointer(pointer);
  const hint = getViolationMigrationHint(spec.json, violation);
  return createDiagnostic("invalid_spec_value", { attribute: text, reason: message, hint }, path);
}

function findUnserializableValue(json: Json, path: (string | number)[]): Violation | undefined {
  if (path.length > MAX_SPEC_DEPTH) {
    return {
      pointer: formatPointer(path.slice(0, 1)),
      message: `is nested deeper than the limit of ${MAX_SPEC_DEPTH} levels`,
    };
  }
  if (isJsonNumber(json)) {
    const isInRange = Number.isFinite(Number(json)) && (json === 0 || Number(json) !== 0);
    return isInRange
      ? undefined
      : {
          pointer: formatPointer(path),
          message: "is outside the range of numbers that a double can represent. Make it a string",
        };
  }
  if (!Array.isArray(json) && !isJsonObject(json)) return undefined;
  for (const [key, item] of Object.entries(json)) {
    path.push(key);
    const nestedResult = findUnserializableValue(item, path);
    path.pop();
    if (nestedResult) return nestedResult;
  }
  return undefined;
}
