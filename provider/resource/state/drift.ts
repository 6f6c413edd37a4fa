// Detects drift: a spec that was changed on the Host outside Terraform. A difference that is only the Host's
// normalization, such as an added default, is not drift, so state keeps the configured form of the spec.
import type { Resource } from "../../../src/client/model";
import type { Call, ValueObject } from "../../../src/plugin-protocol";
import { isEquivalentSpec } from "../../../src/forms/normalize";
import { getValueAtPointer, isJsonEqual } from "../../../src/json";
import { createDiagnostic } from "../../diagnostics";
import { quoteString } from "../../diagnostics/from-error";
import { formatResourceName } from "../../diagnostics/resource-name";
import type { ResourceContext } from "../context";
import { isSpecOutdated, type PriorState } from "./prior-state";
import { getLeakedSpecPointers } from "./secret-leaks";

/** Whether the Host's spec must replace the one in state. The Resource must be the result of `filterAfterRefresh`. */
export function hasSpecDrifted({ type }: ResourceContext, prior: PriorState, resource: Resource): boolean {
  const { spec } = resource;
  // A value that was omitted as a secret can differ at the same generation, for example after the token is rotated.
  const mayHaveDrifted =
    isSpecOutdated(prior, resource) ||
    getLeakedSpecPointers(prior).some(
      (pointer) => !isJsonEqual(getValueAtPointer({ spec }, pointer), getValueAtPointer({ spec: prior.spec }, pointer)),
    );
  // Without the definition of its Form version, a typed resource cannot map spec members to attributes.
  const isMappable = prior.definition !== undefined || !type.forms;
  return mayHaveDrifted && isMappable && !isEquivalentSpec(prior.definition, spec, prior.spec);
}

/** A type mismatch is only a warning. If it failed the refresh, the Resource could be neither fixed nor destroyed. */
export function toDriftedSpecAttributes(
  { type }: ResourceContext,
  prior: PriorState,
  { spec }: Resource,
  call: Call,
): ValueObject {
  const { values, typeMismatches } = prior.mapping.toAttributes(spec, prior.state);
  if (typeMismatches.length > 0) {
    call.warn(
      createDiagnostic("drift_type_mismatch", {
        resource: formatResourceName(prior),
        typeName: type.name,
        pointers: typeMismatches.map(quoteString).join(", "),
      }),
    );
  }
  return values;
}
