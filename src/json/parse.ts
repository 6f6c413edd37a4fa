import { isUtf8 } from "node:buffer";
import { printParseErrorCode, visit } from "jsonc-parser";
import { parseExactNumber, setOwnProperty, type Json, type JsonObject } from "./value";

export const MAX_JSON_DEPTH = 256;

/** The message gives the error and its position, but never quotes the input, which may contain a secret. */
export class InvalidJsonError extends Error {
  override readonly name = "InvalidJsonError";
}

/**
 * Parses strict JSON (RFC 8259) and keeps numbers exact. Unlike `JSON.parse` it rejects duplicate keys, invalid
 * Unicode, numbers outside a double's range and nesting beyond `maxDepth`. A leading byte-order mark is ignored.
 */
export function parseJson(source: string | Uint8Array, maxDepth: number = MAX_JSON_DEPTH): Json {
  if (typeof source !== "string" && !isUtf8(source)) throw new InvalidJsonError("the text is not valid UTF-8");
  const text = typeof source === "string" ? source : new TextDecoder().decode(source);

  const document: Json[] = [];
  const parents: (Json[] | JsonObject)[] = [];
  let currentContainer: Json[] | JsonObject = document;
  let key = "";

  const throwParseError = (errorMessage: string, line: number, column: number): never => {
    throw new InvalidJsonError(`${errorMessage} at line ${line + 1}, column ${column + 1}`);
  };
  const addValue = (value: Json): void => {
    if (Array.isArray(currentContainer)) currentContainer.push(value);
    else setOwnProperty(currentContainer, key, value);
  };
  const enterContainer = (container: Json[] | JsonObject, line: number, column: number): void => {
    if (parents.length >= maxDepth) throwParseError(`nesting deeper than ${maxDepth} levels`, line, column);
    addValue(container);
    parents.push(currentContainer);
    currentContainer = container;
  };
  const leaveContainer = (): void => {
    currentContainer = parents.pop() ?? document;
  };

  visit(
    text,
    {
      onObjectBegin: (_offset, _length, line, column) => enterContainer({}, line, column),
      onArrayBegin: (_offset, _length, line, column) => enterContainer([], line, column),
      onObjectEnd: leaveContainer,
      onArrayEnd: leaveContainer,
      onObjectProperty(name, _offset, _length, line, column) {
        if (!name.isWellFormed()) throwParseError("invalid Unicode", line, column);
        if (Object.hasOwn(currentContainer, name)) throwParseError("duplicate key", line, column);
        key = name;
      },
      onLiteralValue(literal: string | number | boolean | null, offset, length, line, column) {
        if (typeof literal === "string" && !literal.isWellFormed()) throwParseError("invalid Unicode", line, column);
        if (typeof literal !== "number") return addValue(literal);
        const number = parseExactNumber(text.slice(offset, offset + length));
        const isOutOfRange = !Number.isFinite(literal) || (literal === 0 && number !== 0);
        addValue(isOutOfRange ? throwParseError("number out of range", line, column) : number);
      },
      onError: (code, _offset, _length, line, column) =>
        throwParseError(`syntax error (${printParseErrorCode(code)})`, line, column),
    },
    { disallowComments: true },
  );
  return document[0] ?? null;
}
