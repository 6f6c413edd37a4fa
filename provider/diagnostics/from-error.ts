// Converts typed errors to diagnostics that state what failed, for which Resource, and what to do next.
import {
  PrincipalMismatchError,
  HostError,
  SettingsError,
  TransportError,
  type ErrorCode,
  type RequestError,
} from "../../src/client/errors";
import { InterfaceError } from "../../src/client/interfaces/error";
import type { Operation, Resource } from "../../src/client/model";
import { DiagnosticError, type AttributePath, type Diagnostic } from "../../src/diagnostics";
import { TimeoutError } from "../../src/http/clock";
import { getOwnProperty } from "../../src/json";
import { LifecycleError, type LifecycleErrorReason } from "../../src/lifecycle/context";
import { createInternalErrorDiagnostic } from "../../src/plugin-protocol";
import { createDiagnostic } from ".";
import { HOST_DIAGNOSTICS } from "./catalog/host";
import type { Explanation } from "./dependency-conflict";
import {
  createRecoveryBlockDiagnostic,
  createUnknownOutcomeDiagnostic,
  formatImportBlock,
  type JournalCommandFormatter,
} from "./journal";
import { formatNestedDiagnostic } from "./nested";

export interface ErrorContext {
  verb: "create" | "read" | "update" | "delete" | "import" | "list" | "plan";
  /** The target of the operation, such as `prod/greeting`. */
  subject: string;
  paths?: Partial<Record<ErrorCode, AttributePath>>;
  /** The Allowance that pays for the mutation. An error about it shows this id, which the Host may omit. */
  allowanceId?: string | null | undefined;
  /** Hides the Host's messages, which could contain private inputs that this call did not receive and cannot redact. */
  withholdHostText?: boolean;
  /** Formats the `takoform journal` command for recovery hints. Set only for a create. */
  journalCommand?: JournalCommandFormatter;
  /** Returns the diagnosed cause of a rejected request, which replaces the catalog's general next step. */
  diagnoseError?: (requestError: RequestError) => Explanation | undefined;
  /** For a create with a name conflict: returns why importing the existing Resource would not resolve it. */
  describeExistingResource?: (existingResource: Resource) => string | undefined;
}

const WITHHELD_MESSAGE = "(the Host's message is hidden, because it could contain a private input)";

const ATTRIBUTE_PATH_BY_CODE: Partial<Record<ErrorCode, AttributePath>> = {
  offering_changed: ["offering"],
  private_inputs_conflict: ["private_inputs_wo"],
  private_inputs_unverifiable: ["private_inputs_wo"],
  capability_required: ["private_inputs_wo"],
};

const ALLOWANCE_ERROR_CODES = new Set<string>([
  "allowance_exhausted",
  "allowance_state_conflict",
  "payment_required",
  "payment_failed",
] satisfies ErrorCode[]);

/** With `errorContext`, the detail starts with the operation that failed, such as "Could not create prod/greeting." */
export function toDiagnostic(error: unknown, errorContext?: ErrorContext): Diagnostic {
  if (error instanceof DiagnosticError) return error.diagnostic;
  if (!errorContext) return convertError(error, { verb: "read", subject: "" });
  const diagnostic = convertError(error, errorContext);
  // A bare timeout or abort can only come from a read. Every other wait throws a LifecycleError with its own reason.
  const activity = isTimeoutOrAbort(error) ? " The provider was waiting for the response to a read request." : "";
  const introduction = `Could not ${errorContext.verb} ${errorContext.subject}.${activity}`;
  return { ...diagnostic, detail: `${introduction}\n\n${diagnostic.detail}` };
}

export async function runWithDiagnostics<T>(
  errorContext: ErrorContext | undefined,
  callback: () => Promise<T>,
): Promise<T> {
  try {
    return await callback();
  } catch (error) {
    throw new DiagnosticError(toDiagnostic(error, errorContext));
  }
}

