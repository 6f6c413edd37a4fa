import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseJson } from "../../src/json";
import { buildClosedSchema, writeCustomDefinition } from "../support/custom-forms";
import { ANYTHING_FORM_URL, ENTRY_FORM_URL, cliSupports, scenario } from "../support/scenario";

async function runAdopt(tf, ...args) {
  expect(await tf.runTakoform("adopt", "--out", "adopted.tf", ...args)).toMatchObject({ code: 0 });
  expect((await tf.run("fmt", "-check", "-diff", "adopted.tf")).stdout).toBe("");
  return readFileSync(join(tf.cwd, "adopted.tf"), "utf8");
}

scenario(
  "adopt imports the worker app, and the generated configuration can deploy a new release",
  { simulateEdge: true, drainMs: 100, needs: cliSupports.writeOnly },
  async ({ tf: originalWorkspace, createWorkspace, host, externalClient, takeMutations }) => {
    originalWorkspace.copyExample("worker-app");
    originalWorkspace.cwd = join(originalWorkspace.dir, "shop");
    originalWorkspace.env.TF_VAR_api_key = "a-key-of-the-shop";
    await originalWorkspace.runSuccessfully("apply", "-auto-approve");
    takeMutations();

    const tf = createWorkspace();
    for (const name of Object.keys(tf.env)) delete tf.env[name];
    tf.env.TF_VAR_shop_version_api_key = "a-key-of-the-shop";
    tf.writeFile("src/index.js", "export default {};");
    await tf.runTakoform("adopt", "--out", "adopted.tf", "--connection", host.connectionFile);
    const text = readFileSync(join(tf.dir, "adopted.tf"), "utf8");
    expect(text).not.toMatch(/null|\[\]|form_version|takoform_resource|a-key-of/);
    expect(text.match(/[0-9a-f]{8}-[0-9a-f-]{27}/g)).toHaveLength(13);
    expect(text.match(/name_prefix += "shop-\w+-"/g)).toHaveLength(3);
    expect((await tf.run("fmt", "-check", "-diff")).stdout).toBe("");
    expect(await tf.apply()).toMatch(/13 imported, 0 added, \d changed, 0 destroyed/);
    expect(takeMutations()).toEqual([]);

    tf.writeFile(
      "adopted.tf",
      text.replace(/("shop_code" {[^}]*?)artifact = {[^}]*}/, '$1source = { directory = "src" }'),
    );
    expect(await tf.apply()).toContain("2 added, 1 changed, 2 destroyed");
    await tf.destroy();
    expect(await externalClient.listResources()).toEqual([]);
  },
);

const SPECIAL_STRINGS = [
  '${file("/etc/passwd")}',
  "%{ if a }",
  "$${a}",
  'q"\\',
  "two\r\nlines\n",
  "cafe\u0301",
  "\x1b[2J",
  "蛸",
];
const SPECIAL_NAMES = ["1", "for", "a.b", "a-b", "a_b", "A_B", "count", "x".repeat(120)];

scenario(
  "adopt imports 1,000 Resources with special characters and colliding names",
  { simulateEdge: true },
  async ({ tf, host, requests, takeMutations }) => {
    const seeds = Array.from({ length: 1000 }, (_, index) => {
      const [name, text] = [SPECIAL_NAMES[index % 8] + (index < 8 ? "" : `.${index >> 3}`), SPECIAL_STRINGS[index % 7]];
      const variants = [
        { form: ENTRY_FORM_URL, spec: { key: "k", value: text } },
        { form: ANYTHING_FORM_URL, spec: { for: [text, null], [text]: parseJson("9007199254740993"), empty: {} } },
        { form: ANYTHING_FORM_URL, spec: {} },
        { form: "https://edge.forms.takoform.com/forms/ObjectBucket/0.3.0/", spec: {} },
        {
          form: "https://edge.forms.takoform.com/forms/AtLeastOnceQueue/0.2.0/",
          spec: { messageRetentionSeconds: 60, deliveryDelaySeconds: 0 },
        },
      ];
      return { name, ...variants[index % 5] };
    });
    host.seed(seeds);
    expect(await runAdopt(tf)).not.toContain("delivery_delay_seconds");
    expect(requests).toHaveLength(11);
    expect(await tf.apply()).toContain("1000 imported, 0 added");
    expect(takeMutations()).toEqual([]);
  },
);

scenario(
  "adopt handles reference cycles, specs that need the generic type, and an existing state",
  async ({ tf, externalClient, takeMutations }) => {
    writeCustomDefinition(tf, {
      type: "object",
      properties: { next: { "x-reference": [ANYTHING_FORM_URL] }, tags: buildClosedSchema({ a: { type: "string" } }) },
    });
    await tf.write(`resource "takoform_anything" "one" { name = "managed" }`).runSuccessfully("apply", "-auto-approve");
    const firstUid = await externalClient.create("one");
    const secondUid = await externalClient.create("two", { next: { resourceUid: firstUid }, tags: {} });
    await externalClient.update(firstUid, { next: { resourceUid: secondUid } });
    await externalClient.create("open", { extra: 1 });
    takeMutations();

    const text = await runAdopt(tf, "--not-in", "terraform.tfstate");
    expect(text.match(/^resource .*"/gm)).toEqual([
      'resource "takoform_anything" "two"',
      'resource "takoform_anything" "one_2"',
      'resource "takoform_resource" "open"',
    ]);
    expect(await tf.apply()).toContain("3 imported, 0 added, 0 changed");
    expect(takeMutations()).toEqual([]);
  },
);

scenario("adopt --no-import-blocks writes working import commands", async ({ tf, externalClient, takeMutations }) => {
  await externalClient.create("it", { a: 1 });
  const [, command] = /^# terraform (import .*)/m.exec(await runAdopt(tf, "--no-import-blocks"))!;
  await tf.runSuccessfully(...command.split(" "));
  await tf.runSuccessfully("plan", "-detailed-exitcode");
  expect(takeMutations()).toEqual([]);
});
