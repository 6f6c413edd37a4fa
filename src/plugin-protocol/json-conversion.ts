// Converts between Terraform values and JSON.
import { formatPointer, isJsonNumber, isJsonObject, mapValues, stringifyJson, type Json } from "../json";
import { toExactDouble } from "./numbers";
import {
  Dynamic,
  UNKNOWN,
  getElementType,
  isValueObject,
  isTypeEqual,
  unwrapDynamic,
  type Type,
  type Value,
} from "./values";

/** JSON in which each unknown value is replaced by `null`. */
export interface PartialJson<T extends Json = Json> {
  json: T;
  /** JSON Pointers to the unknown values. */
  unknownPointers: string[];
}

export function toJson(value: Value): PartialJson {
  const unknownPointers: string[] = [];
  const path: (string | number)[] = [];
  const convertChild = (item: Value, key: string | number): Json => {
    path.push(key);
    const json = convertValue(item);
    path.pop();
    return json;
  };
  const convertValue = (wrapped: Value): Json => {
    const item = unwrapDynamic(wrapped);
    if (Array.isArray(item)) return item.map(convertChild);
    if (isValueObject(item)) return mapValues(item, convertChild);
    if (item !== UNKNOWN) return item;
    unknownPointers.push(formatPointer(path));
    return null;
  };
  return { json: convertValue(value), unknownPointers };
}

/**
 * Returns `json` as it would be read back from a state file. Terraform normalizes all strings to NFC, and writes a
 * fraction that is exactly representable as a double with the shortest decimal that identifies that double.
 */
export function normalizeForState<T extends Json>(json: T): T {
  if (typeof json === "string") return json.normalize() as T;
  if (isJsonNumber(json)) return (toExactDouble(json) ?? json) as T;
  if (Array.isArray(json)) return json.map(normalizeForState) as T;
  if (!isJsonObject(json)) return json;
  // Sort the keys, so that the result of an NFC collision does not depend on the order in which the Host sent them.
  const keys = Object.keys(json).sort();
  return Object.fromEntries(keys.map((key) => [key.normalize(), normalizeForState(json[key] as Json)])) as T;
}

/**
 * Converts `json` to tuples and objects, except where it matches a list, set or map type in `typeHint`. Without the
 * hint a list would be returned as a tuple, and Terraform would show a spurious diff.
 */
export function fromJson(json: Json, typeHint?: Type): Dynamic {
  if (json === null) return new Dynamic(typeHint ?? "dynamic", null);
  if (typeof json === "boolean") return new Dynamic("bool", json);
  if (isJsonNumber(json)) return new Dynamic("number", normalizeForState(json));
  // Terraform normalizes all strings to NFC, and cannot find an attribute whose name was sent in another normal form.
  if (typeof json === "string") return new Dynamic("string", json.normalize());

  const matchesElementType = (items: Dynamic[]): boolean =>
    items.every((item) => isTypeEqual(item.type, typeHint?.[1] as Type));
  if (Array.isArray(json)) {
    const items = json.map((item, index) => fromJson(item, getElementType(typeHint, index)));
    const isCollectionHint = typeHint?.[0] === "list" || (typeHint?.[0] === "set" && hasUniqueItems(json));
    return new Dynamic(
      isCollectionHint && matchesElementType(items) ? typeHint : ["tuple", items.map((item) => item.type)],
      items.map((item) => item.value),
    );
  }
  const properties = Object.fromEntries(
    Object.entries(json).map(([key, item]) => [
      key.normalize(),
      fromJson(item, getElementType(typeHint, key.normalize())),
    ]),
  );
  return new Dynamic(
    typeHint?.[0] === "map" && matchesElementType(Object.values(properties))
      ? typeHint
      : ["object", mapValues(properties, (item) => item.type)],
    mapValues(properties, (item) => item.value),
  );
}

function hasUniqueItems(items: Json[]): boolean {
  return new Set(items.map(stringifyJson)).size === items.length;
}
