// Detects hidden files and files with secrets, which are skipped for every kind of artifact.
import { matchPathRules, type CandidateFile, type SkipReason, type PathRules } from "./file-rules";

export const HIDDEN: SkipReason = { action: "skip", reason: "its name or a parent directory's name starts with a dot" };
const TERRAFORM_FILE: SkipReason = { action: "warn", reason: "it is a Terraform state, plan or variables file" };
const PRIVATE_KEY_FILE: SkipReason = { action: "warn", reason: "its name or content indicates a private key" };

const PATH_RULES: PathRules = [
  [/(^|\/)\.(env|dev\.vars)(\.[^/]*)?$/i, { action: "skip", reason: "it contains environment variables" }],
  [
    /(^|\/)(Thumbs\.db|desktop\.ini|__MACOSX|[^/]*~)(\/|$)|[:\uf03a]Zone\.Identifier$/i,
    { action: "skip", reason: "it is operating system metadata or an editor backup" },
  ],
  [/\.(tfvars(\.json)?|tfstate(\.[^/]*)?)$|(^|[./])tfplan$/i, TERRAFORM_FILE],
  [/\.(p12|pfx|jks|keystore|ppk)$|(^|\/)id_(rsa|dsa|ecdsa|ed25519)$/i, PRIVATE_KEY_FILE],
  [/[^/]\.env$/i, { action: "warn", reason: "it contains environment variables" }],
  [/(^|\/)\.(?!well-known(\/|$))/i, HIDDEN],
];

export function detectPrivateFileByPath(path: string): SkipReason | undefined {
  return matchPathRules(PATH_RULES, path);
}

/** Pages and programs may contain sample keys, and skipping them would break the release, so they are not scanned. */
const CONTENT_CHECK_EXEMPT_PATH = /\.(html?|mdx?|[cm]?js|map|sql|wasm|xml)$/i;
const SCANNED_PREFIX_BYTES = 16_384;
const PRIVATE_KEY_HEADER = /(^|"private_key": *")-----BEGIN [A-Z ]*PRIVATE KEY( BLOCK)?-----/m;

export function detectPrivateFileByContent({ path, bytes }: CandidateFile): SkipReason | undefined {
  if (CONTENT_CHECK_EXEMPT_PATH.test(path)) return undefined;
  // Remove NUL and non-ASCII bytes, so that the patterns also match UTF-16 text and text with a byte-order mark.
  const prefix = bytes.toString("latin1", 0, SCANNED_PREFIX_BYTES).replace(/[^\t-~]+/g, "");
  if (PRIVATE_KEY_HEADER.test(prefix) || (/\.key$/i.test(path) && !prefix.includes("PUBLIC KEY")))
    return PRIVATE_KEY_FILE;
  const isState = prefix.startsWith("{") && /"terraform_version":[^]{0,200}"(lineage|values|variables)":/.test(prefix);
  return isState || /^PK.{0,40}tfplan/s.test(prefix) ? TERRAFORM_FILE : undefined;
}
