// Warns about settings that have no effect in this plan, or whose value is unknown until apply.
import { UNKNOWN, type Call } from "../../../src/plugin-protocol";
import { createDiagnostic } from "../../diagnostics";
import { quoteString } from "../../diagnostics/from-error";
import { formatResourceName } from "../../diagnostics/resource-name";
import type { ResourceContext } from "../context";
import { hasPrivateInputsVersionChanged, type DesiredState } from "../state/desired-state";
import type { PriorState } from "../state/prior-state";
import { listUnknownIdentityAttributes } from "./replacement";

export function warnAboutIgnoredSettings(
  context: ResourceContext,
  desired: DesiredState,
  prior: PriorState,
  call: Call,
): void {
  const { config } = desired;
  const { defaultSpace } = context.session;
  if (config.space === null && typeof defaultSpace === "string" && defaultSpace !== prior.space) {
    call.warn(createDiagnostic("outside_default_space", { resource: formatResourceName(prior), defaultSpace }));
  }
  const revision = config.offering === UNKNOWN ? undefined : config.offering?.revision;
  const priorRevision = prior.state.offering?.revision;
  if (
    !prior.protocol.hasSettlement &&
    typeof revision === "string" &&
    typeof priorRevision === "string" &&
    revision !== priorRevision
  ) {
    call.warn(
      createDiagnostic(
        "offering_revision_ignored",
        { resource: formatResourceName(prior), revision: quoteString(priorRevision) },
        ["offering"],
      ),
    );
  }
  if (
    desired.privateInputs === undefined &&
    hasPrivateInputsVersionChanged(desired, prior) &&
    config.private_inputs_wo_version !== UNKNOWN
  ) {
    call.warn(
      createDiagnostic("no_private_inputs_to_send", { resource: formatResourceName(prior) }, [
        "private_inputs_wo_version",
      ]),
    );
  }
  for (const attribute of listUnknownIdentityAttributes(context, desired, prior)) {
    call.warn(
      createDiagnostic("identity_unknown_until_apply", { resource: formatResourceName(prior), attribute }, [attribute]),
    );
  }
}
