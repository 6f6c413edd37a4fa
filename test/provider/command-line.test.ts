import * as fc from "fast-check";
import { join } from "shlex";
import { parseCommandLine } from "../../src/terraform-cli/command-line";

const parseLine = (line, environment = {}) => parseCommandLine(line.split(" ").filter(Boolean), environment);

test.each<any>([
  ["apply -auto-approve -var a=b -parallelism=3 -refresh=false", {}, true],
  ["-chdir=module plan --out plan", {}, true],
  ["apply -var -target=x", {}, true],
  ["apply plan", {}, false],
  ["apply -target x", {}, false],
  ["apply --exclude=x", {}, false],
  ["apply -target-file=x", {}, false],
  ["apply -from-a-later-release=1", {}, false],
  ["apply", { TF_CLI_ARGS: "-target=x" }, false],
  ["apply", { TF_CLI_ARGS_apply: `"-target" 'x["a b"]'` }, false],
  ["apply", { TF_CLI_ARGS_plan: "-target=x" }, true],
  ["apply", { TF_CLI_ARGS: "'unclosed" }, false],
  ["test", {}, false],
  ["/usr/local/bin/wrapper.sh apply", {}, false],
  ["", {}, false],
])("%s with the environment %j has isFullPlan %s", (line, environment, expected) => {
  expect(parseLine(line, environment).isFullPlan).toBe(expected);
});

test.each<any>([
  ["destroy", {}, true],
  ["plan --destroy", {}, true],
  ["plan -destroy=T", {}, true],
  ["apply -destroy -destroy=false", {}, false],
  ["plan", { TF_CLI_ARGS_plan: "-destroy" }, true],
  ["plan", { TF_CLI_ARGS_plan: "-destroy", TF_CLI_ARGS: "-destroy=0" }, false],
  ["plan -var -destroy", {}, false],
  ["plan -unknown -destroy", {}, false],
  ["apply -destroy plan", {}, false],
])("%s with the environment %j has isDestroy %s", (line, environment, expected) => {
  expect(parseLine(line, environment).isDestroy).toBe(expected);
});

test.each<any>([
  ["plan", true],
  ["apply -refresh-only", true],
  ["plan -refresh=false -refresh", true],
  ["plan -refresh=false", false],
  ["plan -target x", false],
  ["apply saved", false],
])("%s has isFullRefresh %s", (line, expected) => {
  expect(parseLine(line).isFullRefresh).toBe(expected);
});

test("an option value is never parsed as an option, on the command line or in TF_CLI_ARGS_apply", async () => {
  const value = fc.oneof(fc.string({ minLength: 1 }), fc.constantFrom("-destroy", "-target=x", "-state=other"));
  await fc.assert(
    fc.property(value, value, fc.boolean(), (variable, path, usesEnvironment) => {
      const options = ["-var", variable, "-state", path];
      const [args, environment] = usesEnvironment ? [[], { TF_CLI_ARGS_apply: join(options) }] : [options, {}];
      expect(parseCommandLine(["apply", ...args], environment)).toMatchObject({
        isDestroy: false,
        isFullPlan: true,
        statePath: path,
      });
    }),
    { seed: 1 },
  );
});
