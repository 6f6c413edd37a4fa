// The public `host` object. Each change has two documented signatures, which this class only tells apart.
import type { Connection } from "../client/connection";
import { HostClient } from "../client/host-client";
import type { Create, MutationOptions, MutationTarget, Offering, Progress, Resource, Update } from "../client/model";
import type { RequestOptions } from "../client/retry";
import type { FormCatalog } from "../forms";
import { Changes, type ChangeOptions, type CreateInput } from "./changes";

/** A change waits for its result. With the `key` option, it is sent once and returns when the Host accepts it. */
export class WaitingHostClient extends HostClient {
  readonly #changes: Changes;

  constructor(connection: Connection, loadCatalog: () => Promise<FormCatalog>, defaultSpace: string | undefined) {
    super(connection);
    this.#changes = new Changes(this, loadCatalog, defaultSpace);
  }

  /** `space` has the same default as in `create`. */
  override async *offerings(form: string, space?: string, options: RequestOptions = {}): AsyncGenerator<Offering> {
    yield* super.offerings(form, await this.#changes.requireSpace(space, options), options);
  }

  create(input: Create, options: MutationOptions): Promise<Progress>;
  /** Resolves with the Resource once it is created and, if its Form sets `ready.wait`, ready. */
  create(input: CreateInput, options?: ChangeOptions): Promise<Resource>;
  create(input: CreateInput, options: ChangeOptions | MutationOptions = {}): Promise<Progress | Resource> {
    return "key" in options ? this.submitCreate(input as Create, options) : this.#changes.create(input, options);
  }

  /** On Takoform v1, an update that changes nothing starts no Operation, so it resolves with the Resource's last one. */
  update(uid: string, generation: number, input: Update, options: MutationOptions): Promise<Progress>;
  /** Rejects with `generation_conflict` if the Resource has changed since `resource` was read. */
  update(resource: MutationTarget, input: Update, options?: ChangeOptions): Promise<Resource>;
  async update(
    ...args: [string, number, Update, MutationOptions] | [MutationTarget, Update, ChangeOptions?]
  ): Promise<Progress | Resource> {
    if (!hasUidArgument(args)) return this.#changes.update(args[0], args[1], args[2] ?? {});
    const [uid, generation, input, options] = args;
    const progress = await this.submitUpdate({ uid, generation }, input, requireKey(options));
    return progress ?? this.operation((await this.resource(uid, options)).lastOperation, options);
  }

  delete(uid: string, generation: number, options: MutationOptions): Promise<Progress>;
  /** Resolves once the Resource is deleted, including when it was already deleted. */
  delete(resource: Resource, options?: ChangeOptions): Promise<void>;
  async delete(...args: [string, number, MutationOptions] | [Resource, ChangeOptions?]): Promise<Progress | void> {
    if (!hasUidArgument(args)) return this.#changes.delete(args[0], args[1] ?? {});
    const [uid, generation, options] = args;
    return this.submitDelete({ uid, generation }, requireKey(options));
  }
}

function hasUidArgument<Args extends unknown[]>(args: Args): args is Extract<Args, [string, ...unknown[]]> {
  return typeof args[0] === "string";
}

function requireKey(options: MutationOptions | undefined): MutationOptions {
  if (options?.key) return options;
  throw new TypeError("Pass the Resource that host.resource(uid) returns, or pass { key } as the last argument.");
}
