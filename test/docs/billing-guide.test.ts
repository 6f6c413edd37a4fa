import { readFileSync } from "node:fs";
import { join } from "node:path";
import { REPOSITORY_ROOT } from "../cdktf/project";
import { scenario } from "../support/scenario";
import { extractFencedBlocks } from "./pages";

const readRepositoryFile = (path) => readFileSync(join(REPOSITORY_ROOT, path), "utf8");
const guide = readRepositoryFile("docs/guides/billing.md");
const hostConfig = JSON.parse(extractFencedBlocks(guide, "json")[0]);
const collapseWhitespace = (text) => text.replace(/\s+/g, " ").trim();

scenario(
  "the billing guide's example gives the plan and the output that the guide shows",
  { api: "takoform.com/v1", ...hostConfig },
  async ({ tf, connection }) => {
    const [mainConfig, , movedEntry] = extractFencedBlocks(guide, "hcl");
    const applyConfig = async (config) => {
      tf.writeFile("main.tf", config);
      return collapseWhitespace((await tf.runSuccessfully("apply", "-auto-approve")).text);
    };
    tf.writeFile(".takoform-host/connection.json", JSON.stringify(connection));
    const applyOutput = await applyConfig(mainConfig);
    for (const line of extractFencedBlocks(guide, "text")[0].split("\n"))
      expect(applyOutput).toContain(collapseWhitespace(line));
    expect(guide).toContain(`available = "${tf.readOutputs().available}"`);

    const { uid } = tf.readState()["takoform_key_value_entry.greeting"];
    const referenceExample = readRepositoryFile("examples/data-sources/takoform_allowance/data-source.tf");
    await applyConfig(mainConfig.replace(/^resource [^]*/m, () => movedEntry + referenceExample));
    expect(tf.readState()).toMatchObject({
      "takoform_key_value_entry.greeting": { uid, allowance_id: "reserve" },
      "data.takoform_allowance.main": { available_amount: "9.75" },
    });
  },
);
