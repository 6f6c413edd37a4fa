// The routes of direct login that a Client calls. The user's side is in login-page.ts.
import {
  PollLogin,
  StartLogin,
  type LoginApproved,
  type LoginPending,
  type Session,
} from "../../../../schemas/takoform-v1";
import { ApiError } from "../../errors";
import type { ApiRequest } from "../../http/request";
import { createJsonResponse, type HttpResponse } from "../../http/response";
import { isExpired } from "../../login-attempts";
import { assertWriteAccess, type Caller } from "../../principals";
import type { SessionRecord } from "../../storage/sessions";
import { EmptyQuery, type ApiCall, type ApiServices } from "../dispatcher";
import { parsePathId } from "../parameters";
import { LOGIN_PAGE_PATH } from "./login-page";
import { PageQuery, parseBody } from "./parameters";
import { API_ROOT, getPrincipalId, type RouteTable } from "./route-table";

const POLL_INTERVAL_SECONDS = 1;
const RETRY_AFTER = { "Retry-After": String(POLL_INTERVAL_SECONDS) };

export function createLoginRoutes({ context: { store }, principals, logins, paginator }: ApiServices): RouteTable {
  function startLogin({ request }: { request: ApiRequest }): HttpResponse {
    request.parseQuery(EmptyQuery);
    const clientName = request.requireBytes().length > 0 ? parseBody(request, StartLogin).clientName : undefined;
    const { id, userCode, pollSecret, expiresAt } = logins.start(clientName ?? null);
    const pending: LoginPending = {
      id,
      status: "pending",
      verificationUrl: `${request.getOrigin()}${LOGIN_PAGE_PATH}/${id}`,
      userCode,
      pollSecret,
      expiresAt: new Date(expiresAt).toISOString(),
      pollIntervalSeconds: POLL_INTERVAL_SECONDS,
    };
    return createJsonResponse(pending, 202, RETRY_AFTER);
  }

  function pollLogin(call: { request: ApiRequest; id: string }): HttpResponse {
    const attempt = logins.authenticatePoll(parsePathId(call), parseBody(call.request, PollLogin).pollSecret);
    const { id, decision, clientName, expiresAt } = attempt;
    if (isExpired(attempt)) return createJsonResponse({ id, status: "expired" });
    if (decision === "denied") return createJsonResponse({ id, status: "denied" });
    if (!decision)
      return createJsonResponse(
        { id, status: "pending", expiresAt: new Date(expiresAt).toISOString() },
        202,
        RETRY_AFTER,
      );
    logins.remove(attempt);
    const { session, token } = principals.createSession(decision, clientName);
    return createJsonResponse({
      id,
      status: "approved",
      session: toSession(session, { ...decision, sessionId: session.id }),
      credential: { scheme: "Bearer", token },
    } satisfies LoginApproved);
  }

  function listSessions(call: ApiCall): HttpResponse {
    const query = call.request.parseQuery(PageQuery);
    assertWriteAccess(call.principal);
    const sessions = store.sessions.list(call.principal.name).map((session) => toSession(session, call.principal));
    return paginator.getSortedPage(call, query, sessions, ({ createdAt, id }) => `${createdAt} ${id}`);
  }

  function revokeSession(call: ApiCall): HttpResponse {
    call.request.parseQuery(EmptyQuery);
    assertWriteAccess(call.principal);
    if (store.sessions.remove(call.principal.name, parsePathId(call))) return createJsonResponse({ revoked: true });
    throw new ApiError("not_found", "This Principal has no active session with this id.");
  }

  return {
    [`${API_ROOT}/login`]: { POST: { public: startLogin } },
    [`${API_ROOT}/login/sessions`]: { GET: listSessions },
    [`${API_ROOT}/login/sessions/:id`]: { DELETE: revokeSession },
    [`${API_ROOT}/login/:id/poll`]: { POST: { public: pollLogin } },
  };
}

function toSession(session: SessionRecord, caller: Caller): Session {
  const current = session.id === caller.sessionId;
  return { ...session, principal: getPrincipalId(caller), label: caller.name, expiresAt: null, current };
}
