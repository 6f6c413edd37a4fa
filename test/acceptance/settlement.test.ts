// Offerings, prices and Allowances on Takoform v1.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { killAfterAcceptance } from "../support/kill-apply";
import { RESOURCE_ADDRESS } from "../support/scenario";
import {
  FORMS_DIRECTORY,
  buildGenericBlock,
  getFormUrl,
  scenarioOnTakoformV1,
  takeMutationLines,
} from "../support/takoform-v1";

const METER = "https://meters.test.example/bytes/1.0.0";
const PRICE = `0.10 USD per create + 0.00000007 USD per 1000 of ${METER}, excluding tax`;
const buildPaidOffering = (revision = "r1") => ({
  id: "paid",
  revision,
  form: getFormUrl("Topic"),
  components: [
    { id: "create", kind: "action", action: "create", price: "0.10" },
    { id: "bytes", kind: "metered", meter: METER, unitQuantity: "1000", unitPrice: "0.00000007" },
  ],
});
const FREE_STORE = { id: "free-store", revision: "r1", form: getFormUrl("Store") };
const FREE_TOPIC = { id: "free-topic", revision: "r1", form: getFormUrl("Topic") };
const SETTLEMENT = {
  offerings: [buildPaidOffering(), FREE_STORE],
  allowances: [
    { id: "first", maxAmount: "100000000000000000.01" },
    { id: "second", maxAmount: "5" },
    { id: "yen", maxAmount: "500", asset: "JPY" },
    { id: "small", maxAmount: "0.05" },
  ],
};

scenarioOnTakoformV1(
  "the only Offering is the default, with its price in the plan, and only a paid one uses the Allowance",
  SETTLEMENT,
  async (fixture) => {
    const { tf } = fixture;
    const config = `${buildGenericBlock("Topic")}${buildGenericBlock("Store", "", "store")}
    data "takoform_offerings" "topic" { form = "${getFormUrl("Topic")}" }
    data "takoform_allowance" "current" { depends_on = [takoform_resource.it] }`;
    tf.env.TAKOFORM_ALLOWANCE_ID = "first";
    expect((await tf.write(config).runSuccessfully("plan")).text).toContain(`offering_price = "${PRICE}"`);
    await tf.apply();
    expect(tf.readState()).toMatchObject({
      [RESOURCE_ADDRESS]: { offering: { id: "paid", revision: "r1" }, allowance_id: "first", offering_price: PRICE },
      "takoform_resource.store": { offering: { id: "free-store" }, allowance_id: null, offering_price: null },
      "data.takoform_offerings.topic": {
        offerings: [{ price: PRICE, label: null, components: [{ price: "0.10" }, { price: "0.00000007" }] }],
      },
      "data.takoform_allowance.current": { status: "active", available_amount: "99999999999999999.91" },
    });

    // Neither the provider's Allowance nor a new revision moves an existing Resource.
    tf.env.TAKOFORM_ALLOWANCE_ID = "second";
    fixture.host.setOfferings([buildPaidOffering("r2"), FREE_STORE] as any);
    expect((await tf.plan()).actions).toEqual({});
  },
);

scenarioOnTakoformV1("a create that cannot be paid for fails before any change", SETTLEMENT, async (fixture) => {
  const { tf, host } = fixture;
  const applyTopic = (body) => tf.applyExpectingFailure(buildGenericBlock("Topic", body));
  expect(await applyTopic("")).toMatch(/\(allowance_required\).*0\.10 USD per create/);
  expect(await applyTopic(`allowance_id = "typo"`)).toContain("(allowance_not_found)");
  expect(await applyTopic(`allowance_id = "yen"`)).toContain("(allowance_not_accepted)");
  host.exhaustAllowance("second");
  expect(await applyTopic(`allowance_id = "second"`)).toContain("(allowance_not_active)");
  expect(takeMutationLines(fixture)).toEqual([]);
  expect(await applyTopic(`allowance_id = "small"`)).toContain("(allowance_exhausted)");
  expect(takeMutationLines(fixture)).toEqual(["POST"]);
  host.setOfferings([buildPaidOffering(), FREE_TOPIC] as any);
  expect(await applyTopic(`allowance_id = "first"`)).toMatch(
    /\(offering_required\).*"free-topic".*# free.*"paid".*# 0\.10 USD/,
  );
});

