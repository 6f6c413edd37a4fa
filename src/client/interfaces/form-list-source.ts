// Reads declarations on Takoform v1, where the Host's list of Forms says which Interface URLs each Form provides.
import { isExactUrl } from "../../../schemas/grammar";
import type { FormCatalog } from "../../forms";
import { builtinInterfaces } from "../../forms/builtin-interfaces";
import { RequestError, hasCode } from "../errors";
import type { HostClient } from "../host-client";
import type { Resource, ResourceFilter, Support } from "../model";
import type { RequestOptions } from "../retry";
import { InterfaceError, isTransientError } from "./error";
import { ResourceProjector } from "./project-resource";
import { createNotObservedError, findDeclaringForms, isObserved } from "./resolve-descriptor";
import { describeInterface, matchesInterface, type InterfaceFilter, type InterfaceSelector } from "./selector";
import type { DeclarationOrigin, DeclarationResult, DeclarationSource } from "./source";
import { parseInterfaceUrl, toInterfaceIdentity } from "./url-segments";

type Search = InterfaceFilter & Pick<InterfaceSelector, "space" | "resource">;

/** A Resource, and those of its Interface URLs that a search selects. */
interface Candidate {
  resource: Resource;
  urls: string[];
}

export class FormListSource implements DeclarationSource {
  readonly hasInterfaceUrls = true;
  readonly #projector: ResourceProjector;

  constructor(
    private readonly host: HostClient,
    private readonly catalog: FormCatalog,
  ) {
    this.#projector = new ResourceProjector(catalog, host.connection);
  }

  getOrigin(name: string): DeclarationOrigin {
    return isExactUrl(name) ? "host" : "definition";
  }

