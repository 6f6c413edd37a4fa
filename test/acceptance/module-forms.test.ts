// Form definitions in a child module's takoform-forms/ directory.
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { buildClosedSchema, buildCustomResourceBlock, buildCustomDefinition } from "../support/custom-forms";
import { scenario } from "../support/scenario";
import { REQUIRED_PROVIDERS } from "../support/workspace";

const DEFINITION = buildCustomDefinition(buildClosedSchema({ size: { type: "integer" } }));
const buildModuleBlock = (label, source) => `module "${label}" { source = "${source}" }\n`;

function writeModule(tf, name, definition = DEFINITION) {
  tf.writeFile(`${name}/main.tf`, REQUIRED_PROVIDERS + buildCustomResourceBlock("size = 1", name));
  tf.writeFile(`${name}/takoform-forms/anything.json`, definition);
}

scenario(
  "definitions load from local and git modules, and conflicting definitions are rejected",
  async ({ tf, externalClient }) => {
    writeModule(tf, "near");
    writeModule(tf, "far", `\uFEFF${JSON.stringify(JSON.parse(DEFINITION), null, 2).replaceAll("\n", "\r\n")}`);
    await tf.runShell(
      "cd far && git init -q && git add . && git -c user.name=t -c user.email=t@example.com commit -qm t",
    );
    tf.env.TF_DATA_DIR = "data";
    await tf.apply(
      buildModuleBlock("near", "./near") +
        buildModuleBlock("far", `git::file://${tf.dir}/far`) +
        buildCustomResourceBlock("size = 2", "root"),
    );
    expect((await externalClient.listResources()).map(({ spec }) => spec.size).sort()).toEqual([1, 1, 2]);

    writeModule(tf, "near", buildCustomDefinition(buildClosedSchema({ size: { type: "number" } })));
    expect(await tf.planExpectingFailure()).toMatch(
      /invalid_form_definition.*near\/takoform-forms\/anything.json and data\/modules\/far\/takoform-forms\/anything.json .*Anything\/1\.0\.0/,
    );
  },
);

scenario(
  "a removed module's Resources can be destroyed, also in a fresh checkout",
  async ({ tf, createWorkspace, externalClient }) => {
    for (const name of ["one", "two"]) writeModule(tf, name);
    await tf.apply(buildModuleBlock("one", "./one") + buildModuleBlock("two", "./two"));
    await tf.apply(buildModuleBlock("two", "./two"));
    const freshCheckout = createWorkspace().write("");
    cpSync(join(tf.dir, "terraform.tfstate"), join(freshCheckout.dir, "terraform.tfstate"));
    // In this checkout, modules.json still lists the removed module, so its definitions still load.
    expect((await tf.plan("")).actions).toEqual({ "module.two.takoform_anything.two": "delete" });
    rmSync(join(tf.dir, "one"), { recursive: true });
    await tf.runSuccessfully("plan");

    expect((await freshCheckout.run("plan")).code).toBe(1);
    freshCheckout.writeFile("takoform-forms/anything.json", DEFINITION);
    await freshCheckout.apply();
    expect(await externalClient.listResources()).toEqual([]);
  },
);
