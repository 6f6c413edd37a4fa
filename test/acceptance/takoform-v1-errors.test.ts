// Errors on Takoform v1: what they name, and that the next run recovers from them.
import { RESOURCE_ADDRESS, ANYTHING_FORM_URL, buildResourceBlock, scenario } from "../support/scenario";

const api = "takoform.com/v1";

scenario(
  "a tainted Resource is replaced, even after a failed delete",
  { api },
  async ({ tf, host, externalClient }) => {
    host.faults.failOperation({ action: "create" });
    await tf.applyExpectingFailure(buildResourceBlock());
    const { uid, tainted } = tf.readState()[RESOURCE_ADDRESS];
    expect(tainted).toBe(true);

    host.faults.failOperation({ action: "delete" });
    expect(await tf.applyExpectingFailure()).toContain("(operation_failed)");

    await tf.apply();
    expect(tf.listUids()).not.toContain(uid);
    expect(await externalClient.listUids()).toEqual(tf.listUids());
  },
);

scenario(
  "an error about an Allowance names it",
  {
    api,
    offerings: [
      {
        id: "paid",
        revision: "1",
        form: ANYTHING_FORM_URL,
        components: [
          { id: "create", kind: "action", action: "create", price: "1" },
          { id: "update", kind: "action", action: "update", price: "1" },
        ],
      },
    ],
    allowances: [{ id: "small", maxAmount: "1.5" }],
  },
  async ({ tf }) => {
    const buildBlock = (value, label?) => buildResourceBlock(`allowance_id = "small"\nspec = { a = ${value} }`, label);
    await tf.apply(buildBlock(1));
    const text = await tf.applyExpectingFailure(buildBlock(2) + buildBlock(1, "second"));
    expect(text.match(/\(allowance_exhausted\).*?\(Allowance small\)/g)).toHaveLength(2);
  },
);
