// Fetches a discovery document, and tells a Host that lacks a protocol from a Host that is unavailable.
import type { Json } from "../../json";
import type { ApiResponse, Connection } from "../connection";
import { TransportError, type RequestError } from "../errors";
import { retryRead } from "../retry";

/** The document, or the response that shows that the Host has none, such as "HTTP 404". */
export type DiscoveryResponse = { json: Json; absence?: undefined } | { json?: undefined; absence: string };

/** Throws if the Host is unavailable, so that an outage of one discovery never selects the other protocol. */
export function fetchDiscoveryDocument(
  connection: Connection,
  path: string,
  toRequestError: (response: ApiResponse) => RequestError,
): Promise<DiscoveryResponse> {
  return retryRead(connection.clock, {}, async () => {
    const response = await connection.send({ path });
    const { status, json } = response;
    if (status === 408 || status === 429 || status >= 500) throw toRequestError(response);
    if (status === 200 && json !== undefined) return { json };
    return { absence: `${path} returned HTTP ${status}${json === undefined ? " and no JSON" : ""}` };
  });
}

export function throwInvalidBaseUrl({ origin, secrets }: Connection, baseUrl: string): never {
  throw new TransportError(
    "invalid_discovery",
    `The Host's baseUrl, ${secrets.sanitize(baseUrl)}, is not a plain URL on ${origin}, so no request was sent to it.`,
  );
}
