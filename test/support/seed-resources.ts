import { randomUUID } from "node:crypto";
import { types } from "node:util";
import { Create, type Resource } from "../../schemas/host-api-v2";
import type { HostContext } from "../../src/local-host/context";
import type { CreateInput } from "../../src/local-host/operations/admission";
import { acceptChange } from "../../src/local-host/operations/acceptance";
import { dispatchOperation, recordSuccess, buildBackendTask } from "../../src/local-host/operations/steps";

export type Seed = Omit<CreateInput, "space"> & { space?: string };

/** Creates Resources and completes their Operations synchronously, with normal validation, in one transaction. */
export function seedResources(context: HostContext, seeds: readonly Seed[]): Resource[] {
  const { store, backends } = context;
  const { principals } = context.config;
  return store.transaction(() =>
    seeds.map(({ space = principals[0].spaces[0], clientReference, settlement, ...fields }) => {
      const principal = principals.find(({ spaces }) => spaces.includes(space)) ?? principals[0];
      const input = { ...Create.parse({ ...fields, space }), clientReference, settlement };
      const record = dispatchOperation(
        context,
        acceptChange(context, principal, randomUUID(), { action: "create", input }),
      );
      const task = buildBackendTask(context, record);
      const observation = backends.get(input.form)?.apply(task);
      if (types.isPromise(observation))
        throw new Error(`${input.form} has an asynchronous backend. Create its Resources through the API.`);
      recordSuccess(context, record, task.resource, observation);
      return store.resources.require(task.resource.uid);
    }),
  );
}
