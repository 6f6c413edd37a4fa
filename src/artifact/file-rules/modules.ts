// File rules for a bundler's output directory.
import { isUtf8 } from "node:buffer";
import { BINARY_MEDIA_TYPE, TEXT_MEDIA_TYPE, WASM_MEDIA_TYPE } from "../../../schemas/manifest";
import { getCommonMediaType } from "../media-types";
import { matchPathRules, type FileRules, type SkipReason, type PathRules } from "./file-rules";

const SCRIPT = /\.m?js$/i;
/** Source maps are skipped because the Form defines no media type for them. */
const SOURCE_MAP: SkipReason = { action: "skip", reason: "it is a source map" };

const PATH_RULES: PathRules = [
  [/\.([cm]?[jt]s|css|wasm)\.map$/i, SOURCE_MAP],
  // These files contain the build time or the checkout path, so every build would change the manifest's digest.
  [
    /^(README\.md|nitro\.json|wrangler\.json|bundle-meta\.json)$|\.tsbuildinfo$/i,
    { action: "skip", reason: "it is build metadata" },
  ],
];

export function createModuleRules(scriptType: string): FileRules {
  return {
    fileDescription: "modules",
    isPublic: false,
    checkPath: (path) => matchPathRules(PATH_RULES, path),
    createContentCheck:
      () =>
      ({ path, bytes }) =>
        /\.map$/i.test(path) && bytes.includes('"version"') && bytes.includes('"mappings"') ? SOURCE_MAP : undefined,
    getMediaType({ path, bytes }) {
      if (SCRIPT.test(path)) return scriptType;
      const type = getCommonMediaType(path) ?? BINARY_MEDIA_TYPE;
      if (type === WASM_MEDIA_TYPE) return type;
      return /^text\/|[/+](?:json|xml|sql)$/.test(type) && isUtf8(bytes) ? TEXT_MEDIA_TYPE : BINARY_MEDIA_TYPE;
    },
  };
}
