import { ArtifactError } from "../../src/artifact/error";
import { DiagnosticError, type AttributePath } from "../../src/diagnostics";

/**
 * Runs `callback` and converts an ArtifactError to a diagnostic. `getArgumentPath` returns the attribute path of the
 * invalid argument, or undefined if that argument is not in the current block.
 */
export async function runWithArtifactDiagnostics<T>(
  getArgumentPath: (argument: ArtifactError["argument"]) => AttributePath | undefined,
  callback: () => Promise<T>,
): Promise<T> {
  try {
    return await callback();
  } catch (error) {
    if (!(error instanceof ArtifactError)) throw error;
    throw new DiagnosticError({ ...error.diagnostic, path: getArgumentPath(error.argument) });
  }
}
