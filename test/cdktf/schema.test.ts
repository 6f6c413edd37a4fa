import { join } from "node:path";
import { createProvider } from "../../provider/provider";
import { toProviderDocument } from "../../src/cdktf/schema-document";
import { SOURCE_ADDRESS } from "../../src/release/address";
import { loadCatalog } from "../../src/forms";
import { cliSupports, testEachCli } from "../support/scenario";
import { Workspace } from "../support/workspace";

const FORMS_DIRECTORY = join(__dirname, "forms");

testEachCli("the bindings' schema equals the output of `providers schema`", {}, async (cli) => {
  const tf = new Workspace(cli, { TAKOFORM_FORMS_DIR: FORMS_DIRECTORY }).write("");
  const cliSchema = JSON.parse((await tf.runSuccessfully("providers", "schema", "-json")).stdout).provider_schemas[
    SOURCE_ADDRESS
  ];
  const generatedSchema = JSON.stringify(
    toProviderDocument(createProvider(await loadCatalog(FORMS_DIRECTORY))),
    (key, value) => (key === "write_only" && !cliSupports.writeOnly(cli) ? undefined : value),
  );
  const { provider, resource_schemas, data_source_schemas } = cliSchema;
  expect(JSON.parse(generatedSchema)).toEqual({ provider, resource_schemas, data_source_schemas });
});
