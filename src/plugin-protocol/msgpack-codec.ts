// Encodes and decodes Terraform values as MessagePack. The encoding is not self-describing, so both need the type.
import { Decoder, Encoder, ExtData } from "@msgpack/msgpack";
import { parseExactNumber, isJsonNumber, mapValues, getOwnProperty, setOwnProperty } from "../json";
import { toExactDouble, fromDouble } from "./numbers";
import { Dynamic, UNKNOWN, getElementType, isValueObject, type Type, type Value, type ValueObject } from "./values";

/** A type in JSON notation is nested twice as deeply as the value that it describes. */
export const MAX_DEPTH = 1024;
const PLAIN_UNKNOWN = new ExtData(0, Uint8Array.of(0));

/** The decoder rejects keys such as `__proto__` and `constructor`, so every key is decoded with this prefix. */
const KEY_PREFIX = ".";

/**
 * Unlike the decoder's built-in conversion, this keeps a leading byte-order mark, which Terraform treats as content.
 * `bytes` is always a Buffer, because the decoder returns slices of its input.
 */
function decodeUtf8(bytes: Uint8Array, offset = 0, length = bytes.byteLength): string {
  return (bytes as Buffer).toString("utf8", offset, offset + length);
}

const encoder = new Encoder({ maxDepth: MAX_DEPTH });
const decoder = new Decoder({
  useBigInt64: true,
  rawStrings: true,
  keyDecoder: { canBeCached: () => true, decode: (...key) => KEY_PREFIX + decodeUtf8(...key) },
});

export function decodeMsgpack(type: Type, bytes: Uint8Array): Value {
  return fromWire(type, decoder.decode(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength)));
}

export function encodeMsgpack(type: Type, value: Value): Uint8Array {
  return encoder.encode(toWire(type, value));
}

function fromWire(type: Type | undefined, raw: unknown): Value {
  if (raw === null) return null;
  // Refinements of an unknown value are dropped, which the protocol always allows.
  if (raw instanceof ExtData) return UNKNOWN;
  switch (type) {
    case "string":
      return decodeUtf8(raw as Uint8Array);
    case "bool":
      return raw as boolean;
    case "number":
      // Terraform sends a number such as 0.1 as a string, because no float represents it exactly.
      return typeof raw === "number"
        ? fromDouble(raw)
        : parseExactNumber(typeof raw === "bigint" ? `${raw}` : decodeUtf8(raw as Uint8Array));
    case "dynamic": {
      const [typeJson, rawValue] = raw as [Uint8Array, unknown];
      const actualType = JSON.parse(decodeUtf8(typeJson)) as Type;
      return new Dynamic(actualType, fromWire(actualType, rawValue));
    }
    case undefined:
      throw new TypeError("Terraform sent a value that the schema does not have");
  }
  if (Array.isArray(raw)) return raw.map((item, index) => fromWire(getElementType(type, index), item));
  const object: ValueObject = {};
  for (const prefixedKey of Object.keys(raw as object)) {
    const key = prefixedKey.slice(KEY_PREFIX.length);
    setOwnProperty(object, key, fromWire(getElementType(type, key), (raw as Record<string, unknown>)[prefixedKey]));
  }
  return object;
}

function toWire(type: Type | undefined, value: Value): unknown {
  if (value === UNKNOWN) return PLAIN_UNKNOWN;
  if (value instanceof Dynamic) return [Buffer.from(JSON.stringify(value.type)), toWire(value.type, value.value)];
  if (isJsonNumber(value))
    return Number.isSafeInteger(value) ? value : (toExactDouble(value) ?? value.toString().replace("Infinity", "Inf"));
  if (Array.isArray(value)) return value.map((item, index) => toWire(getElementType(type, index), item));
  if (!isValueObject(value)) return value;
  return typeof type === "object" && type[0] === "object"
    ? mapValues(type[1], (attributeType, name) => toWire(attributeType, getOwnProperty(value, name) ?? null))
    : mapValues(value, (item, key) => toWire(getElementType(type, key), item));
}
