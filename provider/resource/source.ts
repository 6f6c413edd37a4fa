// Resolves a `source` to the artifact that is built from its directory. The rest of the lifecycle uses only the
// artifact.
import type { ArtifactRules } from "../../schemas/form-definition";
import type { Artifact } from "../../src/artifact/build";
import {
  UNKNOWN,
  isValueObject,
  isWhollyKnown,
  type Call,
  type AttributePath,
  type ValueObject,
} from "../../src/plugin-protocol";
import { throwDiagnostic } from "../diagnostics";
import { runWithArtifactDiagnostics } from "../diagnostics/artifact";
import { isTimeoutOrAbort } from "../diagnostics/from-error";
import type { CommonConfig } from "../resource-types/attributes";
import {
  sourceDirectoryAttributes,
  toArtifactRequest,
  type SourceDirectory,
} from "../resource-types/source-attributes";
import type { ResourceContext } from "./context";
import { readDesiredState, hasSpecChanged, type DesiredState } from "./state/desired-state";
import type { PriorState } from "./state/prior-state";

type ConfigValues = CommonConfig & ValueObject;

/**
 * Checks that `source` and the artifact attribute are not both set or both missing, and returns `config` with the
 * artifact unknown if `source` is set. Does not read the directory, because Terraform also validates before a destroy.
 */
export function validateSourceConfig({ type }: ResourceContext, config: ConfigValues): ConfigValues {
  const { artifactAttribute } = type;
  if (!artifactAttribute) return config;
  if (isValueObject(config.source) && isValueObject(config[artifactAttribute]))
    throwDiagnostic("conflicting_source_arguments", { attribute: artifactAttribute }, ["source"]);
  if (config.source !== null) return { ...config, [artifactAttribute]: config[artifactAttribute] ?? UNKNOWN };
  if (config[artifactAttribute] === null && type.forms?.every(({ artifact }) => artifact))
    throwDiagnostic("missing_source_argument", { attribute: artifactAttribute });
  return config;
}

/** Returns `config` with the artifact attribute and `source_files` computed from the `source` directory. */
export async function resolveSource(
  context: ResourceContext,
  config: ConfigValues,
  prior: PriorState | undefined,
  call: Call,
): Promise<ConfigValues> {
  const { type, session } = context;
  const { artifactAttribute } = type;
  const { source = null } = config;
  if (!artifactAttribute || source === null) return config;
  const unresolvedConfig: ConfigValues = {
    ...config,
    [artifactAttribute]: config[artifactAttribute] ?? UNKNOWN,
    source_files: UNKNOWN,
  };
  // Either unknown value may still resolve to null.
  if (source === UNKNOWN || config[artifactAttribute] === UNKNOWN) return unresolvedConfig;
  // A destroy discards this plan and must work without the directory. Both `source` and the artifact attribute can be
  // set here only through `ignore_changes`, because validation rejects that combination.
  if (session.isDestroying || config[artifactAttribute] !== null)
    return prior
      ? {
          ...config,
          [artifactAttribute]: prior.state[artifactAttribute] ?? null,
          source_files: prior.state.source_files ?? null,
        }
      : unresolvedConfig;

  const rules = getArtifactRules(readDesiredState(context, unresolvedConfig, prior));
  const artifact = await buildSourceArtifact(context, source, rules);
  if (!artifact) return unresolvedConfig;
  const resolvedConfig = {
    ...config,
    [artifactAttribute]: { url: artifact.url, sha256: artifact.sha256 },
    source_files: getFileDigests(artifact),
  };
  if (!prior) session.artifacts.reportWarnings(artifact, call);
  if (!prior || canTriggerArtifactFetch(readDesiredState(context, resolvedConfig, prior), prior)) return resolvedConfig;
  // Identical files in another checkout are not a change. Terraform accepts the prior value in a plan as equivalent to
  // the configured one, so keep the prior `directory`.
  const { directory } = isValueObject(prior.state.source) ? prior.state.source : (source as ValueObject);
  return { ...resolvedConfig, source: { ...(source as ValueObject), directory } } as ConfigValues;
}

/** Whether an update could make the Host fetch the artifact: the spec changed, or nothing has been observed yet. */
export function canTriggerArtifactFetch(desired: DesiredState, prior: PriorState): boolean {
  return hasSpecChanged(desired, prior) || prior.state.observed_generation === 0;
}

export async function publishSource(
  { type, session }: ResourceContext,
  { config }: DesiredState,
  call: Call,
): Promise<void> {
  if (!type.artifactAttribute || !config.source) return;
  const { url } = config[type.artifactAttribute] as { url: string };
  await runWithArtifactDiagnostics(getArgumentPath, () => session.artifacts.publish(url, call)).catch(
    (error: unknown) => {
      if (!isTimeoutOrAbort(error)) throw error;
      throwDiagnostic("publish_interrupted", {}, ["source"]);
    },
  );
}

function getArtifactRules({ definition }: DesiredState): ArtifactRules | undefined {
  if (!definition || definition.artifact) return definition?.artifact;
  const { kind, version } = definition;
  return throwDiagnostic("source_not_supported", { kind, version }, ["source"]);
}

/** Returns undefined if any value that affects the manifest is still unknown. */
function buildSourceArtifact(
  { session }: ResourceContext,
  source: ValueObject[string],
  rules: ArtifactRules | undefined,
): Promise<Artifact | undefined> {
  return runWithArtifactDiagnostics(getArgumentPath, async () => {
    const baseUrl = session.artifacts.getBaseUrl();
    if (!rules || baseUrl === UNKNOWN || !isWhollyKnown(source)) return undefined;
    return session.artifacts.build({ ...toArtifactRequest(source as SourceDirectory), rules, baseUrl });
  });
}

function getFileDigests({ files }: Artifact): Record<string, string> {
  return Object.fromEntries(files.map(({ path, sha256 }) => [path, sha256]));
}

function getArgumentPath(argument: string): AttributePath {
  return argument in sourceDirectoryAttributes ? ["source", { key: argument }] : ["source"];
}
