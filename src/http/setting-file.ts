import { readFileSync } from "node:fs";
import { SettingsError } from "./errors";

export function readSettingFile(setting: "token_file" | "ca_file", path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch (cause) {
    // The message omits `path`, because a user may have set it to the token by mistake.
    const { code } = cause as NodeJS.ErrnoException;
    throw new SettingsError(
      setting,
      `The ${setting} cannot be read (${code}). Set it to the path of a file, either absolute or relative to ${process.cwd()}.`,
    );
  }
}
