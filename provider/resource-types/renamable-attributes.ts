// Attributes of every resource whose name a Form's field may also have. The field keeps the name, because existing
// configurations use it, and the provider's attribute gets the prefix `takoform_`.
import { bool, string, type Attributes } from "../../src/plugin-protocol";
import { checkIdentifier } from "../attribute-checks";
import type { ResourceType } from "./resource-type";

export type RenamableAttributeNames = Pick<
  ResourceType,
  "protectionAttribute" | "allowanceAttribute" | "priceAttribute"
>;

const DEFAULT_NAMES: RenamableAttributeNames = {
  protectionAttribute: "deletion_protection",
  allowanceAttribute: "allowance_id",
  priceAttribute: "offering_price",
};
const PREFIX = "takoform_";

export const PREFIXED_ATTRIBUTE_NAMES = Object.values(DEFAULT_NAMES).map((name) => PREFIX + name);

/** `fieldAttributes` are the attributes for the fields of the Form's spec. */
export function getRenamableAttributeNames(fieldAttributes: Attributes = {}): RenamableAttributeNames {
  const entries = Object.entries(DEFAULT_NAMES).map(([key, name]) => [
    key,
    name in fieldAttributes ? PREFIX + name : name,
  ]);
  return Object.fromEntries(entries) as RenamableAttributeNames;
}

export function buildRenamableAttributes(names: RenamableAttributeNames): Attributes {
  return {
    [names.protectionAttribute]: bool({
      description:
        "`true` rejects every replacement and destroy until a separate apply disables it. If unset, a changed argument cannot replace a Resource that stores data. `false` allows both.",
    }),
    [names.allowanceAttribute]: string({
      use: "defaulted",
      description:
        "The Allowance that pays for the Resource. It defaults to the provider's `allowance_id` when a Resource is created under an Offering that is not free. A change is made in place. It is null on Host API v2.",
      check: checkIdentifier,
    }),
    [names.priceAttribute]: string({
      use: "computed",
      description:
        "The price that the plan showed when it selected `offering`. It is null if the Offering is free or was not selected by Terraform, and on Host API v2.",
    }),
  };
}
