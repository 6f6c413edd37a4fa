// Detects two Terraform resources that manage the same UID. Two state objects with one UID are not sufficient evidence,
// because a `removed` block may be forgetting one of them while the other is imported.
import type { Resource } from "../../../src/client/model";
import type { Call } from "../../../src/plugin-protocol";
import { NAME_SUFFIX_LENGTH } from "../../../src/lifecycle/names";
import { createDiagnostic, throwDiagnostic } from "../../diagnostics";
import { formatResourceName } from "../../diagnostics/resource-name";

type ResourceIdentity = Pick<Resource, "uid" | "space" | "name">;

interface UidUsage {
  /** The number of resource instances that have the UID, in state or imported. */
  instanceCount: number;
  /** How many of those instances the CLI has planned. It does not plan one that it only forgets. */
  plannedCount: number;
  importedResource?: ResourceIdentity;
}

export class UidOwnership {
  readonly #usageByUid = new Map<string, UidUsage>();
  /** The imported Resources whose UID another resource instance also has, by UID. */
  readonly #duplicateImports = new Map<string, ResourceIdentity>();
  /** `space/name` or `space/prefix` of each planned create. */
  readonly #plannedCreateNames = new Set<string>();

  recordInstance(uid: string): void {
    const usage = this.#getUsage(uid);
    usage.instanceCount++;
    if (usage.importedResource && usage.instanceCount > 1) this.#duplicateImports.set(uid, usage.importedResource);
  }

  recordImport(resource: ResourceIdentity): void {
    this.#getUsage(resource.uid).importedResource = resource;
    this.recordInstance(resource.uid);
  }

  /**
   * Called for each state object that the plan keeps or destroys. A duplicate UID is an error if this run imported it,
   * and a warning otherwise.
   */
  checkPlannedInstance(resource: ResourceIdentity, call: Call): void {
    const usage = this.#getUsage(resource.uid);
    usage.plannedCount++;
    if (this.#duplicateImports.has(resource.uid)) return this.#assertSingleOwner(resource);
    if (usage.instanceCount > 1 && usage.plannedCount > 1)
      call.warn(createDiagnostic("duplicate_uid_in_state", { resource: formatResourceName(resource) }));
  }

  /**
   * Called for each planned create. Terraform plans a tainted object only as a create with the same name or prefix, and
   * destroys it without a plan call, so such a create counts as an owner of the imported UID.
   */
  checkPlannedCreate(space: string, nameOrPrefix: string): void {
    this.#plannedCreateNames.add(`${space}/${nameOrPrefix}`);
    for (const resource of this.#duplicateImports.values()) this.#assertSingleOwner(resource);
  }

  #assertSingleOwner(resource: ResourceIdentity): void {
    const { uid, space, name } = resource;
    const isRecreated = [name, name.slice(0, -NAME_SUFFIX_LENGTH)].some((nameOrPrefix) =>
      this.#plannedCreateNames.has(`${space}/${nameOrPrefix}`),
    );
    if (this.#getUsage(uid).plannedCount + Number(isRecreated) > 1)
      throwDiagnostic("duplicate_import", { resource: formatResourceName(resource) });
  }

  #getUsage(uid: string): UidUsage {
    return this.#usageByUid.getOrInsert(uid, { instanceCount: 0, plannedCount: 0 });
  }
}
