import { Command } from "commander";
import { mkdir, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { join } from "node:path";
import { name as packageName } from "../../package.json";
import type * as Generator from "../cdktf/generate";
import { createAddressOption } from "./address-option";

interface Flags {
  cdktn?: boolean;
  out: string;
  forms?: string;
  address: string;
}

export function createBindingsCommand(): Command {
  return new Command("bindings")
    .summary("Generate CDKTF bindings that include custom Forms")
    .description(
      `Writes one TypeScript module with the provider, every resource and every data source. If you use only the built-in Forms, import ${packageName}/cdktf or /cdktn instead.`,
    )
    .option("--cdktn", "generate for cdktn, the maintained fork of CDKTF")
    .option("--out <dir>", "the output directory for index.ts", join(".gen", "takoform"))
    .option(
      "--forms <dir>",
      "the directory of custom Form definitions (default: TAKOFORM_FORMS_DIR, or takoform-forms)",
    )
    .addOption(createAddressOption())
    .action(writeBindings);
}

async function writeBindings({ cdktn, out, forms, address }: Flags): Promise<void> {
  // The generators are a separate bundle in dist/generator, resolved relative to dist/commands.js.
  const { generateCustomBindings } = createRequire(__filename)("./generator") as typeof Generator;
  const library = cdktn ? "cdktn" : "cdktf";
  const { source, customTypes } = await generateCustomBindings(library, `${packageName}/${library}`, address, forms);
  const file = join(out, "index.ts");
  await mkdir(out, { recursive: true });
  await writeFile(file, source);
  const customTypesText =
    customTypes.length > 0
      ? `Custom resource types: ${customTypes.join(", ")}.`
      : "No custom Form definition was found.";
  console.log(`Wrote the bindings for ${library} to ${file}. ${customTypesText}`);
}
