import type { ZodError } from "zod";
import type { JsonType } from "../../schemas/form-definition";
import { formatPointer } from "../json/pointer";

/** `message` is a predicate, such as "must be a string". It never includes the value, which may be secret. */
export interface Violation {
  pointer: string;
  message: string;
  /** For a violation of a `distinct` rule, the pointer to the first occurrence of the same value. */
  duplicatePointer?: string | undefined;
  /** For a value of the wrong type, the types that the schema allows. */
  expectedTypes?: JsonType[] | undefined;
}

export function appendPointer(pointer: string, ...segments: PropertyKey[]): string {
  return pointer + formatPointer(segments);
}

export function createViolationIf(isViolated: boolean, pointer: string, message: string): Violation[] {
  return isViolated ? [{ pointer, message }] : [];
}

/** Prepends `pointer` to the pointer of each violation, making it relative to the enclosing document. */
export function prefixViolations(pointer: string, violations: Violation[]): Violation[] {
  return violations.map((violation) => ({ ...violation, pointer: pointer + violation.pointer }));
}

export function deduplicateViolations(violations: Violation[]): Violation[] {
  return [
    ...new Map(violations.map((violation) => [`${violation.pointer}\n${violation.message}`, violation])).values(),
  ];
}

/** Returns the entries whose key equals the key of an earlier entry. */
export function findDuplicates<Entry>(entries: Entry[], getKey: (entry: Entry) => string): Entry[] {
  const seenKeys = new Set<string>();
  return entries.filter((entry) => seenKeys.size === seenKeys.add(getKey(entry)).size);
}

const MAX_FORMATTED_VIOLATIONS = 20;

/** Formats `violations` on one line, such as `/name: must be a string; /size: is required`. */
export function formatViolations(violations: readonly Violation[]): string {
  const descriptions = violations
    .slice(0, MAX_FORMATTED_VIOLATIONS)
    .map(({ pointer, message }) => `${pointer || "the top level"}: ${message.replace(/\.$/, "")}`);
  if (violations.length > descriptions.length) descriptions.push(`${violations.length - descriptions.length} more`);
  return descriptions.join("; ");
}

export function formatZodIssues({ issues }: ZodError): string {
  return formatViolations(issues.map(({ path, message }) => ({ pointer: formatPointer(path), message })));
}
