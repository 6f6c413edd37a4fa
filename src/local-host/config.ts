import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { BARE_HTTPS_URL, DECIMAL_AMOUNT, IDENTIFIER, isExactUrl } from "../../schemas/grammar";
import { jsonObject } from "../../schemas/json-schemas";
import { TariffComponent } from "../../schemas/takoform-v1";
import { formatZodIssues } from "../forms/violation";
import { formatPointer, parseJson } from "../json";
import { createSetupError } from "./diagnostics";
import { getErrorMessage } from "./errors";
import type { ProtocolRules } from "./protocol";

const IDENTIFIER_EXPECTED = "expected 1 to 128 letters, digits, '.', '_' or '-'";
const identifier = z.string().regex(IDENTIFIER, IDENTIFIER_EXPECTED);
const token = z.string().regex(/^[\w.~+/-]+=*$/, "expected a bearer token: letters, digits and -._~+/");
const durationSeconds = z.int().positive().max(1_000_000_000);

const asset = z
  .string()
  .regex(/^[A-Z]{3}$/, "expected a currency code such as USD")
  .default("USD");

const Principal = z.strictObject({
  name: identifier,
  spaces: z.tuple([identifier], identifier),
  tokens: z.array(token).default([]),
});
export type Principal = z.output<typeof Principal>;

const ConfiguredOffering = z.strictObject({
  id: identifier,
  revision: z.string().min(1),
  /** If `form` is omitted, the Offering applies to every supported Form. */
  form: z.string().regex(BARE_HTTPS_URL, "expected a Form URL").optional(),
  /** If `spaces` is omitted, the Offering applies to every Space. */
  spaces: z.array(identifier).optional(),
  label: z.string().optional(),
  description: z.string().default(""),
  termsUrl: z.url({ protocol: /^https$/ }).optional(),
  /** Default: `metered` if there are `components`, otherwise `free`. */
  pricing: z.enum(["metered", "free", "included"]).optional(),
  asset,
  components: z.array(TariffComponent).default([]),
  exitGraceSeconds: durationSeconds.default(86_400),
});
export type ConfiguredOffering = z.output<typeof ConfiguredOffering>;

const ConfiguredAllowance = z.strictObject({
  id: identifier,
  /** A principal's name. Default: the first principal. */
  principal: identifier.optional(),
  asset,
  maxAmount: z.string().regex(DECIMAL_AMOUNT, 'expected a decimal amount as a string, such as "10.00"'),
  status: z.enum(["active", "exhausted"]).default("active"),
  clientReference: z.string().max(128).optional(),
});
export type ConfiguredAllowance = z.output<typeof ConfiguredAllowance>;

const ConfigShape = z.strictObject({
  principals: z.tuple([Principal], Principal).prefault([{ name: "developer", spaces: ["default"] }]),
  capabilities: z
    .strictObject({
      offerings: z.boolean().default(false),
      previews: z.boolean().default(true),
      privateInputs: z.boolean().default(true),
      login: z.boolean().default(true),
    })
    .prefault({}),
  interfaceRoutes: z.boolean().default(true),
  /** Templates for the `output` and `observed` of custom Forms, keyed by kind or Form URL. */
  forms: z
    .record(z.string(), z.strictObject({ output: jsonObject.default({}), observed: jsonObject.default({}) }))
    .default({}),
  offerings: z.array(ConfiguredOffering).prefault([{ id: "standard", revision: "1" }]),
  allowances: z.array(ConfiguredAllowance).default([]),
  /** The Interface URLs that a Form provides, keyed by kind or Form URL. */
  interfaces: z.record(z.string(), z.array(z.string().refine(isExactUrl, "expected an ExactUrl"))).default({}),
  /** Responds 202 to every accepted change, and omits `detail` from problems. */
  minimalResponses: z.boolean().default(false),
  limits: z
    .strictObject({
      maxRequestBytes: z.int().positive().default(1_048_576),
      maxPageSize: z.int().positive().default(100),
      replayWindowSeconds: durationSeconds.default(86_400),
    })
    .prefault({}),
  privateInputLifetimeSeconds: durationSeconds.default(300),
  contentPort: z.int().min(0).max(65_535).optional(),
});
export type ConfigInput = z.input<typeof ConfigShape>;
export type Config = z.output<typeof ConfigShape>;

