// Tests of data that version 0.1.0 stored. All samples except state-1.json and journal-1 come from one run of
// test/stored/main.tf.
import { createHash } from "node:crypto";
import { cpSync, mkdirSync, readFileSync, readdirSync, realpathSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { request, Agent } from "undici";
import { parseJson } from "../../src/json";
import {
  ENTRY_FORM_URL,
  HOST_API_V2,
  RESOURCE_ADDRESS,
  buildResourceBlock,
  cliSupports,
  createFixture,
  scenario,
  type Fixture,
  testEachCli,
} from "../support/scenario";
import { createTempDirectory } from "../support/workspace";

const SAMPLES_DIRECTORY = join(__dirname, "../stored");
const CONFIG = readFileSync(join(SAMPLES_DIRECTORY, "main.tf"), "utf8");
const TOKEN = "token-of-the-samples";

scenario(
  "state of format 1 loads without changes",
  { api: HOST_API_V2, needs: cliSupports.writeOnly },
  async ({ tf, externalClient, takeMutations }) => {
    const spec = parseJson('{"n":9007199254740993,"tags":["a"]}');
    const uids = [
      await externalClient.create("entry", { key: "k", value: "v" }, { form: ENTRY_FORM_URL }),
      await externalClient.create("it", spec as any),
    ];
    const storedState = readFileSync(join(SAMPLES_DIRECTORY, "state-1.json"), "utf8");
    tf.writeFile(
      "terraform.tfstate",
      uids.reduce((text, uid, index) => text.replaceAll(`uid-${index}`, uid), storedState),
    );
    const genericBlock = buildResourceBlock(
      `spec = { n = 9007199254740993, tags = toset(["a"]) }\n private_inputs_wo = { PASSWORD = "p" }\n private_inputs_wo_version = 1`,
    );
    const typedBlock = `resource "takoform_key_value_entry" "it" {\n name = "entry"\n key = "k"\n value = "v"\n}`;
    expect(await tf.apply(genericBlock + typedBlock)).toContain("0 added, 0 changed, 0 destroyed");
    expect([JSON.parse(tf.readState()[RESOURCE_ADDRESS].privateState).secrets, takeMutations()]).toEqual([true, []]);
  },
);

/** Defines a test that starts with the Host data, Form definition, state and journal that version 0.1.0 wrote. */
function defineSampleScenario(title, body: (fixture: Fixture & { editEntry }) => Promise<void>) {
  testEachCli(title, { needs: cliSupports.writeOnly }, async (cli) => {
    const [dataDir, formsDir] = [createTempDirectory("host"), createTempDirectory("forms")];
    cpSync(join(SAMPLES_DIRECTORY, "host-1"), dataDir, { recursive: true });
    for (const directory of ["../stored/forms-1", "../support/forms"])
      cpSync(join(__dirname, directory), formsDir, { recursive: true });
    const fixture = await createFixture(cli, {
      dataDir,
      formsDir,
      // The data directory stores its content port, on which concurrent tests would conflict.
      contentPort: 0,
      principals: [{ name: "me", spaces: ["default"], tokens: [TOKEN] }],
    });
    const { tf, connection } = fixture;
    cpSync(join(SAMPLES_DIRECTORY, "forms-1"), join(tf.dir, "takoform-forms"), { recursive: true });
    cpSync(join(SAMPLES_DIRECTORY, "state-1-redacted.json"), join(tf.dir, "terraform.tfstate"));
    const [name] = readdirSync(join(SAMPLES_DIRECTORY, "journal-1-killed"));
    const entry = readFileSync(join(SAMPLES_DIRECTORY, "journal-1-killed", name), "utf8").replace(
      /https:..127[^"]+/,
      connection.endpoint,
    );
    mkdirSync(tf.journalDir, { recursive: true });
    const editEntry = (edit) => {
      writeFileSync(join(tf.journalDir, name), edit(entry));
      utimesSync(join(tf.journalDir, name), 0, 0);
    };
    editEntry((text) => text);
    await body({ ...fixture, editEntry }).finally(() => fixture.close());
  });
}

const SAVED_CONFIG = CONFIG.split("# In the journal only")[0].replace(/resource "takoform_resource" "noted"[^]*/, "");
const removeNotedFromState = (tf) => tf.runSuccessfully("state", "rm", "takoform_resource.noted");

defineSampleScenario(
  "the Host's data, a Form definition and a state load without changes",
  async ({ tf, host, externalClient, takeMutations, connection }) => {
    const stateBefore = tf.readState();
    expect((await tf.write(CONFIG).runSuccessfully("show", "-json")).stdout).toContain('"deletion_protection":"on"');
    await removeNotedFromState(tf);
    await tf.runTakoform("journal", "forget", "--all");
    expect(await tf.apply(SAVED_CONFIG)).toContain("0 added, 0 changed, 0 destroyed");
    expect(tf.readState()["takoform_topic.orders"]).toEqual({
      ...stateBefore["takoform_topic.orders"],
      takoform_deletion_protection: null,
      allowance_id: null,
      offering_price: null,
    });
    expect([(await externalClient.listResources()).length, takeMutations()]).toEqual([5, []]);

    const url = tf.readState()["takoform_static_site.staff"].output.url.replace(/^https:..[^/]+/, host.contentOrigin);
    const dispatcher = new Agent({ connect: { ca: readFileSync(connection.caFile) } });
    const fetchStatus = async (password) =>
      (await request(url, { dispatcher, headers: { authorization: `Basic ${btoa(`me:${password}`)}` } })).statusCode;
    expect([await fetchStatus("open-sesame"), await fetchStatus("guess")]).toEqual([200, 401]);
    await dispatcher.destroy();

    // The Form has a field named `deletion_protection`, so the provider's argument has the `takoform_` prefix.
    await tf.apply(SAVED_CONFIG.replace('deletion_protection = "on"', "$&\n takoform_deletion_protection = true"));
    expect(await tf.runExpectingFailure("destroy", "-auto-approve")).toContain("takoform_deletion_protection = false");
  },
);

defineSampleScenario(
  "a redaction placeholder in state is never sent to the Host",
  async ({ tf, externalClient, requests }) => {
    await tf.runTakoform("journal", "forget", "--all");
    const configInState = CONFIG.split("# In the journal only")[0];
    const buildConsumerBlock = (value) => buildResourceBlock(`spec = { value = ${value} }`, "user");
    for (const refresh of ["-refresh=false", "-refresh=true"]) {
      const reason = refresh === "-refresh=false" ? /\(redacted_value_in_state\)/ : /\(token_in_remote_spec\)/;
      expect(await tf.applyExpectingFailure(configInState.replace("edition = 1", "edition = 2"), refresh)).toMatch(
        reason,
      );
      await tf.applyExpectingFailure(configInState + buildConsumerBlock("takoform_resource.noted.spec.note"), refresh);
    }
    await removeNotedFromState(tf);
    expect(
      await tf.applyExpectingFailure(
        SAVED_CONFIG + buildConsumerBlock("takoform_resource.echoed.output.dsn"),
        "-refresh=false",
      ),
    ).toContain("(redacted_value_in_state)");
    expect(await tf.applyExpectingFailure()).toContain('does not have an attribute named "dsn"');

    await tf.apply(SAVED_CONFIG + buildConsumerBlock("takoform_resource.echoed.output.port"));
    expect(tf.readState()["takoform_resource.echoed"].output).toEqual({ port: 5432 });
    expect(tf.readStateText() + JSON.stringify(requests)).not.toContain("[redacted]");
    expect((await externalClient.listResources()).find(({ name }) => name === "noted").spec).toEqual({
      edition: 1,
      note: TOKEN,
    });
  },
);

const KILLED_CONFIG = SAVED_CONFIG + CONFIG.slice(CONFIG.indexOf("# In the journal only"));
const listKilledUids = async (externalClient) =>
  (await externalClient.listResources()).filter(({ name }) => name.startsWith("killed-")).map(({ uid }) => uid);

defineSampleScenario(
  "a killed create is resumed in the directory that sent it",
  async ({ tf, externalClient, editEntry }) => {
    const backend = createHash("sha256")
      .update(JSON.stringify({ folder: realpathSync(tf.dir) }))
      .digest("hex")
      .slice(0, 32);
    editEntry((text) => text.replace(/(?<="backend":")\w+/, backend));
    const uids = await listKilledUids(externalClient);
    await removeNotedFromState(tf.write(KILLED_CONFIG));
    await tf.apply();
    expect([[tf.readState()["takoform_resource.killed"].uid], await listKilledUids(externalClient)]).toEqual([
      uids,
      uids,
    ]);
  },
);

defineSampleScenario(
  "a killed create is resumed in another directory after journal resume",
  async ({ tf, externalClient }) => {
    const uids = await listKilledUids(externalClient);
    await removeNotedFromState(tf.write(KILLED_CONFIG));
    const text = await tf.applyExpectingFailure();
    expect(text).toContain(uids[0]);
    await tf.runSuggestedCommand(text.replace("journal resume", `$& --cli ${tf.cli.path}`), "resume");
    await tf.apply();
    expect([[tf.readState()["takoform_resource.killed"].uid], await listKilledUids(externalClient)]).toEqual([
      uids,
      uids,
    ]);
  },
);
