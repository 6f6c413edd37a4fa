// File rules for a static site's public directory, into which some frameworks also write server code.
import { BINARY_MEDIA_TYPE } from "../../../schemas/manifest";
import { getCommonMediaType, getRegisteredMediaType } from "../media-types";
import { matchPathRules, type CandidateFile, type FileRules, type SkipReason, type PathRules } from "./file-rules";

const SERVER_CODE: SkipReason = { action: "warn", reason: "it is server code" };
const SERVER_DIRECTORY = /^(server|server-functions|functions|ssr)\//;
const CLIENT_DIRECTORY = /^(client|public|browser|static|assets)\//;
const SCRIPT = /\.[cm]?[jt]s$/;

const PATH_RULES: PathRules = [
  [/^_worker\.js(\.map$|\/|$)/, SERVER_CODE],
  [/^wrangler\.(jsonc?|toml)$/, { action: "warn", reason: "it contains server settings" }],
];

export const assetRules: FileRules = {
  fileDescription: "files",
  isPublic: true,
  rejectionCode: "source_has_server_code",
  ignoreFile: ".assetsignore",
  checkPath: (path) => matchPathRules(PATH_RULES, path),
  createContentCheck(paths) {
    const clientDirectory = findClientDirectory(paths);
    return (file) => {
      if (clientDirectory && SERVER_DIRECTORY.test(file.path))
        return {
          action: "reject",
          reason: `it is in a server directory, and the site is in ${clientDirectory}`,
        };
      return isServerlessFunction(file) ? SERVER_CODE : undefined;
    };
  },
  getMediaType: ({ path }) => getCommonMediaType(path) ?? getRegisteredMediaType(path) ?? BINARY_MEDIA_TYPE,
};

/** If `paths` are a framework's combined server and client output, returns the client subdirectory. */
function findClientDirectory(paths: string[]): string | undefined {
  const hasServerCode = paths.some((path) => SERVER_DIRECTORY.test(path) && SCRIPT.test(path));
  if (!hasServerCode || paths.includes("index.html")) return undefined;
  return paths.map((path) => CLIENT_DIRECTORY.exec(path)?.[0]).find(Boolean);
}

/** Detects a request handler under `functions/`, which some hosting services execute instead of serving. */
function isServerlessFunction({ path, bytes }: CandidateFile): boolean {
  return path.startsWith("functions/") && SCRIPT.test(path) && /\bexport\b.{0,40}\bonRequest/.test(bytes.toString());
}
