// Sends one HTTP request with undici, applying the CA certificates, proxy and size limit. Redirects are not followed.
import type { Readable } from "node:stream";
import { promisify } from "node:util";
import { brotliDecompress, unzip } from "node:zlib";
import { Agent, ProxyAgent, errors, type Dispatcher } from "undici";
import { getOwnProperty } from "../json/value";
import { SettingsError, TransportError } from "./errors";
import { getProxyUrl } from "./proxy";
import { getSecureContext } from "./ca-certificates";

export interface HttpRequest {
  method: "GET" | "HEAD" | "POST" | "PUT" | "DELETE";
  /** The path relative to the origin, including the query string. */
  path: string;
  headers: Record<string, string>;
  body?: string | Uint8Array | Readable | undefined;
  maxResponseBytes: number;
  signal: AbortSignal;
}

export interface HttpResponse {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  body: Uint8Array;
}

export type HttpExchange = (request: HttpRequest) => Promise<HttpResponse>;

const DECODERS = { gzip: promisify(unzip), deflate: promisify(unzip), br: promisify(brotliDecompress) };
/** Disables HTTP/2, where a retry would be multiplexed onto the stalled connection instead of opening a new one. */
const HTTP_1_ONLY = { allowH2: false };
const CERTIFICATE_ERROR_CODE = /CERT|SELF_SIGNED|UNABLE_TO_VERIFY|INVALID_CA|INVALID_PURPOSE/;

export function createHttpExchange(origin: string, caFile: string | undefined): HttpExchange {
  const dispatcher = createDispatcher(origin, caFile);
  return async ({ maxResponseBytes, ...request }) => {
    try {
      const headers = { "accept-encoding": "gzip", ...request.headers };
      const response = await dispatcher.request({ origin, ...request, headers });
      const chunks: Buffer[] = [];
      let byteCount = 0;
      for await (const chunk of response.body as AsyncIterable<Buffer>) {
        if ((byteCount += chunk.length) > maxResponseBytes) throw new errors.ResponseExceededMaxSizeError();
        chunks.push(chunk);
      }
      const decode = getOwnProperty(DECODERS, String(response.headers["content-encoding"]).toLowerCase());
      const encodedBody = Buffer.concat(chunks);
      const body =
        decode && byteCount > 0 ? await decode(encodedBody, { maxOutputLength: maxResponseBytes }) : encodedBody;
      return { status: response.statusCode, headers: response.headers, body };
    } catch (cause) {
      request.signal.throwIfAborted();
      const { code = "", message } = cause as NodeJS.ErrnoException;
      if (cause instanceof errors.ResponseExceededMaxSizeError || code === "ERR_BUFFER_TOO_LARGE") {
        throw new TransportError(
          "response_too_large",
          `The response exceeds the limit of ${maxResponseBytes / 2 ** 20} MiB.`,
        );
      }
      throw CERTIFICATE_ERROR_CODE.test(code)
        ? new TransportError(
            "untrusted_certificate",
            `The certificate of ${origin} is not trusted: ${message} (${code}).`,
          )
        : new TransportError("unreachable", `The connection to ${origin} failed: ${message || code}.`, {
            retry: "patiently",
          });
    }
  };
}

function createDispatcher(origin: string, caFile: string | undefined): Dispatcher {
  // Plain HTTP is allowed only on loopback. It bypasses the proxy, which would receive the token unencrypted.
  if (origin.startsWith("http:")) return new Agent();
  // `rejectUnauthorized` is explicit, because NODE_TLS_REJECT_UNAUTHORIZED may be set for another program.
  const tlsOptions = { secureContext: getSecureContext(caFile), rejectUnauthorized: true, ...HTTP_1_ONLY };
  const uri = getProxyUrl(origin, process.env);
  try {
    return uri
      ? new ProxyAgent({ uri, requestTls: tlsOptions, proxyTls: tlsOptions, ...HTTP_1_ONLY })
      : new Agent({ connect: tlsOptions, ...HTTP_1_ONLY });
  } catch {
    throw new SettingsError("proxy", "HTTPS_PROXY must be a URL such as http://proxy.example:3128.");
  }
}
