import type { Connection } from "../connection";
import { TransportError } from "../errors";
import type { ProtocolAdapter } from "./adapter";
import { HOST_API_V2, TAKOFORM_V1 } from "./capabilities";

/** In order of preference. An adapter is loaded only if it is tried, because building its schemas takes time. */
const PROTOCOLS = [
  { ...HOST_API_V2, load: () => import("./host-api-v2/adapter") },
  { ...TAKOFORM_V1, load: () => import("./takoform-v1/adapter") },
];

/** Returns the adapter for the protocol that the `api` setting names, or else for the first that the Host offers. */
export async function selectProtocol(connection: Connection): Promise<ProtocolAdapter> {
  const absences: string[] = [];
  for (const { title, load } of PROTOCOLS.filter(({ api }) => api === (connection.api ?? api))) {
    const result = await (await load()).discoverAdapter(connection);
    if (typeof result !== "string") return result;
    absences.push(`${connection.origin} does not offer ${title}: ${result}.`);
  }
  if (connection.api)
    absences.push(
      `Only that protocol was tried, because api (TAKOFORM_API) is "${connection.api}". Remove that setting to try both protocols.`,
    );
  throw new TransportError("invalid_discovery", absences.join(" "));
}
