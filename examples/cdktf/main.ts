import { App, TerraformOutput, TerraformStack } from "cdktf";
import type { Construct } from "constructs";
import {
  DataTakoformInterface,
  EphemeralVariable,
  StaticSite,
  TakoformProvider,
} from "terraform-provider-takoform/cdktf";

class SiteStack extends TerraformStack {
  readonly siteName: string;

  constructor(scope: Construct, id: string) {
    super(scope, id);
    // Set up by TAKOFORM_ENDPOINT, TAKOFORM_SPACE, TAKOFORM_TOKEN and TAKOFORM_CA_FILE.
    new TakoformProvider(this, "takoform");

    // Set by TF_VAR_password.
    const password = new EphemeralVariable(this, "password");
    const site = new StaticSite(this, "site", {
      name: "hello",
      files: { "index.html": "<h1>Hello, Takoform</h1>" },
      privateInputsWo: { PASSWORD: password.stringValue },
      privateInputsWoVersion: 1,
    });

    new TerraformOutput(this, "url", { value: site.output.url });
    this.siteName = site.name;
  }
}

class ConsumerStack extends TerraformStack {
  constructor(scope: Construct, id: string, siteName: string) {
    super(scope, id);
    new TakoformProvider(this, "takoform");

    const site = new DataTakoformInterface(this, "site", {
      name: "http.request",
      resourceKind: "StaticSite",
      resourceName: siteName,
    });

    new TerraformOutput(this, "endpoint", { value: site.values.endpoint });
  }
}

// Private inputs need 1.11. cdktn wants to be told so; CDKTF ignores this.
const app = new App({ context: { targetVersions: { terraform: ">=1.11.0", opentofu: ">=1.11.0" } } });
const { siteName } = new SiteStack(app, "site");
new ConsumerStack(app, "consumer", siteName);
app.synth();
