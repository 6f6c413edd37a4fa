import * as z from "zod";
import type { ArtifactRules } from "../../../schemas/form-definition";
import { BARE_HTTPS_URL } from "../../../schemas/grammar";
import { FORBIDDEN_IN_PATH, MAX_PATH_BYTES, MAX_URL_LENGTH } from "../../../schemas/manifest";
import { formatZodIssues } from "../../forms/violation";
import { parseJson } from "../../json";
import { BackendFailure } from "../backends/backend";
import { getErrorMessage } from "../errors";

const relativePath = z
  .string()
  .refine(
    (text) =>
      Buffer.byteLength(text) <= MAX_PATH_BYTES &&
      !FORBIDDEN_IN_PATH.test(text) &&
      !text.split("/").some((name) => /^\.{0,2}$/.test(name)),
    "expected a plain relative path",
  );

const Manifest = z.strictObject({
  entrypoint: relativePath.optional(),
  files: z
    .array(
      z.strictObject({
        path: relativePath,
        url: z.string().max(MAX_URL_LENGTH).regex(BARE_HTTPS_URL, "expected a bare HTTPS URL"),
        sha256: z.string().regex(/^[0-9a-f]{64}$/, "expected a SHA-256 digest"),
        mediaType: z.string(),
      }),
    )
    .min(1),
});
export type Manifest = z.infer<typeof Manifest>;

export function rejectArtifact(message: string): never {
  throw new BackendFailure("artifact_invalid", message);
}

export function parseManifest(bytes: Buffer, rules: ArtifactRules): Manifest {
  const { data, error } = Manifest.safeParse(parseManifestJson(bytes));
  if (error) rejectArtifact(`The manifest is not valid at ${formatZodIssues(error)}.`);
  const { entrypoint, files } = data;
  if (files.length > rules.maxFiles) rejectArtifact(`The manifest lists over ${rules.maxFiles} files.`);
  if (new Set(files.map((file) => file.path)).size < files.length) rejectArtifact("The manifest lists a path twice.");
  if (rules.holds !== "modules" && entrypoint !== undefined) rejectArtifact("Only code has an entrypoint.");
  if (rules.holds === "modules" && files.find((file) => file.path === entrypoint)?.mediaType !== rules.scriptType)
    rejectArtifact(`The entrypoint must be the path of a file whose type is ${rules.scriptType}.`);
  return data;
}

function parseManifestJson(bytes: Buffer): unknown {
  try {
    return parseJson(bytes);
  } catch (cause) {
    return rejectArtifact(`The manifest is not JSON: ${getErrorMessage(cause)}.`);
  }
}
