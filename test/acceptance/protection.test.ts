import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { recordOnlyBackend } from "../../src/local-host/backends/backend";
import {
  CUSTOM_RESOURCE_ADDRESS,
  buildClosedSchema,
  buildCustomDefinition,
  writeCustomDefinition,
} from "../support/custom-forms";
import { ANYTHING_FORM_URL, RESOURCE_ADDRESS, buildResourceBlock, cliSupports, scenario } from "../support/scenario";
import { createTempDirectory } from "../support/workspace";

const edgeOptions = { simulateEdge: true };
const buildStoreBlock = (extraArguments = "", name = "files") =>
  `resource "takoform_anything" "it" {\n name = "${name}"\n ${extraArguments}\n}\n`;
const buildProtectedBlock = (extraArguments = "") =>
  buildResourceBlock(`deletion_protection = true\n ${extraArguments}`);
const dataLossWarning = expect.stringMatching(/\(data_will_be_erased\).*default\/files/);

/** Defines `takoform_anything` as a data store, with the versions 1.0.0 and 2.0.0. */
function writeStoreDefinitions(tf) {
  for (const version of ["1.0.0", "2.0.0"])
    writeCustomDefinition(tf, buildClosedSchema({}), { version, deletion: { erasesData: true } });
}

describe("with deletion_protection unset", () => {
  const databaseUrl = "https://edge.forms.takoform.com/forms/SQLiteDatabase/2.0.0";
  const formsDir = createTempDirectory("forms");
  const database = buildCustomDefinition(buildClosedSchema({}), { url: databaseUrl, version: "2.0.0" });
  writeFileSync(join(formsDir, "database.json"), database);

  scenario(
    "an Edge data store is protected without a definition",
    { formsDir, backends: { [databaseUrl]: recordOnlyBackend } },
    async ({ tf, takeMutations }) => {
      const buildBlock = (name) =>
        `resource "takoform_resource" "it" {\n form = "${databaseUrl}"\n name = "${name}"\n}`;
      await tf.apply(buildBlock("orders"));
      takeMutations();
      expect(await tf.applyExpectingFailure(buildBlock("renamed"))).toContain("(replacement_erases_data)");
      expect(takeMutations()).toEqual([]);
    },
  );

  scenario(
    "a changed argument cannot replace a data store until deletion_protection is false",
    async ({ tf, takeMutations }) => {
      writeStoreDefinitions(tf);
      const generic = (name) => buildResourceBlock(`name = "${name}"`, "db");
      await tf.apply(buildStoreBlock() + generic("db"));
      takeMutations();
      expect(await tf.applyExpectingFailure(buildStoreBlock("", "renamed") + generic("db"))).toMatch(
        /\(replacement_erases_data\).*: name\..*deletion_protection = false/,
      );
      expect(await tf.applyExpectingFailure(buildStoreBlock(`form_version = "1.0.0"`) + generic("db"))).toMatch(
        /\(replacement_erases_data\).*: form_version\./,
      );
      expect(await tf.applyExpectingFailure(buildStoreBlock() + generic("renamed"))).toContain("default/db");
      expect(takeMutations()).toEqual([]);

      const unprotectedConfig = buildStoreBlock("deletion_protection = false", "renamed") + generic("db");
      expect(await tf.plan(unprotectedConfig)).toEqual({
        actions: { [CUSTOM_RESOURCE_ADDRESS]: "replace" },
        warnings: dataLossWarning,
      });
      await tf.apply();
    },
  );

  scenario("the data stores of Edge Forms 0.x are protected", edgeOptions, async ({ tf }) => {
    const buildConfig = (suffix) => `
      resource "takoform_object_bucket" "it" { name = "files${suffix}" }
      resource "takoform_resource" "db" {
        form = "https://edge.forms.takoform.com/forms/SQLiteDatabase/0.2.0/"
        name = "db${suffix}"
      }`;
    await tf.apply(buildConfig(""));
    const text = await tf.planExpectingFailure(buildConfig("-renamed"));
    expect(text.match(/\(replacement_erases_data\)/g)).toHaveLength(2);
  });

  scenario("an explicit delete, -replace, taint or destroy is allowed", async ({ tf, externalClient }) => {
    writeStoreDefinitions(tf);
    await tf.apply(buildStoreBlock());
    expect(await tf.plan("")).toEqual({ actions: { [CUSTOM_RESOURCE_ADDRESS]: "delete" }, warnings: dataLossWarning });
    expect((await tf.plan(buildStoreBlock(), `-replace=${CUSTOM_RESOURCE_ADDRESS}`)).actions).toEqual({
      [CUSTOM_RESOURCE_ADDRESS]: "replace",
    });
    await tf.runSuccessfully("taint", CUSTOM_RESOURCE_ADDRESS);
    await tf.apply();
    expect(await tf.write(buildStoreBlock("", "renamed")).destroy()).toContain("(data_will_be_erased)");
    expect(await externalClient.listResources()).toEqual([]);
  });

  scenario(
    "an unknown immutable field is assumed unchanged, unless the referenced Resource is replaced",
    edgeOptions,
    async ({ tf, takeMutations }) => {
      const buildConfig = (revision, worker = "a", name = "a", classSuffix = "") => `
      resource "takoform_module_worker" "a" { name = "${name}" }
      resource "takoform_module_worker" "b" { name = "b" }
      resource "terraform_data" "worker" {
        input            = takoform_module_worker.${worker}.uid
        triggers_replace = ${revision}
      }
      resource "takoform_actor_namespace" "it" {
        name       = "actors"
        worker     = terraform_data.worker.output
        class_name = "Counter${classSuffix}"
      }`;
      await tf.apply(buildConfig(1));
      takeMutations();
      await tf.apply(buildConfig(2));
      const buildProtectionPattern = (attribute) => new RegExp(`\\(replacement_erases_data\\).*: ${attribute}\\.`);
      expect(await tf.planExpectingFailure(buildConfig(3, "a", "a", "2"))).toMatch(
        buildProtectionPattern("class_name"),
      );
      expect(await tf.planExpectingFailure(buildConfig(2, "a", "renamed"))).toMatch(buildProtectionPattern("worker"));
      expect(await tf.planExpectingFailure(buildConfig(2), "-replace=takoform_module_worker.a")).toMatch(
        buildProtectionPattern("worker"),
      );
      await tf.plan(buildConfig(3, "b"));
      expect(await tf.applyExpectingFailure()).toMatch(buildProtectionPattern("worker"));
      expect(takeMutations()).toEqual([]);
    },
  );
});

