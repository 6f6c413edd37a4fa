// A resource's private state: data that the provider must persist but that does not belong in a plan's diff. Every
// transition is a pure function in this file that returns the serialized text to store.
import type { ApiVersion } from "../../../schemas/grammar";
import { REDACTED } from "../../../src/secrets/secrets";
import {
  isPointerWithin,
  listLeafValues,
  mapValues,
  getOwnProperty,
  stringifyJson,
  type JsonObject,
} from "../../../src/json";
import { throwDiagnostic } from "../../diagnostics";
import type { Normalization } from "./normalization";

const FORMAT_VERSION = 2;

export interface PrivateState {
  /** The origin of the Host on which the Resource was last seen. */
  host?: string | undefined;
  /** The protocol through which the Resource was created or imported. It is absent for Host API v2. */
  api?: ApiVersion | undefined;
  lastOperation?: string | undefined;
  /**
   * Set by an import, and cleared by the first apply that changes the resource.
   * - `unchecked`: no configuration has been compared with the Resource.
   * - `planned`: an import block imported it. That plan fails unless all immutable values match the configuration.
   * - `compared`: a later run read `planned` from state, so the comparison passed. From then on, a difference in an
   *   immutable value is a change that the user made.
   */
  imported?: "unchecked" | "planned" | "compared" | undefined;
  /**
   * Set if the spec was changed outside Terraform since the last apply. Maps each pointer whose change forces
   * replacement to the digests of the values that it has had in state.
   */
  drift?: Record<string, string[]> | undefined;
  /** The last apply ended before `wait_for` was met. */
  awaiting?: true | undefined;
  /** The Host stores private inputs for this Resource. */
  secrets?: true | undefined;
  /** The last Operation's failure message, formatted while the private inputs were available for redaction. */
  failure?: string | undefined;
  /** Pointers into `{ spec, observed, output }` at which the Host returned a secret. State omits those values. */
  omitted?: string[] | undefined;
  /** Pointers to members of `observed` and `output` that changed since they were last scanned for private inputs. */
  unsearched?: string[] | undefined;
  /** A digest of the attribute-to-spec mapping with which the state was written. */
  layout?: string | undefined;
  /** How the Host normalized the last spec that it confirmed. */
  normalized?: Normalization | undefined;
  /** Set while the Resource's Allowance is not paying, so that a plan without a refresh can warn too. */
  suspension?: Suspension | undefined;
  /** Set only in a plan. Identifies the replaced object to the create and delete calls of a replacement. */
  planned?: PlanMetadata | undefined;
}

export interface Suspension {
  paused: boolean;
  exitDeadline: string | null;
}

export interface PlanMetadata {
  uid?: string | undefined;
  /** `deletion_protection` is true or unknown in the configuration, which Terraform does not pass to a delete. */
  protected?: true | undefined;
}

/**
 * Parses private state and upgrades format 1. That format stored a redaction placeholder for each secret and did not
 * always record its pointer, so `spec`, the spec in state, is searched for placeholders.
 */
export function parsePrivateState(text: string, spec: JsonObject = {}): PrivateState {
  const stored = JSON.parse(text || '{"format":1}') as PrivateState & { format: number; masked?: string[] };
  const { format: formatVersion, masked: maskedPointers = [], ...state } = stored;
  if (formatVersion > FORMAT_VERSION)
    throwDiagnostic("state_format_too_new", { formatVersion, maxFormatVersion: FORMAT_VERSION });
  if (formatVersion === FORMAT_VERSION) return state;
  const placeholderPointers = listLeafValues(spec, "/spec").flatMap(([pointer, value]) =>
    value === REDACTED ? pointer : [],
  );
  return {
    ...state,
    omitted: mergeUnique(maskedPointers, placeholderPointers),
    unsearched: state.secrets && ["/observed", "/output"],
  };
}

function serializePrivateState(state: PrivateState, planned?: PlanMetadata): string {
  return stringifyJson({ format: FORMAT_VERSION, ...state, planned });
}

function mergeUnique(...lists: (string[] | undefined)[]): string[] | undefined {
  const uniqueItems = [...new Set(lists.flatMap((list) => list ?? []))];
  return uniqueItems.length > 0 ? uniqueItems : undefined;
}

export function isInSpec(pointer: string): boolean {
  return isPointerWithin(pointer, "/spec");
}

