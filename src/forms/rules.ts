// Evaluates a Form's `rules`. A value of the wrong type is skipped here, because schema validation reports it.
import Big from "big.js";
import type { Rule } from "../../schemas/form-definition";
import { parsePointer, getValueAtPointer } from "../json/pointer";
import { stringifyJson } from "../json/stringify";
import { isJsonNumber, isJsonObject, isJsonEqual, type Json, type JsonObject } from "../json/value";
import { validateCronExpression } from "./cron";
import { Evaluation } from "./evaluation";
import type { UnknownPointers } from "./unknown-pointers";
import { appendPointer, findDuplicates, type Violation } from "./violation";

type RuleByName<Name> = Extract<Rule, { rule: Name }>;

interface LocatedValue {
  pointer: string;
  value: Json | undefined;
}

export function findRuleViolations(rule: Rule, spec: JsonObject, unknownPointers: UnknownPointers): Violation[] {
  switch (rule.rule) {
    case "sum":
      return findSumViolations(rule, spec);
    case "distinct":
      return findDistinctViolations(rule, spec, unknownPointers);
    case "depth":
      return selectValues(spec, rule.at)
        .filter(({ value }) => isDeeperThan(value, rule.max))
        .map(({ pointer }) => ({ pointer, message: `must be nested at most ${rule.max} levels deep` }));
    case "cron":
      return selectValues(spec, rule.at).flatMap(({ pointer, value }) =>
        typeof value === "string" ? validateCronExpression(value).map((message) => ({ pointer, message })) : [],
      );
    case "schema": {
      const { violations } = new Evaluation(rule.schema, unknownPointers).check(rule.schema, spec, "");
      return violations.map(({ pointer }) => ({ pointer, message: rule.message }));
    }
  }
}

function findSumViolations({ at, equals, message }: RuleByName<"sum">, spec: JsonObject): Violation[] {
  const terms = selectValues(spec, at).map(({ value }) => value);
  // An unknown term is represented as null, so this also skips a sum that is not known yet.
  if (terms.length === 0 || !terms.every(isJsonNumber)) return [];
  const sum = terms.reduce<Big>((total, term) => total.plus(term), new Big(0));
  return sum.eq(equals) ? [] : [{ pointer: at.replace(/\/\*(?:\/.*)?$/, ""), message }];
}

function findDistinctViolations(
  rule: RuleByName<"distinct">,
  spec: JsonObject,
  unknownPointers: UnknownPointers,
): Violation[] {
  const keys = (rule.keysOf ?? [])
    .flatMap((pattern) => selectValues(spec, pattern))
    .flatMap(({ pointer, value }) =>
      Object.keys(isJsonObject(value) ? value : {}).map((key) => ({
        pointer: appendPointer(pointer, key),
        value: key,
      })),
    );
  const values = (rule.values ?? [])
    .flatMap((pattern) => selectValues(spec, pattern))
    .filter(({ pointer, value }) => value !== undefined && value !== null && !unknownPointers.hasAtOrBelow(pointer));
  const locatedValues = [...keys, ...values];
  return findDuplicates(locatedValues, ({ value }) => stringifyJson(value)).map(({ pointer, value }) => ({
    pointer,
    message: rule.message,
    duplicatePointer: locatedValues.find((locatedValue) => isJsonEqual(locatedValue.value, value))?.pointer,
  }));
}

/**
 * Returns the locations in `spec` that match `pattern`, a JSON Pointer with `*` segments. `value` is undefined if the
 * location does not exist. A null ancestor is returned instead of its descendants, because it may be an unknown value.
 */
export function selectValues(spec: JsonObject, pattern: string): LocatedValue[] {
  const selectChildren = ({ pointer, value }: LocatedValue, segment: string): LocatedValue[] => {
    if (value === null) return [{ pointer, value }];
    return (segment === "*" ? Object.keys(toContainer(value) ?? {}) : [segment]).map((key) => ({
      pointer: appendPointer(pointer, key),
      value: getValueAtPointer(value ?? null, appendPointer("", key)),
    }));
  };
  return parsePointer(pattern).reduce<LocatedValue[]>(
    (locatedValues, segment) => locatedValues.flatMap((locatedValue) => selectChildren(locatedValue, segment)),
    [{ pointer: "", value: spec }],
  );
}

function toContainer(value: Json | undefined): Json[] | JsonObject | undefined {
  return Array.isArray(value) || isJsonObject(value) ? value : undefined;
}

function isDeeperThan(value: Json | undefined, levels: number): boolean {
  const children = toContainer(value);
  if (children === undefined) return false;
  return levels === 0 || Object.values(children).some((child) => isDeeperThan(child, levels - 1));
}
