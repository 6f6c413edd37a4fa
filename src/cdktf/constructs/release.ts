// A construct for one WorkerVersion, with its WorkerBundle and optional StaticAssetBundle.
import { addCustomSynthesis } from "cdktf/lib/synthesize/synthesizer";
import { Construct } from "constructs";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { StaticAssetBundle, WorkerBundle, WorkerVersion, type WorkerVersionConfig } from "../generated";
import { HANDLERS, MAIN_MODULE, bundleEntry, detectHandlers, type Bundle, type Handler } from "./bundle";
import { toSourceArgument, getStackDirectory, type Folder } from "./source-directory";

export type Code =
  | {
      /** The path of the main module's source file, which esbuild bundles. */
      readonly entry: string;
      readonly directory?: never;
      readonly entrypoint?: never;
    }
  | {
      /** A directory of prebuilt code. */
      readonly directory: string;
      /** The path of the main module within `directory`. Default: `index.js`. */
      readonly entrypoint?: string;
      readonly entry?: never;
    };

export type Assets =
  | string
  | (Exclude<Folder, string> & {
      /** Whether a request goes to the Worker's code before it is matched against the assets. */
      readonly runWorkerFirst?: boolean;
      /** Whether to respond with index.html when no asset matches the request. */
      readonly singlePageApplication?: boolean;
    });

export type ReleaseProps = Code & {
  /** The directory of static files to serve. */
  readonly assets?: Assets | undefined;
  /** Non-secret values that are exposed on `env`. */
  readonly vars?: Record<string, unknown> | undefined;
  /** The exported handlers. Required only if the default export is not an object literal. */
  readonly handlers?: readonly Handler[] | undefined;
};

export type CommonArguments = Pick<WorkerVersionConfig, "space" | "provider" | "dependsOn">;

export class Release extends Construct {
  readonly bundle: WorkerBundle;
  readonly assets: StaticAssetBundle | undefined;
  readonly version: WorkerVersion;
  readonly handlers: readonly Handler[];

  constructor(
    scope: Construct,
    id: string,
    props: ReleaseProps,
    worker: { name: string; uid: string; commonArguments: CommonArguments },
  ) {
    super(scope, id);
    const { entry, directory, vars } = props;
    if ((entry === undefined) === (directory === undefined))
      throw new Error(`${this.node.path} requires exactly one of entry and directory.`);
    const { entrypoint = MAIN_MODULE } = props;
    const mainModulePath = entry ?? join(directory, entrypoint);
    if (directory !== undefined && !props.handlers && !existsSync(mainModulePath))
      throw new Error(
        `The main module ${mainModulePath} does not exist. Build it before synthesis, or set entrypoint to its path within directory.`,
      );
    const bundle = entry === undefined ? undefined : bundleEntry(entry);
    this.handlers =
      props.handlers ??
      detectHandlers(bundle ?? bundleEntry(mainModulePath)) ??
      throwUnknownHandlersError(mainModulePath);

    // The old Version serves traffic until the Deployment is updated. The old and new Resources coexist until then,
    // so their names are generated from `namePrefix`.
    const buildBaseArguments = (
      nameSegment: string,
    ): CommonArguments & Pick<WorkerVersionConfig, "namePrefix" | "lifecycle"> => ({
      ...worker.commonArguments,
      namePrefix: `${worker.name}-${nameSegment}-`,
      lifecycle: { createBeforeDestroy: true },
    });
    const codeDirectory = bundle ? this.#registerBundleOutput(bundle) : (directory as string);
    this.bundle = new WorkerBundle(this, "code", {
      ...buildBaseArguments("code"),
      source: { ...toSourceArgument(this, codeDirectory), entrypoint },
    });

    const assetOptions: Exclude<Assets, string> | undefined =
      typeof props.assets === "string" ? { directory: props.assets } : props.assets;
    const { runWorkerFirst = false, singlePageApplication, ...assetSource } = assetOptions ?? { directory: "" };
    this.assets =
      assetOptions &&
      new StaticAssetBundle(this, "assets", {
        ...buildBaseArguments("assets"),
        source: toSourceArgument(this, assetSource),
      });
    const notFoundHandling = singlePageApplication ? "single_page_application" : "none";
    this.version = new WorkerVersion(this, "version", {
      ...buildBaseArguments("version"),
      worker: worker.uid,
      bundle: this.bundle.uid,
      handlers: [...this.handlers],
      vars,
      assets: this.assets && { bundle: this.assets.uid, runWorkerFirst, notFoundHandling },
    });
  }

  /** Registers a synthesis step that writes `bundle` to disk, and returns the output directory. */
  #registerBundleOutput(bundle: Bundle): string {
    const outputDirectory = join(getStackDirectory(this), "takoform-code", this.node.addr.slice(0, 16));
    addCustomSynthesis(this, {
      onSynthesize() {
        rmSync(outputDirectory, { recursive: true, force: true });
        mkdirSync(outputDirectory, { recursive: true });
        for (const [name, bytes] of Object.entries(bundle)) writeFileSync(join(outputDirectory, name), bytes);
      },
    });
    return outputDirectory;
  }
}

function throwUnknownHandlersError(mainModulePath: string): never {
  throw new Error(
    `Cannot detect the handlers of ${mainModulePath}, because its default export is not an object literal with static keys. A Host requires a plain object, such as { fetch: app.fetch }. If the export is a plain object, set handlers to the names that it defines (${HANDLERS.join(", ")}).`,
  );
}
