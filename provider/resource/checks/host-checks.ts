// Plan-time checks against the Host, so that invalid input fails the plan instead of leaving a partial apply.
import type { Create, OfferingSelection, PreviewRequest, Update } from "../../../src/client/model";
import { getProtocolCapabilities } from "../../../src/client/protocols/capabilities";
import { UNKNOWN, isWhollyKnown, type Call, type AttributePath, type Unknown } from "../../../src/plugin-protocol";
import { HostError, RequestError } from "../../../src/client/errors";
import { isInexactAsDouble, listLeafValues, stringifyJson } from "../../../src/json";
import { generateName } from "../../../src/lifecycle/names";
import { checkIdentifier } from "../../attribute-checks";
import { createDiagnostic, throwDiagnostic } from "../../diagnostics";
import { HOST_DIAGNOSTICS } from "../../diagnostics/catalog/host";
import type { ResourceContext } from "../context";
import type { BillingValues } from "../state/billing";
import { shouldRotatePrivateInputs, type DesiredState } from "../state/desired-state";
import { buildOutgoingSpec } from "../state/outgoing-spec";
import type { PriorState } from "../state/prior-state";

/** Preview errors with these codes are ignored, because other changes in the same plan may resolve them. */
const CONFLICT_CODES = ["name_conflict", "generation_conflict", "resource_busy", "dependency_conflict"];
const INPUT_ERROR_CODES = ["invalid_request", "invalid_spec", "capability_required", "request_too_large"] as const;

export async function checkCreateSupport(
  context: ResourceContext,
  desired: DesiredState,
  space: string | Unknown,
  call: Call,
): Promise<void> {
  const { form, privateInputs } = desired;
  const { host } = context.session.hostClients;
  const protocol = await host.getProtocol(call);
  // A Principal's id has been compared with the token already.
  const hasNamedSpace = space !== UNKNOWN && !protocol.isScopedByPrincipal;
  const errorMessage = hasNamedSpace && checkIdentifier(space);
  if (errorMessage) throwDiagnostic("invalid_space_name", { reason: errorMessage }, ["space"]);
  if (form === UNKNOWN) return;
  const [support] = await Promise.all([
    host.support(form, call),
    hasNamedSpace && context.spaceAccess.check(host, space, call.signal),
  ]);
  if (!support.supported || !support.operations.includes("create")) {
    const values = { origin: host.connection.origin, form };
    const path = [context.type.formAttribute];
    const { protocols = [protocol.api] } = desired.definition ?? {};
    if (protocols.includes(protocol.api)) throwDiagnostic("create_not_supported", values, path);
    const formProtocols = protocols.map((api) => getProtocolCapabilities(api).title).join(" and ");
    throwDiagnostic("form_protocol_mismatch", { ...values, formProtocols, hostProtocol: protocol.title }, path);
  }
  await checkPrivateInputsSupport(context, form, privateInputs, call);
}

/** `offering` is the planned one, which may be a default. */
export async function checkCreateRequest(
  context: ResourceContext,
  desired: DesiredState,
  { space, offering: plannedOffering }: { space: string | Unknown; offering: BillingValues["offering"] },
  call: Call,
): Promise<void> {
  const { config, form, spec, privateInputs } = desired;
  if (form === UNKNOWN || space === UNKNOWN || !isWhollyKnown(plannedOffering)) return;
  const name = config.name ?? (typeof config.name_prefix === "string" ? generateName(config.name_prefix) : UNKNOWN);
  if (name === UNKNOWN || privateInputs === UNKNOWN || spec.unknownPointers.length > 0) return;
  const offering = (plannedOffering ?? undefined) as OfferingSelection | undefined;
  const input = { form, space, name, offering, spec: spec.json, privateInputs };
  await checkRequest(context, desired, { action: "create", input }, call);
}

export async function checkUpdateOnHost(
  context: ResourceContext,
  desired: DesiredState,
  prior: PriorState,
  call: Call,
): Promise<void> {
  const privateInputs = shouldRotatePrivateInputs(desired, prior) ? desired.privateInputs : undefined;
  if (privateInputs === UNKNOWN || desired.spec.unknownPointers.length > 0) return;
  await checkPrivateInputsSupport(context, prior.form, privateInputs, call);
  const { host } = context.session.hostClients;
  const { supported, operations } = await host.support(prior.form, call);
  // A retired Form reports no operations, so in that case the Host decides when it receives the update.
  if (supported && !operations.includes("update")) {
    throwDiagnostic("update_not_supported", { form: prior.form });
  }
  const input = {
    spec: await buildOutgoingSpec(context, desired, prior, context.session.createLifecycleContext(call)),
    privateInputs,
  };
  await checkRequest(
    context,
    desired,
    { action: "update", uid: prior.uid, expectedGeneration: prior.generation, input },
    call,
  );
}

async function checkPrivateInputsSupport(
  { session }: ResourceContext,
  form: string,
  inputs: DesiredState["privateInputs"],
  call: Call,
): Promise<void> {
  if (inputs === undefined || inputs === UNKNOWN) return;
  const { host } = session.hostClients;
  const { capabilities } = await host.discovery(call);
  const support = capabilities.privateInputs && (await host.support(form, call));
  // A retired Form reports no features, so in that case the Host decides when it receives the request.
  if (support && (support.privateInputs || !support.supported)) return;
  throwDiagnostic("private_inputs_not_supported", { form }, ["private_inputs_wo"]);
}

async function checkRequest(
  { session }: ResourceContext,
  { mapping }: DesiredState,
  request: PreviewRequest & { input: Create | Update },
  call: Call,
): Promise<void> {
  const { host } = session.hostClients;
  const { capabilities, limits } = await host.discovery(call);
  const specPath: AttributePath | undefined = mapping.locatePointer("").path;
  const byteLength = Buffer.byteLength(stringifyJson(request.input));
  if (byteLength > limits.maxRequestBytes) {
    throwDiagnostic("planned_request_too_large", { byteLength, maxRequestBytes: limits.maxRequestBytes }, specPath);
  }
  const { roundsNumbers, title } = await host.getProtocol(call);
  const [inexactPointer] =
    (roundsNumbers && listLeafValues(request.input.spec).find(([, value]) => isInexactAsDouble(value))) || [];
  if (inexactPointer !== undefined) {
    const { text, path } = mapping.locatePointer(inexactPointer);
    throwDiagnostic("number_would_be_rounded", { attribute: text, hostProtocol: title }, path);
  }
  if (!capabilities.previews) return;

  const { valid, errors } = await host.preview(request, call).catch((error: unknown) => {
    if (!(error instanceof RequestError)) throw error;
    // A preview is advisory, so a failed preview request does not fail the plan unless its status is 422.
    const isRejected = error instanceof HostError && error.status === 422;
    return { valid: !isRejected, errors: isRejected ? [{ code: error.code, message: error.detail ?? "" }] : [] };
  });
  const { action } = request;
  if (!valid && errors.length === 0) call.warn(createDiagnostic("preview_without_reason", { action }, specPath));
  for (const { code, message } of errors.filter(({ code }) => !CONFLICT_CODES.includes(code))) {
    const values = { action, errorCode: code, message };
    const inputErrorCode = INPUT_ERROR_CODES.find((candidate) => candidate === code);
    const remediation = inputErrorCode && HOST_DIAGNOSTICS[inputErrorCode].nextStep;
    if (remediation) call.error(createDiagnostic("preview_rejected", { ...values, remediation }, specPath));
    // A Form-specific error code may also indicate a conflict, so it is only a warning.
    else call.warn(createDiagnostic("preview_warning", values, specPath));
  }
}
