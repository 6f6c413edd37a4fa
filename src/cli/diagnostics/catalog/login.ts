// Diagnostics of `takoform login` and `takoform logout`.
import type { DiagnosticCatalog } from "../../../diagnostics";

const TOKEN_NEXT_STEP = "Get a token from the Host's operator, and set TAKOFORM_TOKEN or TAKOFORM_TOKEN_FILE.";
const REVOKE_NEXT_STEP =
  "The session stays valid until it expires. If its token may have been copied, revoke the session in your account on the Host, or ask the Host's operator to revoke it.";

export const LOGIN_DIAGNOSTICS = {
  login_not_in_protocol: {
    summary: "The protocol has no login",
    detail: "The connection to {{endpoint}} uses {{protocol}}, which has no login.",
    nextStep: `${TOKEN_NEXT_STEP} If the Host also offers Takoform v1, you can instead pass --api takoform.com/v1, and set the same api on the provider.`,
  },
  login_disabled: {
    summary: "The Host does not offer login",
    detail: "The discovery document of {{endpoint}} has login set to false.",
    nextStep: TOKEN_NEXT_STEP,
  },
  login_denied: {
    summary: "Login denied",
    detail: "The login to {{endpoint}} was denied in the browser. No token was saved.",
    nextStep: "To try again, run `takoform login`.",
  },
  login_expired: {
    summary: "Login expired",
    detail: "The login to {{endpoint}} was not approved before it expired. No token was saved.",
    nextStep: "Run `takoform login` again. If the login expires immediately, check this computer's clock.",
  },
  login_attempt_not_found: {
    summary: "Login attempt not found",
    detail:
      "{{endpoint}} no longer has this login attempt. Either it discarded the attempt, or its response with the token was lost. A Host sends a token only once. No token was saved.",
    nextStep:
      "Run `takoform login` again. If you had approved this login, your account on the Host may list an unused session, which you can revoke.",
  },
  saved_login_overridden: {
    summary: "A variable overrides the saved login",
    detail: "{{variable}} is set. The saved token is not used while that variable is set, even to an empty value.",
    nextStep: "To use the saved token, run `unset {{variable}}`.",
  },
  saved_login_unreadable: {
    summary: "Saved login is unreadable",
    detail: "{{file}} is not a readable saved login, so the command cannot revoke its session.",
    nextStep: REVOKE_NEXT_STEP,
  },
  session_not_revoked: {
    summary: "Session not revoked",
    detail:
      "The command could not revoke the session {{sessionId}}. Its token is not saved on this computer.\n\n{{reason}}",
    nextStep: REVOKE_NEXT_STEP,
  },
} as const satisfies DiagnosticCatalog;
