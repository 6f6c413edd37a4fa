// Checks the keywords of each schema node individually, without expanding `$ref`.
import type { JsonSchema } from "../../../schemas/form-definition";
import { getOwnProperty } from "../../json/value";
import { allowsType, getMemberSchema, getDefinitionName } from "../schema";
import { appendPointer, prefixViolations, createViolationIf, type Violation } from "../violation";
import { listAllSchemas } from "./subschemas";
import { ANNOTATIONS } from "./vocabulary";

export function findKeywordViolations(root: JsonSchema): Violation[] {
  return listAllSchemas(root).flatMap(({ schema, pointer }) =>
    prefixViolations(pointer, [
      ...createViolationIf(
        schema.$ref !== undefined && !getOwnProperty(root.$defs ?? {}, getDefinitionName(schema.$ref)),
        "/$ref",
        "does not resolve in this schema; add the target or correct the pointer",
      ),
      ...findReferenceSiblingViolations(schema),
      ...findPatternViolations("/pattern", schema.pattern),
      ...Object.keys(schema.patternProperties ?? {}).flatMap((pattern) =>
        findPatternViolations(appendPointer("/patternProperties", pattern), pattern),
      ),
      ...(schema.required ?? []).flatMap((name, index) =>
        createViolationIf(
          !schema.patternProperties && getMemberSchema(schema, name) === false,
          `/required/${index}`,
          "must be one of the properties",
        ),
      ),
      ...createViolationIf(
        !!schema["x-unordered"] && !allowsType(schema, "array"),
        "/x-unordered",
        "must be on an array",
      ),
      ...createViolationIf(
        !!schema["x-normalize"] && !allowsType(schema, "string"),
        "/x-normalize",
        "must be on a string",
      ),
      ...createViolationIf(!schema.if && !!(schema.then ?? schema.else), "/if", 'is required with "then" or "else"'),
    ]),
  );
}

/** `x-reference` expands to a complete schema, so a sibling constraint keyword would be ignored. */
function findReferenceSiblingViolations(schema: JsonSchema): Violation[] {
  const keyword = "x-reference";
  if (schema[keyword] === undefined) return [];
  return Object.keys(schema)
    .filter((siblingKeyword) => siblingKeyword !== keyword && !ANNOTATIONS.includes(siblingKeyword))
    .map((siblingKeyword) => ({
      pointer: appendPointer("", siblingKeyword),
      message: `cannot be combined with ${keyword}; remove or move it`,
    }));
}

function findPatternViolations(pointer: string, pattern = ""): Violation[] {
  try {
    new RegExp(pattern, "u");
    return [];
  } catch (cause) {
    return [
      {
        pointer,
        message: `must be valid in JavaScript's Unicode mode: ${(cause as Error).message.replace(/^.*: /s, "")}`,
      },
    ];
  }
}
