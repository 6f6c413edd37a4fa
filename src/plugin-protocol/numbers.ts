// Terraform computes with 512-bit precision (53-bit for `pow` and `log`), and compares numbers by the shortest decimal
// at each number's precision. The wire format has no precision: a fraction is a double if that is exact, else a string.
import Big from "big.js";
import { parseExactNumber, isJsonNumber, type JsonNumber } from "../json/value";
import { isValueObject, unwrapDynamic, type Value } from "./values";

/** A double with a longer decimal expansion is treated as a rounded result, whose extra digits are not significant. */
const MAX_EXACT_DIGITS = 40;
const DOUBLE_DIGITS = 15;

/** Returns the exact value of a double from the wire, such as the result of 123456789 / 1048576. */
export function fromDouble(double: number): JsonNumber {
  if (!Number.isFinite(double) || Number.isSafeInteger(double)) return double;
  const exact = toDecimalExpansion(double);
  return exact.c.length <= MAX_EXACT_DIGITS ? parseExactNumber(exact.toString()) : double;
}

/** Returns the double whose exact decimal expansion is `number`, if `number` is a `Big` fraction that has one. */
export function toExactDouble(number: JsonNumber): number | undefined {
  if (typeof number === "number") return undefined;
  const double = Number(number);
  return Number.isFinite(double) && !Number.isInteger(double) && toDecimalExpansion(double).eq(number)
    ? double
    : undefined;
}

function toDecimalExpansion(double: number): Big {
  let decimalDigitCount = 0;
  let scaled = double;
  for (; !Number.isInteger(scaled); scaled *= 2) decimalDigitCount++;
  return new Big(`${BigInt(scaled) * 5n ** BigInt(decimalDigitCount)}e-${decimalDigitCount}`);
}

/** Whether `wrapped` contains a number that Terraform may store at a precision that no wire value compares equal to. */
export function hasNonRoundTripNumber(wrapped: Value): boolean {
  const value = unwrapDynamic(wrapped);
  if (Array.isArray(value)) return value.some(hasNonRoundTripNumber);
  if (isValueObject(value)) return Object.values(value).some(hasNonRoundTripNumber);
  if (!isJsonNumber(value) || Number.isSafeInteger(value) || !Number.isFinite(Number(value))) return false;
  return Math.abs(Number(value)) > Number.MAX_SAFE_INTEGER || new Big(value).c.length >= DOUBLE_DIGITS;
}
