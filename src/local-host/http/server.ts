import { once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import { createServer } from "node:https";
import type { AddressInfo, Socket } from "node:net";
import type { Duplex } from "node:stream";
import { createSetupError } from "../diagnostics";
import { ApiError, getErrorCode, getErrorMessage } from "../errors";
import { createProblemResponse, type HttpResponse } from "./response";

const LOOPBACK = "127.0.0.1";
const COMMON_HEADERS = { "Cache-Control": "no-store", "X-Content-Type-Options": "nosniff" };

/** `undefined` destroys the connection without sending a response. */
export type OptionalResponse = HttpResponse<string | Buffer> | undefined;

export interface LoopbackServer {
  readonly port: number;
  readonly origin: string;
  readonly close: () => Promise<void>;
}

interface ServerOptions {
  port: number;
  /** The server certificate and its private key. */
  pem: string;
  /** Tells the user how to select another port. It is appended to the listen error after ", or ". */
  portConflictHint: string;
  respond: (message: IncomingMessage) => OptionalResponse | Promise<OptionalResponse>;
}

export async function startLoopbackServer({
  port,
  pem,
  portConflictHint,
  respond,
}: ServerOptions): Promise<LoopbackServer> {
  const server = createServer({ cert: pem, key: pem, keepAliveTimeout: 120_000 }, (message, serverResponse) => {
    void Promise.resolve(message)
      .then(respond)
      .catch((cause: unknown) => (message.socket.destroyed ? undefined : handleInternalError(cause)))
      .then((response) => sendResponse(serverResponse, response));
  });
  server.on("clientError", rejectMalformedRequest);

  // Track sockets, because `closeAllConnections` misses those still in the TLS handshake, which would block `close`.
  const sockets = new Set<Socket>();
  server.on("connection", (socket: Socket) => sockets.add(socket.once("close", () => sockets.delete(socket))));

  await once(server.listen(port, LOOPBACK), "listening").catch((cause: unknown) => {
    const values = { port, alternative: portConflictHint };
    throw getErrorCode(cause) === "EADDRINUSE"
      ? createSetupError("host_port_in_use", values)
      : createSetupError("host_listen_failed", { ...values, reason: getErrorMessage(cause) });
  });
  const boundPort = (server.address() as AddressInfo).port;
  return {
    port: boundPort,
    origin: `https://${LOOPBACK}:${boundPort}`,
    async close() {
      server.close().closeAllConnections();
      for (const socket of sockets) socket.destroy();
      await once(server, "close");
    },
  };
}

function sendResponse(serverResponse: ServerResponse, response: OptionalResponse): void {
  if (!response) return void serverResponse.destroy();
  const { status, headers, body } = response;
  const framing = status === 204 ? {} : { "Content-Length": Buffer.byteLength(body) };
  serverResponse.writeHead(status, { ...COMMON_HEADERS, ...headers, ...framing }).end(body);
}

function handleInternalError(cause: unknown): HttpResponse {
  console.error("The Host failed to handle a request:", cause);
  return createProblemResponse(
    new ApiError("internal_error", "The Host had an internal error. Its log has the cause."),
  );
}

/** Responds to an HTTP parse error with a Problem document. Node's default response has no body. */
function rejectMalformedRequest(cause: Error, socket: Duplex): void {
  if (!socket.writable || !getErrorCode(cause)?.startsWith("HPE_")) return void socket.destroy();
  const detail = "The request is not well-formed HTTP, or its URL and headers exceed 16 KiB.";
  const { headers, body } = createProblemResponse(new ApiError("invalid_request", detail));
  const fields = Object.entries({ ...COMMON_HEADERS, ...headers, "Content-Length": body.length, Connection: "close" });
  socket.end(["HTTP/1.1 400 Bad Request", ...fields.map((field) => field.join(": ")), "", body].join("\r\n"));
}
