// What can be on a Worker's `env`.
import type { TerraformResource } from "cdktf";
import type { WorkerVersionConfig } from "../generated";
import type { EphemeralVariable, Uid } from "../runtime";

/** By resource type: the Version's attribute, and the type and methods that the code sees. */
export const BINDABLE = {
  takoform_edge_kv_namespace: ["kvBindings", "KvNamespace", "get getWithMetadata put delete list"],
  takoform_sqlite_database: ["sqliteBindings", "SqliteDatabase", "execute query transaction"],
  takoform_object_bucket: [
    "bucketBindings",
    "ObjectBucket",
    "head get put delete list createMultipartUpload uploadPart completeMultipartUpload abortMultipartUpload",
  ],
  takoform_at_least_once_queue: ["queueProducerBindings", "Queue", "send sendBatch"],
  takoform_module_worker: ["serviceBindings", "Service", "fetch"],
  takoform_actor_namespace: ["actorBindings", "ActorNamespace", "idFromName newUniqueId get"],
  takoform_durable_workflow: ["workflowBindings", "Workflow", "create get"],
  takoform_container: ["containerBindings", "Container", "fetch"],
} as const satisfies Record<string, readonly [keyof WorkerVersionConfig, string, string]>;

export type BindableType = keyof typeof BINDABLE;

/** By its UID's kind, so that the classes from `takoform bindings` fit too. */
export type ResourceOf<Kind extends string> = TerraformResource & {
  readonly uid: Uid<Kind>;
  readonly formVersionInput?: string | undefined;
};

export type BindableResource = ResourceOf<
  | "EdgeKVNamespace"
  | "SQLiteDatabase"
  | "ObjectBucket"
  | "AtLeastOnceQueue"
  | "ModuleWorker"
  | "ActorNamespace"
  | "DurableWorkflow"
  | "Container"
>;

export class Secret {
  constructor(
    readonly variable: string | EphemeralVariable,
    readonly version: number,
  ) {}
}

/** A secret that `TF_VAR_<variable>` supplies at each deploy. Raise `version` to roll out a new value. */
export function secret(variable: string | EphemeralVariable, { version = 1 }: { version?: number } = {}): Secret {
  if (typeof variable === "string" ? /^[A-Za-z_][\w-]*$/.test(variable) : variable)
    return new Secret(variable, version);
  // The text may be the secret itself.
  throw new Error(
    'secret() takes the name of a variable, such as "api_key", and never the value. Set that as TF_VAR_api_key.',
  );
}

/** The oldest Form versions that take these bindings. A newer Deployment would replace a live one for nothing. */
export function formVersionsFor(resources: BindableResource[]): Record<"version" | "deployment", string> {
  const minors = resources.map(({ terraformResourceType: type, formVersionInput: version }) => {
    if (type === "takoform_container") return version === "0.1.0" ? 6 : 8;
    return type === "takoform_object_bucket" && version === "0.3.0" ? 7 : 5;
  });
  const minor = Math.max(5, ...minors);
  return { version: `0.${minor}.0`, deployment: `0.${minor - 1}.0` };
}
