import { isJsonObject, getOwnProperty, type Json } from "./value";

/** RFC 6901: `text` is empty or starts with `/`, and `~` occurs only in `~0` and `~1`. */
export function isPointer(text: string): boolean {
  return (text === "" || text.startsWith("/")) && !/~(?![01])/.test(text);
}

export function parsePointer(pointer: string): string[] {
  return pointer
    .split("/")
    .slice(1)
    .map((segment) => segment.replaceAll("~1", "/").replaceAll("~0", "~"));
}

export function formatPointer(segments: readonly PropertyKey[]): string {
  return segments.map((segment) => `/${String(segment).replaceAll("~", "~0").replaceAll("/", "~1")}`).join("");
}

/** The value that `pointer` selects, or `undefined` if there is none. */
export function getValueAtPointer(document: Json, pointer: string): Json | undefined {
  return parsePointer(pointer).reduce<Json | undefined>((value, segment) => {
    if (Array.isArray(value)) return /^(0|[1-9]\d*)$/.test(segment) ? value[Number(segment)] : undefined;
    return isJsonObject(value) ? getOwnProperty(value, segment) : undefined;
  }, document);
}

/** Returns a `[pointer, value]` pair for each value in `document` that is not an array or an object. */
export function listLeafValues(document: Json | undefined, pointer = ""): [string, Json][] {
  if (!Array.isArray(document) && !isJsonObject(document)) return document === undefined ? [] : [[pointer, document]];
  return Object.entries(document).flatMap(([key, item]) => listLeafValues(item, pointer + formatPointer([key])));
}

/** Whether `inner` selects the same value as `outer` or a part of it. */
export function isPointerWithin(inner: string, outer: string): boolean {
  return inner === outer || inner.startsWith(`${outer}/`);
}

export function hasPointerOverlap(left: string, right: string): boolean {
  return isPointerWithin(left, right) || isPointerWithin(right, left);
}
