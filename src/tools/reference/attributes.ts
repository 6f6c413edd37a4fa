import type { Attribute, Attributes, Type } from "../../plugin-protocol";
import { formatInlineCode, joinText, type OptionalText } from "../../forms/markdown";
import { formatSection } from "./markdown";

/** Returns additional documentation for the attribute at `path`, a list of attribute names. */
export type NotesGetter = (path: string[]) => OptionalText;

export function formatArgumentList(attributes: Attributes, getNotes?: NotesGetter): string {
  const settable = Object.entries(attributes).filter(([, { use }]) => use !== "computed");
  const getSortRank = ([, { use }]: [string, Attribute]): number => Number(use !== "required");
  return formatAttributeList(
    settable.sort((left, right) => getSortRank(left) - getSortRank(right)),
    [],
    getNotes,
  );
}

export function formatReadOnlySection(attributes: Attributes): OptionalText {
  const computed = Object.entries(attributes).filter(([, { use }]) => use === "computed");
  return formatSection("Read-only attributes", formatAttributeList(computed, []));
}

export function formatSchemaSections(attributes: Attributes): OptionalText[] {
  return [formatSection("Arguments", formatArgumentList(attributes)), formatReadOnlySection(attributes)];
}

function formatAttributeList(attributes: [string, Attribute][], parentPath: string[], getNotes?: NotesGetter): string {
  const indent = "  ".repeat(parentPath.length);
  return attributes
    .flatMap(([name, attribute]) => {
      const path = [...parentPath, name];
      const line = `${indent}- ${joinText(formatInlineCode(name), `(${formatTraits(attribute)})`, attribute.description, getNotes?.(path))}`;
      return attribute.nested
        ? [line, formatAttributeList(Object.entries(attribute.nested.attributes), path, getNotes)]
        : line;
    })
    .join("\n");
}

function formatTraits({ type, nested, use, sensitive, writeOnly }: Attribute): string {
  const kind = nested?.as === "block" ? "block" : formatTypeName(type);
  return [kind, use === "required" && "required", sensitive && "sensitive", writeOnly && "write-only"]
    .filter(Boolean)
    .join(", ");
}

function formatTypeName(type: Type): string {
  if (typeof type === "string") return type === "dynamic" ? "any" : type;
  return type[0] === "object" || type[0] === "tuple" ? type[0] : `${type[0]} of ${formatTypeName(type[1])}`;
}
