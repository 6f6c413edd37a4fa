// The attributes that select a local source directory. Resources and the `takoform_artifact` data source share them.
import type { ArtifactRequest } from "../../src/artifact/build";
import { object, string, stringList, stringMap, type Attributes, type Known } from "../../src/plugin-protocol";

function checkNoNullItems(values: object): string | undefined {
  return Object.values(values).includes(null) ? "An item cannot be null. Remove the item." : undefined;
}

export const sourceDirectoryAttributes = {
  directory: string({
    use: "required",
    description:
      "The local directory. [Which files are published](../guides/artifacts.md#which-files-are-published) has the rules.",
    check: (directory) => (directory ? undefined : 'Expected a path, such as "${path.module}/dist".'),
  }),
  entrypoint: string({
    description:
      "For code, the path of the main module. Optional if there is only one module, or only one named `index`, `main`, `worker` or `_worker`.",
  }),
  include: stringList({
    description: 'Patterns of the files to publish; `["**"]` by default. An exact path overrides every default rule.',
    check: checkNoNullItems,
  }),
  exclude: stringList({ description: "Patterns of files to skip.", check: checkNoNullItems }),
  media_types: stringMap({
    description: "Media types that override the defaults, by file pattern.",
    check: checkNoNullItems,
  }),
};
export type SourceDirectory = Known<typeof sourceDirectoryAttributes>;

const sourceAttributes = {
  source: object(sourceDirectoryAttributes, {
    description:
      "A local directory to publish in the provider's `artifact_store`. A change of its content replaces the Resource.",
  }),
  source_files: stringMap({ use: "computed", description: "The SHA-256 digest of each file of `source`, by path." }),
};
export const SOURCE_ATTRIBUTE_NAMES = Object.keys(sourceAttributes);

/** Adds the `source` attributes, and makes `artifactAttribute` optional so that the plan can compute it. */
export function addSourceAttributes(attributes: Attributes, artifactAttribute: string): Attributes {
  const artifact = attributes[artifactAttribute] as Attributes[string];
  const description = `${artifact.description} Set either this or \`source\`.`;
  return { ...attributes, [artifactAttribute]: { ...artifact, use: "defaulted", description }, ...sourceAttributes };
}

export function toArtifactRequest(source: SourceDirectory): Omit<ArtifactRequest, "rules" | "baseUrl"> {
  const { directory, entrypoint, include, exclude, media_types } = source;
  return {
    directory: directory as string,
    entrypoint: entrypoint ?? undefined,
    include: (include ?? undefined) as string[] | undefined,
    exclude: (exclude ?? undefined) as string[] | undefined,
    mediaTypes: (media_types ?? undefined) as Record<string, string> | undefined,
  };
}
