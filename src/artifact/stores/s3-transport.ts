// Sends AWS SDK requests through our HTTP client, because the SDK ignores proxies and system CA certificates.
import { Readable } from "node:stream";
import { TransportError } from "../../client/errors";
import { createHttpExchange, type HttpExchange, type HttpRequest } from "../../http/exchange";

interface SdkRequest {
  protocol: string;
  hostname: string;
  port?: number;
  method: string;
  path: string;
  query?: Record<string, string | string[] | null>;
  headers: Record<string, string>;
  body?: string | Uint8Array;
}

const MAX_RESPONSE_BYTES = 16 * 2 ** 20;
const CHUNK_BYTES = 2 ** 18;

/** Splits `bytes` to limit memory use: a TLS socket buffers an encrypted copy of everything passed in one write. */
function* splitIntoChunks(bytes: Uint8Array): Generator<Uint8Array> {
  for (let start = 0; start < bytes.length; start += CHUNK_BYTES) yield bytes.subarray(start, start + CHUNK_BYTES);
}

export function createRequestHandler(caFile: string | undefined): object {
  // Keyed by origin, because the credential provider chain calls other services through the same handler.
  const exchanges = new Map<string, HttpExchange>();
  return {
    async handle(request: SdkRequest, options: { abortSignal?: AbortSignal } = {}) {
      const { protocol, hostname, port, method, path, query = {}, body } = request;
      const origin = `${protocol}//${hostname}${port ? `:${port}` : ""}`;
      const exchange = exchanges.getOrInsertComputed(origin, () => createHttpExchange(origin, caFile));
      const search = new URLSearchParams(query as Record<string, string>).toString().replaceAll("+", "%20");
      // Drop `Expect`, because undici does not wait for "100 Continue". The header is not part of the signature.
      const { Expect, ...headers } = request.headers;
      try {
        const { status, ...response } = await exchange({
          method: method as HttpRequest["method"],
          path: search ? `${path}?${search}` : path,
          headers,
          body: body instanceof Uint8Array && body.length > CHUNK_BYTES ? Readable.from(splitIntoChunks(body)) : body,
          maxResponseBytes: MAX_RESPONSE_BYTES,
          signal: options.abortSignal ?? new AbortController().signal,
        });
        return { response: { statusCode: status, ...response } };
      } catch (error) {
        const isRetryable = error instanceof TransportError && error.retry !== "never";
        throw isRetryable ? Object.assign(error, { $retryable: {} }) : error;
      }
    },
  };
}
