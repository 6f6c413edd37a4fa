import type { IncomingHttpHeaders } from "node:http";
import { InvalidJsonError, parseJson, type Json } from "../../../src/json";
import type { ApiRequest } from "../../../src/local-host/http/request";

/** A request as received, including its token and private inputs. */
export interface ObservedRequest {
  method: string;
  /** The full path, without the query string. */
  path: string;
  query: Record<string, string>;
  headers: IncomingHttpHeaders;
  /** `undefined` unless the body is JSON. */
  body: Json | undefined;
  bodyText: string;
}

export function toObservedRequest({ method, path, search, message, bytes }: ApiRequest): ObservedRequest {
  const bodyText = bytes?.toString() ?? "";
  const query = Object.fromEntries(new URLSearchParams(search));
  return {
    method,
    path,
    query,
    headers: message.headers,
    body: bodyText ? tryParseJson(bodyText) : undefined,
    bodyText,
  };
}

function tryParseJson(text: string): Json | undefined {
  try {
    return parseJson(text);
  } catch (cause) {
    if (cause instanceof InvalidJsonError) return undefined;
    throw cause;
  }
}
