import { readFileSync } from "node:fs";
import { join } from "node:path";
import {
  ANYTHING_FORM_URL,
  ENTRY_FORM_URL,
  HOST_API_V2,
  RESOURCE_ADDRESS,
  buildResourceBlock,
  cliSupports,
  scenario,
} from "../support/scenario";

const buildImportBlock = (id, to = RESOURCE_ADDRESS) => `import {\n to = ${to}\n id = "${id}"\n}\n`;

describe("import", () => {
  scenario(
    "by UID or by name sends no mutation",
    { capabilities: { offerings: true }, offerings: [{ id: "standard", revision: "1", form: ANYTHING_FORM_URL }] },
    async ({ tf, externalClient, takeMutations }) => {
      const offering = { id: "standard", revision: "1" };
      const uid = await externalClient.create("it", { a: [1, "x"] }, { offering });
      await externalClient.create("app-123", {}, { offering });
      await tf.write(buildResourceBlock(`spec = { a = [1, "x"] }`)).runSuccessfully("import", RESOURCE_ADDRESS, uid);
      await tf.runSuccessfully("plan", "-detailed-exitcode");
      expect(tf.readState()[RESOURCE_ADDRESS]).toMatchObject({
        uid,
        form: ANYTHING_FORM_URL,
        name: "it",
        space: "default",
        offering,
        output: { made: "from-it" },
      });

      await tf.apply(
        buildResourceBlock(`spec = { a = [1, "x"] }`) +
          buildImportBlock("default/app-123", "takoform_resource.b") +
          buildResourceBlock(`name_prefix = "app-"`, "b"),
      );
      expect(tf.readState()["takoform_resource.b"]).toMatchObject({
        name: "app-123",
        name_prefix: "app-",
        generation: 1,
      });
      expect(takeMutations()).toEqual([]);
    },
  );

  scenario("never leads to a replacement", async ({ tf, externalClient }) => {
    const uid = await externalClient.create("it", { key: "theirs", value: "v" }, { form: ENTRY_FORM_URL });
    const buildEntryConfig = (key, value) =>
      `${buildImportBlock(uid)} resource "takoform_resource" "it" {\n form = "${ENTRY_FORM_URL}"\n name = "it"\n spec = { key = "${key}", value = "${value}" }\n replace_on_change = ["/value"]\n}`;
    expect(await tf.planExpectingFailure(buildEntryConfig("mine", "v"))).toMatch(/\(import_mismatch\).*spec\.key/);
    expect(
      await tf.planExpectingFailure(buildEntryConfig("theirs", "v").replace('name = "it"', 'name = "typo"')),
    ).toMatch(/\(import_mismatch\).*: name\./);
    await tf.apply(buildEntryConfig("theirs", "new"));
    expect(tf.readState()[RESOURCE_ADDRESS]).toMatchObject({ uid, generation: 2 });
    expect((await tf.plan(buildEntryConfig("mine", "new"))).actions).toEqual({ [RESOURCE_ADDRESS]: "replace" });
  });

  scenario(
    "by an import block counts as applied, and by the import command does not",
    async ({ tf, externalClient }) => {
      await tf.apply(buildImportBlock(await externalClient.create("it")) + buildResourceBlock());
      expect((await tf.plan(buildResourceBlock(`name = "renamed"`))).actions).toEqual({
        [RESOURCE_ADDRESS]: "replace",
      });

      await tf
        .write(buildResourceBlock() + buildResourceBlock(`name = "typo"`, "b"))
        .runSuccessfully("import", "takoform_resource.b", await externalClient.create("b"));
      await tf.runSuccessfully("apply", "-refresh-only", "-auto-approve");
      expect(await tf.planExpectingFailure()).toContain("(import_mismatch)");
      await tf.destroy();
    },
  );

  scenario(
    "does not lead to a replacement after the Host rejects the first update",
    async ({ tf, host, externalClient }) => {
      host.faults.rejectRequest({ method: "PUT" }, "invalid_spec");
      const uid = await externalClient.create("it", { key: "theirs" });
      await tf.applyExpectingFailure(
        buildImportBlock(uid) + buildResourceBlock(`spec = { key = "mine" }\n replace_on_change = ["/key"]`),
      );
      expect(tf.readState()[RESOURCE_ADDRESS].uid).toBe(uid);
      expect((await tf.plan()).actions).toEqual({ [RESOURCE_ADDRESS]: "update" });
    },
  );

  scenario("rejects a Resource that another address already manages", async ({ tf }) => {
    await tf.apply(buildResourceBlock());
    const duplicateImport =
      buildImportBlock(tf.readState()[RESOURCE_ADDRESS].uid, "takoform_resource.again") +
      buildResourceBlock(`name = "it"`, "again");
    expect(await tf.planExpectingFailure(buildResourceBlock() + duplicateImport)).toMatch(
      /\(duplicate_import\).*default\/it/,
    );
    expect(await tf.planExpectingFailure(undefined, "-refresh=false")).toMatch(/\(duplicate_import\).*default\/it/);
    // Destroying the first address would also delete the imported Resource, because both have the same UID.
    expect(await tf.planExpectingFailure(duplicateImport)).toMatch(/\(duplicate_import\).*default\/it/);
    await tf.runSuccessfully("taint", RESOURCE_ADDRESS);
    expect(await tf.planExpectingFailure(buildResourceBlock() + duplicateImport)).toMatch(
      /\(duplicate_import\).*default\/it/,
    );
  });

  scenario(
    "accepts a Resource that a removed block removes from state",
    { needs: ({ minor }) => minor >= 10 },
    async ({ tf, takeMutations }) => {
      await tf.apply(buildResourceBlock());
      const { uid } = tf.readState()[RESOURCE_ADDRESS];
      takeMutations();
      const removedBlock = `removed {\n from = ${RESOURCE_ADDRESS}\n lifecycle { destroy = false }\n}\n`;
      await tf.apply(
        removedBlock + buildImportBlock(uid, "takoform_resource.next") + buildResourceBlock(`name = "it"`, "next"),
      );
      expect([Object.keys(tf.readState()), tf.listUids(), takeMutations()]).toEqual([
        ["takoform_resource.next"],
        [uid],
        [],
      ]);
    },
  );

  scenario("reports an id that is invalid or matches no Resource", async ({ tf }) => {
    expect(
      await tf.write(buildResourceBlock()).runExpectingFailure("import", RESOURCE_ADDRESS, "default/missing"),
    ).toContain("(import_not_found)");
    expect(await tf.runExpectingFailure("import", RESOURCE_ADDRESS, "../operations/x")).toContain(
      "(invalid_import_id)",
    );
  });

  scenario(
    "generates configuration that reproduces an arbitrary spec",
    async ({ tf, externalClient, takeMutations }) => {
      const spec = { nothing: null, mixed: [1, "a", { b: [] }], "spaced key": "${x} and %{y}", lines: "one\ntwo\n" };
      const uid = await externalClient.create("it", spec, { privateInputs: { PASSWORD: "their-secret" } });
      await tf
        .write(`provider "takoform" {}\n${buildImportBlock(uid)}`)
        .runSuccessfully("plan", "-generate-config-out=generated.tf");
      expect(readFileSync(join(tf.dir, "generated.tf"), "utf8")).toMatch(/spec +=\s+\{/);
      expect(await tf.apply()).toContain("1 imported, 0 added, 0 changed, 0 destroyed");
      expect([tf.readState()[RESOURCE_ADDRESS].spec, takeMutations()]).toEqual([spec, []]);
    },
  );
});

describe("identity", () => {
  scenario(
    "is stored after a failed create, and after an import by id or by identity",
    { needs: cliSupports.identity },
    async ({ tf, host, externalClient }) => {
      const [byId, byIdentity] = [await externalClient.create("a"), await externalClient.create("b")];
      host.faults.failOperation({ name: "it" });
      const byIdentityBlock = `import {\n to = takoform_resource.b\n identity = { uid = "${byIdentity}" }\n}\n`;
      await tf.applyExpectingFailure(
        buildImportBlock(byId, "takoform_resource.a") +
          byIdentityBlock +
          buildResourceBlock("", "a") +
          buildResourceBlock("", "b") +
          buildResourceBlock(),
      );
      const instances = Object.values(tf.readState());
      expect(instances.map(({ identity }) => identity.uid)).toEqual([
        byId,
        byIdentity,
        tf.readState()[RESOURCE_ADDRESS].uid,
      ]);
    },
  );

  scenario(
    "may be missing from older state, as may private state and newer attributes",
    { api: HOST_API_V2 },
    async ({ tf, externalClient, takeMutations }) => {
      await tf.apply(buildResourceBlock("spec = { n = 9007199254740993 }") + buildResourceBlock("", "gone"));
      await externalClient.delete(tf.readState()["takoform_resource.gone"].uid);
      const state = JSON.parse(tf.readStateText().replace("9007199254740993", '"BIG"'));
      for (const { instances } of state.resources) {
        const { identity, identity_schema_version, private: privateState, ...instance } = instances[0];
        const { wait_for, replace_on_change, ...attributes } = instance.attributes;
        instances[0] = { ...instance, schema_version: 0, attributes: { ...attributes, retired: "x" } };
      }
      tf.writeFile("terraform.tfstate", JSON.stringify(state).replace('"BIG"', "9007199254740993"));
      takeMutations();
      expect((await tf.plan()).actions).toEqual({ "takoform_resource.gone": "create" });
      await tf.apply();
      expect(takeMutations().map(({ method }) => method)).toEqual(["POST"]);
    },
  );
});
