// A model of one CLI process: its plan, its apply, the provider processes of each, and when it saves the state.
//
// Both CLIs pass each result to a hook (backend/local/hook_state.go). Terraform's file backend writes it immediately.
// OpenTofu's, and every remote one, only keep it in memory (states/statemgr/filesystem.go), and persist at the first
// result that comes 20 s after the last save. The final save follows the graph walk, which has already shut the
// provider down, and leaves errored.tfstate if it fails (backend/local/backend_apply.go).
import { DiagnosticError, UNKNOWN, fromJson, toJson } from "../../src/plugin-protocol";
import { stringifyJson } from "../../src/json";
import { FORM_URL } from "./host/engine";

export interface Block {
  /** The Resource's name, or its `name_prefix` if it ends in "-". */
  name: string;
  spec: { key: number; value: number; tags: string[] };
  /** An earlier address, whose UID goes into the spec. */
  refersTo?: string;
  secretVersion: number | null;
  allowanceId: string | null;
  alias: string;
  createBeforeDestroy: boolean;
}

/** The objects in state, by address. The key of a deposed object is `<address>~<uid>`. */
export type State = Map<string, { state: any; private: string; tainted: boolean; alias: string }>;

export interface Plan {
  prior: State;
  changes: { address: string; action: "create" | "update" | "replace" | "delete"; private: string }[];
}

/** The dependencies of a CLI process. A kill is modelled as a promise that never settles. */
export interface CliEnvironment {
  startProvider(alias: string, call): Promise<any>;
  call: any;
  shuffle<T>(items: T[]): T[];
  /** Returns true to simulate a plan error that does not come from this provider. */
  hasUnrelatedFailure(): boolean;
  /** Called with the state after each result. The implementation decides whether to save it now. */
  onResult(state: State): Promise<void>;
  onRead(before, after): void;
  /** Runs before each create, with the state so far. */
  onCreate(address: string, state: State): void;
}

export const getPrivateInputs = ({ secretVersion }: Block) =>
  secretVersion === null ? null : { KEY: `secret-number-${secretVersion}` };

function buildConfig(resource, block: Block, target) {
  const nullAttributes = Object.fromEntries(Object.keys(resource.schema.attributes).map((name) => [name, null]));
  const spec: any = fromJson(block.refersTo ? { ...block.spec, target: "" } : block.spec);
  if (block.refersTo) spec.value.target = target;
  return {
    ...nullAttributes,
    form: FORM_URL,
    [block.name.endsWith("-") ? "name_prefix" : "name"]: block.name,
    spec,
    replace_on_change: ["/key"],
    wait_for: fromJson({ "/ready": true }),
    private_inputs_wo: getPrivateInputs(block),
    private_inputs_wo_version: block.secretVersion,
    allowance_id: block.allowanceId,
  };
}

/** The graph walk of a plan or an apply. It starts one provider process per alias, on first use. */
class GraphWalk {
  failed = false;
  private readonly providerProcesses = new Map<string, { provider: any; completed: boolean }>();

  constructor(private readonly environment: CliEnvironment) {}

  async runStep(alias, callback) {
    if (!this.providerProcesses.has(alias))
      this.providerProcesses.set(alias, {
        provider: await this.environment.startProvider(alias, this.environment.call),
        completed: true,
      });
    const providerProcess = this.providerProcesses.get(alias)!;
    let ok = true;
    const reportError = (diagnostic) => (
      (ok = providerProcess.completed = false),
      this.environment.call.error(diagnostic)
    );
    const resource = providerProcess.provider.resources.get("takoform_resource")();
    const result = await (async () => callback(resource, { ...this.environment.call, error: reportError }))().catch(
      (cause) => {
        if (!(cause instanceof DiagnosticError)) throw cause;
        reportError(cause.diagnostic);
      },
    );
    this.failed ||= !ok;
    return { result, ok };
  }

  async end() {
    const { aborted } = this.environment.call.signal;
    for (const { provider, completed } of this.providerProcesses.values())
      await provider.shutDown({ completed: completed && !aborted });
    return !this.failed && !aborted;
  }
}

/** Returns `addresses` in a random order in which each resource follows the one that it refers to. */
function sortByDependency(addresses: string[], blocks: Map<string, Block>, environment: CliEnvironment) {
  const shuffled = environment.shuffle(addresses);
  const getDependencyRank = (address) => Number(Boolean(blocks.get(address)?.refersTo));
  return shuffled.sort((left, right) => getDependencyRank(left) - getDependencyRank(right));
}

