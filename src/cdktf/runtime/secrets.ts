// Checks the secrets in a synthesized stack. On every branch of its expression, a secret must come from a source that
// does not cause its value to be written to the stack's JSON file or to a saved plan.
import { parseTemplate, splitNodes, type Group, type Node } from "./expression";

/** The parts of a synthesized stack that the check reads. */
export interface StackDocument {
  provider?: { takoform?: ProviderCredentials | ProviderCredentials[] };
  resource?: Record<string, Record<string, { private_inputs_wo?: unknown }>>;
  variable?: Record<string, { default?: unknown; ephemeral?: boolean; sensitive?: boolean }>;
  locals?: Record<string, unknown>;
}

interface ProviderCredentials {
  token?: unknown;
  headers?: unknown;
}

/** `plain` and `variable` are allowed in combination with a `safe` part, as in "Bearer ${…}". `sensitive` is not. */
type SecretOrigin = "safe" | "plain" | "variable" | "sensitive" | "missing";

const VIOLATION_MESSAGES: Record<Exclude<SecretOrigin, "safe">, string> = {
  plain: "is a literal, which would be written to the synthesized cdk.tf.json",
  variable:
    "comes from a variable that is not ephemeral or has a default, so its value would be written to a saved plan",
  sensitive: "comes from a variable that is sensitive but not ephemeral, so its value would be written to a saved plan",
  missing: "is undefined, so it would be omitted without an error",
};
const CREDENTIAL_HEADER = /auth|token|key|secret|cookie|passw|credential|signature|session|jwt|assertion/i;
const FILE_READ_FUNCTION = /^(file|filebase64|templatefile)$/;
/** Functions that return one of their arguments, or merge the members of all arguments. */
const CHOICE_FUNCTION = /^(try|coalesce|coalescelist|merge)$/;
const ELEMENT_ACCESS_FUNCTION = /^(lookup|element|one)$/;
/** References to resources, data sources and modules. Using one here does not change where its value is stored. */
const EXTERNAL_REFERENCE = /^(ephemeral|data|module|\w+_\w+)\../;

/** Returns one error message for each unsafe secret. The messages contain no secret values. */
export function findExposedSecrets(stack: StackDocument): string[] {
  const analyzer = new SecretOriginAnalyzer(stack);
  return listSecrets(stack).flatMap(([location, value]) => {
    const origin = analyzer.analyzeValue(value, typeof value !== "string" || location.endsWith("_wo"));
    return origin === "safe" ? [] : `${location} ${VIOLATION_MESSAGES[origin]}`;
  });
}

function listSecrets({ provider, resource = {} }: StackDocument): [location: string, value: unknown][] {
  const listSecretEntries = (
    location: string,
    map: unknown,
    isSecret: (name: string) => boolean,
  ): [string, unknown][] =>
    Object.entries(map ?? {}).flatMap(([name, value]) =>
      isSecret(name) ? [[`${location}[${JSON.stringify(name)}]`, value]] : [],
    );
  const credentials = [provider?.takoform ?? []]
    .flat()
    .flatMap(({ token, headers }): [string, unknown][] => [
      ...(token ? [["provider.takoform.token", token] as [string, unknown]] : []),
      ...listSecretEntries("provider.takoform.headers", typeof headers === "object" && headers, (name) =>
        CREDENTIAL_HEADER.test(name),
      ),
    ]);
  const inputs = Object.entries(resource).flatMap(([type, instances]) =>
    Object.entries(type.startsWith("takoform_") ? instances : {}).flatMap(([name, { private_inputs_wo: map }]) => {
      const location = `${type}.${name}.private_inputs_wo`;
      return typeof map === "string"
        ? [[location, map] as [string, unknown]]
        : listSecretEntries(location, map, () => true);
    }),
  );
  return [...credentials, ...inputs];
}

/** Returns the origin of a single value that is composed of parts with `origins`. */
function combineOrigins(origins: SecretOrigin[]): SecretOrigin {
  return (["missing", "sensitive", "safe", "variable"] as const).find((origin) => origins.includes(origin)) ?? "plain";
}

/** Returns the least safe of `origins`, for alternatives of which any one may be the secret. */
function getLeastSafeOrigin(origins: SecretOrigin[]): SecretOrigin {
  return (
    (["missing", "sensitive", "variable", "plain"] as const).find((origin) => origins.includes(origin)) ??
    origins[0] ??
    "plain"
  );
}

