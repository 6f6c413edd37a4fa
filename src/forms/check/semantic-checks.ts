// Semantic checks for a definition that has passed the structure checks.
import { runInNewContext } from "node:vm";
import type { FormDefinition, JsonSchema } from "../../../schemas/form-definition";
import { validateJson, validateSpec } from "../validate";
import { formatViolations, prefixViolations, createViolationIf, type Violation } from "../violation";
import { findExpansionViolations } from "./expansion";
import { findInterfaceViolations } from "./interfaces";
import { findKeywordViolations } from "./keywords";
import { findPointerViolations } from "./pointers";
import { listAllSchemas } from "./subschemas";

const TIMEOUT_SECONDS = 3;
const DOCUMENT_NAMES = ["spec", "observed", "output"] as const;

interface EmbeddedSchema {
  root: JsonSchema;
  pointer: string;
  isCondition: boolean;
}

export function findSemanticViolations(definition: FormDefinition): Violation[] {
  const schemas = listEmbeddedSchemas(definition);
  const schemaViolations = [
    ...DOCUMENT_NAMES.flatMap((documentName) =>
      createViolationIf(definition[documentName].type !== "object", `/${documentName}/type`, 'must be "object"'),
    ),
    ...schemas.flatMap(({ root, pointer, isCondition }) =>
      prefixViolations(pointer, [...findKeywordViolations(root), ...findExpansionViolations(root, isCondition)]),
    ),
  ];
  // The remaining checks evaluate the schemas, which is safe only if the schemas themselves are valid.
  if (schemaViolations.length > 0) return schemaViolations;
  return runCheckWithTimeout(() => [
    ...schemas.flatMap(({ root, pointer }) => prefixViolations(pointer, findDefaultViolations(root))),
    ...findPointerViolations(definition),
    ...findPrivateInputViolations(definition),
    ...findInterfaceViolations(definition),
    ...findExampleViolations(definition),
  ]);
}

function listEmbeddedSchemas(definition: FormDefinition): EmbeddedSchema[] {
  const { privateInputs, rules = [], interfaces = [] } = definition;
  const toEmbeddedSchemas = (pointer: string, root: JsonSchema | undefined, isCondition: boolean): EmbeddedSchema[] =>
    root ? [{ root, pointer, isCondition }] : [];
  return [
    ...DOCUMENT_NAMES.flatMap((documentName) => toEmbeddedSchemas(`/${documentName}`, definition[documentName], false)),
    ...toEmbeddedSchemas("/privateInputs/value", privateInputs?.value, true),
    ...rules.flatMap((rule, index) =>
      rule.rule === "schema" ? toEmbeddedSchemas(`/rules/${index}/schema`, rule.schema, true) : [],
    ),
    ...interfaces.flatMap(({ documentSchema }, index) =>
      toEmbeddedSchemas(`/interfaces/${index}/documentSchema`, documentSchema, false),
    ),
  ];
}

/** Runs `check` with a timeout. A pattern can backtrack for hours, and only `node:vm` can interrupt the match. */
function runCheckWithTimeout(check: () => Violation[]): Violation[] {
  try {
    return runInNewContext("check()", { check }, { timeout: TIMEOUT_SECONDS * 1000 }) as Violation[];
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw cause;
    const message = `takes more than ${TIMEOUT_SECONDS} seconds to check; look for a pattern with nested repetition`;
    return [{ pointer: "", message }];
  }
}

function findDefaultViolations(root: JsonSchema): Violation[] {
  return listAllSchemas(root).flatMap(({ schema, pointer }) =>
    schema.default === undefined || schema.default === null
      ? []
      : prefixViolations(`${pointer}/default`, validateJson({ allOf: [schema], $defs: root.$defs }, schema.default)),
  );
}

function findPrivateInputViolations({ privateInputs }: FormDefinition): Violation[] {
  if (privateInputs === undefined) return [];
  const { required = [], optional = [], listedAt } = privateInputs;
  const hasNoInputNames = required.length + optional.length === 0 && listedAt === undefined;
  return createViolationIf(
    hasNoInputNames,
    "/privateInputs",
    'must name its inputs in "required", "optional" or "listedAt"',
  );
}

function findExampleViolations(definition: FormDefinition): Violation[] {
  const { valid = [], invalid = [] } = definition.examples ?? {};
  return [
    ...valid.flatMap((spec, index) => prefixViolations(`/examples/valid/${index}`, validateSpec(definition, spec))),
    // An example's `message` is not compared, because the validity of a file must not depend on the provider's wording.
    ...invalid.flatMap(({ spec, pointer }, index) => {
      const violations = validateSpec(definition, spec);
      return createViolationIf(
        violations.length !== 1 || violations[0]?.pointer !== pointer,
        `/examples/invalid/${index}`,
        `must have exactly one violation, at ${JSON.stringify(pointer)}, but has ${violations.length > 0 ? formatViolations(violations) : "none"}`,
      );
    }),
  ];
}