export function buildPrivateStateAfterImport({
  api,
  isImportBlock,
  omitted,
}: {
  api?: ApiVersion | undefined;
  isImportBlock: boolean;
  omitted: string[];
}): string {
  return serializePrivateState({
    api,
    imported: isImportBlock ? "planned" : "unchecked",
    omitted: mergeUnique(omitted),
  });
}

export interface RefreshResult {
  host: string;
  lastOperation: string;
  wasJustImported: boolean;
  suspension?: Suspension | undefined;
  layout: string | undefined;
  /** Set if the Host's spec replaced the one in state: the digest of the prior value at each immutable pointer. */
  overwrittenDigests: Record<string, string> | undefined;
  /** Whether the `wait_for` conditions are met. */
  isReady: boolean;
  omitted: string[];
  /** Pointers to the members of `observed` and `output` that differ from those in state. */
  changedPointers: string[];
}

export function buildPrivateStateAfterRefresh(previous: PrivateState, refreshResult: RefreshResult): string {
  const { host, lastOperation, wasJustImported, overwrittenDigests, isReady, omitted, changedPointers } = refreshResult;
  const appendDigest = (digest: string, pointer: string): string[] => [
    ...new Set([...(getOwnProperty(previous.drift ?? {}, pointer) ?? []), digest]),
  ];
  return serializePrivateState({
    ...previous,
    host,
    lastOperation,
    layout: refreshResult.layout,
    suspension: refreshResult.suspension,
    imported: previous.imported === "planned" && !wasJustImported ? "compared" : previous.imported,
    drift: overwrittenDigests ? mapValues(overwrittenDigests, appendDigest) : previous.drift,
    awaiting: isReady ? undefined : previous.awaiting,
    failure: lastOperation === previous.lastOperation ? previous.failure : undefined,
    // A refresh receives no private inputs, so it cannot clear pointers into `observed` or `output`. It does rescan the
    // spec, so pointers into the spec are recomputed.
    omitted: mergeUnique(
      previous.omitted?.filter((pointer) => !isInSpec(pointer)),
      omitted,
    ),
    unsearched: previous.secrets && mergeUnique(previous.unsearched, changedPointers),
  });
}

export function buildPrivateStateAfterPlan(previous: PrivateState, planned: PlanMetadata): string {
  return serializePrivateState(previous, planned);
}

export interface AcceptedRecord {
  host: string;
  lastOperation: string;
  /** The failure message, if the Operation failed. */
  failure: string | undefined;
}

export interface WriteResult extends AcceptedRecord {
  action: "write";
  api?: ApiVersion | undefined;
  /** What was read from the Host after the write. It is undefined if the write was not confirmed. */
  confirmation?: Pick<PrivateState, "normalized" | "suspension"> | undefined;
  layout: string | undefined;
  /** Whether the Operation succeeded and the `wait_for` conditions are met. */
  isComplete: boolean;
  hasPrivateInputs: boolean;
  /** Whether the Host accepted the planned spec, replacing its previous one. */
  wasSpecSent: boolean;
  /** Whether the result was scanned for every secret that the Host stores, which supersedes earlier scans. */
  isFullyScanned: boolean;
  omitted: string[];
  changedPointers: string[];
}

/** The action `none` means that only provider-side settings changed, so no request was sent. */
export type ApplyResult = { action: "none" } | ({ action: "delete" } & AcceptedRecord) | WriteResult;

export function buildPrivateStateAfterApply(previous: PrivateState, applyResult: ApplyResult): string {
  const resetState = { ...previous, imported: undefined, drift: undefined, awaiting: undefined };
  if (applyResult.action === "none") return serializePrivateState(resetState);
  const { host, lastOperation, failure } = applyResult;
  if (applyResult.action === "delete") return serializePrivateState({ ...previous, host, lastOperation, failure });
  const { isComplete, hasPrivateInputs, wasSpecSent, isFullyScanned, omitted, changedPointers } = applyResult;
  return serializePrivateState({
    ...resetState,
    host,
    lastOperation,
    failure,
    ...applyResult.confirmation,
    api: applyResult.api,
    layout: applyResult.layout,
    secrets: hasPrivateInputs || previous.secrets,
    awaiting: isComplete ? undefined : true,
    omitted: mergeUnique(
      previous.omitted?.filter((pointer) => !(isInSpec(pointer) ? wasSpecSent : isFullyScanned)),
      omitted,
    ),
    unsearched: isFullyScanned ? undefined : mergeUnique(previous.unsearched, changedPointers),
  });
}
