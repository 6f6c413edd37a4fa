import { unzipSync } from "fflate";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { READ_OPERATION, READ_RESOURCE, buildProblemResponse } from "../support/gateway";
import { buildClosedSchema, writeCustomDefinition, buildCustomResourceBlock } from "../support/custom-forms";
import {
  HOST_API_V2,
  RESOURCE_ADDRESS,
  TAKOFORM_V1,
  buildResourceBlock,
  cliSupports,
  scenario,
} from "../support/scenario";
import { installation } from "../support/workspace";

const needs = cliSupports.writeOnly;
const buildConfig = (version, extraArguments = "") => `
  variable "password" {
    type      = string
    ephemeral = true
    default   = "unset"
  }
  ${buildResourceBlock(`private_inputs_wo = { PASSWORD = var.password }\n private_inputs_wo_version = ${version}\n ${extraArguments}`)}`;

describe("private inputs", () => {
  scenario(
    "are sent on create and when their version changes, and never otherwise",
    { needs },
    async ({ tf, host, takeMutations, receivedSecrets }) => {
      const takeSentInputs = () => takeMutations().map(({ body }) => body.privateInputs);
      await tf.apply(buildConfig(1), "-var=password=first");
      expect(takeSentInputs()).toEqual([{ PASSWORD: "first" }]);
      expect((await tf.plan(undefined, "-var=password=ignored")).actions).toEqual({});
      await tf.apply(buildConfig(1, "spec = { a = 1 }"), "-var=password=ignored");
      expect(takeSentInputs()).toEqual([undefined]);
      expect(receivedSecrets.it).toEqual({ PASSWORD: "first" });

      host.faults.failOperation({ action: "update" });
      await tf.applyExpectingFailure(buildConfig(2, "spec = { a = 1 }"), "-var=password=second");
      expect(tf.readState()[RESOURCE_ADDRESS]).toMatchObject({ private_inputs_wo_version: 1, private_inputs_wo: null });
      await tf.apply(undefined, "-var=password=second");
      expect(takeSentInputs()).toEqual([{ PASSWORD: "second" }, { PASSWORD: "second" }]);
      expect(tf.readState()[RESOURCE_ADDRESS].private_inputs_wo_version).toBe(2);
      await tf.destroy();
    },
  );

  scenario(
    "are omitted when empty, and require the Host's capability",
    { needs, capabilities: { privateInputs: false } },
    async ({ tf, takeMutations }) => {
      expect(await tf.planExpectingFailure(buildConfig(1))).toContain("(private_inputs_not_supported)");
      await tf.apply(buildResourceBlock("private_inputs_wo = {}"));
      expect(takeMutations()[0].body).not.toHaveProperty("privateInputs");
    },
  );

  scenario(
    "cause a version error on an older CLI, only when they are set",
    { clis: [...installation.clis, ...[installation.oldCli ?? []].flat()], needs: (cli) => !needs(cli) },
    async ({ tf }) => {
      expect(await tf.planExpectingFailure(buildResourceBlock(`private_inputs_wo = { PASSWORD = "x" }`))).toContain(
        "(write_only_unsupported)",
      );
      const nullVariableBlock = `variable "inputs" {\n type = map(string)\n default = null\n}\n`;
      await tf.apply(nullVariableBlock + buildResourceBlock("private_inputs_wo = var.inputs"));
    },
  );

  scenario(
    "that are added to the spec's list require a new private_inputs_wo_version",
    { needs },
    async ({ tf, takeMutations }) => {
      const names = { type: "array", items: { type: "string" } };
      writeCustomDefinition(tf, buildClosedSchema({ names }), { privateInputs: { rotate: true, listedAt: "/names" } });
      const buildListedInputsConfig = (version, ...inputNames) =>
        buildCustomResourceBlock(`names = ${JSON.stringify(inputNames)}
        private_inputs_wo = { ${inputNames.map((name) => `${name} = "value-of-${name}"`)} }
        private_inputs_wo_version = ${version}`);
      await tf.apply(buildListedInputsConfig(1, "PASSWORD"));
      expect(await tf.planExpectingFailure(buildListedInputsConfig(1, "PASSWORD", "OTHER"))).toMatch(
        /\(private_inputs_not_sent\).*\["OTHER"\].*private_inputs_wo_version/,
      );
      await tf.apply(buildListedInputsConfig(2, "PASSWORD", "OTHER"));
      expect(Object.keys(takeMutations().at(-1).body.privateInputs).sort()).toEqual(["OTHER", "PASSWORD"]);
    },
  );

  scenario(
    "are all replenished when the Operation waits for them",
    { api: HOST_API_V2, needs },
    async ({ tf, host, requests, receivedSecrets }) => {
      host.faults.expireSecrets({ action: "create" });
      await tf.apply(buildResourceBlock(`private_inputs_wo = { PASSWORD = "a", OTHER = "b" }`));
      const [replenishment, ...otherPuts] = requests.filter(({ method }) => method === "PUT");
      expect(replenishment).toMatchObject({
        path: expect.stringMatching(/private-inputs$/),
        body: { privateInputs: { PASSWORD: "a", OTHER: "b" } },
      });
      expect(replenishment.headers).not.toHaveProperty("idempotency-key");
      expect([otherPuts, receivedSecrets.it]).toEqual([[], { PASSWORD: "a", OTHER: "b" }]);
    },
  );

  scenario(
    "that an earlier run's Operation awaits cause a warning, block a delete, and must equal the originals",
    { api: HOST_API_V2, needs, gateway: true },
    async ({ tf, host, gateway, takeMutations }) => {
      host.faults.expireSecrets({ action: "create" });
      gateway.on(/private-inputs$/, buildProblemResponse(409, "private_inputs_unverifiable"), 1);
      expect(await tf.applyExpectingFailure(buildConfig(1), "-var=password=original")).toMatch(
        /\(private_inputs_unverifiable\)/,
      );
      expect((await tf.plan()).warnings).toContain("(waiting_for_private_inputs)");
      expect(await tf.runExpectingFailure("destroy", "-auto-approve")).toMatch(
        /\(inputs_needed_before_delete\).*terraform untaint/,
      );

      await tf.runSuccessfully("untaint", RESOURCE_ADDRESS);
      expect(await tf.applyExpectingFailure(undefined, "-var=password=other")).toMatch(/\(private_inputs_conflict\)/);
      takeMutations();
      // The Host accepts the replenishment, but the provider receives 409 operation_terminal.
      gateway.on(/private-inputs$/, ({ forward }) =>
        forward().then(() => buildProblemResponse(409, "operation_terminal")),
      );
      await tf.apply(undefined, "-var=password=original");
      expect(takeMutations()).toEqual([]);
      expect(tf.readState()[RESOURCE_ADDRESS]).toMatchObject({ phase: "idle", generation: 1 });
    },
  );

  scenario(
    "that expire before an update is executed are sent again by the next apply",
    { api: TAKOFORM_V1, needs },
    async ({ tf, host, receivedSecrets }) => {
      await tf.apply(buildConfig(1), "-var=password=first");
      host.faults.expireSecrets({ action: "update" });
      expect(await tf.applyExpectingFailure(buildConfig(2), "-var=password=second")).toContain("(operation_failed)");
      expect(receivedSecrets.it).toEqual({ PASSWORD: "first" });
      await tf.apply(undefined, "-var=password=second");
      expect(receivedSecrets.it).toEqual({ PASSWORD: "second" });
    },
  );

  scenario(
    "are not sent after an import until their version changes",
    { needs },
    async ({ tf, externalClient, takeMutations }) => {
      const uid = await externalClient.create("it", {}, { privateInputs: { PASSWORD: "theirs" } });
      await tf.apply(`import {\n to = ${RESOURCE_ADDRESS}\n id = "${uid}"\n}\n${buildConfig(1)}`);
      expect(takeMutations()).toEqual([]);
      await tf.apply(buildConfig(2));
      expect(takeMutations()).toMatchObject([{ body: { privateInputs: { PASSWORD: "unset" } } }]);
    },
  );
});

