import { existsSync } from "node:fs";
import { createClients } from "../../src/client";
import { buildProblemResponse } from "../support/gateway";
import { ANYTHING_FORM_URL, HOST_API_V2, buildResourceBlock, scenario, waitUntil } from "../support/scenario";
import { installation } from "../support/workspace";

const EDGE_FORMS_URL = "https://edge.forms.takoform.com/forms";
const singleCliOptions = { clis: installation.clis.slice(0, 1), gateway: true };
const parseTableRows = ({ stdout }) =>
  stdout
    .trimEnd()
    .split("\n")
    .map((line) => line.split(/ {2,}/));

function seedApp(host) {
  const [worker, bundle] = host.seed([
    { form: `${EDGE_FORMS_URL}/ModuleWorker/0.3.0/`, name: "shop", spec: {} },
    {
      form: `${EDGE_FORMS_URL}/WorkerBundle/0.2.0/`,
      name: "code",
      spec: { artifact: { url: "https://a.example/m", sha256: "a".repeat(64) } },
    },
  ]);
  const spec = { worker: { resourceUid: worker.uid }, bundle: { resourceUid: bundle.uid }, handlers: ["fetch"] };
  const versions = host.seed(
    ["v10", "v9"].map((name) => ({ form: `${EDGE_FORMS_URL}/WorkerVersion/0.5.0/`, name, spec })),
  );
  return { worker, bundle, versions };
}

scenario(
  "list and show print the Resources of a Space",
  { ...singleCliOptions, simulateEdge: true, limits: { maxPageSize: 3 } },
  async ({ tf, host }) => {
    const { worker, versions } = seedApp(host);
    const listResult = await tf.runTakoform("list");
    expect(parseTableRows(listResult).map((row) => row.slice(0, 5).join(" "))).toEqual([
      "NAME KIND VERSION READY PHASE",
      "code WorkerBundle 0.2.0 yes idle",
      "shop ModuleWorker 0.3.0 no idle",
      "v9 WorkerVersion 0.5.0 yes idle",
      "v10 WorkerVersion 0.5.0 yes idle",
    ]);
    expect(parseTableRows(listResult)[0].slice(5)).toEqual(["OBSERVED", "UID"]);
    expect(
      new Set(
        listResult.stdout
          .trimEnd()
          .split("\n")
          .map((line) => line.lastIndexOf(" ")),
      ).size,
    ).toBe(1);
    const json = await tf.runTakoform("list", "--form", "worker_version", "--json");
    expect(
      JSON.parse(json.stdout)
        .map(({ name }) => name)
        .sort(),
    ).toEqual(["v10", "v9"]);

    expect((await tf.runTakoform("show", "v9")).text).toMatch(
      /create succeeded.*Refers to: .*worker ModuleWorker shop/,
    );
    const { referrers } = JSON.parse((await tf.runTakoform("show", worker.uid, "--json")).stdout);
    expect(referrers.map(({ uid, pointer }) => uid + pointer).sort()).toEqual(
      versions.map(({ uid }) => `${uid}/worker`).sort(),
    );
  },
);

scenario("list --not-in prints only unmanaged Resources", async ({ tf, externalClient }) => {
  await externalClient.create("unmanaged");
  await tf
    .write(`${buildResourceBlock()} data "takoform_resource" "read" { name = "unmanaged" }`)
    .runSuccessfully("apply", "-auto-approve");
  for (const line of ["takoform list --not-in terraform.tfstate", "cli show -json | takoform list --not-in -"])
    expect(parseTableRows(await tf.runShell(line)).map(([name]) => name)).toEqual(["NAME", "unmanaged"]);
});

scenario(
  "--watch prints changes and continues after a Host outage",
  { ...singleCliOptions, api: HOST_API_V2 },
  async ({ tf, externalClient, gateway }) => {
    const uid = await externalClient.create("first");
    const [listProcess, showProcess] = [
      tf.startTakoform("list", "--watch"),
      tf.startTakoform("show", "first", "--watch"),
    ];
    await waitUntil(() => listProcess.getStdout().includes("first") && showProcess.getStdout().includes("first"));
    gateway.on(/resources\?space=default$/, buildProblemResponse(503, "temporarily_unavailable"), 6);
    await externalClient.update(uid, { n: 2 });
    await waitUntil(() => showProcess.getStdout().includes("generation 2"));
    await externalClient.delete(uid);
    await waitUntil(() => listProcess.getStdout().includes("gone"));
    expect(await showProcess.done).toMatchObject({ code: 0, text: expect.stringContaining("first has been deleted") });
  },
);

scenario(
  "commands escape control characters and omit the token in text from a Host",
  singleCliOptions,
  async ({ tf, externalClient, gateway, connection }) => {
    const controlSequences = "\x1b]0;title\x07\x9b2J\u202e\r\nName: forged";
    await externalClient.create("it", { [controlSequences]: controlSequences, leakedToken: connection.token });
    const injectControlSequences = (resource) => ({
      ...resource,
      form: ANYTHING_FORM_URL + controlSequences,
      phase: controlSequences,
    });
    gateway.edit(/resources/, (json) =>
      json.items ? { ...json, items: json.items.map(injectControlSequences) } : injectControlSequences(json),
    );
    for (const args of ["list", "list --json", "show it", "show it --json", "adopt"]) {
      const { code, stdout } = await tf.runTakoform(...args.split(" "));
      expect([code, /[^\P{Cc}\n]|\u202e|^Name: forged/mu.test(stdout), stdout.includes(connection.token)]).toEqual([
        0,
        false,
        false,
      ]);
    }
    expect(JSON.parse((await tf.runTakoform("list", "--json")).stdout)[0].spec).toEqual({
      [controlSequences]: controlSequences,
    });
  },
);

