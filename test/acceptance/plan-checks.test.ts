import { READ_RESOURCE, buildHtmlResponse } from "../support/gateway";
import { ANYTHING_FORM_URL, HOST_API_V2, RESOURCE_ADDRESS, buildResourceBlock, scenario } from "../support/scenario";

const PREVIEW = /previews$/;
// Host API v2 reports support for one Form, and takoform.com/v1 lists every Form.
const READ_SUPPORT = /support/;
const LIST_FORMS = /\/forms(\?|$)/;
const buildInvalidPreview = (code) => ({ json: { valid: false, errors: [{ code, message: "Said the Host." }] } });

describe("Offerings", () => {
  const options = {
    capabilities: { offerings: true },
    offerings: [
      { id: "small", revision: "1", form: ANYTHING_FORM_URL },
      { id: "large", revision: "1", form: ANYTHING_FORM_URL },
    ],
  };
  const buildOfferingConfig = (id, revision) =>
    buildResourceBlock(`offering = { id = "${id}", revision = "${revision}" }`);

  scenario("must match an id and revision that the Host lists", options, async ({ tf, api, takeMutations }) => {
    expect(await tf.planExpectingFailure(buildResourceBlock())).toMatch(
      /\(offering_required\).*id = "large", revision = "1"/,
    );
    expect(await tf.planExpectingFailure(buildOfferingConfig("small", "0"))).toContain("(offering_revision_outdated)");
    expect(await tf.planExpectingFailure(buildOfferingConfig("tiny", "1"))).toContain("(offering_not_found)");
    await tf.apply(buildOfferingConfig("small", "1"));
    const [{ body }] = takeMutations();
    expect((api === HOST_API_V2 ? body : body.settlement).offering).toEqual({ id: "small", revision: "1" });
  });

  scenario(
    "a new revision plans no change, and a new id plans a replacement",
    { ...options, api: HOST_API_V2 },
    async ({ tf, host }) => {
      await tf.apply(buildOfferingConfig("small", "1"));
      host.setOfferings([
        { id: "small", revision: "2" },
        { id: "large", revision: "1" },
      ]);
      expect(await tf.plan(buildOfferingConfig("small", "2"))).toEqual({
        actions: {},
        warnings: expect.stringMatching(/\(offering_revision_ignored\).*"1"/),
      });
      expect((await tf.plan(buildOfferingConfig("large", "1"))).actions).toEqual({ [RESOURCE_ADDRESS]: "replace" });
      await tf.apply(buildResourceBlock("spec = { a = 1 }"));
      expect(tf.readState()[RESOURCE_ADDRESS]).toMatchObject({
        generation: 2,
        offering: { id: "small", revision: "1" },
      });
    },
  );

  scenario(
    "are requested for the configured Space, even if its name contains whitespace",
    { ...options, api: HOST_API_V2, gateway: true },
    async ({ tf, gateway }) => {
      tf.env.TAKOFORM_SPACE = "default other";
      await tf.write(`data "takoform_offerings" "it" { form = "${ANYTHING_FORM_URL}" }`).run("plan");
      const queries = gateway.receivedRequests
        .filter(({ line }) => line.includes("/offerings"))
        .map(({ line }) => line.split("?")[1]);
      expect(queries.map((query) => new URLSearchParams(query).get("space"))).toEqual(["default other"]);
    },
  );

  scenario("are rejected on a Host without the Offerings capability", async ({ tf }) => {
    expect(await tf.planExpectingFailure(buildOfferingConfig("small", "1"))).toContain("(offerings_not_supported)");
  });
});

scenario("an update that the Host does not support fails the plan", { gateway: true }, async ({ tf, gateway }) => {
  gateway.edit(READ_SUPPORT, (json) => ({ ...json, operations: ["create", "read", "delete"] }));
  gateway.edit(LIST_FORMS, (page) => ({ ...page, items: page.items.map((item) => ({ ...item, update: false })) }));
  await tf.apply(buildResourceBlock());
  expect(await tf.planExpectingFailure(buildResourceBlock("spec = { a = 1 }"))).toMatch(
    /\(update_not_supported\).*replace_on_change = \[""\]/,
  );
  expect((await tf.plan(buildResourceBlock(`spec = { a = 1 }\n replace_on_change = [""]`))).actions).toEqual({
    [RESOURCE_ADDRESS]: "replace",
  });
});

