import type { FormDefinition } from "../../schemas/form-definition";
import type { DefinitionFile } from "./catalog";
import type { Violation } from "./violation";

/** The type names of the provider's generic resource and its data sources. */
const RESERVED_TYPE_NAMES = [
  "takoform_artifact",
  "takoform_form_support",
  "takoform_host",
  "takoform_interface",
  "takoform_interfaces",
  "takoform_offerings",
  "takoform_resource",
  "takoform_resources",
];

/** Reports a conflict of the custom `definition` with `builtinFiles` or with the previously loaded `customFiles`. */
export function findDefinitionConflicts(
  definition: FormDefinition,
  builtinFiles: DefinitionFile[],
  customFiles: DefinitionFile[],
): Violation[] {
  const { url, kind, version, typeName, current } = definition;
  const toViolations = (pointer: string, message: string): Violation[] => [{ pointer, message }];
  if (RESERVED_TYPE_NAMES.includes(typeName))
    return toViolations("/typeName", "is reserved by the provider; choose another name");

  // A built-in definition with the same URL is not a conflict: the custom file may predate the release that added it.
  const overriddenBuiltin = builtinFiles.find((other) => other.definition.url === url);
  const otherFiles = [...builtinFiles.filter((other) => other !== overriddenBuiltin), ...customFiles];
  const describeFile = (other: DefinitionFile): string =>
    builtinFiles.includes(other) ? `the built-in ${other.file}` : other.file;
  const sameUrl = otherFiles.find((other) => other.definition.url === url);
  if (sameUrl)
    return toViolations("/url", `is already defined by ${describeFile(sameUrl)}; change it, or remove this file`);

  const siblings = otherFiles.filter((other) => other.definition.typeName === typeName);
  const otherKind = siblings.find((other) => other.definition.kind !== kind);
  if (otherKind) {
    return toViolations(
      "/typeName",
      `belongs to the kind ${otherKind.definition.kind} in ${describeFile(otherKind)}; choose another name`,
    );
  }
  const sameVersion = siblings.find((other) => other.definition.version === version);
  if (sameVersion) {
    return toViolations(
      "/version",
      `of ${typeName} is already defined by ${describeFile(sameVersion)}; change it or the typeName`,
    );
  }
  const conflictingDefault = siblings.find((other) =>
    builtinFiles.includes(other) ? !overriddenBuiltin : other.definition.current,
  );
  if (!current || !conflictingDefault) return [];
  return builtinFiles.includes(conflictingDefault)
    ? toViolations(
        "/current",
        `would change the default of the built-in ${typeName}; remove it, and set form_version instead`,
      )
    : toViolations("/current", `is also set in ${conflictingDefault.file}; keep it in one version of ${typeName}`);
}
