// Attribute declarations, from which the Terraform schema, validation, docs and TypeScript types are all derived.
import { mapValues, type JsonNumber } from "../json/value";
import type { Dynamic, Type, Unknown, Value } from "./values";

export interface AttributeOptions<T> {
  description: string;
  /** Defaults to `optional`. A `defaulted` attribute is optional, and the provider computes it if it is omitted. */
  use?: "required" | "optional" | "defaulted" | "computed";
  sensitive?: boolean;
  writeOnly?: boolean;
  deprecated?: boolean;
  /** Called if `value` is wholly known and not null. Returns an error message, or undefined if `value` is valid. */
  check?(this: void, value: T): string | undefined;
}

export interface Attribute<T = unknown> extends AttributeOptions<T> {
  type: Type;
  nested?: { as: "block" | "single" | "list" | "map"; attributes: Attributes };
}
export type Attributes = Readonly<Record<string, Attribute>>;

export interface Schema<A extends Attributes = Attributes> {
  description: string;
  /** Increment it when the structure of the stored state changes. */
  version?: number;
  attributes: A;
}

type AttributeValues<A extends Attributes> = { -readonly [K in keyof A]: A[K] extends Attribute<infer T> ? T : never };
type Leaf = string | boolean | JsonNumber | Dynamic;
type OrAbsent<T, Absent> = Absent | (T extends Leaf ? T : { [K in keyof T]: OrAbsent<T[K], Absent> });

/** The attributes' values in state, or in a configuration during apply: any may be null, none is unknown. */
export type Known<A extends Attributes> = { -readonly [K in keyof A]: OrAbsent<AttributeValues<A>[K], null> };
/** The attributes' values in a configuration or a plan, where any part may be unknown. */
export type Planned<A extends Attributes> = {
  -readonly [K in keyof A]: OrAbsent<AttributeValues<A>[K], null | Unknown>;
};

type AttributeBuilder<T> = (options: AttributeOptions<T>) => Attribute<T>;

export function createAttributeBuilder<T = Value>(type: Type): AttributeBuilder<T> {
  return (options) => ({ ...options, type });
}

export const string = createAttributeBuilder<string>("string");
export const number = createAttributeBuilder<JsonNumber>("number");
export const bool = createAttributeBuilder<boolean>("bool");
export const dynamic = createAttributeBuilder<Dynamic>("dynamic");
export const stringList = createAttributeBuilder<(string | null)[]>(["list", "string"]);
export const stringMap = createAttributeBuilder<Record<string, string | null>>(["map", "string"]);

export function buildObjectType(attributes: Attributes): Type {
  return ["object", mapValues(attributes, (attribute) => attribute.type)];
}

function buildNestedAttribute<T>(
  nestingMode: "block" | "single" | "list" | "map",
  attributes: Attributes,
  options: AttributeOptions<T>,
): Attribute<T> {
  const type = buildObjectType(attributes);
  return {
    ...options,
    type: nestingMode === "list" || nestingMode === "map" ? [nestingMode, type] : type,
    nested: { as: nestingMode, attributes },
  };
}

type NestedAttributeBuilder<A extends Attributes, T> = (attributes: A, options: AttributeOptions<T>) => Attribute<T>;

export function block<A extends Attributes>(
  ...args: Parameters<NestedAttributeBuilder<A, AttributeValues<A>>>
): Attribute<AttributeValues<A>> {
  return buildNestedAttribute("block", ...args);
}

export function object<A extends Attributes>(
  ...args: Parameters<NestedAttributeBuilder<A, AttributeValues<A>>>
): Attribute<AttributeValues<A>> {
  return buildNestedAttribute("single", ...args);
}

export function objectList<A extends Attributes>(
  ...args: Parameters<NestedAttributeBuilder<A, AttributeValues<A>[]>>
): Attribute<AttributeValues<A>[]> {
  return buildNestedAttribute("list", ...args);
}

export function objectMap<A extends Attributes>(
  ...args: Parameters<NestedAttributeBuilder<A, Record<string, AttributeValues<A>>>>
): Attribute<Record<string, AttributeValues<A>>> {
  return buildNestedAttribute("map", ...args);
}
