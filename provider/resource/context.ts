import type { FormCatalog } from "../../src/forms";
import type { Session } from "../session/session";
import type { ResourceTypeRegistry } from "../resource-types/registry";
import type { ResourceType } from "../resource-types/resource-type";
import { PlannedReferences } from "./checks/planned-references";
import { SpaceAccess } from "./checks/space-access";
import { UidOwnership } from "./checks/uid-ownership";
import { ActiveDeletes } from "./conflict-diagnosis";
import { SuspensionWarnings } from "./state/billing";
import { ImportCache } from "./state/import-cache";
import { RemoteSpecCache } from "./state/remote-spec-cache";

/** Data that one provider process collects across all resource instances, because each RPC describes only one. */
interface SharedResourceData {
  readonly uidOwnership: UidOwnership;
  readonly plannedReferences: PlannedReferences;
  readonly spaceAccess: SpaceAccess;
  readonly importCache: ImportCache;
  readonly remoteSpecCache: RemoteSpecCache;
  readonly activeDeletes: ActiveDeletes;
  readonly suspensionWarnings: SuspensionWarnings;
}

export interface ResourceContext extends SharedResourceData {
  type: ResourceType;
  catalog: FormCatalog;
  session: Session;
  getResourceType: ResourceTypeRegistry["getType"];
}

export function createSharedResourceData(): SharedResourceData {
  return {
    uidOwnership: new UidOwnership(),
    plannedReferences: new PlannedReferences(),
    spaceAccess: new SpaceAccess(),
    importCache: new ImportCache(),
    remoteSpecCache: new RemoteSpecCache(),
    activeDeletes: new ActiveDeletes(),
    suspensionWarnings: new SuspensionWarnings(),
  };
}
