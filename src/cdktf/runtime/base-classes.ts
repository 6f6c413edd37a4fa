// The base classes of the generated resource and provider classes.
import {
  TerraformProvider,
  TerraformResource,
  type TerraformProviderConfig,
  type TerraformResourceConfig,
  type TerraformStack,
} from "cdktf";
import { addCustomSynthesis } from "cdktf/lib/synthesize/synthesizer";
import type { Construct } from "constructs";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { updateLockFile } from "./lock-file";
import { findExposedSecrets, type StackDocument } from "./secrets";

export class ResourceBase extends TerraformResource {
  constructor(scope: Construct, id: string, config: TerraformResourceConfig) {
    super(scope, id, config);
    installStackChecks(this.cdktfStack);
  }
}

export abstract class ProviderBase extends TerraformProvider {
  /** The contents of the custom Form definition files, keyed by file name. */
  protected abstract readonly formFiles: Record<string, string>;

  constructor(scope: Construct, id: string, config: TerraformProviderConfig) {
    super(scope, id, config);
    installStackChecks(this.cdktfStack);
    addCustomSynthesis(this, {
      onSynthesize: ({ outdir, manifest }) => {
        const stackDirectory = join(outdir, manifest.forStack(this.cdktfStack).workingDirectory);
        writeFormFiles(stackDirectory, this.formFiles);
        const requirements = this.cdktfStack.allProviders().map((provider) => ({
          source: provider.terraformProviderSource ?? provider.terraformResourceType,
          version:
            provider.terraformGeneratorMetadata?.providerVersionConstraint ??
            provider.terraformGeneratorMetadata?.providerVersion,
        }));
        updateLockFile(stackDirectory, requirements);
      },
    });
  }
}

/** Writes `files` to `takoform-forms` in `stackDirectory`, where Terraform runs and the provider searches for Forms. */
function writeFormFiles(stackDirectory: string, files: Record<string, string>): void {
  if (Object.keys(files).length === 0) return;
  const formsDirectory = join(stackDirectory, "takoform-forms");
  rmSync(formsDirectory, { recursive: true, force: true });
  mkdirSync(formsDirectory);
  for (const [name, text] of Object.entries(files)) writeFileSync(join(formsDirectory, name), text);
}

const checkedStacks = new WeakSet<TerraformStack>();

/**
 * Makes `stack` reject exposed secrets and HCL output. The check runs on the final document, because overrides can
 * change any part of it and construct validation can be skipped.
 */
function installStackChecks(stack: TerraformStack): void {
  if (checkedStacks.has(stack)) return;
  checkedStacks.add(stack);
  const originalToTerraform = stack.toTerraform.bind(stack);

  stack.toTerraform = (): StackDocument => {
    const document = originalToTerraform() as StackDocument;
    const violations = findExposedSecrets(document);
    if (violations.length === 0) return document;
    throw new Error(
      `The stack ${stack.node.id} has unsafe secret values:\n` +
        violations.map((violation) => `  ${violation}.\n`).join("") +
        'Pass new EphemeralVariable(stack, "name").stringValue instead, and set TF_VAR_name when you deploy. ' +
        "Fn.file() is also safe. For provider credentials, you can also use tokenFile, TAKOFORM_TOKEN or TAKOFORM_HEADERS.",
    );
  };
  stack.toHclTerraform = () => {
    throw new Error(
      `The stack ${stack.node.id} uses the Takoform provider, which does not support HCL output. The library's HCL renderer converts nested attributes to blocks, and corrupts strings that contain quotes or line breaks. Synthesize without --hcl.`,
    );
  };
}
