// The one model that both protocols are mapped to. A member that only one protocol has is optional.
import type { ApiVersion } from "../../schemas/grammar";
import type * as v2 from "../../schemas/host-api-v2";
import type * as v1 from "../../schemas/takoform-v1";

export type { Action, Page, Phase, Preview, PreviewRequest, OfferingSelection } from "../../schemas/host-api-v2";
export type { Allowance, PrincipalInfo, TariffComponent } from "../../schemas/takoform-v1";

export interface Discovery extends Pick<v2.Discovery, "baseUrl" | "capabilities" | "limits"> {
  api: ApiVersion;
  documentation: string | undefined;
  authentication: { schemes: string[]; documentation: string | undefined };
  /** Whether `takoform login` works with this Host. */
  hasLogin?: boolean;
}

/**
 * On Takoform v1, `space` is the Principal's id and `observedGeneration` is `confirmed.generation`. After a failed
 * update, `spec` is the confirmed spec, which is the one in effect.
 */
export interface Resource extends v2.Resource {
  /** `spec` is confirmed although `observedGeneration` may be behind `generation`, as it is after a billing change. */
  isSpecConfirmed?: boolean;
  createdAt?: string;
  clientReference?: string | null;
  /** Why the last Operation failed. It outlives the Operation. */
  lastError?: Pick<Operation, "action" | "effect"> & { code: string; message: string };
  settlement?: { allowanceId: string | null; exitDeadline: string | null; paused: boolean };
}

/** On Takoform v1, a pending Operation has the status `running` or `reconciling`. */
export type Operation = Omit<v2.Operation, "retainUntil"> & Partial<Pick<v2.Operation, "retainUntil">>;

/** An Operation, and the Retry-After delay to wait before polling it again. */
export interface Progress {
  operation: Operation;
  retryAfterMs: number | undefined;
}

export interface Support extends v2.Support {
  /** The URLs of the Interfaces that the Form provides. */
  interfaces?: string[];
}

export type Tariff = Omit<v1.Offering, "id" | "revision" | "form" | "termsUrl">;

export interface Offering extends Partial<Pick<v2.Offering, "label" | "description" | "termsUrl">> {
  id: string;
  revision: string;
  form: string;
  tariff?: Tariff;
}

/** The Offering and the Allowance that a Resource is billed under. */
export interface Billing {
  offering: v2.OfferingSelection;
  allowanceId: string | null;
}

export interface Create extends v2.Create {
  allowanceId?: string | null | undefined;
}

export interface Update extends v2.Update {
  /** Executes the update even if it changes nothing. A protocol without no-op updates always does. */
  force?: boolean | undefined;
}

/** A Resource, at the generation that a mutation expects. */
export type MutationTarget = Pick<Resource, "uid" | "generation">;

export interface ResourceFilter {
  space?: string | undefined;
  name?: string | undefined;
  form?: string | undefined;
  /** Only Resources that refer to this UID. It requires the capability `hasRelationFilters`. */
  references?: string | undefined;
  /** Only confirmed Resources whose Form has this Interface URL. It requires the capability `hasRelationFilters`. */
  interface?: string | undefined;
}

export interface MutationOptions {
  /** The idempotency key. It must be unique for each mutation, and the same for each replay of that mutation. */
  key: string;
  signal?: AbortSignal;
}