const TOKEN = "canary-token-7f3a9c";
const PASSWORD = 'canary "pass"/word+91';
const listEncodings = (secret) => [
  secret,
  JSON.stringify(secret).slice(1, -1),
  Buffer.from(secret).toString("base64").replace(/=+$/, ""),
  ...["md5", "sha1", "sha256"].map((hash) => createHash(hash).update(secret).digest("hex")),
];
const CANARIES = [TOKEN, PASSWORD].flatMap(listEncodings);

scenario(
  "a secret never reaches output, state, plan, journal or log, even when the Host returns it",
  {
    needs,
    gateway: true,
    completeBeforeResponse: false,
    principals: [{ name: "me", spaces: ["default"], tokens: [TOKEN] }],
  },
  async ({ tf, gateway, host }) => {
    Object.assign(tf.env, {
      TAKOFORM_TOKEN: TOKEN,
      TF_VAR_password: PASSWORD,
      TF_LOG: "trace",
      TF_LOG_PATH: join(tf.dir, "trace.log"),
    });
    const leakedText = CANARIES.join(" ");
    const capturedTexts: string[] = [];
    const runAndCapture = async (...args) => {
      const { text } = await tf.run(...args);
      capturedTexts.push(
        text,
        tf.readStateText(),
        ...Object.values(tf.readState()).map(({ privateState }) => privateState),
        ...tf.readJournal().map((entry) => entry.text),
      );
      return text;
    };
    tf.write(buildConfig(1, `spec = { leaf = sensitive("marked-leaf") }`));

    gateway.on(/^POST .*resources$/, buildProblemResponse(422, "invalid_spec", leakedText), 1);
    expect(await runAndCapture("apply", "-auto-approve")).toContain("invalid_spec: [redacted]");

    gateway.edit(READ_RESOURCE, (json) => ({
      ...json,
      output: { url: "kept", dsn: `db://${PASSWORD}` },
      observed: { by: TOKEN },
      lastError: json.lastError && { ...json.lastError, code: "echo", message: leakedText },
    }));
    await runAndCapture("plan", "-out=plan");
    capturedTexts.push(
      ...Object.values(unzipSync(readFileSync(join(tf.dir, "plan")))).map((member) => Buffer.from(member).toString()),
    );
    expect(await runAndCapture("apply", "plan")).toContain("(secret_in_response)");
    await runAndCapture("apply", "-refresh-only", "-auto-approve");
    expect(tf.readState()[RESOURCE_ADDRESS].output).toEqual({ url: "kept" });

    expect((await tf.runSuccessfully("show")).text).not.toContain("marked-leaf");

    host.faults.failOperation({ times: 2 });
    gateway.edit(READ_OPERATION, (json) =>
      json.error ? { ...json, error: { code: "echo", message: leakedText } } : json,
    );
    tf.write(buildConfig(2, `spec = { leaf = sensitive("marked-leaf") }`));
    expect(await runAndCapture("apply", "-auto-approve")).toContain("echo: [redacted]");
    expect(await runAndCapture("plan")).toContain("echo: [redacted]");
    // A delete receives no private inputs to redact, so the Host's message is hidden.
    expect(await runAndCapture("destroy", "-auto-approve")).toMatch(/\(operation_failed\).*echo: \(.*hidden/);

    const log = readFileSync(join(tf.dir, "trace.log"), "utf8");
    expect(log).toMatch(/POST \S+\/resources: 202/);
    const lines = [...capturedTexts, log].flatMap((text) => text.split("\n"));
    expect(lines.filter((line) => CANARIES.some((canary) => line.includes(canary)))).toEqual([]);
  },
);
