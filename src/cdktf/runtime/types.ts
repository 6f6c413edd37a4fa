import type { IResolvable } from "cdktf";

/** The UID of a Resource of kind `Kind`. A plain string is also assignable. */
export type Uid<Kind extends string> = string & { readonly __of?: Kind };

/** A Resource's name. It is branded so that it is not assignable to a `Uid` of any kind. */
export type Name = Uid<"a name, not a UID">;

/**
 * One of `Allowed`, or a non-literal `string` such as a token. `Given` is inferred from the arguments, because no
 * non-generic type accepts `string` and also rejects an invalid literal.
 */
export type Choice<Allowed extends string, Given extends string> = Allowed | (string extends Given ? Given : never);

/** The type of each member of a dynamic value. */
export interface Shape {
  readonly [member: string]: "string" | "number" | "boolean" | "strings" | "any" | Shape;
}

interface TokenTypes {
  string: string;
  number: number;
  boolean: IResolvable;
  strings: string[];
  any: IResolvable;
}

export type Members<S extends Shape> = {
  readonly [K in keyof S]: S[K] extends Shape ? IResolvable & Members<S[K]> : TokenTypes[S[K] & keyof TokenTypes];
};
