// What each protocol can do. Code above the adapters tests these capabilities, and never a protocol's name.
import type { ApiVersion } from "../../../schemas/grammar";

export interface ProtocolCapabilities {
  api: ApiVersion;
  /** The protocol's name in messages. */
  title: string;
  /** There are no Spaces: the token's Principal is the only namespace, and its id takes the role of the Space. */
  isScopedByPrincipal: boolean;
  /** A read can query the execution target. A list shows only what was recorded, so it cannot serve a refresh. */
  hasLiveReads: boolean;
  /** A list can be filtered by the UID that its Resources refer to, and by Interface. */
  hasRelationFilters: boolean;
  /** A Resource has `createdAt`. */
  hasCreationTime: boolean;
  /** The Host adds defaults to a spec, sorts it and drops members of it. */
  normalizesSpecs: boolean;
  /** A spec and its private inputs take effect only when their Operation succeeds. */
  confirmsChanges: boolean;
  /** Offerings have prices, and an existing Resource can change its Offering and its Allowance. */
  hasSettlement: boolean;
  /** A missing or unsuitable reference is rejected as an invalid request, and not as a dependency conflict. */
  rejectsInvalidReferences: boolean;
  /** A Host may parse every number as a double, without an error for one that it has to round. */
  roundsNumbers: boolean;
}

export const HOST_API_V2: ProtocolCapabilities = {
  api: "forms.takoform.com/v2",
  title: "Host API v2",
  isScopedByPrincipal: false,
  hasLiveReads: false,
  hasRelationFilters: false,
  hasCreationTime: false,
  normalizesSpecs: false,
  confirmsChanges: false,
  hasSettlement: false,
  rejectsInvalidReferences: false,
  roundsNumbers: false,
};

export const TAKOFORM_V1: ProtocolCapabilities = {
  api: "takoform.com/v1",
  title: "Takoform v1",
  isScopedByPrincipal: true,
  hasLiveReads: true,
  hasRelationFilters: true,
  hasCreationTime: true,
  normalizesSpecs: true,
  confirmsChanges: true,
  hasSettlement: true,
  rejectsInvalidReferences: true,
  roundsNumbers: true,
};

/** Private state and journal entries have no `api` for Host API v2. */
export function getProtocolCapabilities(storedApi: ApiVersion | undefined): ProtocolCapabilities {
  return storedApi === TAKOFORM_V1.api ? TAKOFORM_V1 : HOST_API_V2;
}

/** The inverse of `getProtocolCapabilities`. */
export function toStoredApi({ api }: ProtocolCapabilities): ApiVersion | undefined {
  return api === HOST_API_V2.api ? undefined : api;
}
