// Checks that each pointer in a definition resolves in its schema. A typo would silently disable a rule or replacement.
import type { FormDefinition, JsonSchema, JsonType, Rule } from "../../../schemas/form-definition";
import { parsePointer } from "../../json/pointer";
import { allowsType, resolveEffectiveSchema, getItemSchema, getMemberSchema } from "../schema";
import { validateJson } from "../validate";
import { appendPointer, prefixViolations, createViolationIf, type Violation } from "../violation";

export function findPointerViolations(definition: FormDefinition): Violation[] {
  const { spec, observed, output, immutable = [], stableOutputs = [], privateInputs, ready, rules = [] } = definition;
  const listedAt = privateInputs?.listedAt;
  return [
    ...findArtifactViolations(definition),
    ...(definition.unique ?? []).flatMap((pointer, index) =>
      checkPointerTarget(`/unique/${index}`, "spec", findSchemaAtPointer(spec, pointer)),
    ),
    ...(definition.needs ?? []).flatMap(({ path: [firstStep = ""] }, index) =>
      firstStep.startsWith("/")
        ? checkPointerTarget(`/needs/${index}/path/0`, "spec", findSchemaAtPointer(spec, firstStep, "*"))
        : [],
    ),
    ...immutable.flatMap((pointer, index) =>
      checkPointerTarget(`/immutable/${index}`, "spec", findSchemaAtPointer(spec, pointer)),
    ),
    ...stableOutputs.flatMap((name, index) =>
      checkPointerTarget(`/stableOutputs/${index}`, "output", findSchemaAtPointer(output, appendPointer("", name))),
    ),
    ...(listedAt === undefined
      ? []
      : checkPointerTarget("/privateInputs/listedAt", "spec", findSchemaAtPointer(spec, listedAt), "array")),
    ...Object.entries(ready?.when ?? {}).flatMap(([pointer, value]) => {
      const violationPointer = appendPointer("/ready/when", pointer);
      const schema = findSchemaAtPointer(observed, pointer);
      if (!schema) return checkPointerTarget(violationPointer, "observed", schema);
      return prefixViolations(violationPointer, validateJson({ ...schema, $defs: observed.$defs }, value));
    }),
    ...rules.flatMap((rule, index) => prefixViolations(`/rules/${index}`, findRulePointerViolations(rule, spec))),
  ];
}

function findArtifactViolations({ spec, artifact }: FormDefinition): Violation[] {
  if (!artifact) return [];
  const { type, properties = {} } = findSchemaAtPointer(spec, appendPointer("", artifact.member)) ?? {};
  const hasArtifactShape = type === "object" && Object.keys(properties).sort().join() === "sha256,url";
  return createViolationIf(
    !hasArtifactShape,
    "/artifact/member",
    'must name an object of the spec with only "url" and "sha256"',
  );
}

function findRulePointerViolations(rule: Rule, spec: JsonSchema): Violation[] {
  const checkPattern = (violationPointer: string, pattern: string, ...types: JsonType[]): Violation[] =>
    checkPointerTarget(violationPointer, "spec", findSchemaAtPointer(spec, pattern, "*"), ...types);
  switch (rule.rule) {
    case "sum":
      return checkPattern("/at", rule.at, "integer", "number");
    case "cron":
      return checkPattern("/at", rule.at, "string");
    case "depth":
      return checkPattern("/at", rule.at);
    case "distinct":
      return [
        ...createViolationIf(!rule.keysOf && !rule.values, "", 'must have "values", "keysOf" or both'),
        ...(rule.keysOf ?? []).flatMap((pattern, index) => checkPattern(`/keysOf/${index}`, pattern, "object")),
        ...(rule.values ?? []).flatMap((pattern, index) => checkPattern(`/values/${index}`, pattern)),
      ];
    case "schema":
      return [];
  }
}

export function checkPointerTarget(
  violationPointer: string,
  documentName: string,
  targetSchema: JsonSchema | undefined,
  ...types: JsonType[]
): Violation[] {
  if (!targetSchema)
    return [
      { pointer: violationPointer, message: `does not resolve in the "${documentName}" schema; check its spelling` },
    ];
  const matchesType = types.length === 0 || types.some((type) => allowsType(targetSchema, type));
  return createViolationIf(!matchesType, violationPointer, `must point to a value of type ${types.join(" or ")}`);
}

/** Returns the schema of the value at `pointer`, or `undefined` if no valid document has a value there. */
export function findSchemaAtPointer(root: JsonSchema, pointer: string, wildcard?: "*"): JsonSchema | undefined {
  return parsePointer(pointer).reduce<JsonSchema | undefined>((parent, segment) => {
    const child = parent && getChildSchema(parent, segment, segment === wildcard);
    return child ? resolveEffectiveSchema(root, child) : undefined;
  }, root);
}

function getChildSchema(parent: JsonSchema, segment: string, isWildcard: boolean): JsonSchema | false {
  const isIndex = isWildcard || /^\d+$/.test(segment);
  if (isIndex && allowsType(parent, "array")) return getItemSchema(parent, Number(segment)) ?? {};
  if (!allowsType(parent, "object")) return false;
  // A wildcard may select members with different schemas, so return an unconstrained schema.
  if (isWildcard && parent.properties) return {};
  // Treat a name that `properties` does not declare as a typo, even if the object allows additional properties.
  return getMemberSchema(parent, segment) ?? (parent.properties && !parent.allOf ? false : {});
}
