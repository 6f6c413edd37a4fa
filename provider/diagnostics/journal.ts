// Diagnostics about creates that earlier runs recorded in the journal, with the recovery steps for each case.
import { hasCode } from "../../src/client/errors";
import type { Resource } from "../../src/client/model";
import type { Diagnostic } from "../../src/diagnostics";
import type { OrphanedCreates } from "../../src/lifecycle/orphaned-creates";
import type { RecoveryBlockReason, PreviousCreate } from "../../src/lifecycle/context";
import { createDiagnostic } from ".";

/** Formats the `takoform journal` command line that operates on this run's journal and state. */
export type JournalCommandFormatter = (verb: "resume" | "forget", keys?: string[]) => string;

const MAX_LISTED_ITEMS = 200;

const CODE_BY_BLOCK_REASON = {
  maybe_saved: "create_may_be_in_state",
  maybe_foreign: "create_may_belong_to_other_state",
  hidden: "created_resource_not_visible",
  interchangeable: "ambiguous_create",
  other_endpoint: "create_used_other_endpoint",
  changed: "created_resource_changed",
  unverifiable: "create_inputs_unverifiable",
} as const satisfies Record<RecoveryBlockReason, string>;

export function formatImportBlock(uid: string): string {
  return `  import {\n    to = <the resource's address>\n    id = "${uid}"\n  }`;
}

/** Formats one item per line. Lines are indented because Terraform and OpenTofu do not wrap indented lines. */
function formatList<T>(items: T[], formatItem: (item: T) => string): string {
  const omittedCount = items.length - MAX_LISTED_ITEMS;
  const overflowLines =
    omittedCount > 0 ? [`  and ${omittedCount} more, which "takoform journal list --all" shows`] : [];
  return [...items.slice(0, MAX_LISTED_ITEMS).map(formatItem), ...overflowLines].join("\n");
}

function formatCreateRow({ space, name, uid }: PreviousCreate): string {
  return `  ${space}/${name}, UID ${uid ?? "unknown"}`;
}

/** For a create that has a journal entry. `existingResource` has the requested name, and `error` ended the request. */
export function createUnknownOutcomeDiagnostic(
  existingResource: Resource | undefined,
  error: unknown,
  values: { cause: string; forgetCommand: string },
): Diagnostic {
  // A conflict that can be retried means that the Host is still processing the original request.
  const hasRequestChanged = hasCode(error, "idempotency_conflict") && error.retry === "never";
  if (!existingResource)
    return createDiagnostic(hasRequestChanged ? "create_private_inputs_changed" : "create_outcome_unknown", values);
  const { uid, name } = existingResource;
  return createDiagnostic("create_ownership_unknown", { ...values, uid, name, importBlock: formatImportBlock(uid) });
}

export function createRecoveryBlockDiagnostic(
  {
    blockReason,
    creates,
    repeated,
  }: { blockReason: RecoveryBlockReason; creates: PreviousCreate[]; repeated: boolean },
  formatJournalCommand: JournalCommandFormatter,
): Diagnostic {
  if (repeated) return createDiagnostic("recovery_blocked", {});
  const keys = creates.map(({ key }) => key);
  return createDiagnostic(CODE_BY_BLOCK_REASON[blockReason], {
    creates: formatList(creates, formatCreateRow),
    // Passing a key confirms that its entry belongs to this state.
    resumeCommand: formatJournalCommand("resume", blockReason === "maybe_foreign" ? keys : []),
    forgetCommand: formatJournalCommand("forget", keys),
    importBlocks: formatList(creates, ({ name, uid = "", referrer }) =>
      [`  # ${name}${referrer ? `, referenced by ${referrer}` : ""}`, formatImportBlock(uid)].join("\n"),
    ),
  });
}

export function createOrphanedCreateWarnings(
  { inCurrentState, inOtherStates }: OrphanedCreates,
  formatJournalCommand: JournalCommandFormatter,
): Diagnostic[] {
  const groups = [
    ["orphaned_create", inCurrentState],
    ["orphaned_create_in_other_state", inOtherStates],
  ] as const;
  return groups
    .filter(([, creates]) => creates.length > 0)
    .map(([code, creates]) =>
      createDiagnostic(code, {
        creates: formatList(creates, formatOrphanedCreateRow),
        forgetCommand: formatJournalCommand("forget"),
      }),
    );
}

function formatOrphanedCreateRow(create: PreviousCreate & { workspace?: string | undefined }): string {
  return `${formatCreateRow(create)}, key ${create.key}${create.workspace ? `, workspace ${create.workspace}` : ""}`;
}

export function createUnreadableEntryWarning(path: string): Diagnostic {
  return createDiagnostic("journal_entry_unreadable", { path });
}
