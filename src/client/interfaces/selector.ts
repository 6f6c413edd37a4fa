import type { DeclarationIdentity } from "../../../schemas/interface-api";
import { parseInterfaceUrl } from "./url-segments";

export interface InterfaceSelector {
  space: string;
  /** A descriptor's name. On Takoform v1 it can also be an Interface's exact URL, or the short name in that URL. */
  name: string;
  version?: string | undefined;
  resource?: { kind: string; name: string } | undefined;
}

export type InterfaceFilter = Partial<Pick<InterfaceSelector, "name" | "version">>;

/** Whether `filter` selects the Interface, on any Resource. An undefined member of `filter` matches everything. */
export function matchesInterface(
  filter: InterfaceFilter,
  { name, version }: Pick<DeclarationIdentity, "name" | "version">,
): boolean {
  const hasName = name === (filter.name ?? name) || filter.name === parseInterfaceUrl(name)?.shortName;
  return hasName && version === (filter.version ?? version);
}

export function matchesSelector(
  selector: InterfaceSelector,
  { name, version, resource }: DeclarationIdentity,
): boolean {
  const expectedResource = selector.resource ?? resource;
  return (
    matchesInterface(selector, { name, version }) &&
    resource.kind === expectedResource.kind &&
    resource.name === expectedResource.name
  );
}

/** Formats a selector or identity, for example as `http.request@1 of StaticSite/hello`. */
export function describeInterface({ name, version, resource }: Omit<InterfaceSelector, "space">): string {
  const versionSuffix = version && version !== parseInterfaceUrl(name)?.version ? `@${version}` : "";
  return `${name}${versionSuffix}${resource ? ` of ${resource.kind}/${resource.name}` : ""}`;
}