scenarioOnTakoformV1("an apply never accepts a price that its plan did not show", SETTLEMENT, async (fixture) => {
  const { tf, host, connection } = fixture;
  const topic = buildGenericBlock("Topic", `allowance_id = "first"`);
  await tf.write(topic).runSuccessfully("plan", "-out=saved");
  host.setOfferings([buildPaidOffering("r2")] as any);
  expect(await tf.runExpectingFailure("apply", "saved")).toMatch(/offering\.revision.*"r1".*"r2"/);

  const unknownEndpoint = `resource "terraform_data" "endpoint" { input = "${connection.endpoint}" }
    provider "takoform" { endpoint = terraform_data.endpoint.output }\n`;
  expect(await tf.applyExpectingFailure(unknownEndpoint + topic)).toContain("(price_unknown_at_plan)");
  expect(takeMutationLines(fixture)).toEqual([]);
  await tf.apply();
  expect(tf.readState()[RESOURCE_ADDRESS].offering.revision).toBe("r2");
});

scenarioOnTakoformV1(
  "a changed Offering or Allowance is one billing request, before any PUT",
  { ...SETTLEMENT, offerings: [buildPaidOffering(), FREE_TOPIC] },
  async (fixture) => {
    const { tf } = fixture;
    const applyTopic = async (id, body) => {
      await tf.apply(buildGenericBlock("Topic", `offering = { id = "${id}", revision = "r1" }\n${body}`));
      const { allowance_id, offering_price, generation, observed_generation } = tf.readState()[RESOURCE_ADDRESS];
      return [takeMutationLines(fixture), allowance_id, offering_price, generation, observed_generation];
    };
    expect(await applyTopic("paid", `allowance_id = "first"`)).toEqual([["POST"], "first", PRICE, 1, 1]);
    expect(await applyTopic("paid", `allowance_id = "second"\nwait_for = { "/exists" = true }`)).toEqual([
      ["POST billing"],
      "second",
      PRICE,
      2,
      1,
    ]);
    expect(await applyTopic("free-topic", `spec = { text = "new" }`)).toEqual([
      ["POST billing", "PUT"],
      null,
      null,
      4,
      4,
    ]);
  },
);

scenarioOnTakoformV1(
  "every plan warns about an unpaid Resource, until it moves to another Allowance",
  SETTLEMENT,
  async ({ tf, host }) => {
    await tf.apply(buildGenericBlock("Topic", `allowance_id = "first"`));
    host.exhaustAllowance("first");
    await tf.runSuccessfully("apply", "-refresh-only", "-auto-approve");
    for (const flag of ["-refresh=true", "-refresh=false"]) {
      const { warnings } = await tf.plan(undefined, flag);
      expect(warnings.match(/\((resource_paused|exit_deadline_set)\)/g)?.sort()).toEqual([
        "(exit_deadline_set)",
        "(resource_paused)",
      ]);
    }
    await tf.apply(buildGenericBlock("Topic", `allowance_id = "second"`));
    expect(await tf.plan(undefined, "-refresh=false")).toEqual({ actions: {}, warnings: "" });
  },
);

scenarioOnTakoformV1(
  "a killed create is resumed although its Offering has been revised since",
  SETTLEMENT,
  async (fixture) => {
    const { tf, host, externalClient } = fixture;
    const uids = await killAfterAcceptance(
      fixture,
      buildGenericBlock("Topic", `name_prefix = "topic-"\nallowance_id = "first"`),
    );
    host.setOfferings([buildPaidOffering("r2")] as any);
    await tf.apply();
    expect([uids.length, await externalClient.listUids(), tf.listUids()]).toEqual([1, uids, uids]);
    await tf.runSuccessfully("apply", "-refresh-only", "-auto-approve");
    expect(tf.readState()[RESOURCE_ADDRESS]).toMatchObject({ offering: { revision: "r1" }, offering_price: null });
  },
);

scenarioOnTakoformV1(
  "a Form's field keeps the name allowance_id, and the provider's attribute gets a prefix",
  SETTLEMENT,
  async ({ tf, externalClient }) => {
    const definition = JSON.parse(readFileSync(join(FORMS_DIRECTORY, "Topic-1.0.0.json"), "utf8"));
    definition.spec.properties = { text: { type: "string", "x-attribute": "allowance_id" } };
    tf.writeFile("takoform-forms/topic.json", JSON.stringify(definition));
    await tf.apply(
      `resource "takoform_topic" "it" {\nname = "it"\nallowance_id = "a field"\ntakoform_allowance_id = "second"\n}`,
    );
    expect(await externalClient.listResources()).toMatchObject([
      { spec: { text: "a field" }, settlement: { allowanceId: "second" } },
    ]);
  },
);
