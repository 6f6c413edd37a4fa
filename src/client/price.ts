import type { Tariff, TariffComponent } from "./model";

/** Returns one line with every price of `tariff`. Amounts keep the Host's decimal text. */
export function formatPrice({ pricing, asset, taxMode, components }: Tariff): string {
  if (pricing === "free") return "free";
  if (pricing === "included") return "included in the account's plan";
  const formatComponent = (component: TariffComponent): string =>
    component.kind === "action"
      ? `${component.price} ${asset} per ${component.action}`
      : `${component.unitPrice} ${asset} per ${component.unitQuantity} of ${component.meter}`;
  const prices = components.map(formatComponent).join(" + ") || `0 ${asset}`;
  return `${prices}, ${taxMode === "inclusive" ? "including" : "excluding"} tax`;
}