scenario(
  "a preview fails the plan only for invalid input",
  { api: HOST_API_V2, gateway: true },
  async ({ tf, gateway }) => {
    gateway.on(PREVIEW, buildInvalidPreview("invalid_spec"));
    expect(await tf.planExpectingFailure(buildResourceBlock("spec = { a = 1 }"))).toMatch(
      /\(preview_rejected\).*spec = .* create .*invalid_spec: Said the Host/,
    );
    gateway.on(PREVIEW, buildHtmlResponse(403));
    await tf.runSuccessfully("plan");
    gateway.on(PREVIEW, buildInvalidPreview("quota_of_the_form"));
    expect((await tf.plan()).warnings).toMatch(/\(preview_warning\).*quota_of_the_form: Said the Host/);
    gateway.on(PREVIEW, { json: { valid: false, errors: [] } });
    expect((await tf.plan()).warnings).toContain("(preview_without_reason)");
    gateway.on(PREVIEW, buildInvalidPreview("name_conflict"));
    expect((await tf.plan()).warnings).toBe("");
    await tf.apply();
    gateway.on(PREVIEW, buildInvalidPreview("invalid_spec"));
    expect(await tf.planExpectingFailure(buildResourceBlock("spec = { a = 2 }"))).toMatch(
      /\(preview_rejected\).* update .*invalid_spec/,
    );
  },
);

scenario(
  "a Resource of a retired Form is still read and destroyed",
  { gateway: true },
  async ({ tf, gateway, externalClient }) => {
    await tf.apply(buildResourceBlock());
    gateway.on(LIST_FORMS, { json: { items: [], nextCursor: null } });
    gateway.on(READ_SUPPORT, {
      json: { form: ANYTHING_FORM_URL, supported: false, operations: [], privateInputs: false },
    });
    await tf.runSuccessfully("plan", "-detailed-exitcode");
    // A normal plan would now create both resources, which the Host no longer supports.
    await tf.write(buildResourceBlock() + buildResourceBlock("", "new")).runSuccessfully("taint", RESOURCE_ADDRESS);
    await tf.destroy();
    expect(await externalClient.listResources()).toEqual([]);
  },
);

describe("wait_for", () => {
  const buildWaitForConfig = (a, timeout = "1m") =>
    buildResourceBlock(`spec = { a = ${a} }\n wait_for = { "/ready" = true }\n timeouts { update = "${timeout}" }`);

  scenario("polls until the observation matches", { gateway: true }, async ({ tf, gateway }) => {
    gateway.edit(READ_RESOURCE, (json) => ({ ...json, observed: { ready: false } }), 1);
    await tf.write(buildWaitForConfig(1)).runSuccessfully("apply", "-auto-approve");
    expect(tf.readState()[RESOURCE_ADDRESS].observed).toEqual({ ready: true });
  });

  // On takoform.com/v1, the confirmed generation of an idle Resource may be behind, as it is after a billing change.
  scenario(
    "accepts only an observation of the current generation",
    { api: HOST_API_V2, gateway: true },
    async ({ tf, gateway }) => {
      await tf.write(buildWaitForConfig(1)).runSuccessfully("apply", "-auto-approve");
      gateway.edit(READ_RESOURCE, (json) => ({ ...json, observedGeneration: 1 }));
      expect(await tf.applyExpectingFailure(buildWaitForConfig(2, "2s"))).toMatch(
        /\(not_ready\).*\/ready.*\(timeout\)/,
      );
      expect(tf.readState()[RESOURCE_ADDRESS]).toMatchObject({ generation: 2, observed_generation: 1 });
    },
  );

  scenario(
    "that timed out is resumed by the next apply, without a new update",
    { gateway: true },
    async ({ tf, gateway, takeMutations }) => {
      await tf.apply(buildWaitForConfig(1, "1s"));
      const injectNotReady = (times?) =>
        gateway.edit(READ_RESOURCE, (json) => ({ ...json, observed: { ready: false } }), times);
      injectNotReady();
      expect((await tf.plan()).actions).toEqual({});
      await tf.applyExpectingFailure(buildWaitForConfig(2, "1s"));
      expect((await tf.plan()).actions).toEqual({ [RESOURCE_ADDRESS]: "update" });
      gateway.clear();
      injectNotReady(2);
      takeMutations();
      await tf.apply(buildWaitForConfig(2));
      expect(takeMutations()).toEqual([]);
    },
  );
});
