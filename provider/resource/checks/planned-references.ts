import type { RemoteResourceLookup } from "../../../src/dependencies/lookup";
import type { NamedResource, Reference } from "../../../src/dependencies/references";

/** The possible targets of a reference: the Resources that the plan keeps, creates or replaces, and those on the Host. */
export class PlannedReferences {
  readonly #managedByUid = new Map<string, NamedResource>();
  readonly #resourcesByName = new Map<string, NamedResource>();
  readonly #replacedUids = new Set<string>();
  /** By the UID of each replaced Resource: its Space and name, with the Form of its planned replacement. */
  readonly #replacementsByUid = new Map<string, NamedResource>();
  readonly #plannedCreateForms = new Set<string>();
  #remoteLookup: RemoteResourceLookup | undefined;

  /** Records a Resource that is in state, or that this process has created. */
  recordManagedResource(uid: string, resource: NamedResource): void {
    this.#managedByUid.set(uid, resource);
  }

  findManagedResource(uid: string): NamedResource | undefined {
    return this.#managedByUid.get(uid);
  }

  /** Records a fixed name that the plan keeps or creates. Returns the Resource that previously had it in this plan. */
  recordName(resource: NamedResource): NamedResource | undefined {
    const previousResource = this.findByName(resource.space, resource.name);
    this.#resourcesByName.set(`${resource.space}/${resource.name}`, resource);
    return previousResource;
  }

  findByName(space: string, name: string): NamedResource | undefined {
    return this.#resourcesByName.get(`${space}/${name}`);
  }

  /** Records that a new Resource will succeed `uid`, which is replaced or was deleted outside Terraform. */
  recordReplacedUid(uid: string): void {
    this.#replacedUids.add(uid);
  }

  get replacedUids(): ReadonlySet<string> {
    return this.#replacedUids;
  }

  recordPlannedCreate(form: string, replacedUid = ""): void {
    this.#plannedCreateForms.add(form);
    const replacedResource = this.#managedByUid.get(replacedUid);
    if (replacedResource) this.#replacementsByUid.set(replacedUid, { ...replacedResource, form });
  }

  /** Returns the replacement of the target of `reference`, unless the plan creates a Resource of an accepted Form. */
  findIncompatibleReplacement({ uid, forms }: Reference): NamedResource | undefined {
    return forms?.some((form) => this.#plannedCreateForms.has(form)) ? undefined : this.#replacementsByUid.get(uid);
  }

  /** Returns the lookup for targets that are not managed. All callers share one, and thus its cache. */
  getRemoteLookup(createLookup: () => RemoteResourceLookup): RemoteResourceLookup {
    return (this.#remoteLookup ??= createLookup());
  }
}
