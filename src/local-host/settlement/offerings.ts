import type { OfferingSelection } from "../../../schemas/host-api-v2";
import type { Offering } from "../../../schemas/takoform-v1";
import type { HostContext } from "../context";
import { ApiError } from "../errors";
import { listSupportedDefinitions } from "../operations/support";

/** The only Payment Method. The configuration file funds every Allowance, and no payment is made. */
export const PAYMENT_METHOD = "https://payment-methods.takoform.example/local/1.0.0";
export const TAX_MODE = "exclusive";
export const TERMS_URL = "https://takoform.example/local-host/terms";

/** Returns the Offerings for `space`. An id has only one Form, so an entry without `form` gives one id per Form. */
export function listPublishedOfferings(context: HostContext, space: string): Offering[] {
  const definitions = listSupportedDefinitions(context);
  return context.config.offerings
    .filter(({ spaces }) => spaces?.includes(space) ?? true)
    .flatMap(({ id, revision, form, pricing, asset, components, exitGraceSeconds, termsUrl = TERMS_URL }) =>
      definitions
        .filter(({ url }) => url === (form ?? url))
        .map(({ url, kind, version }) => ({
          id: form ? id : `${id}.${kind}-${version}`,
          revision,
          form: url,
          pricing: pricing ?? (components.length > 0 ? "metered" : "free"),
          asset,
          taxMode: TAX_MODE,
          billingPrecision: 8,
          components,
          exitGraceSeconds,
          acceptedMethods: [PAYMENT_METHOD],
          termsUrl,
        })),
    );
}

export function isSameRevision(left: OfferingSelection, right: OfferingSelection): boolean {
  return left.id === right.id && left.revision === right.revision;
}

/** Pre-flight check 1: returns the selected Offering if it is currently published for `form`. */
export function requirePublishedOffering(
  context: HostContext,
  { form, space }: { form: string; space: string },
  { id, revision }: OfferingSelection,
): Offering {
  const offering = listPublishedOfferings(context, space).find((candidate) => candidate.id === id);
  if (!offering) throw new ApiError("reference_not_found", `There is no Offering "${id}".`);
  if (offering.form !== form) throw new ApiError("invalid_spec", `Offering "${id}" is for ${offering.form}.`);
  if (offering.revision === revision) return offering;
  throw new ApiError("offering_changed", `Offering "${id}" is now at revision "${offering.revision}".`);
}
