// The interfaces that a provider implements. They use no wire types, so implementations can be tested without gRPC.
import type { Diagnostic, AttributePath } from "./diagnostics";
import type { Attributes, Known, Planned, Schema } from "./schema";

/** One request from Terraform. A handler may report errors and still return a state, which Terraform then saves. */
export interface Call {
  /** Aborted when the user interrupts Terraform. */
  readonly signal: AbortSignal;
  error(diagnostic: Diagnostic): void;
  warn(diagnostic: Diagnostic): void;
}

/** The stored data of one resource instance. `private` is opaque text, saved in state but not shown in a plan. */
export interface StoredResource<A extends Attributes = Attributes> {
  state: Known<A>;
  private: string;
}

export interface Configurable<A extends Attributes = Attributes> {
  readonly schema: Schema<A>;
  /** Validates rules that involve several attributes. It runs after the `check` function of each attribute. */
  validate?(config: Planned<A>, call: Call): void;
}

export interface Plan<A extends Attributes = Attributes> {
  planned: Planned<A>;
  /** The attributes whose change requires replacement. */
  replace?: AttributePath[];
  /** Passed to the apply. In a replacement, it is also passed to the plan of the create and the apply of the delete. */
  private: string;
}

export interface ManagedResource<A extends Attributes = Attributes> extends Configurable<A> {
  /** The attributes that make up the resource identity. */
  readonly identity: readonly string[];
  readonly list: ListResource;
  /** Called when the CLI loads an instance from state. A plan loads every instance, even if tainted or deposed. */
  onStateLoaded(state: Known<A>): Promise<void>;
  /** `replacedPrivateState` is `private` of the replacement plan that led to this create, or else an empty string. */
  planCreate(config: Planned<A>, replacedPrivateState: string, call: Call): Promise<Plan<A>>;
  planUpdate(config: Planned<A>, prior: StoredResource<A>, call: Call): Promise<Plan<A>>;
  planDelete(prior: StoredResource<A>, call: Call): void;
  /** `planned` includes write-only values. The configuration is not passed: at apply it disregards `ignore_changes`. */
  create(planned: Planned<A>, call: Call): Promise<StoredResource<A>>;
  /** Returns null if the remote object no longer exists. */
  read(prior: StoredResource<A>, call: Call): Promise<StoredResource<A> | null>;
  update(planned: Planned<A>, prior: StoredResource<A>, call: Call): Promise<StoredResource<A>>;
  /** Returns null if the remote object was deleted. */
  delete(prior: StoredResource<A>, call: Call): Promise<StoredResource<A> | null>;
  /** `target` is the import id, or the identity's attributes. */
  import(target: string | Known<Attributes>, call: Call): Promise<StoredResource<A>>;
  /** Converts the state of an instance of another type of this provider, for a `moved` block. */
  moveFrom(typeName: string, source: StoredResource, call: Call): Promise<StoredResource<A>>;
}

export interface ListResource<A extends Attributes = Attributes> extends Configurable<A> {
  listItems(config: Known<A>, call: Call): AsyncIterable<{ displayName: string; state: Known<Attributes> }>;
}

export interface DataSource<A extends Attributes = Attributes> extends Configurable<A> {
  read(config: Known<A>, call: Call): Promise<Known<A>>;
}

export interface Provider<A extends Attributes = Attributes> extends Configurable<A> {
  /** The last part of the source address. */
  readonly name: string;
  /** The values are factories, so that a provider process builds only the types that it uses. */
  readonly resources: ReadonlyMap<string, () => ManagedResource>;
  readonly dataSources: ReadonlyMap<string, DataSource>;
  configure(config: Planned<A>, call: Call): Promise<void>;
  /** Called on graceful shutdown. `completed` is true if no call failed or was interrupted. */
  shutDown(shutdownStatus: { completed: boolean }): Promise<void>;
  /** Removes secrets. Each diagnostic's `trace` passes through it. */
  redact(text: string): string;
}
