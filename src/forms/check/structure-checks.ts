// Validates a file against the zod schema of the definition format, and converts zod issues to violations.
import { closest, distance } from "fastest-levenshtein";
import type * as z from "zod";
import { FormDefinition } from "../../../schemas/form-definition";
import { formatPointer, getValueAtPointer } from "../../json/pointer";
import { isJsonObject, type Json } from "../../json/value";
import { appendPointer, prefixViolations, type Violation } from "../violation";

type Issue = z.core.$ZodIssue;

const TYPE_NAMES: Record<string, string> = {
  array: "a list",
  boolean: "true or false",
  int: "an integer",
  object: "an object",
  record: "an object",
};

export function findStructureViolations(json: Json): Violation[] {
  if (!isJsonObject(json) || json.format === undefined) {
    return [
      {
        pointer: "",
        message:
          'is not a Form definition, which is an object with "format": 1; correct it or move it out of the directory',
      },
    ];
  }
  const issues = FormDefinition.safeParse(json, { error: formatIssueMessage }).error?.issues ?? [];
  const violations = [...issues.flatMap(toViolations), ...findProtoKeyViolations(json)].map(({ pointer, message }) => ({
    pointer,
    message: getValueAtPointer(json, pointer) === undefined ? "is required" : message,
  }));
  // If `format` is unsupported, report only that: the other members may be valid in that format.
  return json.format === 1 ? violations : violations.filter(({ pointer }) => pointer === "/format");
}

function formatIssueMessage(issue: z.core.$ZodRawIssue): string | undefined {
  const formatAllowedValues = (values: readonly unknown[]): string =>
    `must be ${values.map((value) => JSON.stringify(value)).join(" or ")}`;
  const unit = issue.origin === "string" ? "characters" : "items";
  switch (issue.code) {
    case "invalid_type":
      return `must be ${TYPE_NAMES[issue.expected] ?? `a ${issue.expected}`}`;
    case "invalid_value":
      return formatAllowedValues(issue.values);
    case "invalid_union":
      return Array.isArray(issue.options) ? formatAllowedValues(issue.options) : undefined;
    case "too_small":
      return issue.origin === "number" ? `must be at least ${issue.minimum}` : "must not be empty";
    case "too_big":
      return `must have at most ${issue.maximum} ${unit}`;
    case "unrecognized_keys":
      // Pass the known keys as the message. `toViolations` builds one message for each unknown key from them.
      return Object.keys((issue.inst as z.ZodObject).shape).join(" ");
    default:
      return undefined;
  }
}

function toViolations(issue: Issue): Violation[] {
  const pointer = formatPointer(issue.path);
  if (issue.code === "unrecognized_keys") {
    return issue.keys.map((key) => ({
      pointer: appendPointer(pointer, key),
      message: formatUnknownKeyMessage(key, issue.message.split(" ")),
    }));
  }
  if (issue.code === "invalid_key") return prefixViolations(pointer, issue.issues.flatMap(toViolations));
  if (issue.code === "invalid_union") {
    // Report the first alternative that failed below the value's root, since the author probably intended that one.
    const closestBranchViolations = issue.errors
      .map((issues) => issues.flatMap(toViolations))
      .find(([first]) => first?.pointer);
    if (closestBranchViolations) return prefixViolations(pointer, closestBranchViolations);
  }
  return [{ pointer, message: issue.message }];
}

function formatUnknownKeyMessage(key: string, knownKeys: string[]): string {
  const closestKey = closest(key, knownKeys);
  if (distance(key.toLowerCase(), closestKey.toLowerCase()) <= 2)
    return `is not a known member; it may be a misspelling of "${closestKey}"`;
  return knownKeys.includes("$ref")
    ? 'is not a supported keyword; remove it, or prefix it with "x-" if only the Host validates it'
    : `is not a known member; use one of ${knownKeys.join(", ")}`;
}

/** Reports each `__proto__` key. zod skips such keys, so their values would not be validated. */
function findProtoKeyViolations(value: Json, pointer: string = ""): Violation[] {
  if (!Array.isArray(value) && !isJsonObject(value)) return [];
  return Object.entries(value).flatMap(([name, item]) => {
    const memberPointer = appendPointer(pointer, name);
    return name === "__proto__"
      ? [{ pointer: memberPointer, message: "is a reserved name; rename it" }]
      : findProtoKeyViolations(item, memberPointer);
  });
}
