// Semantic checks for Interface descriptors, which the structure checks cannot express.
import type { FormDefinition, InterfaceDescriptor, InterfaceInput, JsonSchema } from "../../../schemas/form-definition";
import { getOwnProperty, type Json } from "../../json/value";
import { findForbiddenMember, isForbiddenName } from "../data-only";
import { allowsType, getDefinitionName } from "../schema";
import { validateJson } from "../validate";
import { appendPointer, prefixViolations, findDuplicates, createViolationIf, type Violation } from "../violation";
import { findSchemaAtPointer, checkPointerTarget } from "./pointers";
import { listSubschemas } from "./subschemas";

const FORBIDDEN_NAME_MESSAGE = "is a name that the data-only policy forbids in Interface declarations; rename it";

export function findInterfaceViolations({ interfaces = [], output }: FormDefinition): Violation[] {
  const duplicates = findDuplicates([...interfaces.entries()], ([, { name, version }]) => `${name}@${version}`);
  return prefixViolations("/interfaces", [
    ...duplicates.map(([index]) => ({
      pointer: `/${index}`,
      message: "duplicates the name and version of another Interface; change or remove it",
    })),
    ...interfaces.flatMap((descriptor, index) =>
      prefixViolations(`/${index}`, [
        ...findDocumentViolations(descriptor),
        ...findInputListViolations(descriptor, output),
      ]),
    ),
  ]);
}

function findDocumentViolations({ document, documentSchema }: InterfaceDescriptor): Violation[] {
  const forbiddenNameViolations = findPolicyViolations("/document", document);
  if (documentSchema === undefined) return forbiddenNameViolations;
  const mismatches = validateJson(documentSchema, document ?? {});
  return [
    ...forbiddenNameViolations,
    ...prefixViolations("/documentSchema", findOpenSchemaViolations(documentSchema)),
    ...(document === undefined
      ? createViolationIf(mismatches.length > 0, "/document", "is required, because documentSchema does not accept {}")
      : prefixViolations("/document", mismatches)),
  ];
}

/** Reports each subschema of `root` that accepts object members or array items that it does not describe. */
function findOpenSchemaViolations(root: JsonSchema): Violation[] {
  const visited = new Set<JsonSchema>();
  const visitSchema = (schema: JsonSchema, pointer: string): Violation[] => {
    if (visited.has(schema) || schema.const !== undefined || schema.enum) return [];
    visited.add(schema);
    if (schema.$ref) {
      const name = getDefinitionName(schema.$ref);
      return visitSchema(getOwnProperty(root.$defs ?? {}, name) ?? {}, appendPointer("/$defs", name));
    }
    const message =
      'allows values that it does not describe; add a "type", with "additionalProperties" for an object and "items" for an array';
    if (schema.type === undefined) {
      const keyword = schema.anyOf ? "anyOf" : "oneOf";
      const branches = schema[keyword]?.flatMap((branch, index) =>
        visitSchema(branch, `${pointer}/${keyword}/${index}`),
      );
      return branches ?? [{ pointer, message }];
    }
    const isOpen =
      (allowsType(schema, "object") && schema.additionalProperties === undefined) ||
      (allowsType(schema, "array") && schema.items === undefined);
    if (isOpen) return [{ pointer, message }];
    return listSubschemas(schema, pointer).flatMap((child) =>
      child.isCondition ? [] : visitSchema(child.schema, child.pointer),
    );
  };
  return visitSchema(root, "");
}

function findInputListViolations(
  { inputs = [], resourceUriInput }: InterfaceDescriptor,
  output: JsonSchema,
): Violation[] {
  const duplicates = findDuplicates([...inputs.entries()], ([, { name }]) => name);
  const hasResourceUriInput = inputs.some(({ name, source }) => name === resourceUriInput && source === "resource_uri");
  return [
    ...duplicates.map(([index]) => ({
      pointer: `/inputs/${index}/name`,
      message: "must differ from the other inputs' names",
    })),
    ...createViolationIf(
      resourceUriInput !== undefined && !hasResourceUriInput,
      "/resourceUriInput",
      'must be the name of an input whose source is "resource_uri"',
    ),
    ...inputs.flatMap((input, index) => prefixViolations(`/inputs/${index}`, findInputViolations(input, output))),
  ];
}

function findInputViolations({ name, source, pointer, value }: InterfaceInput, output: JsonSchema): Violation[] {
  const notAllowedMessage = `is not allowed with the source "${source}"; remove it`;
  const isLiteral = source === "literal";
  return [
    // The data-only policy applies to `name`, because it becomes a key in the declaration's `values`.
    ...createViolationIf(isForbiddenName(name), "/name", FORBIDDEN_NAME_MESSAGE),
    ...createViolationIf(isLiteral && value === undefined, "/value", 'is required with the source "literal"'),
    ...createViolationIf(!isLiteral && value !== undefined, "/value", notAllowedMessage),
    ...createViolationIf(
      (isLiteral || source === "resource_uri") && pointer !== undefined,
      "/pointer",
      notAllowedMessage,
    ),
    ...(source === "output"
      ? checkPointerTarget("/pointer", "output", findSchemaAtPointer(output, pointer ?? ""))
      : []),
    ...findPolicyViolations("/value", value),
  ];
}

function findPolicyViolations(pointer: string, value: Json = null): Violation[] {
  const forbiddenPointer = findForbiddenMember(value);
  return forbiddenPointer === undefined
    ? []
    : [{ pointer: pointer + forbiddenPointer, message: FORBIDDEN_NAME_MESSAGE }];
}
