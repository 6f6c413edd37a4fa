// The attributes that generic and typed resources share.
import { IDENTIFIER } from "../../schemas/grammar";
import type { Resource } from "../../src/client/model";
import { DEFAULT_TIMEOUT_MINUTES } from "../../src/lifecycle/timeout";
import {
  block,
  dynamic,
  number,
  object,
  string,
  stringList,
  stringMap,
  toJson,
  type Call,
  type Known,
  type Planned,
} from "../../src/plugin-protocol";
import { isJsonObject, isPointer } from "../../src/json";
import { NAME_SUFFIX_LENGTH } from "../../src/lifecycle/names";
import { checkSpace, checkDuration, checkFormUrl, checkIdentifier } from "../attribute-checks";
import { createDiagnostic } from "../diagnostics";

export const DEFAULT_TIMEOUT = `${DEFAULT_TIMEOUT_MINUTES}m`;
const POINTER_DESCRIPTION = 'a JSON Pointer such as "/ready"';

function buildTimeoutAttribute(action: string): ReturnType<typeof string> {
  return string({
    description: `The timeout for ${action}. Defaults to \`${DEFAULT_TIMEOUT}\`.`,
    check: checkDuration,
  });
}

/** The status that the Host reports for a Resource, excluding the `observed` and `output` documents. */
export const statusAttributes = {
  generation: number({
    use: "computed",
    description: "The number of changes that the Host has accepted, including the create.",
  }),
  observed_generation: number({
    use: "computed",
    description:
      "The last generation that the Host has verified, or 0. On Takoform v1 it is `confirmed.generation`, which stays behind `generation` after a billing change.",
  }),
  observed_at: string({ use: "computed", description: "When the Host last verified `observed` and `output`." }),
  phase: string({
    use: "computed",
    description: "`idle`, `pending`, `deleting` or `error`. `idle` does not mean ready.",
  }),
};

export function toStatusValues({
  generation,
  observedGeneration,
  observedAt,
  phase,
}: Resource): Known<typeof statusAttributes> {
  return { generation, observed_generation: observedGeneration, observed_at: observedAt, phase };
}

export const filterAttributes = {
  space: string({ description: "The Space to list. Defaults to the provider's `space`.", check: checkSpace }),
  name: string({ description: "Only the Resource with exactly this name.", check: checkIdentifier }),
};

export const formFilterAttribute = string({
  description: "Only Resources of the Form with exactly this URL.",
  check: checkFormUrl,
});

export const resultAttributes = {
  observed: dynamic({ use: "computed", description: "What the Host last observed, as the Form defines it." }),
  output: dynamic({ use: "computed", description: "The Resource's outputs, as the Form defines them." }),
};

export const commonAttributes = {
  name: string({
    use: "defaulted",
    description: "The name, unique within its Space across all Forms. A change replaces the Resource.",
    check: checkIdentifier,
  }),
  name_prefix: string({
    description: `An alternative to \`name\`. The provider generates the name by appending ${NAME_SUFFIX_LENGTH} random characters to this prefix. A change replaces the Resource.`,
    check: (prefix) =>
      IDENTIFIER.test(prefix + "-".repeat(NAME_SUFFIX_LENGTH))
        ? undefined
        : `Expected 1 to ${128 - NAME_SUFFIX_LENGTH} letters, digits, ".", "_" or "-", starting with a letter or digit.`,
  }),
  space: string({
    use: "defaulted",
    description:
      "The Space. It defaults to the provider's `space` when the Resource is created. On Takoform v1 it is the id of the token's Principal, and is optional. A change replaces the Resource.",
    check: checkSpace,
  }),
  offering: object(
    {
      id: string({
        use: "required",
        description:
          "The Offering. A change is made in place on Takoform v1, and replaces the Resource on Host API v2.",
        check: checkIdentifier,
      }),
      revision: string({
        use: "required",
        description:
          "The revision of the Offering's terms that you accept. A change is made in place on Takoform v1. On Host API v2, an existing Resource keeps its original revision.",
        check: (revision) => (revision ? undefined : "Expected a revision that takoform_offerings lists."),
      }),
    },
    {
      use: "defaulted",
      description:
        "The terms to create the Resource under. It is required if the Host has Offerings. On Takoform v1 it defaults to the Form's only Offering, if that is free or an Allowance is set.",
    },
  ),
  private_inputs_wo: stringMap({
    description:
      "Secrets for the Form, never stored in a plan or state. Sent on create, and when `private_inputs_wo_version` changes.",
    // Not marked `sensitive`: the value is always null, and propagating the mark takes Terraform a tenth of each plan.
    writeOnly: true,
    check: (inputs) =>
      Object.values(inputs).includes(null) ? "A private input cannot be null. Remove the entry." : undefined,
  }),
  private_inputs_wo_version: number({
    description:
      "Change it to send `private_inputs_wo` again. If the Form forbids rotation, a change replaces the Resource.",
  }),
  replace_on_change: stringList({
    description: 'JSON Pointers into the spec at which a change replaces the Resource. `""` is the whole spec.',
    check: (pointers) =>
      pointers.every((item) => item !== null && isPointer(item))
        ? undefined
        : `Each item must be ${POINTER_DESCRIPTION}.`,
  }),
  wait_for: dynamic({
    description:
      "JSON Pointers into `observed`, each with the value to wait for after a create or update. It overrides the Form's readiness condition, so `{}` disables waiting.",
    check(conditions) {
      const { json } = toJson(conditions);
      if (isJsonObject(json) && Object.keys(json).every(isPointer)) return undefined;
      return `Expected an object in which each key is ${POINTER_DESCRIPTION}: { "/ready" = true }.`;
    },
  }),
  timeouts: block(
    {
      create: buildTimeoutAttribute("a create"),
      update: buildTimeoutAttribute("an update"),
      delete: buildTimeoutAttribute("a delete"),
    },
    { description: "The timeouts for changes on the Host." },
  ),
  uid: string({
    use: "computed",
    description: "The Host's identifier for the Resource. References from other Resources use this value.",
  }),
  ...statusAttributes,
  ...resultAttributes,
};

export type CommonAttributes = typeof commonAttributes;
export type CommonState = Known<CommonAttributes>;
export type CommonConfig = Planned<CommonAttributes>;

export function validateNaming({ name, name_prefix }: CommonConfig, call: Call): void {
  // An unknown value may still resolve to null, so only known values are checked.
  if (typeof name === "string" && typeof name_prefix === "string") {
    call.error(createDiagnostic("name_and_prefix_set", {}, ["name_prefix"]));
  } else if (name === null && name_prefix === null) {
    call.error(createDiagnostic("name_missing", {}));
  }
}
