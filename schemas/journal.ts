// A journal entry is a JSON Lines file: an `Intent`, written before the create is sent, followed by `JournalRecord`s.
import * as z from "zod";
import { API_VERSIONS } from "./grammar";
import { Create } from "./host-api-v2";

export const JOURNAL_FORMAT = 2;

/** Identifies the state of a run without reading it. Format 1 has only `workspace` and `backend`. */
export const StateIdentity = z.object({
  workspace: z.string(),
  /** A digest of the backend type and the state's location. */
  backend: z.string(),
  /** No other state can have the same workspace and `backend`. */
  certain: z.boolean().optional(),
  /** The state is discarded when its run ends, as in `terraform test`. */
  disposable: z.boolean().optional(),
  /** A random ID of the working directory. It is preserved when the directory is moved or copied. */
  folder: z.string().optional(),
  /** A digest of the settings that change when a state is migrated or is accessed with another account. */
  setup: z.string().optional(),
});
export type StateIdentity = z.infer<typeof StateIdentity>;

export const Intent = z.object({
  format: z.literal([1, JOURNAL_FORMAT]),
  key: z.string(),
  scope: StateIdentity.extend({
    host: z.string(),
    /** Absent for Host API v2. */
    api: z.enum(API_VERSIONS).optional(),
  }),
  /** The path of the CLI executable that `takoform journal resume` uses to read the state. */
  program: z.string().optional(),
  sentAt: z.iso.datetime(),
  replayWindowSeconds: z.int().positive(),
  /** Present if `request.name` was generated from it. */
  namePrefix: z.string().optional(),
  /** Sorted. The names are defined by the Form and are not secret. */
  privateInputNames: z.array(z.string()).optional(),
  privateInputsVersion: z.string().optional(),
  request: Create.omit({ privateInputs: true }).extend({
    /** The id of a Principal can be any text. */
    space: z.string(),
    allowanceId: z.string().nullish(),
  }),
});
export type Intent = z.infer<typeof Intent>;

export const Acceptance = z.object({ uid: z.string(), operation: z.string() });
export type Acceptance = z.infer<typeof Acceptance>;

/** A full plan did not find the Resource in state. The record no longer applies once the entry has another writer. */
export const NotInStateRecord = z.object({
  missedBy: z.string(),
  heldBy: z.string(),
  /** The number of creates in that plan that had the same request. */
  creates: z.int(),
});
export type NotInStateRecord = z.infer<typeof NotInStateRecord>;

/** Overrides the state identity in the intent. `owner` is null if two different states have used the entry. */
export const OwnerChangeRecord = z.object({ owner: StateIdentity.nullable() });

export const JournalRecord = z.union([Acceptance, NotInStateRecord, OwnerChangeRecord]);
export type JournalRecord = z.infer<typeof JournalRecord>;
