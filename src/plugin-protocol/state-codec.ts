// Decodes state JSON. A type can change between runs, so a value stored under another type is converted where possible.
import { isJsonNumber, isJsonObject, mapValues, getOwnProperty, parseJson, type Json } from "../json";
import { MAX_DEPTH } from "./msgpack-codec";
import { fromJson } from "./json-conversion";
import { Dynamic, getElementType, type Type, type Value } from "./values";

type TypePredicates = Readonly<Record<string, (value: Json) => boolean>>;
const PRIMITIVE_PREDICATES: TypePredicates = {
  string: (value) => typeof value === "string",
  number: isJsonNumber,
  bool: (value) => typeof value === "boolean",
  dynamic: (value) => value === null,
};
const COLLECTION_PREDICATES: TypePredicates = {
  list: Array.isArray,
  set: Array.isArray,
  tuple: Array.isArray,
  map: isJsonObject,
  object: isJsonObject,
};

/** New attributes and values that no longer match their type become null. Removed attributes are dropped. */
export function decodeStateJson(type: Type, bytes: Uint8Array): Value {
  return fromState(type, parseJson(bytes, MAX_DEPTH));
}

function fromState(type: Type, json: Json): Value {
  if (json === null) return null;
  const wrapped = parseDynamicWrapper(json);
  if (type === "dynamic")
    return wrapped ? new Dynamic(wrapped.type, fromState(wrapped.type, wrapped.value)) : fromJson(toUntypedJson(json));
  const isKeyed = type[0] === "map" || type[0] === "object";
  // An object or a map may have "type" and "value" as ordinary keys, so it is unwrapped only if "value" is an object.
  if (wrapped && (!isKeyed || isJsonObject(wrapped.value))) return fromState(type, wrapped.value);

  const decodeElement = (item: Json, key: string | number): Value =>
    fromState(getElementType(type, key) ?? "dynamic", item);
  if (type === "string") return typeof json === "object" && !isJsonNumber(json) ? null : json.toString();
  if (type === "bool") return typeof json === "boolean" ? json : null;
  if (type === "number") return isJsonNumber(json) ? json : null;
  if (!isKeyed) return Array.isArray(json) ? json.map(decodeElement) : null;
  if (!isJsonObject(json)) return null;
  return type[0] === "object"
    ? mapValues(type[1], (_, name) => decodeElement(getOwnProperty(json, name) ?? null, name))
    : mapValues(json, decodeElement);
}

/** Parses the `{ type, value }` wrapper in which state stores a dynamic attribute. Undefined if `json` is not one. */
function parseDynamicWrapper(json: Json): { type: Type; value: Json } | undefined {
  if (!isJsonObject(json) || json.type === undefined || json.value === undefined || Object.keys(json).length > 2)
    return undefined;
  const { type, value } = json;
  const kind = Array.isArray(type) ? type[0] : type;
  const matchesType =
    typeof kind === "string"
      ? getOwnProperty(Array.isArray(type) ? COLLECTION_PREDICATES : PRIMITIVE_PREDICATES, kind)
      : undefined;
  return matchesType && (value === null || matchesType(value)) ? { type: type as Type, value } : undefined;
}

/** Converts a typed value to its form in a dynamic attribute, by removing type wrappers and null properties. */
function toUntypedJson(json: Json): Json {
  const unwrapped = parseDynamicWrapper(json)?.value ?? json;
  if (Array.isArray(unwrapped)) return unwrapped.map(toUntypedJson);
  if (!isJsonObject(unwrapped)) return unwrapped;
  return mapValues(Object.fromEntries(Object.entries(unwrapped).filter(([, item]) => item !== null)), toUntypedJson);
}
