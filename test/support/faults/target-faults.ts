import type { Backend } from "../../../src/local-host";
import type { HostContext } from "../../../src/local-host/context";
import { parsePointer, type JsonObject } from "../../../src/json";
import { FaultRules, type RepeatOptions } from "./rules";

export interface RefreshMatch extends RepeatOptions {
  /** The Resource's name. */
  name?: string;
}

/** Changes what a refresh observes in the execution target. */
export class TargetFaults {
  private readonly outages = new FaultRules<string, true>();
  private readonly missingUids = new Set<string>();

  constructor(private readonly getContext: () => HostContext) {}

  readonly wrapBackend = (backend: Backend, form: string): Backend => ({
    ...backend,
    apply: (task) => {
      this.missingUids.delete(task.resource.uid);
      return backend.apply(task);
    },
    observe: (resource) => {
      if (this.outages.take(resource.name)) throw new Error("A fault was injected.");
      if (!this.missingUids.has(resource.uid)) return backend.observe?.(resource) ?? resource;
      const pointer = this.getContext().catalog.findByUrl(form)?.existence ?? "/exists";
      const observed = parsePointer(pointer).reduceRight<JsonObject | false>((value, key) => ({ [key]: value }), false);
      return { observed: observed as JsonObject, output: {} };
    },
  });

  failRefresh({ name, times }: RefreshMatch): void {
    this.outages.add({ times }, (resourceName) => (name ?? resourceName) === resourceName, true);
  }

  removeEntity(uid: string): void {
    const { store } = this.getContext();
    this.missingUids.add(store.resources.require(uid).uid);
    store.content.unpublish(uid);
  }

  clear(): void {
    this.outages.clear();
  }
}
