// Which Offering a create takes if none is configured.
import type { Offering } from "../client/model";

export function isFreeOffering({ tariff }: Offering): boolean {
  return tariff?.pricing === "free";
}

/** Returns the Form's only Offering, if it is free or the user has been shown its price and can pay it. */
export function selectDefaultOffering(
  offerings: Offering[],
  { acceptsPrice }: { acceptsPrice: boolean },
): Offering | undefined {
  const [offering, ...otherOfferings] = offerings;
  return offering?.tariff && otherOfferings.length === 0 && (acceptsPrice || isFreeOffering(offering))
    ? offering
    : undefined;
}