function checkConsistency(
  { principals, offerings, allowances }: Config,
  rules: ProtocolRules,
  context: z.RefinementCtx,
): void {
  const addIssue = (path: PropertyKey[], message: string): void => context.addIssue({ code: "custom", path, message });
  const pointerByValue = new Map<string, string>();
  const checkUnique = (valueKind: string, value: string, path: PropertyKey[]): void => {
    const previousPointer = pointerByValue.get(`${valueKind} ${value}`);
    if (previousPointer) addIssue(path, `this ${valueKind} is already used at ${previousPointer}`);
    else pointerByValue.set(`${valueKind} ${value}`, formatPointer(path));
  };

  principals.forEach(({ name, spaces, tokens }, index) => {
    checkUnique("name", name, ["principals", index, "name"]);
    spaces.forEach((space, itemIndex) => checkUnique("Space", space, ["principals", index, "spaces", itemIndex]));
    tokens.forEach((value, itemIndex) => checkUnique("token", value, ["principals", index, "tokens", itemIndex]));
  });
  allowances.forEach(({ id, principal }, index) => {
    checkUnique("Allowance id", id, ["allowances", index, "id"]);
    if (principal !== undefined && !principals.some(({ name }) => name === principal))
      addIssue(["allowances", index, "principal"], "expected the name of a principal");
  });
  offerings.forEach(({ id, form, revision, pricing, components }, index) => {
    if (rules.hasSettlement) {
      checkUnique("Offering id", id, ["offerings", index, "id"]);
      if (!IDENTIFIER.test(revision)) addIssue(["offerings", index, "revision"], IDENTIFIER_EXPECTED);
      if (components.length > 0 && (pricing ?? "metered") !== "metered")
        addIssue(["offerings", index, "components"], 'only an Offering with pricing "metered" has components');
      components.forEach((component, itemIndex) => {
        const path = ["offerings", index, "components", itemIndex];
        checkUnique("component id", `${index} ${component.id}`, [...path, "id"]);
        checkUnique(
          "action or meter",
          `${index} ${component.kind === "action" ? component.action : component.meter}`,
          path,
        );
      });
      return;
    }
    const hasConflict = (other: ConfiguredOffering): boolean =>
      other.id === id && (!form || !other.form || other.form === form);
    if (offerings.slice(0, index).some(hasConflict))
      addIssue(["offerings", index, "id"], "this id is already used for the same Form");
  });
}

/**
 * Loads `configFile`, or `config.json` in `dataDir` if it exists. Each top-level setting in `overrides` replaces the
 * file's setting of that name. Properties of `overrides` that are not settings are ignored.
 */
export function loadConfig(
  dataDir: string,
  configFile: string | undefined,
  overrides: ConfigInput,
  rules: ProtocolRules,
): Config {
  const defaultFile = join(dataDir, "config.json");
  const file = configFile ?? (existsSync(defaultFile) ? defaultFile : undefined);
  const definedOverrides = Object.entries(overrides).filter(
    ([name, value]) => name in ConfigShape.shape && value !== undefined,
  );
  const settings: ConfigInput = {
    ...(file === undefined ? {} : readConfigFile(file, rules)),
    ...Object.fromEntries(definedOverrides),
  };
  const config = parseConfig(settings, rules);
  if (rules.hasSettlement)
    config.capabilities.offerings = settings.capabilities?.offerings ?? !!settings.offerings?.length;
  return config;
}

export function parseConfig(settings: unknown, rules: ProtocolRules, source = "The Host's configuration"): Config {
  const { data, error } = ConfigShape.superRefine((config, context) =>
    checkConsistency(config, rules, context),
  ).safeParse(settings);
  if (error) throw createSetupError("host_config_invalid", { source, violations: formatZodIssues(error) });
  return data;
}

/** Returns the validated settings of `file`, without defaults. */
function readConfigFile(file: string, rules: ProtocolRules): ConfigInput {
  let settings: unknown;
  try {
    settings = parseJson(readFileSync(file));
  } catch (cause) {
    throw createSetupError("host_config_unreadable", { file, reason: getErrorMessage(cause) });
  }
  parseConfig(settings, rules, file);
  return settings as ConfigInput;
}
