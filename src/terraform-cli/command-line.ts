// Parses the CLI's command line for hints that the plugin protocol does not provide. A hint may skip a check or prevent
// a resume, but never affects a value. If the arguments are ambiguous, each result has its most conservative value.
import { split } from "shlex";

const COMMANDS = ["plan", "apply", "destroy", "refresh", "import", "test", "query", "console"];
const BOOLEAN_OPTIONS = new Set(
  `auto-approve compact-warnings concise consolidate-errors consolidate-warnings destroy detailed-exitcode input json
  lock no-color refresh refresh-only show-sensitive`.split(/\s+/),
);
const VALUE_OPTIONS = new Set(
  "backup deprecation generate-config-out lock-timeout out parallelism replace state state-out var var-file".split(" "),
);
const TARGETING_OPTIONS = new Set(["target", "target-file", "exclude", "exclude-file", "invoke"]);

export interface CommandLine {
  /** The subcommand, such as `apply`. Undefined if the arguments do not start with a known subcommand. */
  name: string | undefined;
  /** All arguments were parsed unambiguously, so no option can have been missed. */
  isFullyParsed: boolean;
  isDestroy: boolean;
  /** The run creates a plan, instead of applying a saved one, and that plan covers every resource in state. */
  isFullPlan: boolean;
  /** The run is a full plan that also refreshes every resource in state. */
  isFullRefresh: boolean;
  /** The legacy `-state` and `-state-out` options. */
  statePath: string | undefined;
  stateOutPath: string | undefined;
}

export function parseCommandLine(args: string[], environment: NodeJS.ProcessEnv): CommandLine {
  const [command = "", ...explicitArgs] = args.slice(args.findIndex((arg) => !arg.startsWith("-")));
  const name = COMMANDS.includes(command) ? command : undefined;
  // The CLI inserts these before the explicit arguments, and the last occurrence of an option takes precedence.
  const environmentArgs = splitShellWords(environment[`TF_CLI_ARGS_${name ?? "apply"}`], environment.TF_CLI_ARGS);
  const { options, operands, isUnambiguous } = parseOptions([
    ...(environmentArgs ?? []),
    ...(name ? explicitArgs : []),
  ]);

  const isFullyParsed = name !== undefined && environmentArgs !== undefined && isUnambiguous;
  const isKnownNonTargetingOption = (option: string): boolean =>
    BOOLEAN_OPTIONS.has(option) || VALUE_OPTIONS.has(option);
  const createsPlan = isFullyParsed && ["plan", "apply", "destroy"].includes(name) && operands.length === 0;
  const isFullPlan = createsPlan && options.keys().every(isKnownNonTargetingOption);
  const isTrue = (value = ""): boolean => /^(1|t|true)$/i.test(value);
  return {
    name,
    isFullyParsed,
    isDestroy: name === "destroy" || (createsPlan && isTrue(options.get("destroy"))),
    isFullPlan,
    isFullRefresh: isFullPlan && isTrue(options.get("refresh") ?? "true"),
    statePath: options.get("state") || undefined,
    stateOutPath: options.get("state-out") || undefined,
  };
}

function splitShellWords(...lines: (string | undefined)[]): string[] | undefined {
  try {
    return lines.flatMap((line) => split(line ?? ""));
  } catch {
    return undefined;
  }
}

/** Parses like Go's flag package: `-name`, `--name`, `-name=value` or `-name value`, up to the first operand. */
function parseOptions(args: string[]): { options: Map<string, string>; operands: string[]; isUnambiguous: boolean } {
  const options = new Map<string, string>();
  const remainingArgs = [...args];
  let isUnambiguous = true;
  while (remainingArgs[0]?.startsWith("-")) {
    const [, option = "", value] = /^--?([^=]*)(?:=(.*))?$/s.exec(remainingArgs.shift() ?? "") ?? [];
    const takesValue = VALUE_OPTIONS.has(option) || TARGETING_OPTIONS.has(option);
    isUnambiguous &&= value !== undefined || takesValue || BOOLEAN_OPTIONS.has(option);
    options.set(option, value ?? (takesValue ? (remainingArgs.shift() ?? "") : "true"));
  }
  return {
    options,
    operands: remainingArgs,
    isUnambiguous: isUnambiguous && !remainingArgs.some((arg) => arg.startsWith("-")),
  };
}
