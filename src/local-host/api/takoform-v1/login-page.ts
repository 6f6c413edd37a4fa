// The page on which a user approves or denies a direct login. The Host has no accounts, so a token identifies the user.
import { randomBytes } from "node:crypto";
import type { ApiRequest } from "../../http/request";
import { createResponse, type HttpResponse } from "../../http/response";
import { isSameSecret, type LoginAttempt } from "../../login-attempts";
import type { ApiServices } from "../dispatcher";
import type { Route, RouteTable } from "./route-table";

export const LOGIN_PAGE_PATH = "/confirm-login";

const COOKIE_NAME = "__Host-takoform-login";
const COOKIE = new RegExp(`(?:^|; )${COOKIE_NAME}=([\\w-]+)`);
const PAGE_HEADERS = {
  "Content-Security-Policy": "default-src 'none'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
  "Referrer-Policy": "same-origin",
};

export function createLoginPageRoutes({ context: { vault }, principals, logins }: ApiServices): RouteTable {
  const computeCsrfToken = ({ id }: LoginAttempt, cookie: string): string =>
    vault.digest("login form", `${id} ${cookie}`);

  function showForm(request: ApiRequest, attempt: LoginAttempt, errorMessage?: string): HttpResponse {
    const cookie = readCookie(request) ?? randomBytes(32).toString("base64url");
    const form = renderForm(attempt, computeCsrfToken(attempt, cookie));
    return createPage(errorMessage ? 400 : 200, errorMessage ? `<p role="alert">${errorMessage}</p>${form}` : form, {
      "Set-Cookie": `${COOKIE_NAME}=${cookie}; Path=/; Secure; HttpOnly; SameSite=Strict`,
    });
  }

  function submitForm(request: ApiRequest, attempt: LoginAttempt): HttpResponse {
    const fields = new URLSearchParams(request.requireBytes().toString());
    const cookie = readCookie(request);
    const isSameOrigin = (request.getHeader("Origin") ?? request.getOrigin()) === request.getOrigin();
    if (!isSameOrigin || !cookie || !isSameSecret(computeCsrfToken(attempt, cookie), fields.get("csrf") ?? ""))
      return createPage(403, "<p>This form was not sent from the login page. Open the login URL again.</p>");
    if (fields.get("decision") !== "approve") {
      attempt.decision = "denied";
      return createPage(200, "<p>The login was denied.</p>");
    }

    const caller = principals.findCaller((fields.get("token") ?? "").trim());
    const isCodeValid = isSameSecret(normalizeCode(attempt.userCode), normalizeCode(fields.get("userCode") ?? ""));
    if (!caller || caller.isReadOnly || !isCodeValid) {
      logins.recordFailure(attempt, "confirmation");
      return showForm(
        request,
        attempt,
        "The code or the token is not valid. A read-only token cannot approve a login.",
      );
    }
    attempt.decision = caller;
    return createPage(200, `<p>The login as ${escapeHtml(caller.name)} was approved. You can close this page.</p>`);
  }

  const createRoute = (handle: (request: ApiRequest, attempt: LoginAttempt) => HttpResponse): Route => ({
    public({ request, id }) {
      const attempt = logins.listPending().find((candidate) => candidate.id === id);
      return attempt ? handle(request, attempt) : createPage(404, "<p>This login is unknown, finished or expired.</p>");
    },
  });
  return { [`${LOGIN_PAGE_PATH}/:id`]: { GET: createRoute(showForm), POST: createRoute(submitForm) } };
}

function renderForm({ clientName }: LoginAttempt, csrfToken: string): string {
  return `<p><strong><bdi>${escapeHtml(clientName ?? "An unnamed client")}</bdi></strong> requests access to this Host.
Approve only a login that you started on this device.</p>
<form method="post">
<input type="hidden" name="csrf" value="${csrfToken}">
<p><label>The code that the client shows <input name="userCode" autocomplete="off" required autofocus></label></p>
<p><label>Your token from connection.json <input name="token" type="password" required></label></p>
<button name="decision" value="approve">Approve</button>
<button name="decision" value="deny" formnovalidate>Deny</button>
</form>`;
}

function createPage(status: number, content: string, headers?: HttpResponse["headers"]): HttpResponse {
  const title = "Log in to the local Takoform Host";
  const html = `<!doctype html>\n<html lang="en">\n<title>${title}</title>\n<h1>${title}</h1>\n${content}\n</html>\n`;
  return createResponse(status, "text/html; charset=utf-8", html, { ...PAGE_HEADERS, ...headers });
}

function readCookie({ message }: ApiRequest): string | undefined {
  return COOKIE.exec(message.headers.cookie ?? "")?.[1];
}

function normalizeCode(code: string): string {
  return code.toUpperCase().replace(/[\s-]/g, "");
}

function escapeHtml(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
