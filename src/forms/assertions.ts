// The JSON Schema keywords that validate a value without descending into its members or items.
import { Validator } from "@cfworker/json-schema";
import Big from "big.js";
import type { JsonSchema, JsonType } from "../../schemas/form-definition";
import { isJsonNumber, type Json, type JsonNumber } from "../json/value";

const TYPE_NAMES: Record<JsonType, string> = {
  null: "null",
  boolean: "true or false",
  string: "a string",
  integer: "an integer",
  number: "a number",
  array: "a list",
  object: "an object",
};

const formatCount = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;
const formatMinCountMessage = (count: number, noun: string): string =>
  count === 1 ? "must not be empty" : `must have at least ${formatCount(count, noun)}`;
const formatMaxCountMessage = (count: number, noun: string): string =>
  count === 0 ? "must be empty" : `must have at most ${formatCount(count, noun)}`;

/** Keywords are checked in this order. Size limits come first, so `pattern` never runs on an oversized string. */
const MESSAGE_FORMATTERS = {
  minItems: ({ minItems = 0 }) => formatMinCountMessage(minItems, "item"),
  maxItems: ({ maxItems = 0 }) => formatMaxCountMessage(maxItems, "item"),
  minProperties: ({ minProperties = 0 }) => formatMinCountMessage(minProperties, "member"),
  maxProperties: ({ maxProperties = 0 }) => formatMaxCountMessage(maxProperties, "member"),
  minLength: ({ minLength = 0 }) => formatMinCountMessage(minLength, "character"),
  maxLength: ({ maxLength = 0 }) => formatMaxCountMessage(maxLength, "character"),
  pattern: (schema) => formatExpectation(schema, `must match ${schema.pattern}`),
  format: (schema) => formatExpectation(schema, `must have the format "${schema.format}"`),
} satisfies Partial<Record<keyof JsonSchema, (schema: JsonSchema) => string>>;

/** Bounds use big.js, because the validator library uses doubles and could round an out-of-range number into range. */
const BOUNDS = [
  { keyword: "minimum", comparisonText: "at least", isSatisfied: (value, bound) => value.gte(bound) },
  { keyword: "maximum", comparisonText: "at most", isSatisfied: (value, bound) => value.lte(bound) },
  { keyword: "exclusiveMinimum", comparisonText: "greater than", isSatisfied: (value, bound) => value.gt(bound) },
  { keyword: "exclusiveMaximum", comparisonText: "less than", isSatisfied: (value, bound) => value.lt(bound) },
  { keyword: "multipleOf", comparisonText: "a multiple of", isSatisfied: (value, step) => value.mod(step).eq(0) },
] as const satisfies {
  keyword: keyof JsonSchema;
  comparisonText: string;
  isSatisfied: (value: Big, bound: JsonNumber) => boolean;
}[];

/** Returns a message built from the schema's `x-expected` text, or `fallback` if the schema has none. */
export function formatExpectation(schema: JsonSchema, fallback: string): string {
  return schema["x-expected"] === undefined ? fallback : `must be ${schema["x-expected"]}`;
}

export function findTypeViolation({ type }: JsonSchema, value: Json): string | undefined {
  if (type === undefined) return undefined;
  const types = [type].flat();
  const matchesType = isJsonNumber(value)
    ? types.includes("number") || (types.includes("integer") && new Big(value).round().eq(value))
    : matchesKeyword(value, "type", type);
  return matchesType ? undefined : `must be ${types.map((name) => TYPE_NAMES[name]).join(" or ")}`;
}

/** Returns the message for the first bound, size limit, pattern or format that `value` violates. */
export function findConstraintViolation(schema: JsonSchema, value: Json): string | undefined {
  if (isJsonNumber(value)) {
    for (const { keyword, comparisonText, isSatisfied } of BOUNDS) {
      const bound = schema[keyword];
      if (bound !== undefined && !isSatisfied(new Big(value), bound))
        return `must be ${comparisonText} ${bound.toString()}`;
    }
    return undefined;
  }
  const violatedKeyword = (Object.keys(MESSAGE_FORMATTERS) as (keyof typeof MESSAGE_FORMATTERS)[]).find(
    (keyword) => schema[keyword] !== undefined && !matchesKeyword(value, keyword, schema[keyword]),
  );
  return violatedKeyword && MESSAGE_FORMATTERS[violatedKeyword](schema);
}

/** Caches validators by keyword and argument, because constructing one is much slower than running it. */
const validators = new Map<string, Validator>();

function matchesKeyword(value: Json, keyword: string, argument: unknown): boolean {
  const createValidator = (): Validator => new Validator({ [keyword]: argument });
  return validators.getOrInsertComputed(`${keyword} ${String(argument)}`, createValidator).is(value);
}
