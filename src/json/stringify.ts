import Big from "big.js";

/**
 * Serializes `value` as compact JSON with sorted keys and exact numbers, so equal values produce equal text.
 * Properties whose value is `undefined` are omitted.
 */
export function stringifyJson(value: unknown): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  if (value instanceof Big) return value.toString();
  if (Array.isArray(value)) return `[${value.map(stringifyJson).join(",")}]`;
  const properties = Object.entries(value)
    .filter(([, item]) => item !== undefined)
    .sort(([left], [right]) => (left < right ? -1 : 1))
    .map(([key, item]) => `${JSON.stringify(key)}:${stringifyJson(item)}`);
  return `{${properties.join(",")}}`;
}
