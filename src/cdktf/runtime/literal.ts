import { Fn, Lazy, Token } from "cdktf";

/** Matches Terraform's `${` and `%{`, and the library's tokens. No escape sequence covers every combination. */
const INTERPOLATION_MARKER = /[$%]\{|\{TfToken\[/;

/** Protects `text` from interpolation so that it reaches the Host unchanged, such as code with template literals. */
export function literal(text: string): string {
  return INTERPOLATION_MARKER.test(text) ? Fn.base64decode(Buffer.from(text).toString("base64")) : text;
}

/** Wraps `map` in a token. Otherwise the library converts every key in a provider block to snake_case, even headers. */
export function withKeysKept(map: object | undefined): string | undefined {
  return map && Token.asString(Lazy.anyValue({ produce: () => map }));
}