  async find(selector: InterfaceSelector, options: RequestOptions): Promise<DeclarationResult[]> {
    const candidates = await this.#findCandidates(selector, options);
    const matches = candidates
      .map((candidate) => ({ ...candidate, entries: this.#buildEntries(candidate, selector) }))
      .filter(({ entries }) => entries.length > 0);
    const [firstMatch] = matches;
    if (!firstMatch) {
      await this.#assertProvided(selector, options);
      if (selector.resource && candidates[0]) this.#assertFormKnown(candidates[0].resource, selector);
      return [];
    }
    const observedMatches = matches.filter(({ resource }) => isObserved(resource));
    const [match] = observedMatches;
    if (!match) throw createNotObservedError(firstMatch.resource);
    const entries = observedMatches.flatMap(({ entries }) => entries);
    if (entries.length > 1 || !isTransientError(entries[0]?.error)) return entries;
    // A list has the recorded `output` and `observed`, which may never change unless a client asks for live state.
    const resource = await this.#readLiveResource(match.resource, options);
    return resource ? this.#buildEntries({ ...match, resource }, selector) : [];
  }

  async list(space: string, name: string | undefined, options: RequestOptions): Promise<DeclarationResult[]> {
    const candidates = await this.#findCandidates({ space, name }, options);
    return candidates
      .filter(({ resource }) => isObserved(resource))
      .flatMap((candidate) => this.#buildEntries(candidate, { name }));
  }

  /** Lists are never cached, so that a read sees a Resource that was created earlier in the same run. */
  async #findCandidates(search: Search, options: RequestOptions): Promise<Candidate[]> {
    const { space, resource: reference } = search;
    await this.host.resolveSpace(space, options);
    const forms = await this.host.listForms(options);
    if (!reference) return this.#listCandidates(search, forms, options);
    const resource = await this.host.resourceNamed(space, reference.name, options);
    if (!resource || this.#projector.getKind(resource.form) !== reference.kind) return [];
    const support = forms.find(({ form }) => form === resource.form);
    if (support) return [{ resource, urls: selectUrls(support.interfaces ?? [], search) }];
    // The Form is delisted, so only the `interface` filter shows which Interfaces it provides.
    const urls = listKnownUrls(forms, search);
    const results = await Promise.all(
      urls.map((url) => this.#listResources({ space, name: resource.name, interface: url }, options)),
    );
    return [{ resource, urls: urls.filter((_, index) => results[index]?.length) }];
  }

  /** Requests one filtered list for each Interface URL, and one for each Form with a matching descriptor. */
  async #listCandidates(search: Search, forms: Support[], options: RequestOptions): Promise<Candidate[]> {
    const { api } = await this.host.getProtocol(options);
    const filters: ResourceFilter[] = [
      ...listKnownUrls(forms, search).map((url) => ({ interface: url })),
      ...findDeclaringForms(this.catalog, search)
        .filter((definition) => isExactUrl(definition.url) && (definition.protocols?.includes(api) ?? true))
        .map(({ url }) => ({ form: url })),
    ];
    const candidatesByUid = new Map<string, Candidate>();
    await Promise.all(
      filters.map(async (filter) => {
        for (const resource of await this.#listResources({ ...filter, space: search.space }, options)) {
          const candidate = candidatesByUid.get(resource.uid) ?? { resource, urls: [] };
          candidatesByUid.set(resource.uid, candidate);
          const { interface: url } = filter;
          const listedUrls = forms.find(({ form }) => form === resource.form)?.interfaces;
          if (url && (listedUrls?.includes(url) ?? true)) candidate.urls.push(url);
        }
      }),
    );
    return [...candidatesByUid.values()];
  }

  #listResources(filter: ResourceFilter, options: RequestOptions): Promise<Resource[]> {
    return Array.fromAsync(this.host.resources(filter, options));
  }

  #buildEntries({ resource, urls }: Candidate, filter: InterfaceFilter): DeclarationResult[] {
    if (resource.phase === "deleting") return [];
    const descriptors = this.catalog.findByUrl(resource.form)?.interfaces ?? [];
    // A URL can be selected exactly, but a descriptor has only its name. So a descriptor takes precedence for that name.
    const isShadowed = (url: string): boolean => {
      const { shortName, version } = parseInterfaceUrl(url) ?? {};
      return (
        shortName === filter.name &&
        descriptors.some((descriptor) => descriptor.name === shortName && descriptor.version === version)
      );
    };
    return [
      ...descriptors
        .filter((descriptor) => matchesInterface(filter, descriptor))
        .map((descriptor) => this.#projector.projectDescriptor(resource, descriptor)),
      ...urls.filter((url) => !isShadowed(url)).flatMap((url) => this.#projector.projectUrl(resource, url)),
    ];
  }

  /** Returns undefined if the Resource no longer exists, and `recorded` if the Host cannot read live state now. */
  async #readLiveResource(recorded: Resource, { signal }: RequestOptions): Promise<Resource | undefined> {
    try {
      return await this.host.resource(recorded.uid, { signal, live: true, retry: "never" });
    } catch (error) {
      if (hasCode(error, "not_found")) return undefined;
      if (error instanceof RequestError) return recorded;
      throw error;
    }
  }

  /** Throws if `selector` names a descriptor, and `resource` has no Form definition that could declare it. */
  #assertFormKnown({ name, form }: Resource, selector: InterfaceSelector): void {
    if (this.catalog.findByUrl(form) || findDeclaringForms(this.catalog, selector).length === 0) return;
    const formText = JSON.stringify(this.host.connection.secrets.sanitize(form));
    throw new InterfaceError(
      "unknown_form",
      `${selector.name} is read from Form definitions, but the Form of ${name} is not known: ${formText}.`,
    );
  }

  /** Throws if no Resource that matches `selector` can be created on this Host, so that a read does not wait for one. */
  async #assertProvided(selector: InterfaceSelector, options: RequestOptions): Promise<void> {
    const providers = (await this.host.listForms(options)).flatMap(({ form, interfaces = [] }) =>
      [
        ...interfaces.filter(isExactUrl).map(toInterfaceIdentity),
        ...(this.catalog.findByUrl(form)?.interfaces ?? []),
      ].map(({ name, version }) => ({ name, version, kind: this.#projector.getKind(form) })),
    );
    const matchingKinds = providers.filter((provider) => matchesInterface(selector, provider)).map(({ kind }) => kind);
    const { name, version, resource } = selector;
    if (matchingKinds.some((kind) => kind === (resource?.kind ?? kind))) return;
    const formatList = (items: string[]): string =>
      this.host.connection.secrets.sanitize([...new Set(items)].sort().join(", ")) || "none";
    const interfaceText = describeInterface({ name, version });
    throw new InterfaceError(
      "not_provided",
      matchingKinds.length > 0
        ? `No Form of the kind ${resource?.kind} on this Host provides ${interfaceText}. These kinds do: ${formatList(matchingKinds)}.`
        : `No Form on this Host provides ${interfaceText}. Its Forms provide these Interfaces: ${formatList(providers.map(describeInterface))}.`,
    );
  }
}

function selectUrls(urls: string[], filter: InterfaceFilter): string[] {
  return [...new Set(urls)].filter((url) => isExactUrl(url) && matchesInterface(filter, toInterfaceIdentity(url)));
}

/** Includes URLs that no listed Form provides, because the Resources of a delisted Form keep their Interfaces. */
function listKnownUrls(forms: Support[], filter: InterfaceFilter): string[] {
  const listedUrls = forms.flatMap(({ interfaces = [] }) => interfaces);
  return selectUrls([filter.name ?? "", ...listedUrls, ...builtinInterfaces.map(({ url }) => url)], filter);
}
