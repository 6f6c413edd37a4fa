import { formatTitle, renderDiagnostic, type Diagnostic, type DiagnosticValues } from "../diagnostics";
import { ARTIFACT_ERRORS } from "./diagnostics";

/** The name of an argument as it appears in the Terraform configuration. */
export type ArtifactArgument =
  "directory" | "entrypoint" | "include" | "exclude" | "media_types" | "base_url" | "artifact_store";

export type ArtifactErrorCode = keyof typeof ARTIFACT_ERRORS;

export class ArtifactError extends Error {
  override readonly name = "ArtifactError";

  /** `argument` names the argument that the user must change to fix the error. */
  constructor(
    readonly argument: ArtifactArgument,
    readonly diagnostic: Diagnostic,
  ) {
    super(`${formatTitle(diagnostic)}: ${diagnostic.detail}`);
  }
}

export function throwArtifactError<Code extends ArtifactErrorCode>(
  argument: ArtifactArgument,
  code: Code,
  values: DiagnosticValues<(typeof ARTIFACT_ERRORS)[Code]>,
): never {
  throw new ArtifactError(argument, renderDiagnostic(ARTIFACT_ERRORS, code, values));
}

const CODE_BY_SYSTEM_ERROR: Record<string, "source_not_found" | "source_not_directory" | "source_symlink_cycle"> = {
  ENOENT: "source_not_found",
  ENOTDIR: "source_not_directory",
  ELOOP: "source_symlink_cycle",
};

/** Calls `operation(path)` and converts a file system error into an `ArtifactError` for the `directory` argument. */
export function runFileOperation<T>(path: string, operation: (path: string) => T): T {
  try {
    return operation(path);
  } catch (cause) {
    const { code: errorCode = "" } = cause as NodeJS.ErrnoException;
    const code = CODE_BY_SYSTEM_ERROR[errorCode] ?? "source_unreadable";
    throwArtifactError("directory", code, { path: JSON.stringify(path), errorCode });
  }
}
