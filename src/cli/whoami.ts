import { createClients, type HostClient } from "../client";
import { getSavedLoginPath } from "../client/saved-login";
import { stringifyJson } from "../json";
import { readClientSettings, type ConnectionFlags } from "./remote";
import { Table, escapeControlCharacters } from "./terminal";

/** This is part of the output of `--json`, so the property names and the values of `tokenSource` are public. */
interface TokenOrigin {
  tokenSource: keyof typeof TOKEN_SOURCE_TITLES;
  tokenFile: string | null;
}

const TOKEN_SOURCE_TITLES = {
  connection_file: "connection file",
  TAKOFORM_TOKEN: "TAKOFORM_TOKEN",
  TAKOFORM_TOKEN_FILE: "TAKOFORM_TOKEN_FILE",
  saved_login: "saved login",
  none: "none",
};

export async function runWhoamiCommand(flags: ConnectionFlags & { json?: boolean }): Promise<void> {
  const { host } = createClients(readClientSettings(flags));
  const { origin: endpoint, secrets } = host.connection;
  const { api, title } = await host.getProtocol();
  const info = await host.getPrincipal();
  const sanitizeText = (text: string | null | undefined): string | null => (text ? secrets.sanitize(text) : null);
  const [principal, label, actor] = [
    sanitizeText(info?.principal),
    sanitizeText(info?.label),
    sanitizeText(info?.actor),
  ];
  const { tokenSource, tokenFile } = await findTokenOrigin(host, flags);
  if (flags.json) {
    const report = { endpoint, api, principal, label, actor, tokenSource, tokenFile };
    return console.log(escapeControlCharacters(stringifyJson(report)));
  }
  new Table().print([
    ["Endpoint:", endpoint],
    ["Protocol:", `${title} (${api})`],
    ["Principal:", principal ?? `unknown: ${title} cannot identify a token, so the token was not checked`],
    ...(label ? [["Label:", label]] : []),
    ...(actor ? [["Actor:", actor]] : []),
    ["Token:", TOKEN_SOURCE_TITLES[tokenSource] + (tokenFile ? ` (${tokenFile})` : "")],
  ]);
}

async function findTokenOrigin(
  host: HostClient,
  { connection: connectionFile }: ConnectionFlags,
): Promise<TokenOrigin> {
  const { TAKOFORM_TOKEN, TAKOFORM_TOKEN_FILE } = process.env;
  const { connection } = host;
  if (connectionFile !== undefined) return { tokenSource: "connection_file", tokenFile: connectionFile };
  if (TAKOFORM_TOKEN) return { tokenSource: "TAKOFORM_TOKEN", tokenFile: null };
  if (TAKOFORM_TOKEN_FILE) return { tokenSource: "TAKOFORM_TOKEN_FILE", tokenFile: TAKOFORM_TOKEN_FILE };
  return (await host.getLoginClient()) && connection.getSavedToken((await host.discovery()).baseUrl)
    ? { tokenSource: "saved_login", tokenFile: getSavedLoginPath(connection.origin) }
    : { tokenSource: "none", tokenFile: null };
}
