// Connects the plugin protocol's managed resource calls to one lifecycle, shared by generic and typed resource types.
import type { ManagedResource, StoredResource } from "../../src/plugin-protocol";
import { commonAttributes, type CommonAttributes } from "../resource-types/attributes";
import { buildRenamableAttributes } from "../resource-types/renamable-attributes";
import { applyCreate, applyDelete, applyUpdate } from "./apply";
import { restoreTaintedProtocol } from "./checks/host-identity";
import type { ResourceContext } from "./context";
import { importResource, toAttributes } from "./import";
import { createListResource } from "./list";
import { planCreate, planDelete, planUpdate } from "./plan";
import { toBillingAttributes } from "./state/billing";
import { readPriorState, type PriorState } from "./state/prior-state";
import { refreshResource } from "./refresh";
import { resolveSource } from "./source";
import { validateResourceConfig } from "./validate";

const STATE_VERSION = 1;

export function createManagedResource(context: ResourceContext): ManagedResource<CommonAttributes> {
  const { type, session, getResourceType } = context;
  const toPriorState = (stored: StoredResource<CommonAttributes>): PriorState => readPriorState(context, stored);
  return {
    schema: {
      version: STATE_VERSION,
      description: type.description,
      attributes: { ...type.attributes, ...commonAttributes, ...buildRenamableAttributes(type) },
    },
    identity: ["uid"],
    list: createListResource(context),

    validate: (config, call) => validateResourceConfig(context, config, call),
    onStateLoaded({ uid }) {
      context.uidOwnership.recordInstance(uid as string);
      return session.recordUidInState(uid as string);
    },
    planCreate: async (config, replacedPrivateState, call) =>
      planCreate(context, await resolveSource(context, config, undefined, call), replacedPrivateState, call),
    async planUpdate(config, stored, call) {
      const priorState = toPriorState(stored);
      return planUpdate(context, await resolveSource(context, config, priorState, call), priorState, call);
    },
    planDelete: (stored, call) => planDelete(context, toPriorState(stored), call),

    create: (planned, call) => applyCreate(context, planned, call),
    // While offline, return the state unchanged. In particular, never report the Resource as deleted.
    read: async (stored, call) => (session.isOffline ? stored : refreshResource(context, toPriorState(stored), call)),
    update: (planned, stored, call) => applyUpdate(context, planned, toPriorState(stored), call),
    delete: async (stored, call) =>
      applyDelete(context, await restoreTaintedProtocol(session, toPriorState(stored), call), call),

    import: (target, call) =>
      importResource(context, typeof target === "string" ? target : ((target.uid as string | null) ?? ""), call),
    async moveFrom(typeName, source) {
      const sourceState = readPriorState(
        { ...context, type: getResourceType(typeName) },
        source as StoredResource<CommonAttributes>,
      );
      await session.recordUidInState(sourceState.uid);
      const state = {
        ...sourceState.state,
        ...toAttributes(context, sourceState),
        [type.protectionAttribute]: sourceState.protection,
        ...toBillingAttributes(type, sourceState.billing),
      };
      return { state, private: source.private };
    },
  };
}
