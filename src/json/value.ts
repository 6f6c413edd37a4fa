import Big from "big.js";

/** A `number` if its shortest decimal representation is the exact value, or a `Big` if a double would round it. */
export type JsonNumber = number | Big;
export type Json = null | boolean | string | JsonNumber | Json[] | JsonObject;

/** Any key is allowed, including `__proto__`. Read with `getOwnProperty` and write with `setOwnProperty`. */
export interface JsonObject {
  [key: string]: Json;
}

export function isJsonNumber(value: unknown): value is JsonNumber {
  return typeof value === "number" || value instanceof Big;
}

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Big);
}

/** Parses `text` to a canonical representation, so that `1.0` equals `1`. */
export function parseExactNumber(text: string): JsonNumber {
  const rounded = Number(text);
  if (String(rounded) === text) return rounded;
  const exact = new Big(text);
  return Number.isFinite(rounded) && exact.eq(rounded) ? rounded || 0 : exact;
}

/** Ignores inherited properties, so that a `key` such as `constructor` is not found on the prototype. */
export function getOwnProperty<T>(object: Readonly<Record<string, T>>, key: string): T | undefined {
  return Object.hasOwn(object, key) ? object[key] : undefined;
}

/** Also supports the key `__proto__`, for which an assignment would change the object's prototype. */
export function setOwnProperty<T>(object: Record<string, T>, key: string, value: T): void {
  if (key !== "__proto__") object[key] = value;
  else Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
}

export function mapValues<T, U>(
  object: Readonly<Record<string, T>>,
  convert: (value: T, key: string) => U,
): Record<string, U> {
  const mapped: Record<string, U> = {};
  for (const key of Object.keys(object)) setOwnProperty(mapped, key, convert(object[key] as T, key));
  return mapped;
}

/** Deep equality. Key order and number notation are ignored, and array order is significant. */
export function isJsonEqual(left: Json | undefined, right: Json | undefined): boolean {
  if (left === right) return true;
  if (left instanceof Big) return right instanceof Big && left.eq(right);
  if (Array.isArray(left)) {
    return (
      Array.isArray(right) &&
      left.length === right.length &&
      left.every((item, index) => isJsonEqual(item, right[index]))
    );
  }
  if (!isJsonObject(left) || !isJsonObject(right)) return false;
  const keys = Object.keys(left);
  return (
    keys.length === Object.keys(right).length && keys.every((key) => isJsonEqual(left[key], getOwnProperty(right, key)))
  );
}

/** Whether `value` is a number that would change if it were parsed as a double. */
export function isInexactAsDouble(value: Json): boolean {
  return isJsonNumber(value) && typeof value !== "number";
}