describe("with deletion_protection true", () => {
  scenario(
    "every delete is rejected at plan, and disabling protection needs a separate apply",
    async ({ tf, takeMutations, externalClient }) => {
      const buildTriggerBlock = (revision) => `resource "terraform_data" "t" { input = ${revision} }\n`;
      const triggeredBlock = buildProtectedBlock("lifecycle { replace_triggered_by = [terraform_data.t] }");
      await tf.apply(buildResourceBlock());
      takeMutations();
      await tf.apply(buildTriggerBlock(1) + triggeredBlock);
      for (const [hcl, ...args] of [
        [buildProtectedBlock(`name = "renamed"`)],
        [buildResourceBlock(`name = "renamed"\n deletion_protection = false`)],
        [buildProtectedBlock(), `-replace=${RESOURCE_ADDRESS}`],
        [buildResourceBlock("deletion_protection = false"), `-replace=${RESOURCE_ADDRESS}`],
        [buildTriggerBlock(2) + triggeredBlock],
        [buildProtectedBlock(), "-destroy"],
        [buildProtectedBlock(), "-destroy", "-refresh=false"],
        [""],
        [buildResourceBlock(`name = "it"`, "renamed")],
      ]) {
        expect(await tf.planExpectingFailure(hcl, ...args)).toMatch(/_protected\).*deletion_protection = false/);
      }
      await tf.apply(buildResourceBlock("deletion_protection = false"));
      expect(takeMutations()).toEqual([]);
      await tf.destroy();
      expect(await externalClient.listResources()).toEqual([]);
    },
  );

  scenario(
    "protection applies when it is set only in the configuration, or is unknown",
    async ({ tf, takeMutations }) => {
      await tf.apply(buildResourceBlock());
      takeMutations();
      const unknownProtectionConfig = `resource "terraform_data" "p" { input = false }\n${buildResourceBlock(`name = "renamed"\n deletion_protection = terraform_data.p.output`)}`;
      for (const [code, hcl, ...args] of [
        ["replacement_protected", unknownProtectionConfig],
        ["forced_replacement_protected", buildProtectedBlock(), `-replace=${RESOURCE_ADDRESS}`],
        ["deletion_protected", buildProtectedBlock(), "-destroy"],
      ])
        expect(await tf.planExpectingFailure(hcl, ...args)).toContain(`(${code})`);
      await tf.runSuccessfully("taint", RESOURCE_ADDRESS);
      expect(await tf.applyExpectingFailure(buildProtectedBlock())).toContain("(deletion_protected)");
      expect(takeMutations()).toEqual([]);
    },
  );

  scenario(
    "a tainted or deposed object is not deleted until TAKOFORM_ALLOW_DELETE has its UID",
    async ({ tf, externalClient }) => {
      for (const lifecycle of ["", "lifecycle { create_before_destroy = true }"]) {
        await tf.apply(buildProtectedBlock(`name_prefix = "app-"\n ${lifecycle}`));
        const [uid] = tf.listUids();
        await tf.runSuccessfully("taint", RESOURCE_ADDRESS);
        tf.env.TAKOFORM_ALLOW_DELETE = "another-uid";
        expect(await tf.applyExpectingFailure()).toContain(`TAKOFORM_ALLOW_DELETE=${uid}`);
        expect(await externalClient.listUids()).toContain(uid);
        tf.env.TAKOFORM_ALLOW_DELETE = uid;
        await tf.apply();
        expect(await externalClient.listUids()).toEqual(tf.listUids());
        expect(tf.listUids()).not.toContain(uid);
      }
    },
  );

  scenario(
    "a Resource whose create failed, or that is being deleted, is unprotected",
    async ({ tf, host, externalClient }) => {
      host.faults.failOperation({ action: "create" });
      await tf.applyExpectingFailure(buildProtectedBlock());
      await tf.apply();
      const hold = host.faults.holdOperation({ action: "delete" });
      await externalClient.startDelete(tf.listUids()[0]);
      expect((await tf.plan()).actions).toEqual({ [RESOURCE_ADDRESS]: "replace" });
      hold.release();
    },
  );

  scenario("protection is preserved by a moved block", { needs: cliSupports.moveAcrossTypes }, async ({ tf }) => {
    writeStoreDefinitions(tf);
    await tf.apply(buildStoreBlock(`form_version = "1.0.0"\n deletion_protection = true`));
    const generic = buildResourceBlock(`name = "renamed"\n deletion_protection = false`);
    expect(
      await tf.planExpectingFailure(
        `${generic}\nmoved {\n from = ${CUSTOM_RESOURCE_ADDRESS}\n to = ${RESOURCE_ADDRESS}\n}`,
      ),
    ).toContain("(replacement_protected)");
  });
});

