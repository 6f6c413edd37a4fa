// Applies synthesized stacks with the provider installed from a filesystem mirror and no registry available.
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Agent, request } from "undici";
import { LIBRARIES } from "../../src/cdktf/libraries";
import { readDirectory } from "../../src/release/files";
import { TAKOFORM_CLI_PATH } from "../../src/tools/mirror";
import { ANYTHING_FORM_URL, buildResourceBlock, cliSupports, scenario } from "../support/scenario";
import { installation } from "../support/workspace";
import {
  REPOSITORY_ROOT,
  initStack,
  rewriteLibraryImports,
  linkPackages,
  readOutputs,
  runProgram,
  runTypeScript,
  runTypeCheck,
} from "./project";

const CANARY = "canary-7c41d9e0";
const FORMS_DIRECTORY = join(__dirname, "forms");

async function synthesizeApp(tf, library, source) {
  linkPackages(tf.dir);
  await runTypeScript(tf.dir, tf.writeFile("main.ts", rewriteLibraryImports(library, source)));
}

describe.each(LIBRARIES)("%s", (library) => {
  // Scenarios that do not depend on the CLI run on a single CLI, a different one for each library.
  const singleCli = [installation.clis.at(library === "cdktf" ? 0 : -1)];

  scenario(
    "the example's consumer stack reads the Interface of its site stack",
    { needs: cliSupports.writeOnly },
    async (fixture) => {
      const { tf, connection, externalClient } = fixture;
      await synthesizeApp(tf, library, readFileSync(join(REPOSITORY_ROOT, "examples/cdktf/main.ts"), "utf8"));
      tf.env.TF_VAR_password = CANARY;
      await initStack(tf, "site");
      await tf.runSuccessfully("plan", "-out=saved");
      await tf.runSuccessfully("apply", "saved");
      const { url } = await readOutputs(tf);
      await initStack(tf, "consumer");
      await tf.apply();
      expect(await readOutputs(tf)).toEqual({ endpoint: url });

      const dispatcher = new Agent({ connect: { ca: readFileSync(connection.caFile) } });
      const getStatusCode = async (headers) => (await request(url, { dispatcher, headers, reset: true })).statusCode;
      expect(await getStatusCode({})).toBe(401);
      expect(await getStatusCode({ authorization: `Basic ${btoa(`visitor:${CANARY}`)}` })).toBe(200);

      const stack = JSON.parse(readFileSync(join(tf.dir, "cdktf.out/stacks/site/cdk.tf.json"), "utf8"));
      expect(stack.terraform.required_providers.takoform.source).toBe("terraform.local/takoform/takoform");
      expect(stack.variable.password.ephemeral).toBe(true);
      const fileContents = Object.values(readDirectory(join(tf.dir, "cdktf.out"))).map(({ content }) =>
        String(content),
      );
      fileContents.push(readFileSync(join(tf.dir, "terraform.site.tfstate"), "utf8"));
      expect(fileContents.some((text) => text.includes(CANARY))).toBe(false);

      await initStack(tf, "site");
      await tf.destroy();
      expect(await externalClient.listResources()).toEqual([]);
    },
  );

  scenario(
    "a dynamic spec produces the same JSON as the equivalent HCL",
    { clis: singleCli },
    async ({ tf, createWorkspace, externalClient }) => {
      await createWorkspace().apply(
        buildResourceBlock(
          `spec = {
          camelCase = { innerKey = 1, "dotted.key" = null }, "a.b" = {}, nothing = null, list = [1, "two", null, [], {}]
          token = "uid:\${takoform_resource.first.uid}", literal = "$\${x} %%{y}"
        }`,
          "hcl",
        ) + buildResourceBlock("", "first"),
      );
      await synthesizeApp(
        tf,
        library,
        `import { App, TerraformOutput, TerraformStack } from "cdktf";
      import * as takoform from "terraform-provider-takoform/cdktf";
      const app = new App();
      const stack = new TerraformStack(app, "main");
      new takoform.TakoformProvider(stack, "takoform");
      const first = new takoform.DataTakoformResource(stack, "first", { name: "first" });
      new takoform.Resource(stack, "same", { form: "${ANYTHING_FORM_URL}", name: "same", spec: {
        camelCase: { innerKey: 1, "dotted.key": null }, "a.b": {}, nothing: null, list: [1, "two", null, [], {}],
        token: "uid:" + first.uid, literal: "$\${x} %%{y}",
      } });
      const out = { "a.b": { "*": [[7, 8]] }, 'q"\\\\': "quoted", "$\${x}%%{y}": "template", tags: ["x"], same: "found" };
      const { output, observed } = new takoform.Resource(stack, "nested", { form: "${ANYTHING_FORM_URL}", name: "nested", spec: { out } });
      new TerraformOutput(stack, "read", { value: {
        text: "made " + takoform.stringAt(output, "made"),
        number: takoform.numberAt(output, "value", "a.b", "*", 0, 1),
        quoted: takoform.stringAt(output, "value", 'q"\\\\'),
        template: takoform.stringAt(output, "value", "\${x}%{y}"),
        list: takoform.stringListAt(output, "value", "tags"),
        ready: takoform.booleanAt(observed, "ready"),
        key: takoform.anyAt(output, "value", (stack.node.findChild("same") as takoform.Resource).name),
      } });
      app.synth();`,
      );
      await initStack(tf, "main");
      await tf.apply();
      const specs = Object.fromEntries((await externalClient.listResources()).map(({ name, spec }) => [name, spec]));
      expect(specs.same).toEqual(specs.hcl);
      expect(specs.same.literal).toBe("${x} %{y}");
      expect((await readOutputs(tf)).read).toEqual({
        ...{ text: "made from-nested", number: 8, quoted: "quoted", template: "template" },
        ...{ list: ["x"], ready: true, key: "found" },
      });
    },
  );

  const backends = { "https://forms.test.example/Record/1.0.0": { apply: () => ({ observed: {}, output: {} }) } };
  scenario(
    "takoform bindings includes custom Forms",
    { clis: singleCli, formsDir: FORMS_DIRECTORY, backends },
    async (fixture) => {
      const { tf, externalClient } = fixture;
      cpSync(FORMS_DIRECTORY, join(tf.dir, "takoform-forms"), { recursive: true });
      const flags = library === "cdktn" ? ["--cdktn"] : [];
      const stdout = await runProgram(tf.dir, process.execPath, [
        TAKOFORM_CLI_PATH,
        "bindings",
        ...flags,
        "--out",
        "generated",
      ]);
      expect(stdout).toContain("takoform_record");
      await synthesizeApp(
        tf,
        library,
        `import { App, TerraformStack } from "cdktf";
      import { Record, TakoformProvider } from "./generated";
      const app = new App();
      const stack = new TerraformStack(app, "main");
      new TakoformProvider(stack, "takoform");
      new Record(stack, "it", { name: "it", timeToLive: 60, steps: [1, { a: "b" }], targets: { web: { portNumber: 80 } } });
      // @ts-expect-error: timeToLive is a number
      void (() => new Record(stack, "wrong", { name: "wrong", timeToLive: "60" }));
      app.synth();`,
      );
      await runTypeCheck(tf.dir, "--module", "commonjs", "--skipLibCheck", "--noImplicitOverride", "main.ts");
      await initStack(tf, "main");
      await tf.apply();
      expect((await externalClient.listResources()).map(({ spec }) => spec)).toEqual([
        { timeToLive: 60, steps: [1, { a: "b" }], targets: { web: { portNumber: 80 } } },
      ]);
    },
  );
});
