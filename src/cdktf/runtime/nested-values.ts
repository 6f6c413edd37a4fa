// Typed references into a dynamic attribute, such as a Resource's `output` or an Interface's `values`.
import { Token, propertyAccess, type IResolvable } from "cdktf";
import type { Members, Shape } from "./types";

/** Property names, exactly as in the Form definition, and list indexes. */
type PathSegments = [string | number, ...(string | number)[]];

/** Returns a string reference to `path` in `value`. Example: `stringAt(site.output, "url")`. */
export function stringAt(value: IResolvable, ...path: PathSegments): string {
  return Token.asString(anyAt(value, ...path));
}

/** Returns a number reference to `path` in `value`. Example: `numberAt(api.values, "ports", 0)`. */
export function numberAt(value: IResolvable, ...path: PathSegments): number {
  return Token.asNumber(anyAt(value, ...path));
}

/** Returns a string list reference to `path` in `value`. Example: `stringListAt(api.document, "methods")`. */
export function stringListAt(value: IResolvable, ...path: PathSegments): string[] {
  return Token.asList(anyAt(value, ...path));
}

/** Example: `booleanAt(site.observed, "ready")`. Returns an `IResolvable`, because a boolean cannot encode a token. */
export function booleanAt(value: IResolvable, ...path: PathSegments): IResolvable {
  return anyAt(value, ...path);
}

/** Returns an untyped reference to `path` in `value`. */
export function anyAt(value: IResolvable, ...path: PathSegments): IResolvable {
  return propertyAccess(value, path.map(toPropertyKey));
}

/** Quotes `segment`, because the library escapes only `${` and line breaks, and treats a bare `*` as a splat. */
function toPropertyKey(segment: string | number): string | number {
  return Token.isUnresolved(segment) ? segment : JSON.stringify(String(segment)).replaceAll("%{", "%%{");
}

const ACCESSORS = { string: stringAt, number: numberAt, boolean: booleanAt, strings: stringListAt, any: anyAt };

/** Defines a getter on `value` for each member of `shape`, except for names that the library already defines. */
export function withMembers<V extends IResolvable, const S extends Shape>(value: V, shape: S): V & Members<S> {
  for (const [name, member] of Object.entries(shape)) {
    const getMember = (): unknown =>
      typeof member === "string" ? ACCESSORS[member](value, name) : withMembers(anyAt(value, name), member);
    if (!(name in value)) Object.defineProperty(value, name, { get: getMember });
  }
  return value as V & Members<S>;
}
