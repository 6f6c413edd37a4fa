import { isJsonNumber, isJsonEqual, getOwnProperty, type JsonNumber } from "../json/value";

/** A Terraform type, in the JSON notation that the protocol itself uses. */
export type Type =
  | "string"
  | "number"
  | "bool"
  | "dynamic"
  | readonly ["list" | "set" | "map", Type]
  | readonly ["tuple", readonly Type[]]
  | readonly ["object", Readonly<Record<string, Type>>];

/** A value that Terraform will know only during apply. */
export const UNKNOWN: unique symbol = Symbol("unknown");
export type Unknown = typeof UNKNOWN;

/** The value of a `dynamic` attribute with its concrete type. In Terraform, a list never equals a tuple. */
export class Dynamic {
  constructor(
    readonly type: Type,
    readonly value: Value,
  ) {}
}

export type Value = null | Unknown | string | boolean | JsonNumber | Dynamic | Value[] | ValueObject;
export interface ValueObject {
  [key: string]: Value;
}

export function isValueObject(value: Value | undefined): value is ValueObject {
  if (typeof value !== "object" || value === null) return false;
  return !Array.isArray(value) && !(value instanceof Dynamic) && !isJsonNumber(value);
}

export function unwrapDynamic(value: Value): Exclude<Value, Dynamic> {
  return value instanceof Dynamic ? unwrapDynamic(value.value) : value;
}

/** The type of the element at `key`, if `type` is a collection or structure that has one there. */
export function getElementType(type: Type | undefined, key: string | number): Type | undefined {
  if (typeof type !== "object") return undefined;
  if (type[0] === "tuple") return typeof key === "number" ? type[1][key] : undefined;
  if (type[0] === "object") return typeof key === "string" ? getOwnProperty(type[1], key) : undefined;
  return (type[0] === "map") === (typeof key === "string") ? type[1] : undefined;
}

export function isTypeEqual(left: Type, right: Type): boolean {
  return isJsonEqual(left as string, right as string);
}

export function isWhollyKnown(value: Value): boolean {
  const unwrapped = unwrapDynamic(value);
  if (Array.isArray(unwrapped)) return unwrapped.every(isWhollyKnown);
  return isValueObject(unwrapped) ? Object.values(unwrapped).every(isWhollyKnown) : unwrapped !== UNKNOWN;
}
