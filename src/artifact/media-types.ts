import { lookup as lookUpRegistered } from "mime-types";
import { lookup as lookUpCommon } from "mrmime";
import { extname } from "node:path/posix";

/** Takes precedence over `getRegisteredMediaType`: the tables differ, and a different type changes the manifest. */
export function getCommonMediaType(path: string): string | undefined {
  const type: unknown = lookUpCommon(extname(path));
  // mrmime indexes a plain object, so the extension ".constructor" returns an inherited function.
  return typeof type === "string" ? type : undefined;
}

/** Uses the full media type registry, which includes vendor types such as those of favicons and playlists. */
export function getRegisteredMediaType(path: string): string | undefined {
  return lookUpRegistered(extname(path)) || undefined;
}
