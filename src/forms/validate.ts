import type { FormDefinition, JsonSchema } from "../../schemas/form-definition";
import type { Json, JsonObject } from "../json/value";
import { Evaluation } from "./evaluation";
import { applyDefaults } from "./normalize";
import { findRuleViolations } from "./rules";
import { UnknownPointers } from "./unknown-pointers";
import { deduplicateViolations, type Violation } from "./violation";

export function validateJson(schema: JsonSchema, value: Json, unknownPointers?: readonly string[]): Violation[] {
  return deduplicateViolations(
    new Evaluation(schema, new UnknownPointers(unknownPointers)).check(schema, value, "").violations,
  );
}

/**
 * Returns every violation of the Form's schema and rules. `unknownPointers` lists the values that are unknown at plan
 * time. A violation that depends on one of those values is not reported.
 */
export function validateSpec(
  definition: FormDefinition,
  spec: JsonObject,
  unknownPointers?: readonly string[],
): Violation[] {
  const unknowns = new UnknownPointers(unknownPointers);
  const schemaViolations = new Evaluation(definition.spec, unknowns).check(definition.spec, spec, "").violations;

  // Omit a rule violation if schema validation already reported a violation at the same pointer.
  const invalidPointers = new Set(schemaViolations.map(({ pointer }) => pointer));
  const specWithDefaults = applyDefaults(definition, spec);
  const ruleViolations = (definition.rules ?? [])
    .flatMap((rule) => findRuleViolations(rule, specWithDefaults, unknowns))
    .filter(({ pointer }) => !invalidPointers.has(pointer));
  return deduplicateViolations([...schemaViolations, ...ruleViolations]);
}
