import { normalize } from "node:path/posix";
import { throwArtifactError } from "./error";

const CONVENTIONAL_ENTRYPOINT = /^(?:index|main|_?worker)\.m?js$/;
const MAX_LISTED_MODULES = 10;

/** Returns `entrypoint` if it is set, else the only module, else the only match of `CONVENTIONAL_ENTRYPOINT`. */
export function chooseEntrypoint(modulePaths: string[], entrypoint: string | undefined): string {
  if (modulePaths.length === 0) throwArtifactError("directory", "source_has_no_module", {});
  const expectedPath =
    entrypoint === undefined ? undefined : normalize(entrypoint.replaceAll("\\", "/")).normalize("NFC");
  const [firstMatch, secondMatch] = modulePaths.filter((path) =>
    expectedPath === undefined ? modulePaths.length === 1 || CONVENTIONAL_ENTRYPOINT.test(path) : path === expectedPath,
  );
  if (firstMatch !== undefined && secondMatch === undefined) return firstMatch;

  const modules =
    modulePaths.slice(0, MAX_LISTED_MODULES).join(", ") + (modulePaths.length > MAX_LISTED_MODULES ? ", …" : "");
  return entrypoint === undefined
    ? throwArtifactError("entrypoint", "entrypoint_ambiguous", { modules })
    : throwArtifactError("entrypoint", "entrypoint_not_found", { entrypoint: JSON.stringify(entrypoint), modules });
}
