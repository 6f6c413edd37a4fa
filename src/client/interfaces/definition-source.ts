// For a Host API v2 Host without Interface routes, derives declarations from the Form definition and `output`.
import type { FormCatalog, FormDefinition } from "../../forms";
import type { HostClient } from "../host-client";
import type { Resource } from "../model";
import type { RequestOptions } from "../retry";
import { InterfaceError } from "./error";
import { createNotObservedError, findDeclaringForms, isObserved, resolveDescriptor } from "./resolve-descriptor";
import { matchesSelector, type InterfaceSelector } from "./selector";
import type { DeclarationOrigin, DeclarationResult, DeclarationSource } from "./source";

export class DefinitionSource implements DeclarationSource {
  readonly hasInterfaceUrls = false;

  constructor(
    private readonly host: HostClient,
    private readonly catalog: FormCatalog,
  ) {}

  getOrigin(): DeclarationOrigin {
    return "definition";
  }

  async find(selector: InterfaceSelector, options: RequestOptions): Promise<DeclarationResult[]> {
    const { space, name, version, resource: resourceSelector } = selector;
    const forms = findDeclaringForms(this.catalog, selector).filter(
      ({ kind }) => kind === (resourceSelector?.kind ?? kind),
    );
    if (forms.length === 0) {
      const criteria = `${resourceSelector ? `of the kind ${resourceSelector.kind} ` : ""}declares ${name}${version ? `@${version}` : ""}`;
      throw createUnknownFormError(`no known Form ${criteria}`);
    }
    // Looks up by name, because the route by UID takes no Space and one such request covers all versions of the kind.
    const namedResource = resourceSelector && (await this.host.resourceNamed(space, resourceSelector.name, options));
    if (namedResource && !this.catalog.findByUrl(namedResource.form))
      throw createUnknownFormError(
        `the Form of ${namedResource.name} is not known: ${JSON.stringify(this.host.connection.secrets.sanitize(namedResource.form))}`,
      );
    const resources = resourceSelector
      ? [namedResource ?? []].flat()
      : await this.#listResources(forms, space, options);

    const listMatchingEntries = (resource: Resource): DeclarationResult[] =>
      this.#buildEntries(resource).filter(({ identity }) => identity && matchesSelector(selector, identity));
    const entries = resources.filter(isObserved).flatMap(listMatchingEntries);
    const unobservedResource =
      entries.length === 0 &&
      resources.find((candidate) => !isObserved(candidate) && listMatchingEntries(candidate).length > 0);
    if (!unobservedResource) return entries;
    throw createNotObservedError(unobservedResource);
  }

  async list(space: string, name: string | undefined, options: RequestOptions): Promise<DeclarationResult[]> {
    const resources = await this.#listResources(findDeclaringForms(this.catalog, { name }), space, options);
    return resources.filter(isObserved).flatMap((resource) => this.#buildEntries(resource));
  }

  async #listResources(forms: FormDefinition[], space: string, options: RequestOptions): Promise<Resource[]> {
    const resources: Resource[] = [];
    await Promise.all(
      forms.map(async ({ url: form }) => {
        for await (const resource of this.host.resources({ space, form }, options))
          resources.push({ ...resource, spec: {} });
      }),
    );
    return resources;
  }

  #buildEntries({ form, name: resourceName, phase, output }: Resource): DeclarationResult[] {
    const { kind = "", interfaces = [] } = (phase !== "deleting" && this.catalog.findByUrl(form)) || {};
    const resource = { kind, name: resourceName };
    return interfaces.map((descriptor) =>
      resolveDescriptor(descriptor, resource, output, this.host.connection.secrets),
    );
  }
}

function createUnknownFormError(reason: string): InterfaceError {
  return new InterfaceError(
    "unknown_form",
    `The Host has no Interface routes, so Interfaces are read from Form definitions, but ${reason}.`,
  );
}
