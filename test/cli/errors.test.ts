// Tests the diagnostics of the commands that do not connect to a Host.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { TAKOFORM_CLI_PATH, createCleanEnvironment } from "../../src/tools/mirror";
import { createTempDirectory, startProcess } from "../support/workspace";

const cwd = createTempDirectory();
mkdirSync(join(cwd, "takoform-forms"));
writeFileSync(join(cwd, "takoform-forms/invalid.json"), "{}");
writeFileSync(join(cwd, "regular-file"), "");

const runCommand = (commandLine: string, nodeOptions: string[] = []) =>
  startProcess(process.execPath, [...nodeOptions, TAKOFORM_CLI_PATH, ...commandLine.split(" ")], {
    cwd,
    env: createCleanEnvironment(),
  }).done;

test.each([
  ["lisst", /\(invalid_usage\).*lisst.*`takoform --help`/],
  ["show", /\(invalid_usage\).*resource.*`takoform show --help`/],
  ["journal forget --unknown", /\(invalid_usage\).*--unknown.*`takoform journal forget --help`/],
  ["host --port 70000", /\(invalid_usage\).*70000.*65535/],
  ["host --port 0 --config missing.json", /\(host_config_unreadable\).*missing\.json/],
  ["host --port 0 --forms takoform-forms", /\(invalid_form_definition\).*invalid\.json/],
  ["mocks", /\(invalid_form_definition\).*invalid\.json/],
  ["bindings", /\(invalid_form_definition\).*invalid\.json/],
  ["bindings --forms takoform-forms", /\(invalid_form_definition\).*invalid\.json/],
  ["install --dir regular-file", /\(file_system_error\).*regular-file.*ENOTDIR/],
  ["journal forget", /\(journal_key_required\)/],
  ["journal forget key-1 --dir journal", /\(journal_key_not_found\).*key-1/],
])("takoform %s prints a diagnostic to stderr and exits with code 1", async (commandLine, expected) => {
  const { code, stdout, text } = await runCommand(commandLine);
  expect([code, stdout, text]).toEqual([1, "", expect.stringMatching(expected)]);
  expect(text.trimStart()).toMatch(/^takoform: [A-Z]/);
});

test.each([
  ["in a command", 'throw new TypeError("injected")'],
  ["in a callback", 'setImmediate(() => { throw new TypeError("injected"); })'],
])("an unexpected exception %s is reported with its stack trace", async (_, statement) => {
  const preloadPath = join(createTempDirectory(), "preload.cjs");
  writeFileSync(preloadPath, `console.log = () => { ${statement} };`);
  expect(await runCommand("journal list --dir journal", ["--require", preloadPath])).toMatchObject({
    code: 1,
    text: expect.stringMatching(/\(command_internal_error\).*TypeError: injected.*preload\.cjs/),
  });
});
