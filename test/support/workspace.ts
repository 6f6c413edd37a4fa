// A root module in a temporary directory, with methods that run a real Terraform or OpenTofu CLI on it.
import { spawn } from "node:child_process";
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  readdirSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { parseJson } from "../../src/json";
import { TAKOFORM_CLI_PATH, createCleanEnvironment } from "../../src/tools/mirror";

export const installation = JSON.parse(process.env.TEST_INSTALLATION ?? "{}");

export const REQUIRED_PROVIDERS = `
terraform {
  required_providers {
    takoform = { source = "terraform.local/takoform/takoform" }
  }
}
`;

export function createTempDirectory(name = "case") {
  return mkdtempSync(join(installation.tempDirectory, `${name}-`));
}

export function buildConnectionEnv({ endpoint, space, token, caFile, artifactStore }: any) {
  return {
    TAKOFORM_ENDPOINT: endpoint,
    TAKOFORM_SPACE: space,
    TAKOFORM_TOKEN: token,
    TAKOFORM_CA_FILE: caFile,
    TAKOFORM_ARTIFACT_STORE: artifactStore?.url,
    TAKOFORM_ARTIFACT_BASE_URL: artifactStore?.base_url,
  };
}

/** Starts `program` in a new process group. The result's `text` is stdout and stderr with whitespace collapsed. */
export function startProcess(program, args, options) {
  const child = spawn(program, args, { ...options, detached: true, stdio: ["ignore", "pipe", "pipe"] });
  let stdout = "";
  let combinedOutput = "";
  child.stdout.setEncoding("utf8").on("data", (chunk) => ((stdout += chunk), (combinedOutput += chunk)));
  child.stderr.setEncoding("utf8").on("data", (chunk) => (combinedOutput += chunk));
  const done = new Promise<{ code; stdout: string; text: string }>((resolve, reject) => {
    child
      .on("error", reject)
      .on("close", (code) => resolve({ code, stdout, text: combinedOutput.replace(/\s+/g, " ") }));
  });
  const signalGroup = (signal) =>
    void (child.exitCode === null && child.signalCode === null && process.kill(-child.pid!, signal));
  return { child, done, signalGroup, getStdout: () => stdout };
}

export class Workspace {
  readonly dir = createTempDirectory("module");
  /** The directory in which commands run. Set it when the root module is a subdirectory of `dir`. */
  cwd = this.dir;
  readonly started: ReturnType<typeof startProcess>[] = [];
  private isInitialized = false;
  private readRemoteState?: () => string;

  constructor(
    readonly cli,
    /** Environment variables for every command. A test may change them between commands. */
    readonly env: Record<string, string | undefined>,
  ) {}

  writeFile(path, content) {
    mkdirSync(dirname(join(this.dir, path)), { recursive: true });
    writeFileSync(join(this.dir, path), content);
    return join(this.dir, path);
  }

  copyExample(name) {
    cpSync(join(__dirname, "../../examples", name), this.dir, { recursive: true });
    return this;
  }

  write(hcl) {
    if (hcl !== undefined) this.writeFile("main.tf", REQUIRED_PROVIDERS + hcl);
    return this;
  }

  private get environment() {
    return {
      ...createCleanEnvironment(),
      ...installation.env,
      ...this.cli?.nativeEnv,
      TF_CLI_ARGS: "-no-color",
      ...this.env,
    };
  }

  startTakoform(...args) {
    const childProcess = startProcess(process.execPath, [TAKOFORM_CLI_PATH, ...args], {
      cwd: this.cwd,
      env: this.environment,
    });
    this.started.push(childProcess);
    return childProcess;
  }

  runTakoform(...args) {
    return this.startTakoform(...args).done;
  }

  /** Runs `commandLine` in `sh`, with `takoform` and `cli` defined as functions that run the programs under test. */
  runShell(commandLine) {
    const aliases = `takoform() { "${process.execPath}" "${TAKOFORM_CLI_PATH}" "$@"; }; cli() { "${this.cli.path}" "$@"; }`;
    return startProcess("sh", ["-c", `${aliases}; ${commandLine}`], { cwd: this.cwd, env: this.environment }).done;
  }

  /** Finds the `takoform journal <subcommand>` command in the diagnostic `text`, runs it and returns its output. */
  async runSuggestedCommand(text, subcommand) {
    const [command] = new RegExp(`takoform journal ${subcommand}( --\\w+ \\S+| [0-9a-f-]{36})*`).exec(text) ?? [text];
    const result = await this.runTakoform(...command.split(" ").slice(1));
    if (result.code !== 0) throw new Error(`${command} exited with ${result.code}: ${result.text}`);
    return result.text;
  }

  async start(...args) {
    if (!this.isInitialized && args[0] !== "init") await this.runSuccessfully("init");
    this.isInitialized = true;
    const childProcess = startProcess(this.cli.path, args, { cwd: this.cwd, env: this.environment });
    this.started.push(childProcess);
    return childProcess;
  }