describe("the command line", () => {
  scenario(
    "does not change the planned action when -destroy=false overrides -destroy",
    async ({ tf, externalClient }) => {
      await tf.apply(buildResourceBlock("spec = { a = 1 }"));
      await tf
        .write(buildResourceBlock("spec = { a = 2 }"))
        .runSuccessfully("apply", "-auto-approve", "-destroy", "-destroy=false");
      expect(await externalClient.listResources()).toMatchObject([{ spec: { a: 2 } }]);
    },
  );

  scenario(
    "skips the checks for a create in a destroy, whether -destroy is an argument or in TF_CLI_ARGS_plan",
    async ({ tf }) => {
      await tf.apply(buildResourceBlock());
      tf.write(
        buildResourceBlock() +
          buildResourceBlock("", "unsupported").replace(ANYTHING_FORM_URL, `${ANYTHING_FORM_URL}/other`),
      );
      expect(await tf.planExpectingFailure()).toContain("(create_not_supported)");
      expect((await tf.plan(undefined, "-destroy=true")).actions).toEqual({ [RESOURCE_ADDRESS]: "delete" });
      tf.env.TF_CLI_ARGS_plan = "-destroy";
      expect((await tf.plan()).actions).toEqual({ [RESOURCE_ADDRESS]: "delete" });
      expect(await tf.planExpectingFailure(undefined, "-destroy=false")).toContain("(create_not_supported)");
    },
  );
});
