// A ```ts block that imports the package is a complete program. Each is type-checked, and applied if it calls synth().
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { REPOSITORY_ROOT, initStack, linkPackages, runTypeScript, runTypeCheck } from "../cdktf/project";
import { cliSupports, scenario } from "../support/scenario";
import { Workspace, installation } from "../support/workspace";
import { extractFencedBlocks, pages } from "./pages";

const programs = pages.flatMap(({ path, text }) =>
  extractFencedBlocks(text, "ts")
    .filter((source) => source.includes('from "terraform-provider-takoform/'))
    .map((source, index) => ({ name: `${path.replace(/\W/g, "_")}_${index + 1}`, source })),
);

test("the documented programs and the CDKTF examples pass the type check", async () => {
  const project = new Workspace(installation.clis[0], {}).copyExample("cdktf");
  linkPackages(project.dir);
  const worker = project.writeFile("worker.ts", readFileSync(join(REPOSITORY_ROOT, "examples/cdktf-worker/main.ts")));
  const files = programs.map(({ name, source }) => project.writeFile(`${name}.mts`, source));
  expect(await runTypeCheck(project.dir, "--module", "node16", "--skipLibCheck", "main.ts", worker, ...files)).toBe("");
});

const clis = [installation.clis.find(cliSupports.writeOnly) ?? installation.clis[0]];

for (const { name, source } of programs.filter(({ source }) => source.includes(".synth()"))) {
  scenario(
    `${name} applies`,
    { clis, needs: cliSupports.writeOnly, simulateEdge: true },
    async ({ tf, connection, externalClient }) => {
      linkPackages(tf.dir);
      tf.writeFile(".takoform-host/connection.json", JSON.stringify(connection));
      tf.writeFile("src/index.ts", "export default { fetch() {} };");
      tf.env.TF_VAR_password = "correct horse";
      await runTypeScript(tf.dir, tf.writeFile("main.ts", source));
      for (const stack of readdirSync(join(tf.dir, "cdktf.out/stacks"))) {
        await initStack(tf, stack);
        await tf.runSuccessfully("apply", "-auto-approve");
      }
      expect(await externalClient.listResources()).not.toEqual([]);
    },
  );
}
