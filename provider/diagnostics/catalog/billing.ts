// Diagnostics about Allowances, prices and unpaid Resources.
import type { DiagnosticCatalog } from "../../../src/diagnostics";

export const BILLING_DIAGNOSTICS = {
  allowances_not_supported: {
    summary: "Host has no Allowances",
    detail: "{{attribute}} is set, but this Host does not bill through Allowances.",
    nextStep: "Remove {{attribute}} from this resource.",
  },
  allowance_required: {
    summary: "Allowance is required",
    detail: "The Offering {{id}} is not free, and no Allowance is set. Its price is: {{price}}.",
    nextStep:
      "Open an Allowance on the Host, and set {{attribute}} to its id. For a new Resource, you can instead set allowance_id in the provider block, or TAKOFORM_ALLOWANCE_ID.",
  },
  missing_allowance_id: {
    summary: "Missing Allowance id",
    detail: "Neither id nor the provider's allowance_id is set.",
    nextStep: "Set id in this block, allowance_id in the provider block, or TAKOFORM_ALLOWANCE_ID.",
  },
  allowance_not_found: {
    summary: "Allowance not found",
    detail: "The Host has no Allowance {{allowanceId}} that this token can read.",
    nextStep: "Correct allowance_id (TAKOFORM_ALLOWANCE_ID), or use a token of the Principal that owns the Allowance.",
  },
  allowance_not_active: {
    summary: "Allowance cannot be charged",
    detail: "The Allowance {{allowanceId}} has the status {{status}}. The Host charges only an active Allowance.",
    nextStep: "Add funds to the Allowance on the Host, or set allowance_id to an active one.",
  },
  allowance_not_accepted: {
    summary: "Offering does not accept this Allowance",
    detail:
      "The Allowance {{allowanceId}} pays in {{asset}} by {{method}}. The Offering {{id}} is priced in {{offeringAsset}} and accepts: {{acceptedMethods}}.",
    nextStep:
      "Set allowance_id to an Allowance with that asset and one of those payment methods, or choose another Offering.",
  },
  price_unknown_at_plan: {
    summary: "Plan cannot show a price",
    detail:
      "The Host or the Form is not known until apply, so this plan has no Offering and no price for the Resource. If its Offering is not free, Terraform stops before the create and reports an inconsistent final plan.",
    nextStep: "Set offering. Alternatively, apply again after that stop: the next plan shows the price.",
  },
  resource_paused: {
    summary: "Resource is paused",
    detail: "The Host has paused {{resource}}, because its Allowance has stopped paying.",
    nextStep:
      "Add funds to the Allowance on the Host, or set {{attribute}} on this resource to an active Allowance and apply.",
  },
  exit_deadline_set: {
    summary: "Resource may be reclaimed",
    detail:
      "The Allowance of {{resource}} has stopped paying. After {{exitDeadline}}, the Host may delete the Resource and its data.",
    nextStep:
      "Before then, add funds to the Allowance on the Host, or set {{attribute}} on this resource to an active Allowance and apply. Otherwise export its data.",
  },
} as const satisfies DiagnosticCatalog;
