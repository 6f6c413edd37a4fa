import { relative, sep } from "node:path";

/** Returns the path of the linted file relative to the repository root, with "/" as the separator on every platform. */
export function getRepositoryPath(context) {
  return relative(context.settings.repositoryRoot, context.filename).replaceAll(sep, "/");
}
