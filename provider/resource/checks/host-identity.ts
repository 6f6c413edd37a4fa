import { toStoredApi } from "../../../src/client/protocols/capabilities";
import { throwDiagnostic } from "../../diagnostics";
import { quoteString, runWithDiagnostics } from "../../diagnostics/from-error";
import { formatResourceName } from "../../diagnostics/resource-name";
import type { Session } from "../../session/session";
import type { PriorState } from "../state/prior-state";

/**
 * Fails unless the provider uses the protocol and the Principal that state records. Any other would report 404 for a
 * Resource that exists. Call it before every request for `prior`.
 */
export async function assertHostMatchesState(
  session: Session,
  prior: PriorState,
  options: { signal: AbortSignal },
): Promise<void> {
  const { host } = session.hostClients;
  const { api, title } = await host.getProtocol(options);
  if (api !== prior.protocol.api) {
    throwDiagnostic("state_protocol_mismatch", {
      resource: formatResourceName(prior),
      stateProtocol: prior.protocol.title,
      stateApi: prior.protocol.api,
      hostProtocol: title,
      origin: host.connection.origin,
    });
  }
  const { principal = prior.space } = (await host.getPrincipal(options)) ?? {};
  if (principal !== prior.space) {
    throwDiagnostic("state_principal_mismatch", {
      resource: formatResourceName(prior),
      space: quoteString(prior.space),
      principal: quoteString(principal),
    });
  }
  await session.assertDefaultSpaceMatchesToken(options);
}

/**
 * Terraform gives the delete of a tainted object the private state of its replacement's plan, which records no
 * protocol. In that case, returns `prior` with the Host's protocol, which the refresh has compared with the recorded
 * one. No origin is recorded either, so a 404 from another Host is never taken for a deletion.
 */
export async function restoreTaintedProtocol(
  session: Session,
  prior: PriorState,
  options: { signal: AbortSignal },
): Promise<PriorState> {
  const { privateState } = prior;
  if (!privateState.planned || privateState.planned.uid !== undefined) return prior;
  const protocol = await runWithDiagnostics({ verb: "delete", subject: formatResourceName(prior) }, () =>
    session.hostClients.host.getProtocol(options),
  );
  const api = toStoredApi(protocol);
  return { ...prior, protocol, api, privateState: { ...privateState, api } };
}
