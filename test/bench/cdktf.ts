// CDKTF benchmarks. Each `baseline` is the same program with a plain `TerraformResource` subclass instead of the bindings.
import { transformSync } from "esbuild";
import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { TSC_PATH } from "../../src/tools/declarations";
import { createCleanEnvironment } from "../../src/tools/mirror";
import { linkPackages } from "../cdktf/project";
import { runProgram, tempDirectory, runWithHarness, type Subject } from "./harness";

function buildProgramSource(usesBindings, count) {
  const formatProps = (index) => `{ name: "r${index}", key: "greeting", value: "hello" }`;
  const formatConstruct = (index) =>
    usesBindings
      ? `new takoform.KeyValueEntry(stack, "r${index}", ${formatProps(index)});`
      : `new Bare(stack, "r${index}", ${formatProps(index)});`;
  const bareClassSource = `class Bare extends TerraformResource {
    constructor(scope: TerraformStack, id: string, private readonly settings: Record<string, string>) {
      super(scope, id, { terraformResourceType: "terraform_data" });
    }
    protected synthesizeAttributes() { return { ...this.settings }; }
  }`;
  return `import { App, TerraformResource, TerraformStack } from "cdktf";
    ${usesBindings ? 'import * as takoform from "terraform-provider-takoform/cdktf";' : bareClassSource}
    const app = new App();
    const stack = new TerraformStack(app, "bench");
    ${usesBindings ? 'new takoform.TakoformProvider(stack, "takoform");' : ""}
    ${Array.from({ length: count }, (_, index) => formatConstruct(index)).join("\n")}
    app.synth();`;
}

function compareWithBareClass(count, buildArguments: (source: string, cwd: string) => string[], rounds) {
  const createSubject = (usesBindings): Subject => {
    const cwd = mkdtempSync(join(tempDirectory, "cdktf-"));
    linkPackages(cwd);
    const args = buildArguments(buildProgramSource(usesBindings, count), cwd);
    return { run: () => runProgram(process.execPath, args, { cwd, env: createCleanEnvironment() }) };
  };
  return runWithHarness(0, (harness) =>
    harness.measure({ takoform: createSubject(true), baseline: createSubject(false) }, rounds),
  );
}

function writeSourceFile(cwd, name, text) {
  writeFileSync(join(cwd, name), text);
  return name;
}

export function measureSynthesis(count) {
  const compileSource = (source) => transformSync(source, { loader: "ts", format: "cjs" }).code;
  return compareWithBareClass(count, (source, cwd) => [writeSourceFile(cwd, "main.js", compileSource(source))], 15);
}

export function measureTypeCheck(count) {
  const tsc = [TSC_PATH, "--noEmit", "--strict", "--skipLibCheck", "--module", "node16", "--types", "node"];
  return compareWithBareClass(count, (source, cwd) => [...tsc, writeSourceFile(cwd, "main.ts", source)], 5);
}