/** Determines the origin of a value. If `isCollection` is true, every element of the value is a separate secret. */
class SecretOriginAnalyzer {
  readonly #visitingLocals = new Set<string>();

  constructor(private readonly stack: StackDocument) {}

  analyzeValue(value: unknown, isCollection: boolean): SecretOrigin {
    if (value === null || value === undefined) return "missing";
    if (typeof value === "string") return this.#analyzeGroup(parseTemplate(value), isCollection);
    if (typeof value !== "object") return "plain";
    return (isCollection ? getLeastSafeOrigin : combineOrigins)(
      Object.values(value).map((item) => this.analyzeValue(item, isCollection)),
    );
  }

  #analyzeGroup({ open, items }: Group, isCollection: boolean): SecretOrigin {
    if (open === "(" || items[0] === "for") return this.#analyzeExpression(items, isCollection && open === "(");
    if (open === '"') return combineOrigins(items.map((item) => this.#analyzeExpression([item], isCollection)));
    const values = splitNodes(items, ",").map((entry) => splitNodes(entry, "=").at(-1) ?? []);
    return (isCollection ? getLeastSafeOrigin : combineOrigins)(
      values.map((value) => this.#analyzeExpression(value, isCollection)),
    );
  }

  #analyzeExpression(items: Node[], isCollection: boolean): SecretOrigin {
    if (items.includes("?")) {
      const branches = splitNodes(items.slice(items.indexOf("?")), "?", ":").filter((branch) => branch[0] !== "null");
      return getLeastSafeOrigin(branches.map((branch) => this.#analyzeExpression(branch, isCollection)));
    }
    const origins = items.flatMap((item, index): SecretOrigin[] => {
      const [previousItem, nextItem] = [items[index - 1], items[index + 1]];
      const isIndexed = isCollection || isGroup(nextItem, "[") || nextItem === ".";
      if (typeof item === "string")
        return [
          isGroup(nextItem, "(") && /^\w/.test(item)
            ? this.#analyzeCall(item, nextItem, isIndexed || isGroup(items[index + 2], "["))
            : this.#analyzeReference(item, isIndexed),
        ];
      // A bracket group that follows an operand is an argument list or an index, and has no origin of its own.
      const followsOperand =
        typeof previousItem === "object" ||
        (/^\w/.test(previousItem ?? "") && !["in", "if"].includes(previousItem ?? ""));
      return followsOperand && item.open !== '"' && item.open !== "{" ? [] : [this.#analyzeGroup(item, isIndexed)];
    });
    return combineOrigins(origins);
  }

  #analyzeCall(name: string, { items }: Group, isCollection: boolean): SecretOrigin {
    const callArguments = splitNodes(items, ",");
    // Skip the second argument of `lookup` and `element`, which is the key or index.
    const values = ELEMENT_ACCESS_FUNCTION.test(name) ? callArguments.filter((_, index) => index !== 1) : callArguments;
    const origins = values.map((value) =>
      this.#analyzeExpression(value, isCollection || ELEMENT_ACCESS_FUNCTION.test(name)),
    );
    if (FILE_READ_FUNCTION.test(name)) return combineOrigins(["safe", ...origins]);
    return (CHOICE_FUNCTION.test(name) || ELEMENT_ACCESS_FUNCTION.test(name) ? getLeastSafeOrigin : combineOrigins)(
      origins,
    );
  }

  #analyzeReference(reference: string, isCollection: boolean): SecretOrigin {
    const [root, name = "", member] = reference.split(".");
    if (root === "var") {
      const { ephemeral, sensitive, default: defaultValue = null } = this.stack.variable?.[name] ?? {};
      return ephemeral && defaultValue === null ? "safe" : sensitive && !ephemeral ? "sensitive" : "variable";
    }
    if (root !== "local" || this.#visitingLocals.has(name))
      return EXTERNAL_REFERENCE.test(reference) ? "safe" : "plain";
    this.#visitingLocals.add(name);
    const origin = this.analyzeValue(this.stack.locals?.[name], isCollection || member !== undefined);
    this.#visitingLocals.delete(name);
    return origin;
  }
}

function isGroup(node: Node | undefined, open: Group["open"]): node is Group {
  return typeof node === "object" && node.open === open;
}

/** Converts undefined to null. The library drops undefined members, and `findExposedSecrets` must report them. */
export function keepMissing(value: unknown): unknown {
  return value ?? null;
}