const terminalOptions = {
  ...singleCliOptions,
  needs: () => process.platform === "linux" && existsSync("/usr/bin/script"),
};
scenario("list prints colors and progress on a TTY", terminalOptions, async ({ tf, host }) => {
  host.seed(Array.from({ length: 100 }, (_, index) => ({ form: ANYTHING_FORM_URL, name: `r${index}`, spec: {} })));
  const command = `${process.execPath} ${require.resolve("../../dist/cli.js")} list`;
  const { stdout } = await tf.runShell(
    `env -u CI -u NO_COLOR -u FORCE_COLOR TERM=xterm script -qec "${command}" /dev/null`,
  );
  for (const part of ["Listing Resources: 100", "\x1b[32myes"]) expect(stdout).toContain(part);
});

const twoSpacesOptions: any = {
  ...singleCliOptions,
  simulateEdge: true,
  principals: [{ name: "me", spaces: ["default", "prod"] }],
};
scenario(
  "each invalid invocation prints a diagnostic with a code and exits with code 1",
  twoSpacesOptions,
  async ({ tf, host, gateway }) => {
    host.seed(["default", "prod"].map((space) => ({ form: ANYTHING_FORM_URL, space, name: "duplicate", spec: {} })));
    tf.writeFile("plan.json", '{"format_version":"1.2","planned_values":{}}');
    tf.writeFile("encrypted.tfstate", '{"encrypted_data":""}');
    const cases = {
      "TAKOFORM_TOKEN=wrong takoform list": /\(unauthenticated\).*TAKOFORM_TOKEN/,
      "TAKOFORM_ENDPOINT= takoform adopt": /\(host_not_specified\)/,
      "TAKOFORM_SPACE= takoform interfaces": /\(space_not_specified\)/,
      "TAKOFORM_SPACE= takoform show duplicate": /\(show_target_ambiguous\).*default\/duplicate/,
      "TAKOFORM_HEADERS='{s3cret' takoform list": /^(?!.*s3cret).*\(invalid_headers_setting\).*TAKOFORM_HEADERS/,
      "takoform show missing": /\(show_target_not_found\).*default\/missing/,
      "takoform show a/b/c": /\(invalid_show_argument\).*a\/b\/c/,
      "takoform list --space other": /\(forbidden\).*403/,
      "takoform list --space a/b": /\(invalid_space_option\).*a\/b/,
      "takoform list --form Nothing": /\(unknown_form_option\).*Nothing.*ModuleWorker/,
      "takoform list --not-in plan.json": /\(state_file_invalid\).*plan\.json/,
      "takoform list --not-in encrypted.tfstate": /\(state_file_encrypted\)/,
      "takoform list --not-in missing.tfstate": /\(state_file_unreadable\).*ENOENT/,
      "true | takoform adopt --not-in -": /\(state_file_empty\).*standard input/,
      "takoform list --connection plan.json": /\(invalid_connection_file\).*plan\.json/,
      "takoform list --connection missing.json": /\(connection_file_unreadable\).*ENOENT/,
      "takoform adopt --out plan.json": /\(output_file_exists\).*plan\.json/,
      "takoform adopt --out missing/main.tf": /\(output_directory_not_found\)/,
    };
    const expectCommandError = async (line, expected) => {
      const { code, stdout, text } = await tf.runShell(
        `export ${line.replace(/^((?:\w+=\S* )*)/, "LC_ALL=C $1; ")} 2>&1`,
      );
      expect([code, text]).toEqual([1, expect.stringMatching(expected)]);
      expect(stdout).toMatch(/^takoform: [A-Z].* \(\w+\)\n\n.+/);
      expect(stdout).not.toMatch(/^ +at /m);
    };
    await Promise.all(Object.entries(cases).map(([line, expected]) => expectCommandError(line, expected)));
    gateway.on(/./, "reset");
    await expectCommandError("takoform list", /\(unreachable\)/);
  },
);

scenario(
  "the provider, the commands and the client send TAKOFORM_HEADERS",
  singleCliOptions,
  async ({ tf, gateway, connection }) => {
    const TAKOFORM_HEADERS = '\uFEFF{"Takoform-Organization": "acme"}\r\n';
    tf.env.TAKOFORM_HEADERS = TAKOFORM_HEADERS;
    const takeOrganizationHeaders = () => [
      ...new Set(
        gateway.receivedRequests
          .splice(0)
          .flatMap(({ line, headers }) => (line.includes(".well-known") ? [] : [headers["takoform-organization"]])),
      ),
    ];
    await tf.plan(buildResourceBlock());
    expect(takeOrganizationHeaders()).toEqual(["acme"]);
    await tf.runTakoform("list");
    expect(takeOrganizationHeaders()).toEqual(["acme"]);

    process.env.TAKOFORM_HEADERS = TAKOFORM_HEADERS;
    const { host } = createClients(connection);
    delete process.env.TAKOFORM_HEADERS;
    await host.resourcePage({});
    expect(takeOrganizationHeaders()).toEqual(["acme"]);
  },
);
