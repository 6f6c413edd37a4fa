import type { FormDefinition } from "../../../schemas/form-definition";
import { InvalidJsonError, parseJson } from "../../json/parse";
import { isPointerWithin } from "../../json/pointer";
import { isJsonObject, mapValues, type Json } from "../../json/value";
import { appendPointer, type Violation } from "../violation";
import { findSemanticViolations } from "./semantic-checks";
import { normalizeDialect } from "./normalize-dialect";
import { findStructureViolations } from "./structure-checks";

const MAX_NESTING = 64;

/** `definition` is set if the file passes the structure checks, even if it has semantic violations. */
export interface CheckedDefinition {
  definition?: FormDefinition;
  violations: Violation[];
}

export function checkDefinitionFile(content: Buffer): CheckedDefinition {
  try {
    return checkDefinition(parseJson(content, MAX_NESTING));
  } catch (cause) {
    if (!(cause instanceof InvalidJsonError)) throw cause;
    return { violations: [{ pointer: "", message: `must be valid JSON in UTF-8: ${cause.message}` }] };
  }
}

export function checkDefinition(sourceJson: Json): CheckedDefinition {
  const { json, toSourceViolation } = normalizeEmbeddedSchemas(sourceJson);
  const structureViolations = findStructureViolations(json);
  if (structureViolations.length > 0) return { violations: structureViolations.map(toSourceViolation) };
  const definition = json as unknown as FormDefinition;
  return { definition, violations: findSemanticViolations(definition).map(toSourceViolation) };
}

/** Normalizes the dialect of each embedded schema. `toSourceViolation` maps a pointer back into `sourceJson`. */
function normalizeEmbeddedSchemas(sourceJson: Json): {
  json: Json;
  toSourceViolation: (violation: Violation) => Violation;
} {
  const pointerMappings: [string, string][] = [];
  const visitValue = (json: Json, pointer: string): Json => {
    const isDocument = /^\/(spec|observed|output)$/.test(pointer);
    if (isDocument || /^\/(privateInputs\/value|rules\/\d+\/schema|interfaces\/\d+\/documentSchema)$/.test(pointer)) {
      const { schema, sourcePointers } = normalizeDialect(json, isDocument);
      for (const [name, sourcePointer] of sourcePointers)
        pointerMappings.push([`${pointer}/$defs/${name}`, pointer + sourcePointer]);
      return schema;
    }
    if (!/^(\/privateInputs|\/(rules|interfaces)(\/\d+)?)?$/.test(pointer)) return json;
    if (Array.isArray(json)) return json.map((item, index) => visitValue(item, `${pointer}/${index}`));
    return isJsonObject(json) ? mapValues(json, (item, key) => visitValue(item, appendPointer(pointer, key))) : json;
  };
  return {
    json: visitValue(sourceJson, ""),
    toSourceViolation({ pointer, message }) {
      const [from, to] = pointerMappings.find(([normalizedPointer]) => isPointerWithin(pointer, normalizedPointer)) ?? [
        "",
        "",
      ];
      return { pointer: to + pointer.slice(from.length), message };
    },
  };
}
