// Direct login: obtains a session token with the user's approval in a browser, and revokes it.
import * as z from "zod";
import { isSafeBrowserUrl } from "../../../../schemas/grammar";
import * as api from "../../../../schemas/takoform-v1";
import { stringifyJson, type JsonObject } from "../../../json";
import { parseBody, type ApiResponse } from "../../connection";
import { RequestError, TransportError, hasCode } from "../../errors";
import { retryRead } from "../../retry";
import type { SavedLogin } from "../../saved-login";
import { assertResponseMatches, type ProtocolAdapter } from "../adapter";

/** What the user needs in order to approve a login. Each text is safe to display. */
export type LoginPrompt = Pick<api.LoginPending, "verificationUrl" | "userCode" | "expiresAt">;

export type LoginResult =
  /** Each text of `session` is safe to display. */
  | { status: "approved"; login: SavedLogin; session: Pick<api.Session, "principal" | "label" | "expiresAt"> }
  /** `not_found` means that the Host no longer has the attempt, as when the response with the token did not arrive. */
  | { status: "denied" | "expired" | "not_found" };

/** `inactive` means that the session had already expired or been revoked. */
export type RevocationResult = "revoked" | "inactive";

const Revocation = z.object({ revoked: z.literal(true) });

export class LoginClient {
  constructor(private readonly adapter: ProtocolAdapter) {}

  /** Calls `onPrompt` and waits for the user's decision, unless the Host approves the login immediately. */
  async logIn(clientName: string, onPrompt: (prompt: LoginPrompt) => void): Promise<LoginResult> {
    const { clock, secrets } = this.adapter.connection;
    const { status, json, retryAfterMs } = await retryRead(clock, {}, () => this.#post("/login", { clientName }));
    if (status === 200) return this.#toApprovedResult(parseBody(api.LoginApproved, json));
    const pending = parseBody(api.LoginPending, json);
    secrets.add([pending.pollSecret]);
    onPrompt({
      verificationUrl: this.#parseVerificationUrl(pending.verificationUrl),
      userCode: secrets.sanitize(pending.userCode),
      expiresAt: pending.expiresAt,
    });
    return this.#pollUntilDecided(pending, retryAfterMs);
  }

  /** Authenticates with the session's own token, because the configured token may belong to another Principal. */
  async revokeSession({ baseUrl, token, sessionId }: SavedLogin): Promise<RevocationResult> {
    const { connection, discovery } = this.adapter;
    connection.secrets.add([token]);
    if (baseUrl !== discovery.baseUrl) {
      const message = `The token was issued for ${baseUrl}, but the Host's baseUrl is now ${discovery.baseUrl}, so the token was not sent.`;
      throw new TransportError("invalid_discovery", connection.secrets.sanitize(message));
    }
    const request = {
      method: "DELETE",
      path: `/login/sessions/${encodeURIComponent(sessionId)}`,
      headers: { authorization: `Bearer ${token}` },
      isAnonymous: true,
    } as const;
    try {
      await this.adapter.read(Revocation, request, {});
      return "revoked";
    } catch (error) {
      if (hasCode(error, "unauthenticated", "not_found")) return "inactive";
      throw error;
    }
  }

  async #pollUntilDecided(pending: api.LoginPending, initialRetryAfterMs: number | undefined): Promise<LoginResult> {
    const { id, pollSecret, pollIntervalSeconds } = pending;
    const { clock } = this.adapter.connection;
    const expiresAt = Date.parse(pending.expiresAt);
    let retryAfterMs = initialRetryAfterMs;
    let lastError: RequestError | undefined;
    for (;;) {
      await clock.sleep(Math.max(0, Math.min(retryAfterMs ?? pollIntervalSeconds * 1000, expiresAt - clock.now())));
      if (clock.now() >= expiresAt) break;
      try {
        const response = await this.#post(`/login/${encodeURIComponent(id)}/poll`, { pollSecret });
        const result = parseBody(api.LoginPollResult, response.json);
        assertResponseMatches(result, result.id === id, "another login attempt");
        if (result.status === "approved") return this.#toApprovedResult(result);
        if (result.status !== "pending") return { status: result.status };
        [retryAfterMs, lastError] = [response.retryAfterMs, undefined];
      } catch (error) {
        if (hasCode(error, "not_found")) return { status: clock.now() >= expiresAt ? "expired" : "not_found" };
        if (!(error instanceof RequestError) || error.retry === "never") throw error;
        [retryAfterMs, lastError] = [error.retryAfterMs, error];
      }
    }
    // If the last poll failed, the user may have approved in time, so that failure is the cause to report.
    if (lastError) throw lastError;
    return { status: "expired" };
  }

  #post(path: string, body: JsonObject): Promise<ApiResponse> {
    return this.adapter.send({ method: "POST", path, body: stringifyJson(body), isAnonymous: true }, [200, 202]);
  }

  /** Returns `text` as a normalized ASCII URL. The error omits `text`, so that a user cannot open a rejected URL. */
  #parseVerificationUrl(text: string): string {
    const { connection, discovery } = this.adapter;
    const url = isSafeBrowserUrl(text, discovery.baseUrl) ? new URL(text) : undefined;
    if (url?.href.startsWith(`${connection.origin}/`) && !connection.secrets.isFoundIn(text)) return url.href;
    throw new TransportError(
      "invalid_response",
      `The Host's verificationUrl is not a SafeBrowserUrl on ${connection.origin}, or it contains a secret, so it is not shown.`,
    );
  }

  #toApprovedResult({ session, credential: { token } }: api.LoginApproved): LoginResult {
    const { connection, discovery } = this.adapter;
    const { secrets } = connection;
    secrets.add([token]);
    const { id, principal, label, expiresAt } = session;
    return {
      status: "approved",
      login: { baseUrl: discovery.baseUrl, token, sessionId: id },
      session: {
        principal: secrets.sanitize(principal),
        label: label && secrets.sanitize(label),
        expiresAt: expiresAt && secrets.sanitize(expiresAt),
      },
    };
  }
}
