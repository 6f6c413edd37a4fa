// The protocols that the Host serves. The engine reads these rules and never tests a protocol's name.
import type { ApiVersion } from "../../schemas/grammar";
import { API_VERSION as HOST_API_V2 } from "../../schemas/host-api-v2";
import { API_VERSION as TAKOFORM_V1 } from "../../schemas/takoform-v1";
import type { ErrorCode } from "./errors";

export interface ProtocolRules {
  readonly api: ApiVersion;
  /** The content of `format-version`. Releases that serve only Host API v2 reject every value but "1". */
  readonly dataFormat: string;
  /** The hostname in the URLs of published content. */
  readonly contentHostname: string;
  readonly supportsEdgeSimulation: boolean;
  readonly issuesReadOnlyTokens: boolean;
  /** A Form is served only if its URL is an `ExactUrl`. */
  readonly requiresExactUrls: boolean;
  /** The Host stores each Resource's Interface declarations and serves them on the v1alpha routes. */
  readonly materializesInterfaces: boolean;
  /** Offerings have prices, and a Resource is bound to an Offering and an Allowance. */
  readonly hasSettlement: boolean;
  /** The default of the option `completeBeforeResponse`. */
  readonly completesBeforeResponse: boolean;
  /** The default of the option `specStorageMode`. */
  readonly specStorageMode: "verbatim" | "normalized";
  /** Each Resource has a `ResourceHistory`. */
  readonly recordsHistory: boolean;
  /** A Form that has nothing to update rejects every update, even one that changes nothing. */
  readonly rejectsUpdatesOfImmutableForms: boolean;
  /** An update's private inputs replace the Resource's only when it succeeds, not when it is dispatched. */
  readonly stagesPrivateInputs: boolean;
  /** An Operation whose private inputs have expired waits for them instead of failing. */
  readonly waitsForPrivateInputs: boolean;
  /** An `idempotency_conflict` has the id of the key's original Operation. */
  readonly identifiesConflictingOperation: boolean;
  /** An Operation that fails with effect `none` releases the references that it added. */
  readonly releasesReferencesOnFailure: boolean;
  readonly rejectsReferenceCycles: boolean;
  readonly referenceErrorCodes: Readonly<Record<"missing" | "wrongForm", ErrorCode>>;
}

export const PROTOCOLS: Readonly<Record<ApiVersion, ProtocolRules>> = {
  [HOST_API_V2]: {
    api: HOST_API_V2,
    dataFormat: "1",
    contentHostname: "127.0.0.1",
    supportsEdgeSimulation: true,
    issuesReadOnlyTokens: false,
    requiresExactUrls: false,
    materializesInterfaces: true,
    hasSettlement: false,
    completesBeforeResponse: false,
    specStorageMode: "verbatim",
    recordsHistory: false,
    rejectsUpdatesOfImmutableForms: false,
    stagesPrivateInputs: false,
    waitsForPrivateInputs: true,
    identifiesConflictingOperation: false,
    releasesReferencesOnFailure: false,
    rejectsReferenceCycles: false,
    referenceErrorCodes: { missing: "dependency_conflict", wrongForm: "dependency_conflict" },
  },
  [TAKOFORM_V1]: {
    api: TAKOFORM_V1,
    dataFormat: "2",
    // An ExactUrl, such as an artifact's URL, cannot have an IP address.
    contentHostname: "localhost",
    supportsEdgeSimulation: false,
    issuesReadOnlyTokens: true,
    requiresExactUrls: true,
    materializesInterfaces: false,
    hasSettlement: true,
    completesBeforeResponse: true,
    specStorageMode: "normalized",
    recordsHistory: true,
    rejectsUpdatesOfImmutableForms: true,
    stagesPrivateInputs: true,
    waitsForPrivateInputs: false,
    identifiesConflictingOperation: true,
    releasesReferencesOnFailure: true,
    rejectsReferenceCycles: true,
    referenceErrorCodes: { missing: "reference_not_found", wrongForm: "invalid_spec" },
  },
};

/** The protocol of a new data directory if none is requested. */
export const DEFAULT_API: ApiVersion = HOST_API_V2;
