// The credentials that `takoform login` saves: one file for each origin, which only its owner can read.
import { randomUUID } from "node:crypto";
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import * as z from "zod";
import { SettingsError } from "./errors";

const SavedLogin = z.object({
  format: z.literal(1),
  /** The token is sent only under this URL. */
  baseUrl: z.string(),
  token: z.string().regex(/^[\x21-\x7e]+$/),
  sessionId: z.string(),
});
export type SavedLogin = Omit<z.infer<typeof SavedLogin>, "format">;

export function getSavedLoginPath(origin: string, environment: NodeJS.ProcessEnv = process.env): string {
  const { XDG_CONFIG_HOME, APPDATA } = environment;
  const configDirectory = XDG_CONFIG_HOME || (process.platform === "win32" && APPDATA) || join(homedir(), ".config");
  return join(configDirectory, "takoform", "logins", `${encodeURIComponent(origin)}.json`);
}

/** Returns undefined if nobody has logged in to `origin`. */
export function readSavedLogin(origin: string): SavedLogin | undefined {
  const path = getSavedLoginPath(origin);
  try {
    return SavedLogin.parse(JSON.parse(readFileSync(path, "utf8")));
  } catch (cause) {
    // The message omits that of `cause`, because a parser's message can quote the token.
    const { code = "invalid content" } = cause as NodeJS.ErrnoException;
    if (code === "ENOENT" || code === "ENOTDIR") return undefined;
    throw new SettingsError("token", `The saved login ${path} cannot be read (${code}). Run \`takoform login\` again.`);
  }
}

export function writeSavedLogin(origin: string, login: SavedLogin): void {
  const path = getSavedLoginPath(origin);
  const tempPath = `${path}.${randomUUID()}`;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(tempPath, `${JSON.stringify({ format: 1, ...login })}\n`, { mode: 0o600, flag: "wx", flush: true });
  renameSync(tempPath, path);
}

export function removeSavedLogin(origin: string): void {
  rmSync(getSavedLoginPath(origin), { force: true });
}
