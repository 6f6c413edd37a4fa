import type { Offering, TariffComponent } from "../../src/client/model";
import { formatPrice } from "../../src/client/price";
import { stringifyJson } from "../../src/json";
import { number, objectList, string, stringList, type DataSource, type Known } from "../../src/plugin-protocol";
import { checkFormUrl, checkSpace } from "../attribute-checks";
import { runWithDiagnostics } from "../diagnostics/from-error";
import type { Session } from "../session/session";

const use = "computed";

const componentAttributes = {
  id: string({ use, description: "The component's id within its Offering." }),
  kind: string({ use, description: "`action` or `metered`." }),
  action: string({ use, description: "`create` or `update`. It is null for a metered component." }),
  meter: string({ use, description: "The URL of the Meter. It is null for an action." }),
  unit_quantity: string({ use, description: "How many units of the Meter `price` buys. It is null for an action." }),
  price: string({ use, description: "The price of one action or of `unit_quantity` units, as decimal text." }),
};

const offeringAttributes = {
  id: string({ use, description: "The value for a resource's `offering.id`." }),
  revision: string({ use, description: "The value for a resource's `offering.revision`." }),
  form: string({ use, description: "The Form's URL." }),
  label: string({ use, description: "A short name. It is null on Takoform v1." }),
  description: string({ use, description: "What is offered. It is null on Takoform v1." }),
  terms_url: string({ use, description: "The URL of the terms, if there is one." }),
  pricing: string({ use, description: "`free`, `included` or `metered`. It is null on Host API v2." }),
  price: string({ use, description: "Every price of the Offering in one line. It is null on Host API v2." }),
  asset: string({ use, description: "The currency of the prices, such as `USD`. It is null on Host API v2." }),
  tax_mode: string({
    use,
    description: "`inclusive` if the prices include tax, or `exclusive`. It is null on Host API v2.",
  }),
  components: objectList(componentAttributes, {
    use,
    description: "The individual prices. It is null on Host API v2.",
  }),
  accepted_methods: stringList({
    use,
    description: "The URLs of the payment methods that an Allowance may use. It is null on Host API v2.",
  }),
  exit_grace_seconds: number({
    use,
    description: "How long the Host keeps a Resource after its Allowance stops paying. It is null on Host API v2.",
  }),
};

const attributes = {
  form: string({ use: "required", description: "The Form's exact URL.", check: checkFormUrl }),
  space: string({
    use: "defaulted",
    description: "The Space. Defaults to the provider's, or else to the token's Principal.",
    check: checkSpace,
  }),
  offerings: objectList(offeringAttributes, {
    use,
    description: "The Offerings from every page. The list is empty on a Host that has none.",
  }),
};

export function createOfferingsDataSource(session: Session): DataSource<typeof attributes> {
  return {
    schema: { description: "Lists the terms and prices under which a Resource of a Form can be created.", attributes },
    async read({ form, ...config }, call) {
      const space = await session.resolveKnownSpace(config.space, call);
      const offerings = await runWithDiagnostics({ verb: "list", subject: "the Offerings" }, async () => {
        const { capabilities } = await session.hostClients.host.discovery(call);
        return capabilities.offerings ? session.hostClients.listOfferings(form as string, space, call.signal) : [];
      });
      session.hostClients.secretGuard.assertNoToken("the Offerings", [stringifyJson(offerings)]);
      return { form, space, offerings: offerings.map(toOfferingValues) };
    },
  };
}

function toOfferingValues({
  id,
  revision,
  form,
  label,
  description,
  termsUrl,
  tariff,
}: Offering): Known<typeof offeringAttributes> {
  return {
    id,
    revision,
    form,
    label: label ?? null,
    description: description ?? null,
    terms_url: termsUrl ?? null,
    pricing: tariff?.pricing ?? null,
    price: tariff ? formatPrice(tariff) : null,
    asset: tariff?.asset ?? null,
    tax_mode: tariff?.taxMode ?? null,
    components: tariff?.components.map(toComponentValues) ?? null,
    accepted_methods: tariff?.acceptedMethods ?? null,
    exit_grace_seconds: tariff?.exitGraceSeconds ?? null,
  };
}

function toComponentValues(component: TariffComponent): Known<typeof componentAttributes> {
  const { id, kind } = component;
  return component.kind === "action"
    ? { id, kind, action: component.action, meter: null, unit_quantity: null, price: component.price }
    : {
        id,
        kind,
        action: null,
        meter: component.meter,
        unit_quantity: component.unitQuantity,
        price: component.unitPrice,
      };
}
