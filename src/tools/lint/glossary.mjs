// The words that identifiers may not contain, and the stored and public names that are exempt.

/** Each entry has comma-separated words or phrases, then the standard term. Plurals match too. */
export const STANDARD_TERMS = [
  ["alarm, ring", "timer or callback"],
  ["answer, answered, reply, replies", "response"],
  ["apart", "split or separate"],
  ["briefly, patiently", "limited or untilDeadline"],
  ["complaint", "errorMessage or violation"],
  ["convention", "rules"],
  ["deafened", "renamed or disabled"],
  ["doubt", "recoveryBlockReason"],
  ["echo, echoed", "leakedSecret"],
  ["eventually", "waitUntil"],
  ["fate", "status"],
  ["finding", "skipReason or violation"],
  ["folder", "directory"],
  ["goal", "completionOptions"],
  ["hand over, handover", "markReturned or ownerChange"],
  ["head start", "prefetch"],
  ["held", "remote or stored"],
  ["holder", "existingResource or owner"],
  ["honourable", "resolvable"],
  ["hopeful", "retryable"],
  ["judge", "analyze or classify"],
  ["lasting", "permanent"],
  ["launch", "providerProcess or start"],
  ["ledger", "index or history"],
  ["look alike", "match"],
  ["lost", "orphaned"],
  ["meddle", "mutateExternally"],
  ["misfit", "typeMismatch"],
  ["obstacle", "dependencyConflict"],
  ["oddness", "unsupportedValue"],
  ["outlast", "retry"],
  ["outsider", "externalClient"],
  ["patience", "timeout"],
  ["place", "pointer, location or index"],
  ["prospect", "conflictStatus"],
  ["refusal, refuse, refused", "apiError, reject or assert"],
  ["respell, respelled", "normalize"],
  ["rival", "uniquenessConflict"],
  ["scratch", "temp"],
  ["setback", "backoff"],
  ["shipped", "builtin"],
  ["shown", "prior or displayed"],
  ["spelling", "encoding or diagnosticContext"],
  ["stand in", "redactionPlaceholder"],
  ["stray", "spurious"],
  ["surely", "confirmed"],
  ["survey, surveyed", "snapshot or scan"],
  ["suspicion", "secretFilterOptions"],
  ["tally", "counter"],
  ["terse", "noDetail"],
  ["troubled", "possiblyOrphaned"],
  ["undecided", "unknown"],
  ["verdict", "action or result"],
  ["vet", "validate"],
  ["wanted", "expected or planned"],
  ["whereabouts", "locator"],
  ["whole", "complete"],
  ["world", "fixture"],
];

/** Technical terms that contain one of those words. */
export const ALLOWED_PHRASES = ["held amount", "in place"];

/** Names that a stored format or the public API fixes, keyed by the file that must declare them. */
export const EXEMPT_NAMES = {
  // Keys of the journal format.
  "schemas/journal.ts": ["folder", "heldBy"],
  "src/lifecycle/journal/files.ts": ["heldBy"],
  "src/lifecycle/journal/journal.ts": ["heldBy"],
  "test/acceptance/stored.test.ts": ["folder"],
  "test/lifecycle/journal.test.ts": ["folder"],
  // `place` is a key in the input of a digest that the journal stores.
  "src/terraform-cli/state-identity.ts": ["folder", "place"],
  "test/acceptance/stored-0.2.0.test.ts": ["place"],
  // A keyword that the loader of Form definitions accepts.
  "schemas/form-definition.ts": ["respelled"],
  "src/forms/check/normalize-dialect.ts": ["respelled"],
  "provider/resource-types/layout.ts": ["respelled"],
  // A field that the ActorNamespace Form defines.
  "src/local-host/edge/attachments.ts": ["pendingAlarmCount"],
  // A type of the `./cdktf` and `./cdktn` exports.
  "src/cdktf/constructs/source-directory.ts": ["Folder"],
};
