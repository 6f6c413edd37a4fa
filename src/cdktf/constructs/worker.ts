import { TerraformStack, Token, dependable } from "cdktf";
import { addCustomSynthesis } from "cdktf/lib/synthesize/synthesizer";
import { Construct } from "constructs";
import {
  ModuleWorker,
  QueueConsumer,
  SqliteMigrationApplication,
  SqliteMigrationSet,
  WorkerCronTrigger,
  WorkerCustomDomain,
  WorkerDeployment,
  WorkerEndpoint,
  type QueueConsumerConfig,
} from "../generated";
import { BINDABLE_FORMS } from "../generated-worker-forms";
import { EphemeralVariable } from "../runtime";
import { Secret, selectFormVersions, type BindableResource, type BindableType, type ResourceOfKind } from "./bindings";
import type { Handler } from "./bundle";
import { writeEnvType } from "./env-type";
import { toSourceArgument, type Folder } from "./source-directory";
import { Release, type CommonArguments, type ReleaseProps } from "./release";

/** A binding target. The resource's kind determines the API on `env`. Another `Worker` becomes a service binding. */
export type Binding = BindableResource | Secret | { readonly worker: ResourceOfKind<"ModuleWorker"> };

type Queue = ResourceOfKind<"AtLeastOnceQueue">;
type ConsumerSettingName =
  "maxBatchSize" | "maxBatchTimeoutSeconds" | "maxConcurrency" | "maxRetries" | "retryDelaySeconds";

export interface Consumption extends Partial<Pick<QueueConsumerConfig, ConsumerSettingName>> {
  readonly queue: Queue;
  readonly deadLetterQueue?: Queue;
}

type DatabaseBindingNames<Bindings> = {
  [Name in keyof Bindings]: Bindings[Name] extends ResourceOfKind<"SQLiteDatabase"> ? Name : never;
}[keyof Bindings];

export type WorkerProps<Bindings extends Record<string, Binding> = Record<string, Binding>> = ReleaseProps &
  CommonArguments & {
    /** The prefix of every Resource's name. Default: the construct's id. */
    readonly name?: string;
    /** The bindings, keyed by their property name on `env`. */
    readonly bindings?: Bindings;
    /**
     * The directory with the complete migration history of each bound database, keyed by binding name. Migrations are
     * applied before traffic switches to the new Version.
     */
    readonly migrations?: NoInfer<{ readonly [Name in DatabaseBindingNames<Bindings>]?: Folder }>;
    /** Cron expressions, in UTC, that trigger the `scheduled` handler. */
    readonly crons?: readonly string[];
    /** The queues whose messages are delivered to the `queue` handler. */
    readonly consumes?: readonly (Queue | Consumption)[];
    /** Whether to create a WorkerEndpoint, whose URL the Host assigns. */
    readonly url?: boolean;
    /** Custom hostnames. Their ownership must already be verified with the Host. */
    readonly domains?: readonly string[];
    /**
     * A second release that receives `percent` of the traffic. Its `assets` and `vars` default to those of the main
     * release. If `percent` is 0, it is created but receives no traffic.
     */
    readonly canary?: ReleaseProps & { readonly percent: number };
    /** The output path of the `Env` type, or false for none. Default: `src/index.env.d.ts` for entry `src/index.ts`. */
    readonly envFile?: string | false;
  };

const CONSUMER_DEFAULTS = {
  maxBatchSize: 10,
  maxBatchTimeoutSeconds: 5,
  maxConcurrency: 1,
  maxRetries: 3,
  retryDelaySeconds: 30,
};
const TOTAL_TRAFFIC_WEIGHT = 10_000;

/** A Worker with its code, Deployment and attachments. A new release replaces the previous one without downtime. */
export class Worker<Bindings extends Record<string, Binding> = Record<string, Binding>> extends Construct {
  readonly worker: ModuleWorker;
  readonly release: Release;
  readonly canary: Release | undefined;
  readonly deployment: WorkerDeployment;
  readonly endpoint: WorkerEndpoint | undefined;
  readonly domains: WorkerCustomDomain[];
  readonly cronTriggers: WorkerCronTrigger[];
  readonly consumers: QueueConsumer[];
  readonly migrations: { set: SqliteMigrationSet; application: SqliteMigrationApplication }[];

  readonly #name: string;
  readonly #commonArguments: CommonArguments;
  readonly #resources = new Map<string, BindableResource>();
  readonly #secrets = new Map<string, Secret>();

