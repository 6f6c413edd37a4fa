// Converts the fields that the Host reports for a Resource to Terraform attributes.
import type { Resource } from "../../../src/client/model";
import { fromJson } from "../../../src/plugin-protocol";
import { toStatusValues, type CommonState } from "../../resource-types/attributes";
import type { ResourceType } from "../../resource-types/resource-type";
import { getReportedBilling, toBillingAttributes, type BillingValues } from "./billing";

/** Returns every attribute that can change on the Host without an update. */
export function toReportedAttributes(
  type: ResourceType,
  resource: Resource,
  priorBilling?: BillingValues,
): Partial<CommonState> {
  return {
    ...toStatusValues(resource),
    ...toBillingAttributes(type, getReportedBilling(resource, priorBilling)),
    observed: fromJson(resource.observed),
    output: fromJson(resource.output),
  };
}
