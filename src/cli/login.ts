// `takoform login` and `takoform logout`.
import { existsSync } from "node:fs";
import { RequestError, SettingsError, createClients, type HostClient } from "../client";
import { TAKOFORM_V1 } from "../client/protocols/capabilities";
import type { LoginPrompt, RevocationResult } from "../client/protocols/takoform-v1/login";
import {
  getSavedLoginPath,
  readSavedLogin,
  removeSavedLogin,
  writeSavedLogin,
  type SavedLogin,
} from "../client/saved-login";
import type { Diagnostic } from "../diagnostics";
import { createDiagnostic, printError, printWarning, throwDiagnostic } from "./diagnostics";
import { readClientSettings, type ConnectionFlags } from "./remote";
import { escapeControlCharacters } from "./terminal";

const CLIENT_NAME = "takoform command (Terraform and OpenTofu provider)";
const CODE_BY_STATUS = {
  denied: "login_denied",
  expired: "login_expired",
  not_found: "login_attempt_not_found",
} as const;

export async function runLoginCommand(flags: ConnectionFlags): Promise<void> {
  const { host } = createClients(readClientSettings(flags));
  const { origin: endpoint } = host.connection;
  const loginClient =
    (await host.getLoginClient()) ??
    throwDiagnostic("login_not_in_protocol", { endpoint, protocol: (await host.getProtocol()).title });
  if (!(await host.discovery()).hasLogin) throwDiagnostic("login_disabled", { endpoint });
  const result = await loginClient.logIn(CLIENT_NAME, printPrompt);
  if (result.status !== "approved") throwDiagnostic(CODE_BY_STATUS[result.status], { endpoint });

  const { login, session } = result;
  // The previous session is revoked last, so that a login that fails leaves it usable.
  const previousLogin = readLoginOrReport(endpoint, printWarning);
  try {
    writeSavedLogin(endpoint, login);
  } catch (error) {
    await revokeOrReport(host, login, printWarning);
    throw error;
  }
  const lines = [
    `Logged in to ${endpoint} as ${session.principal}${session.label ? ` (${session.label})` : ""}.`,
    `The token is saved in ${getSavedLoginPath(endpoint)}.${session.expiresAt ? ` It expires at ${session.expiresAt}.` : ""}`,
  ];
  console.log(escapeControlCharacters(lines.join("\n")));
  if (previousLogin && previousLogin.sessionId !== login.sessionId) {
    if ((await revokeOrReport(host, previousLogin, printWarning)) === "revoked")
      console.log("Revoked the previous session.");
  }
  for (const variable of ["TAKOFORM_TOKEN", "TAKOFORM_TOKEN_FILE"])
    if (process.env[variable] !== undefined) printWarning(createDiagnostic("saved_login_overridden", { variable }));
}

export async function runLogoutCommand(flags: ConnectionFlags): Promise<void> {
  // Every saved login is for Takoform v1, which is not the default on a Host that offers both protocols.
  const { host } = createClients(readClientSettings({ ...flags, api: flags.api ?? TAKOFORM_V1.api }));
  const { origin: endpoint } = host.connection;
  const file = getSavedLoginPath(endpoint);
  if (!existsSync(file)) return console.log(`There is no saved login for ${endpoint}.`);
  const login = readLoginOrReport(endpoint, printError);
  // The file is removed first, so that the token does not stay on disk if the user interrupts a slow revocation.
  removeSavedLogin(endpoint);
  console.log(`Removed ${file}.`);
  const result = login && (await revokeOrReport(host, login, printError));
  if (result === "revoked") console.log(`Revoked the session on ${endpoint}.`);
  if (result === "inactive") console.log(`The session on ${endpoint} had already expired or been revoked.`);
}

function printPrompt({ verificationUrl, userCode, expiresAt }: LoginPrompt): void {
  const paragraphs = [
    "To log in, open this URL in a browser:",
    `  ${verificationUrl}`,
    "Then enter or confirm this code:",
    `  ${userCode}`,
    `Waiting for your approval until ${expiresAt}. Press Ctrl-C to cancel.`,
  ];
  console.log(escapeControlCharacters(paragraphs.join("\n\n")));
}

function readLoginOrReport(endpoint: string, report: (diagnostic: Diagnostic) => void): SavedLogin | undefined {
  try {
    return readSavedLogin(endpoint);
  } catch (error) {
    if (!(error instanceof SettingsError)) throw error;
    report(createDiagnostic("saved_login_unreadable", { file: getSavedLoginPath(endpoint) }));
    return undefined;
  }
}

/** Returns undefined, after calling `report`, if the session may still be active. */
async function revokeOrReport(
  host: HostClient,
  login: SavedLogin,
  report: (diagnostic: Diagnostic) => void,
): Promise<RevocationResult | undefined> {
  const { secrets } = host.connection;
  secrets.add([login.token]);
  let reason = "The Host does not offer login.";
  try {
    const loginClient = await host.getLoginClient();
    // Without login, the route returns 404 whether or not the session is active.
    if (loginClient && (await host.discovery()).hasLogin) return await loginClient.revokeSession(login);
  } catch (error) {
    if (!(error instanceof RequestError || error instanceof SettingsError)) throw error;
    reason = error.message;
  }
  report(createDiagnostic("session_not_revoked", { sessionId: secrets.sanitize(login.sessionId), reason }));
  return undefined;
}