/** Returns the diagnostic for a Host's error `code`, or `host_error` if the catalog does not have that code. */
function createHostDiagnostic(code: string, reason: string, path?: AttributePath): Diagnostic {
  const catalogCode = Object.hasOwn(HOST_DIAGNOSTICS, code) ? (code as keyof typeof HOST_DIAGNOSTICS) : "host_error";
  return createDiagnostic(catalogCode, { reason }, path);
}

export function describeOperationFailure(
  { id, action, effect, error }: Pick<Operation, "id" | "action" | "effect" | "error">,
  withholdHostText = false,
): string {
  const errorSuffix = error ? ` ${error.code}: ${withholdHostText ? WITHHELD_MESSAGE : error.message}` : "";
  return `The ${action} (Operation ${id}) failed with effect "${effect}".${errorSuffix}`;
}

export function describeWaitForInput({ id, inputRequired }: Operation): string {
  return `Operation ${id} has status waiting_input: the Host needs the private inputs again (${inputRequired?.names.map(quoteString).join(", ")}).`;
}

export function isTimeoutOrAbort(error: unknown): boolean {
  return error instanceof TimeoutError || (error as Error | undefined)?.name === "AbortError";
}

function convertError(error: unknown, errorContext: ErrorContext): Diagnostic {
  if (error instanceof DiagnosticError) return error.diagnostic;
  if (error instanceof LifecycleError) return convertLifecycleError(error, errorContext);
  if (error instanceof HostError) return convertHostError(error, errorContext);
  if (error instanceof TransportError) return convertTransportError(error);
  if (error instanceof InterfaceError) return createDiagnostic(`interface_${error.code}`, { reason: error.message });
  if (error instanceof PrincipalMismatchError)
    return createDiagnostic("space_is_not_principal", {
      space: quoteString(error.space),
      principal: quoteString(error.principal),
    });
  if (error instanceof SettingsError)
    return createDiagnostic(`invalid_${error.setting}_setting`, { reason: error.message });
  if (!isTimeoutOrAbort(error)) return createInternalErrorDiagnostic(error);
  return createDiagnostic(error instanceof TimeoutError ? "timeout" : "interrupted", { verb: errorContext.verb });
}

function convertHostError(error: HostError, errorContext: ErrorContext): Diagnostic {
  const { withholdHostText, diagnoseError, paths, allowanceId } = errorContext;
  const message =
    withholdHostText && error.detail
      ? `The Host returned ${error.status} ${error.code} ${WITHHELD_MESSAGE}.`
      : error.message;
  const operationSuffix = error.operationId ? ` (Operation ${error.operationId})` : "";
  const allowanceSuffix = allowanceId && ALLOWANCE_ERROR_CODES.has(error.code) ? ` (Allowance ${allowanceId})` : "";
  const reason = message + operationSuffix + allowanceSuffix;
  const explanation = diagnoseError?.(error);
  const path = explanation?.path ?? getOwnProperty({ ...ATTRIBUTE_PATH_BY_CODE, ...paths }, error.code);
  const diagnostic = createHostDiagnostic(error.code, reason, path);
  return explanation ? { ...diagnostic, detail: [reason, ...explanation.paragraphs].join("\n\n") } : diagnostic;
}

/** A 401 or 403 needs the same next step whether it comes from the Host or from a gateway in front of it. */
function convertTransportError({ fault, status, message }: TransportError): Diagnostic {
  if (status !== 401 && status !== 403) return createDiagnostic(fault, { reason: message });
  return createDiagnostic(status === 401 ? "unauthenticated" : "forbidden", { reason: `${message} (${fault})` });
}

function convertLifecycleError(error: LifecycleError, errorContext: ErrorContext): Diagnostic {
  // The cause of `journal_unwritable` is a file system error, of which only the code is shown.
  const hasDiagnosticCause = error.cause !== undefined && error.reason.kind !== "journal_unwritable";
  const cause = hasDiagnosticCause ? convertError(error.cause, errorContext) : undefined;
  const diagnostic = convertReason(error, cause ? formatNestedDiagnostic(cause) : "", errorContext);
  return { ...diagnostic, path: diagnostic.path ?? cause?.path, trace: cause?.trace };
}

