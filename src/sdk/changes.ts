// Create, update and delete for scripts. They use the provider's lifecycle and wait for its result, but have no journal.
import { HostError, SettingsError } from "../client/errors";
import type { HostClient } from "../client/host-client";
import type { Action, Create, MutationTarget, Resource, Update } from "../client/model";
import { toStoredApi } from "../client/protocols/capabilities";
import type { RequestOptions } from "../client/retry";
import { classifyConflicts, type DependencyConflict } from "../dependencies/conflicts";
import { fetchConflicts } from "../dependencies/diagnose";
import type { Subject } from "../dependencies/references";
import type { FormCatalog } from "../forms";
import { getDefaultWaitConditions } from "../forms/readiness";
import { runWithTimeout } from "../http/clock";
import type { JsonObject } from "../json";
import { selectDefaultOffering } from "../lifecycle/billing";
import { LifecycleError, type LifecycleContext, type MutationResult } from "../lifecycle/context";
import { deleteResource } from "../lifecycle/delete";
import { completeMutation } from "../lifecycle/poll-operation";
import { submitMutation } from "../lifecycle/submit";
import { DEFAULT_TIMEOUT_MINUTES } from "../lifecycle/timeout";
import { sendUpdate } from "../lifecycle/update";
import { ChangeError } from "./change-error";

export interface ChangeOptions {
  signal?: AbortSignal;
  /** Default: 30 minutes. */
  timeoutMs?: number;
  /** The expected value at each JSON Pointer into `observed`. Default: the Form's `ready.when` if `ready.wait`. */
  waitFor?: JsonObject;
}

export type CreateInput = Omit<Create, "space" | "spec"> & Partial<Pick<Create, "space" | "spec">>;

export class Changes {
  constructor(
    private readonly host: HostClient,
    private readonly loadCatalog: () => Promise<FormCatalog>,
    private readonly defaultSpace: string | undefined,
  ) {}

  create({ spec = {}, ...input }: CreateInput, options: ChangeOptions): Promise<Resource> {
    return this.#runWithTimeout(options, undefined, async (signal) => {
      const space = await this.requireSpace(input.space, { signal });
      const offering = input.offering ?? (await this.#findFreeOffering(input.form, space, signal));
      const body = {
        ...input,
        space,
        spec,
        // An item of `host.offerings()` has more members, which a Host would reject.
        offering: offering && { id: offering.id, revision: offering.revision },
      };
      const completion = {
        privateInputs: input.privateInputs,
        waitFor: await this.#getWaitConditions(input.form, options),
      };
      const result = await this.#runLifecycle("create", body, signal, async (context) => {
        const accepted = await submitMutation(context, {
          action: "create",
          send: (mutationOptions) => this.host.submitCreate(body, mutationOptions),
        });
        return completeMutation(context, accepted, completion);
      });
      return getObservation(result);
    });
  }

  update(target: MutationTarget, input: Update, options: ChangeOptions): Promise<Resource> {
    return this.#runWithTimeout(options, target.uid, async (signal) => {
      const subject = { ...(await this.host.resource(target.uid, { signal })), spec: input.spec };
      const completion = {
        privateInputs: input.privateInputs,
        waitFor: await this.#getWaitConditions(subject.form, options),
      };
      return getObservation(
        await this.#runLifecycle("update", subject, signal, (context) =>
          sendUpdate(context, target, input, completion),
        ),
      );
    });
  }

  delete(resource: Resource, options: ChangeOptions): Promise<void> {
    return this.#runWithTimeout(options, resource.uid, async (signal) => {
      const drains = (await this.loadCatalog()).findByUrl(resource.form)?.deletion?.drains ?? false;
      const api = toStoredApi(await this.host.getProtocol({ signal }));
      const tracked = { ...resource, host: this.host.connection.origin, api, hasFixedName: false };
      const result = await this.#runLifecycle("delete", resource, signal, (context) =>
        deleteResource(context, tracked, drains),
      );
      if (result) throw new ChangeError(result.failure, resource.uid);
    });
  }

  /** Returns `space`, or else the default Space, or else the Principal's id. */
  async requireSpace(space: string | undefined, options: RequestOptions): Promise<string> {
    const resolvedSpace = await this.host.resolveSpace((space ?? this.defaultSpace) || undefined, options);
    if (resolvedSpace) return resolvedSpace;
    throw new SettingsError(
      "space",
      "No Space is set. Pass space to this call or to connect(), or set TAKOFORM_SPACE.",
    );
  }

  /** A script is shown no price, so it gets an Offering by default only if that is free. */
  async #findFreeOffering(form: string, space: string, signal: AbortSignal): Promise<Create["offering"]> {
    const { capabilities } = await this.host.discovery({ signal });
    if (!capabilities.offerings || !(await this.host.getProtocol({ signal })).hasSettlement) return undefined;
    const offerings = await Array.fromAsync(this.host.offerings(form, space, { signal }));
    const offering = selectDefaultOffering(offerings, { acceptsPrice: false });
    if (offering) return offering;
    throw new SettingsError(
      "offering",
      `The Host requires an Offering for ${form}. Pass offering: { id, revision } from host.offerings(), with allowanceId if it is not free.`,
    );
  }

  async #getWaitConditions(form: string, { waitFor }: ChangeOptions): Promise<JsonObject> {
    return waitFor ?? getDefaultWaitConditions((await this.loadCatalog()).findByUrl(form));
  }

  async #runWithTimeout<T>(
    { signal: parent, timeoutMs = DEFAULT_TIMEOUT_MINUTES * 60_000 }: ChangeOptions,
    uid: string | undefined,
    change: (signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    try {
      return await runWithTimeout(this.host.connection.clock, { parent, timeoutMs }, change);
    } catch (error) {
      throw error instanceof LifecycleError ? new ChangeError(error, uid) : error;
    }
  }

  async #runLifecycle<T>(
    action: Action,
    subject: Subject,
    signal: AbortSignal,
    mutate: (context: LifecycleContext) => Promise<T>,
  ): Promise<T> {
    const { host } = this;
    const catalog = await this.loadCatalog();
    let conflicts: DependencyConflict[] = [];
    const diagnoseConflict: LifecycleContext["diagnoseConflict"] = async () =>
      classifyConflicts((conflicts = (await fetchConflicts({ host, catalog, signal }, action, subject)) ?? []));
    try {
      return await mutate({ host, signal, notify: () => {}, diagnoseConflict });
    } catch (error) {
      if (error instanceof HostError) error.conflictingUids = conflicts.flatMap(getConflictingUid);
      throw error;
    }
  }
}

function getObservation({ uid, failure, observation }: MutationResult): Resource {
  if (failure || !observation) throw new ChangeError(failure, uid);
  return observation;
}

function getConflictingUid(conflict: DependencyConflict): string | [] {
  if (conflict.kind === "reference") return conflict.reference.uid;
  return (conflict.kind === "unmet" ? conflict.reached : conflict.resource)?.uid ?? [];
}