/** Returns the plan, or undefined if planning fails or is interrupted. */
export async function runPlan(
  environment: CliEnvironment,
  blocks: Map<string, Block>,
  savedState: State,
  { target, refresh = true, replace }: { target?: string; refresh?: boolean; replace?: string },
): Promise<Plan | undefined> {
  const walk = new GraphWalk(environment);
  const result: Plan = { prior: new Map(savedState), changes: [] };
  const uids = new Map<string, any>();
  const isTargeted = (address) => !target || [target, blocks.get(target)?.refersTo].includes(address.split("~")[0]);

  for (const address of sortByDependency(
    [...new Set([...savedState.keys(), ...blocks.keys()])].filter(isTargeted),
    blocks,
    environment,
  )) {
    walk.failed ||= environment.hasUnrelatedFailure();
    const block = blocks.get(address);
    if (environment.call.signal.aborted || (walk.failed && (block?.refersTo || environment.hasUnrelatedFailure())))
      continue;
    let prior = savedState.get(address);
    const alias = (block ?? prior)!.alias;
    const { result: change } = await walk.runStep(alias, async (resource, call) => {
      if (prior) await resource.onStateLoaded(prior.state);
      if (prior && refresh) {
        const read = await resource.read(prior, call);
        environment.onRead(prior, read);
        prior = read && { ...prior, ...read };
        if (prior) result.prior.set(address, prior);
        else result.prior.delete(address);
      }
      if (!block) return prior && (resource.planDelete(prior, call), { action: "delete", private: prior.private });

      const config = buildConfig(resource, block, uids.get(block.refersTo!));
      const update = prior && !prior.tainted && (await resource.planUpdate(config, prior, call));
      if (update && !update.replace.length && address !== replace) {
        uids.set(address, prior!.state.uid);
        const serializeValues = (values) => stringifyJson(toJson({ ...values, private_inputs_wo: null }).json);
        const isNoOp =
          update.planned.generation !== UNKNOWN && serializeValues(update.planned) === serializeValues(prior!.state);
        return isNoOp ? undefined : { action: "update", private: update.private };
      }
      uids.set(address, UNKNOWN);
      const create = await resource.planCreate(config, update ? update.private : "", call);
      return { action: prior ? "replace" : "create", private: create.private };
    });
    if (change) result.changes.push({ address, ...change });
  }
  return (await walk.end()) ? result : undefined;
}

/** Returns the state for the final save. */
export async function runApply(environment: CliEnvironment, blocks: Map<string, Block>, { prior, changes }: Plan) {
  const walk = new GraphWalk(environment);
  const state: State = new Map(prior);
  const failed = new Set<string>();

  const recordResult = async (address, stored, metadata) => {
    if (stored === null) state.delete(address);
    if (stored && toJson(stored.state).unknownPointers.length > 0)
      throw new Error("An unknown value was returned for state.");
    if (stored) state.set(address, { ...stored, state: { ...stored.state, private_inputs_wo: null }, ...metadata });
    await environment.onResult(state);
  };
  const deleteObject = async (address, plannedPrivate?) => {
    const object = state.get(address)!;
    const { result, ok } = await walk.runStep(blocks.get(address)?.alias ?? object.alias, async (resource, call) => {
      await resource.onStateLoaded(object.state);
      return resource.delete({ ...object, private: plannedPrivate ?? object.private }, call);
    });
    await recordResult(address, result, { tainted: object.tainted, alias: object.alias });
    return ok;
  };
  const createOrUpdateObject = async (address, block: Block) => {
    const object = state.get(address);
    const { result, ok } = await walk.runStep(block.alias, async (resource, call) => {
      const config = buildConfig(resource, block, state.get(block.refersTo!)?.state.uid);
      if (!object) {
        const { planned } = await resource.planCreate(config, "", call);
        environment.onCreate(address, state);
        return resource.create(planned, call);
      }
      await resource.onStateLoaded(object.state);
      const update = await resource.planUpdate(config, object, call);
      return resource.update(update.planned, { ...object, private: update.private }, call);
    });
    await recordResult(address, result, { tainted: !ok && !object, alias: block.alias });
    return ok;
  };
  const replaceCreatingFirst = async (address, block: Block) => {
    const deposed = `${address}~${state.get(address)!.state.uid}`;
    state.set(deposed, state.get(address)!).delete(address);
    if (await createOrUpdateObject(address, block)) return deleteObject(deposed);
    if (!state.has(address)) state.set(address, state.get(deposed)!).delete(deposed);
    return false;
  };

  const byAddress = new Map(changes.map((change) => [change.address, change]));
  for (const address of sortByDependency([...byAddress.keys()], blocks, environment)) {
    const { action, private: plannedPrivate } = byAddress.get(address)!;
    const block = blocks.get(address)!;
    if (environment.call.signal.aborted || failed.has(block?.refersTo ?? "")) continue;
    let ok;
    if (action === "delete") ok = await deleteObject(address, plannedPrivate);
    else if (action !== "replace") ok = await createOrUpdateObject(address, block);
    else if (block.createBeforeDestroy) ok = await replaceCreatingFirst(address, block);
    else ok = (await deleteObject(address, plannedPrivate)) && (await createOrUpdateObject(address, block));
    if (!ok) failed.add(address);
  }
  return { state, ok: await walk.end() };
}

/** Models `terraform import`, which saves the state immediately. */
export async function importObject(environment: CliEnvironment, { alias }: Block, uid: string) {
  const walk = new GraphWalk(environment);
  const { result } = await walk.runStep(alias, async (resource, call) =>
    resource.read(await resource.import(uid, call), call),
  );
  await walk.end();
  return { ...result, tainted: false, alias };
}