/** `cause` is the formatted diagnostic of `error.cause`, or "" if there is none. */
function convertReason(error: LifecycleError, cause: string, errorContext: ErrorContext): Diagnostic {
  const { reason } = error;
  const { verb, withholdHostText, journalCommand = (subcommand) => `takoform journal ${subcommand}` } = errorContext;
  switch (reason.kind) {
    case "operation_failed":
      return createDiagnostic(reason.kind, { reason: describeOperationFailure(reason.operation, withholdHostText) });
    case "inputs_needed":
      return createDiagnostic(verb === "delete" ? "inputs_needed_before_delete" : reason.kind, {
        reason: describeWaitForInput(reason.operation),
      });
    case "status_not_understood": {
      const { id, status, effect } = reason.operation;
      return createDiagnostic(reason.kind, {
        operationId: id,
        status: quoteString(status),
        effect: quoteString(effect),
      });
    }
    case "operation_expired":
      return createDiagnostic(reason.kind, reason);
    case "unfinished": {
      const { id, status, error: lastError } = reason.operation;
      const operationError =
        lastError && !withholdHostText ? `The Operation reports ${lastError.code}: ${lastError.message}` : "";
      return createDiagnostic(reason.kind, { operationId: id, status: quoteString(status), operationError, cause });
    }
    case "still_refused": {
      // The repeated error says what to correct, so it supplies the code. The timeout or interrupt only ended the wait.
      const diagnostic = convertError(reason.lastError, errorContext);
      return { ...diagnostic, detail: `${diagnostic.detail}\n\nThe provider stopped retrying the request. ${cause}` };
    }
    case "name_not_released":
      return createDiagnostic(reason.kind, { uid: reason.existingResource.uid, cause });
    case "not_ready":
      return createDiagnostic(reason.kind, { pointers: reason.unmetPointers.join(", "), cause });
    case "changed_elsewhere":
      return createDiagnostic(reason.kind, reason);
    case "phase_not_understood":
      return createDiagnostic(reason.kind, { phase: quoteString(reason.phase) });
    case "absence_unproven":
      return createDiagnostic(reason.kind, { recordedHost: reason.recordedHost ?? "not recorded" });
    case "name_taken":
      return {
        ...createDiagnostic("name_conflict", { reason: "" }),
        detail: explainNameConflict(reason, errorContext),
      };
    case "outcome_unknown":
      return reason.key
        ? createUnknownOutcomeDiagnostic(reason.existingResource, error.cause, {
            cause,
            forgetCommand: journalCommand("forget", [reason.key]),
          })
        : createDiagnostic(reason.kind, { cause });
    case "recovery_blocked":
      return createRecoveryBlockDiagnostic(reason, journalCommand);
    case "journal_unwritable":
      return createDiagnostic(reason.kind, {
        directory: reason.directory,
        errorCode: `${(error.cause as NodeJS.ErrnoException).code}`,
      });
    case "resumed_elsewhere":
      return createDiagnostic(reason.kind, reason);
  }
}

function explainNameConflict(
  { existingResource, isFromPreviousRun }: LifecycleErrorReason & { kind: "name_taken" },
  { describeExistingResource }: ErrorContext,
): string {
  if (!existingResource) return formatNestedDiagnostic(createDiagnostic("name_taken_by_hidden_resource", {}));
  const { uid, form } = existingResource;
  const values = { uid, form: quoteString(form), importBlock: formatImportBlock(uid) };
  return (
    describeExistingResource?.(existingResource) ??
    formatNestedDiagnostic(createDiagnostic(isFromPreviousRun ? "name_taken_by_previous_run" : "name_taken", values))
  );
}

/** Quotes and escapes a string from the Host that has not been validated against a grammar. */
export function quoteString(text: string): string {
  return JSON.stringify(text);
}