  constructor(scope: Construct, id: string, props: WorkerProps<Bindings>) {
    super(scope, id);
    const { name = id, space, provider, dependsOn, canary, crons = [], consumes = [], domains = [] } = props;
    this.#name = name;
    this.#commonArguments = { space, provider, dependsOn };
    this.worker = new ModuleWorker(this, "worker", { ...this.#commonArguments, name });

    const workerContext = { name, uid: this.worker.uid, commonArguments: this.#commonArguments };
    const varsByRelease = [props.vars ?? {}, ...(canary ? [{ ...props.vars, ...canary.vars }] : [])];
    this.release = new Release(this, "main", props, workerContext);
    this.canary =
      canary && new Release(this, "canary", { assets: props.assets, ...canary, vars: varsByRelease[1] }, workerContext);
    this.deployment = new WorkerDeployment(this, "deployment", {
      ...this.#buildBaseArguments("deployment"),
      worker: this.worker.uid,
      versions: this.#buildVersionWeights(canary?.percent ?? 0),
    });
    for (const [bindingName, target] of Object.entries(props.bindings ?? {})) this.bind(bindingName, target);
    this.migrations = Object.entries<Folder | undefined>(props.migrations ?? {}).flatMap(([bindingName, source]) =>
      source === undefined ? [] : this.#createMigrationResources(bindingName, source),
    );

    // The attachments require a Deployment but have no reference to it. Reading the Worker's UID from the Deployment
    // creates that dependency.
    const { worker } = this.deployment;
    if (props.url || domains.length > 0) this.#assertHandlerExported("fetch", props.url ? "url" : "domains");
    if (crons.length > 0) this.#assertHandlerExported("scheduled", "crons");
    if (consumes.length > 0) this.#assertHandlerExported("queue", "consumes");
    this.endpoint = props.url
      ? new WorkerEndpoint(this, "endpoint", { ...this.#buildBaseArguments("endpoint"), worker })
      : undefined;
    this.domains = domains.map((hostname, index) => {
      const nameSegment = `domain-${Token.isUnresolved(hostname) ? index + 1 : hostname}`;
      return new WorkerCustomDomain(this, nameSegment, { ...this.#buildBaseArguments(nameSegment), worker, hostname });
    });
    this.cronTriggers = crons.map(
      (cron, index) =>
        new WorkerCronTrigger(this, `cron-${index + 1}`, {
          ...this.#buildBaseArguments(`cron-${index + 1}`),
          worker,
          cron,
        }),
    );
    this.consumers = consumes.map((consumption) =>
      this.#createConsumer("queue" in consumption ? consumption : { queue: consumption }, worker),
    );

    const { envFile = props.entry?.replace(/\.\w+$/, "").concat(".env.d.ts") } = props;
    if (envFile)
      addCustomSynthesis(this, { onSynthesize: () => writeEnvType(envFile, this.#getBindingTypes(), varsByRelease) });
  }

  /** The URL of the Endpoint or, without one, of the first domain. It is stable across releases. */
  get url(): string {
    const attachment = this.endpoint ?? this.domains[0];
    if (!attachment)
      throw new Error(`The Worker ${this.node.path} has no URL. Set url: true, or add a hostname to domains.`);
    return attachment.output.url;
  }

  /** Adds a binding after construction, for a `target` that refers to this Worker, such as its ActorNamespace. */
  bind(name: string, target: Binding): void {
    if (this.#resources.has(name) || this.#secrets.has(name))
      throw new Error(`The Worker ${this.node.path} already has a binding named ${name}. Use a unique name.`);
    const resource = (target instanceof Worker ? target.worker : target) as BindableResource | undefined;
    if (target instanceof Secret) this.#secrets.set(name, target);
    else if (resource && Object.hasOwn(BINDABLE_FORMS, resource.terraformResourceType))
      this.#resources.set(name, resource);
    else
      throw new Error(
        `The binding ${name} of ${this.node.path} has an unsupported type. Pass a Worker, secret("name"), or a resource of kind ${Object.values(
          BINDABLE_FORMS,
        )
          .map(({ kind }) => kind)
          .join(", ")}. Pass other values in vars.`,
      );

    const resources = [...this.#resources];
    const secrets = [...this.#secrets];
    const formVersions = selectFormVersions([...this.#resources.values()]);
    this.deployment.formVersion = formVersions.deployment;
    for (const { version } of this.#listReleases()) {
      version.formVersion = formVersions.version;
      for (const [type, { attribute }] of Object.entries(BINDABLE_FORMS)) {
        const bindingsOfType = resources.filter(([, binding]) => binding.terraformResourceType === type);
        if (bindingsOfType.length > 0)
          version[attribute].internalValue = bindingsOfType.map(([bindingName, binding]) => ({
            name: bindingName,
            resource: binding.getStringAttribute("uid"),
          }));
      }
      if (secrets.length === 0) continue;
      version.requiredSensitiveVars = secrets.map(([bindingName]) => bindingName);
      version.privateInputsWoVersion = secrets.reduce((sum, [, binding]) => sum + binding.version, 0);
      // The `privateInputsWo` setter makes cdktn require `targetVersions`. The provider checks the CLI version itself.
      version.addOverride(
        "private_inputs_wo",
        Object.fromEntries(
          secrets.map(([bindingName, binding]) => [bindingName, this.#getOrCreateVariable(binding).stringValue]),
        ),
      );
    }
  }

  #listReleases(): Release[] {
    return this.canary ? [this.release, this.canary] : [this.release];
  }

  #buildBaseArguments(nameSegment: string): CommonArguments & { name: string } {
    return { ...this.#commonArguments, name: `${this.#name}-${nameSegment.replace(/[^\w.-]/g, "-")}` };
  }

  #buildVersionWeights(percent: number): { workerVersion: string; weight: number }[] {
    if (!(percent >= 0 && percent <= 100))
      throw new Error(
        `canary.percent of ${this.node.path} must be a number from 0 to 100, and cannot be a token. It is ${percent}.`,
      );
    const canaryWeight = Math.round((TOTAL_TRAFFIC_WEIGHT * percent) / 100);
    return this.#listReleases()
      .map(({ version }, index) => ({
        workerVersion: version.uid,
        weight: index === 0 ? TOTAL_TRAFFIC_WEIGHT - canaryWeight : canaryWeight,
      }))
      .filter(({ weight }) => weight > 0);
  }

  #assertHandlerExported(handler: Handler, propertyName: string): void {
    const releaseWithoutHandler = this.#listReleases().find(
      ({ handlers, assets }) => !handlers.includes(handler) && !(handler === "fetch" && assets),
    );
    if (releaseWithoutHandler)
      throw new Error(
        `${propertyName} requires a ${handler} handler, but the default export of ${releaseWithoutHandler.node.path} has none. Add the handler, or remove ${propertyName}.`,
      );
  }

  #createMigrationResources(bindingName: string, source: Folder): this["migrations"][number] {
    const database = this.#resources.get(bindingName) as ResourceOfKind<"SQLiteDatabase"> | undefined;
    if (database?.terraformResourceType !== "takoform_sqlite_database")
      throw new Error(
        `migrations.${bindingName} of ${this.node.path} does not match a database binding. Add a SqliteDatabase as bindings.${bindingName}.`,
      );
    const [setNameSegment, nameSegment] = [`migrations-${bindingName}`, `schema-${bindingName}`];
    const set = new SqliteMigrationSet(this, setNameSegment, {
      ...this.#buildBaseArguments(setNameSegment),
      source: toSourceArgument(this, source),
    });
    const application = new SqliteMigrationApplication(this, nameSegment, {
      ...this.#buildBaseArguments(nameSegment),
      database: database.uid,
      migrationSet: set.uid,
    });
    // A dependency from the Version would propagate its `create_before_destroy` to the migration resources.
    this.deployment.dependsOn = [...(this.deployment.dependsOn ?? []), dependable(application)];
    return { set, application };
  }

  #createConsumer({ queue, deadLetterQueue, ...consumerSettings }: Consumption, worker: string): QueueConsumer {
    const nameSegment = `consumer-${queue.node.id}`;
    const queueUids = { queue: queue.uid, deadLetterQueue: deadLetterQueue?.uid };
    return new QueueConsumer(this, nameSegment, {
      ...this.#buildBaseArguments(nameSegment),
      worker,
      ...queueUids,
      ...CONSUMER_DEFAULTS,
      ...consumerSettings,
    });
  }

  /** Creates a named variable at stack level, so that its name has no prefix and several Workers can share it. */
  #getOrCreateVariable({ variable }: Secret): EphemeralVariable {
    if (typeof variable !== "string") return variable;
    const stack = TerraformStack.of(this);
    const existingVariable = stack.node.children.find(
      (child) => child instanceof EphemeralVariable && child.friendlyUniqueId === variable,
    );
    if (existingVariable) return existingVariable as EphemeralVariable;
    const newVariable = new EphemeralVariable(stack, `secret ${variable}`);
    newVariable.overrideLogicalId(variable);
    return newVariable;
  }

  #getBindingTypes(): Record<string, BindableType | "secret"> {
    return Object.fromEntries<BindableType | "secret">([
      ...[...this.#resources].map(
        ([name, resource]) => [name, resource.terraformResourceType as BindableType] as const,
      ),
      ...[...this.#secrets.keys()].map((name) => [name, "secret"] as const),
    ]);
  }
}
