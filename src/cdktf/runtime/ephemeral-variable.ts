import { TerraformVariable } from "cdktf";
import type { Construct } from "constructs";

/**
 * A string variable whose value is not written to any synthesized file, plan or state. Use its `stringValue` in
 * `privateInputsWo`, and set it with `TF_VAR_<friendlyUniqueId>`. If `scope` is a stack, that is `TF_VAR_<id>`.
 */
export class EphemeralVariable extends TerraformVariable {
  constructor(scope: Construct, id: string, { description }: { description?: string } = {}) {
    super(scope, id, { type: "string", sensitive: true, description });
    this.addOverride("ephemeral", true);
  }
}
