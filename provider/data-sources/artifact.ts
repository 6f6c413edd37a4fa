import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type { ArtifactRules } from "../../schemas/form-definition";
import type { ArtifactFile } from "../../src/artifact/build";
import { isBuiltin } from "../../src/forms/catalog";
import { number, objectMap, string, stringMap, type DataSource } from "../../src/plugin-protocol";
import type { FormCatalog } from "../../src/forms";
import { getDataDirectory } from "../../src/terraform-cli/data-directory";
import { throwDiagnostic } from "../diagnostics";
import { runWithArtifactDiagnostics } from "../diagnostics/artifact";
import type { Session } from "../session/session";
import { sourceDirectoryAttributes, toArtifactRequest } from "../resource-types/source-attributes";

const use = "computed";

const attributes = {
  ...sourceDirectoryAttributes,
  base_url: string({ use: "required", description: "The public HTTPS URL under which you will upload the objects." }),
  kind: string({
    use: "required",
    description:
      "The kind of a Form with an artifact: `WorkerBundle`, `StaticAssetBundle`, `SQLiteMigrationSet` or a custom kind.",
  }),
  manifest_json: string({ use, description: "The manifest. Upload exactly this text under `manifest_key`." }),
  manifest_key: string({ use, description: "The manifest's object key under `base_url`." }),
  url: string({ use, description: "The manifest's URL, for a resource's `artifact.url`." }),
  sha256: string({ use, description: "The manifest's digest, for a resource's `artifact.sha256`." }),
  files: objectMap(
    {
      source: string({ use, description: "The file's local path." }),
      key: string({ use, description: "The file's object key under `base_url`. It changes when the content changes." }),
      url: string({ use, description: "The file's URL in the manifest." }),
      sha256: string({ use, description: "The file's SHA-256 digest." }),
      media_type: string({ use, description: "The file's media type in the manifest." }),
      byte_size: number({ use, description: "The file's size in bytes." }),
    },
    { use, description: "The files to upload, by path relative to `directory`." },
  ),
  skipped: stringMap({
    use,
    description:
      "The reason that each other file is skipped, by path. A large directory is one entry, whose path ends in `/`.",
  }),
};

export function createArtifactDataSource(catalog: FormCatalog, session: Session): DataSource<typeof attributes> {
  return {
    schema: {
      description:
        "Builds the manifest and digests for a local directory that you upload yourself. It makes no request. To have the provider upload it, give the resource a `source` instead.",
      attributes,
    },
    async read(config, call) {
      const request = { ...toArtifactRequest(config), rules: getArtifactRules(catalog, config.kind as string) };
      const artifact = await runWithArtifactDiagnostics(
        (argument) => [argument],
        () => session.artifacts.build({ ...request, baseUrl: config.base_url as string }),
      );
      session.artifacts.reportWarnings(artifact, call);
      const files = artifact.files.map((file) => {
        const { path, key, url, sha256, mediaType, byteSize } = file;
        return [
          path,
          { source: getNfcSafePath(file), key, url, sha256, media_type: mediaType, byte_size: byteSize },
        ] as const;
      });
      return {
        ...config,
        manifest_json: artifact.manifestJson,
        manifest_key: artifact.manifestKey,
        url: artifact.url,
        sha256: artifact.sha256,
        files: Object.fromEntries(files),
        skipped: Object.fromEntries([...artifact.skipped].map(([path, { reason }]) => [path, reason])),
      };
    },
  };
}

/**
 * Returns the artifact rules for `kind`, which may be in snake_case. Prefers the oldest built-in version of the kind,
 * so that adding a version does not change any manifest.
 */
function getArtifactRules(catalog: FormCatalog, kind: string): ArtifactRules {
  const definitions = catalog.listByKind(kind).filter(({ artifact }) => artifact);
  const oldest = catalog.types.get(definitions[0]?.typeName ?? "")?.versions.find(({ artifact }) => artifact);
  const kinds = [...new Set(catalog.all.flatMap((definition) => (definition.artifact ? definition.kind : [])))].sort();
  return (
    (definitions.find(isBuiltin) ?? oldest)?.artifact ??
    throwDiagnostic("invalid_artifact_kind", { kind: JSON.stringify(kind), kinds: kinds.join(", ") }, ["kind"])
  );
}

/**
 * Terraform normalizes strings to NFC. If the NFC form of `source` does not exist on disk, copies the file to the data
 * directory and returns the copy's path.
 */
function getNfcSafePath({ source, key }: ArtifactFile): string {
  if (source === source.normalize() || existsSync(source.normalize())) return source;
  const copyPath = `${getDataDirectory(process.env)}/takoform/${key}`;
  mkdirSync(dirname(copyPath), { recursive: true });
  writeFileSync(copyPath, readFileSync(source));
  return copyPath;
}