  async run(...args) {
    return (await this.start(...args)).done;
  }

  async runSuccessfully(...args) {
    const result = await this.run(...args);
    if (result.code !== 0) throw new Error(`${args.join(" ")} exited with ${result.code}: ${result.text}`);
    return result;
  }

  /** Runs the CLI and returns its output. Throws unless it exits with 1, or if the output shows a provider crash. */
  async runExpectingFailure(...args) {
    const { code, text } = await this.run(...args);
    if (code !== 1) throw new Error(`${args.join(" ")} should have failed, but exited with ${code}: ${text}`);
    if (/\(provider_internal_error\)|\bat .*\.cjs:\d+|Plugin did not respond|panic:/i.test(text))
      throw new Error(`Unexplained failure: ${text}`);
    return text;
  }

  /** Applies `hcl` and returns the output. Throws if the next plan is not empty. */
  async apply(hcl?, ...args) {
    const { text } = await this.write(hcl).runSuccessfully("apply", "-auto-approve", ...args);
    await this.runSuccessfully("plan", "-detailed-exitcode", ...args);
    return text;
  }

  applyExpectingFailure(hcl?, ...args) {
    return this.write(hcl).runExpectingFailure("apply", "-auto-approve", ...args);
  }

  planExpectingFailure(hcl?, ...args) {
    return this.write(hcl).runExpectingFailure("plan", ...args);
  }

  async destroy(...args) {
    return (await this.runSuccessfully("destroy", "-auto-approve", ...args)).text;
  }

  /** Runs a plan. Returns the action for each address that has a change, and the text of the warnings. */
  async plan(hcl?, ...args) {
    const { stdout } = await this.write(hcl).runSuccessfully("plan", "-json", ...args);
    const events = stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    const changes = events
      .filter(({ type }) => type === "planned_change")
      .map(({ change }) => [change.resource.addr, change.action]);
    const warnings = events.flatMap(({ diagnostic }) =>
      diagnostic ? `${diagnostic.summary}: ${diagnostic.detail}` : [],
    );
    return { actions: Object.fromEntries(changes), warnings: warnings.join("\n") };
  }

  /** Configures the `http` backend to store the state at `path` on `server`, or at TF_HTTP_ADDRESS without `path`. */
  useHttpBackend(server, path?, settings = "") {
    this.writeFile(
      "backend.tf",
      `terraform {\n backend "http" {\n ${path ? `address = "${server.address(path)}"` : ""}\n ${settings}\n }\n}\n`,
    );
    this.readRemoteState = () => server.states.get(path ?? new URL(this.env.TF_HTTP_ADDRESS!).pathname.slice(1)) ?? "";
    return this;
  }

  readStateText(path = "terraform.tfstate") {
    if (this.readRemoteState) return this.readRemoteState();
    return existsSync(join(this.cwd, path)) ? readFileSync(join(this.cwd, path), "utf8") : "";
  }

  /** Returns each instance's attributes, keyed by address. Numbers are exact and dynamic values are unwrapped. */
  readState(path?): Record<string, any> {
    const { resources } = parseJson(this.readStateText(path) || '{"resources":[]}', 1024) as any;
    const unwrapDynamicValue = (value) => (value?.type && "value" in value ? value.value : value);
    return Object.fromEntries(
      resources.flatMap(({ module, mode, type, name, instances }) =>
        instances.map(({ index_key, attributes, status, identity, private: encodedPrivateState = "" }) => [
          [module, mode === "data" && mode, type, name].filter(Boolean).join(".") +
            (index_key === undefined ? "" : `[${index_key}]`),
          Object.defineProperties(
            Object.fromEntries(Object.entries(attributes).map(([key, value]) => [key, unwrapDynamicValue(value)])),
            {
              tainted: { value: status === "tainted" },
              identity: { value: identity },
              privateState: { value: Buffer.from(encodedPrivateState, "base64").toString() },
              raw: { value: attributes },
            },
          ),
        ]),
      ),
    );
  }

  readOutputs(): Record<string, any> {
    const { outputs } = parseJson(this.readStateText(), 1024) as any;
    return Object.fromEntries(Object.entries<any>(outputs).map(([name, { value }]) => [name, value]));
  }

  get journalDir() {
    return this.env.TAKOFORM_JOURNAL_DIR ?? join(this.cwd, ".terraform/takoform/journal");
  }

  listJournalFiles() {
    const names = existsSync(this.journalDir) ? readdirSync(this.journalDir) : [];
    return names.map((name) => join(this.journalDir, name));
  }

  readJournal() {
    return this.listJournalFiles()
      .filter((path) => path.endsWith(".jsonl"))
      .map((path) => ({ path, text: readFileSync(path, "utf8"), mode: statSync(path).mode & 0o777 }));
  }

  /** Returns the UIDs in the state, sorted. */
  listUids(path?) {
    return Object.values(this.readState(path))
      .flatMap(({ uid }) => uid ?? [])
      .sort();
  }
}
