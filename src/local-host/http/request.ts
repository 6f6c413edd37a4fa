import type { IncomingMessage } from "node:http";
import { MIMEType } from "node:util";
import { getRawBody, type RawBodyError } from "raw-body";
import type { ZodType } from "zod";
import { formatZodIssues } from "../../forms/violation";
import { InvalidJsonError, parseJson } from "../../json";
import { ApiError } from "../errors";

const MAX_QUERY_BYTES = 8192;
const MAX_NESTING = 128;
const LOOPBACK_AUTHORITY = /^(?:localhost|127\.0\.0\.1)(?::\d{1,5})?$/i;

/** A request to the API. Each accessor throws an `ApiError` for input that the specification does not allow. */
export class ApiRequest {
  readonly method: string;
  readonly path: string;
  readonly search: string;

  private constructor(
    readonly message: IncomingMessage,
    /** The body, or `undefined` if it is larger than `maxBytes`. */
    readonly bytes: Buffer | undefined,
    private readonly maxBytes: number,
  ) {
    this.method = message.method ?? "";
    [this.path, this.search] = splitRequestTarget(message);
  }

  static async read(message: IncomingMessage, maxBytes: number): Promise<ApiRequest> {
    const limits = { limit: maxBytes, length: message.headers["content-length"] };
    const bytes = await getRawBody(message, limits).catch((cause: RawBodyError) => {
      if (cause.type !== "entity.too.large") throw cause;
      // Drain the remaining body. Otherwise a client that is still sending gets a connection error, not the 413.
      message.resume();
      return undefined;
    });
    return new ApiRequest(message, bytes, maxBytes);
  }

  /**
   * Returns the origin from the Host header, because clients treat `localhost` and `127.0.0.1` as different origins.
   */
  getOrigin(): string {
    const authority = this.getHeader("Host") ?? "";
    if (LOOPBACK_AUTHORITY.test(authority)) return `https://${authority.toLowerCase()}`;
    throw createInvalidRequestError("The Host header must be localhost or 127.0.0.1.");
  }

  getHeader(name: string): string | undefined {
    const [value, duplicate] = this.message.headersDistinct[name.toLowerCase()] ?? [];
    if (duplicate !== undefined) throw createInvalidRequestError(`The ${name} header is repeated.`);
    return value;
  }

  parseQuery<Query>(schema: ZodType<Query>): Query {
    if (this.search.length > MAX_QUERY_BYTES)
      throw createInvalidRequestError(`The query is longer than ${MAX_QUERY_BYTES} bytes.`);
    // URLSearchParams silently accepts invalid percent-encoding, so check the encoding first.
    if (tryDecodeUriComponent(this.search) === undefined)
      throw createInvalidRequestError("The query is not percent-encoded UTF-8.");
    const parameters = new URLSearchParams(this.search);
    const values = Object.fromEntries(parameters);
    if (Object.keys(values).length < parameters.size) throw createInvalidRequestError("A query parameter is repeated.");
    return parseWithSchema(schema, values, "query");
  }

  parseJsonBody<Body>(schema: ZodType<Body>): Body {
    if (
      !isJsonMediaType(this.getHeader("Content-Type")) ||
      (this.getHeader("Content-Encoding") ?? "identity") !== "identity"
    ) {
      throw new ApiError("unsupported_media_type", "Send the body as application/json, in UTF-8 and uncompressed.");
    }
    const bytes = this.requireBytes();
    try {
      return parseWithSchema(schema, parseJson(bytes, MAX_NESTING), "body");
    } catch (cause) {
      throw cause instanceof InvalidJsonError
        ? createInvalidRequestError(`The body is not valid JSON: ${cause.message}.`)
        : cause;
    }
  }

  /** Returns the body. Throws `request_too_large` if it exceeds the limit. */
  requireBytes(): Buffer {
    if (!this.bytes) throw new ApiError("request_too_large", `The body is larger than ${this.maxBytes} bytes.`);
    return this.bytes;
  }

  assertNoBody(): void {
    if (this.bytes?.length !== 0) throw createInvalidRequestError(`A ${this.method} request must not have a body.`);
  }
}

export function splitRequestTarget({ url = "" }: IncomingMessage): [path: string, search: string] {
  const separatorIndex = url.indexOf("?");
  return separatorIndex < 0 ? [url, ""] : [url.slice(0, separatorIndex), url.slice(separatorIndex + 1)];
}

export function tryDecodeUriComponent(text: string): string | undefined {
  try {
    return decodeURIComponent(text);
  } catch {
    return undefined;
  }
}

function createInvalidRequestError(detail: string): ApiError {
  return new ApiError("invalid_request", detail);
}

function parseWithSchema<Value>(schema: ZodType<Value>, value: unknown, requestPart: string): Value {
  const result = schema.safeParse(value);
  if (!result.success)
    throw createInvalidRequestError(`The ${requestPart} is not valid at ${formatZodIssues(result.error)}.`);
  return result.data;
}

function isJsonMediaType(header = ""): boolean {
  if (header === "application/json") return true;
  try {
    const { essence, params } = new MIMEType(header);
    return essence === "application/json" && (params.get("charset") ?? "utf-8").toLowerCase() === "utf-8";
  } catch {
    return false;
  }
}
