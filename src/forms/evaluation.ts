import type { JsonSchema, JsonType } from "../../schemas/form-definition";
import { stringifyJson } from "../json/stringify";
import { isJsonObject, isJsonEqual, getOwnProperty, type Json, type JsonObject } from "../json/value";
import { formatExpectation, findConstraintViolation, findTypeViolation } from "./assertions";
import { resolveEffectiveSchema, getItemSchema, getMemberSchema, listPatternSchemas } from "./schema";
import { UnknownPointers } from "./unknown-pointers";
import { appendPointer, findDuplicates, type Violation } from "./violation";

/**
 * Evaluates a schema with three outcomes, where a JSON Schema library has two: `passes`, `fails`, or `indeterminate` if the
 * result depends on a value that is unknown at plan time. Only definite failures are recorded as violations.
 */
export class Evaluation {
  readonly violations: Violation[] = [];
  private isIndeterminate = false;

  constructor(
    private readonly root: JsonSchema,
    private readonly unknownPointers: UnknownPointers = new UnknownPointers(),
  ) {}

  check(node: JsonSchema, value: Json, pointer: string): this {
    const schema = resolveEffectiveSchema(this.root, node);
    if (this.unknownPointers.has(pointer)) return this.markIndeterminate();
    if (value === null && schema.nullable) return this;

    const typeMessage = findTypeViolation(schema, value);
    if (typeMessage) return this.addViolation(pointer, typeMessage, [schema.type ?? []].flat());
    const enumMessage = this.findEnumViolation(schema, value, pointer);
    if (enumMessage) return this.addViolation(pointer, enumMessage);
    const constraintMessage = findConstraintViolation(schema, value);
    if (constraintMessage) this.addViolation(pointer, constraintMessage);

    if (Array.isArray(value)) this.checkItems(schema, value, pointer);
    if (isJsonObject(value)) this.checkMembers(schema, value, pointer);
    this.checkCombinators(schema, value, pointer);
    return this;
  }

  private get outcome(): "passes" | "fails" | "indeterminate" {
    if (this.violations.length > 0) return "fails";
    return this.isIndeterminate ? "indeterminate" : "passes";
  }

  private addViolation(pointer: string, message: string, expectedTypes?: JsonType[]): this {
    this.violations.push({ pointer, message, expectedTypes });
    return this;
  }

  private markIndeterminate(): this {
    this.isIndeterminate = true;
    return this;
  }

  /** Evaluates `schema` separately, without adding its violations to this evaluation. */
  private evaluateBranch(schema: JsonSchema, value: Json, pointer: string): Evaluation {
    return new Evaluation(this.root, this.unknownPointers).check(schema, value, pointer);
  }

  private findEnumViolation(schema: JsonSchema, value: Json, pointer: string): string | undefined {
    const choices = schema.const === undefined ? schema.enum : [schema.const];
    if (choices === undefined) return undefined;
    const containsUnknown = this.unknownPointers.hasAtOrBelow(pointer);
    if (containsUnknown) this.markIndeterminate();
    if (containsUnknown || choices.some((choice) => isJsonEqual(choice, value))) return undefined;
    return `must be ${choices.length > 1 ? "one of " : ""}${choices.map(stringifyJson).join(", ")}`;
  }

  private checkItems(schema: JsonSchema, array: Json[], pointer: string): void {
    const { contains, uniqueItems } = schema;
    const entries = array.map((value, index) => ({ value, itemPointer: appendPointer(pointer, index) }));
    for (const [index, { value, itemPointer }] of entries.entries()) {
      const item = getItemSchema(schema, index);
      if (item) this.check(item, value, itemPointer);
    }
    if (uniqueItems) {
      const knownEntries = entries.filter(({ itemPointer }) => !this.unknownPointers.hasAtOrBelow(itemPointer));
      if (knownEntries.length < entries.length) this.markIndeterminate();
      for (const { itemPointer } of findDuplicates(knownEntries, ({ value }) => stringifyJson(value)))
        this.addViolation(itemPointer, "is listed twice");
    }
    if (contains) {
      const branchResults = entries.map(({ value, itemPointer }) => this.evaluateBranch(contains, value, itemPointer));
      if (this.hasOnlyFailures(branchResults))
        this.addViolation(pointer, formatExpectation(schema, "must contain an item that the Form requires"));
    }
  }

  private checkMembers(schema: JsonSchema, object: JsonObject, pointer: string): void {
    const dependents = Object.entries(schema.dependentRequired ?? {});
    const conditions = dependents.map(([name, required]) => ({ if: { required: [name] }, then: { required } }));
    for (const condition of conditions) this.check(condition, object, pointer);

    for (const name of schema.required ?? []) {
      const memberPointer = appendPointer(pointer, name);
      if (getOwnProperty(object, name) === undefined) this.addViolation(memberPointer, "is required");
      // An unknown attribute may resolve to null, in which case its member is omitted from the spec.
      else if (this.unknownPointers.has(memberPointer)) this.markIndeterminate();
    }

    for (const [name, value] of Object.entries(object)) {
      const memberPointer = appendPointer(pointer, name);
      // A member's name is known even if its value is unknown, so this evaluation has no unknown pointers.
      const [nameViolation] = new Evaluation(this.root).check(schema.propertyNames ?? {}, name, "").violations;
      if (nameViolation) this.addViolation(memberPointer, `has a name that ${nameViolation.message}`);
      const valueSchema = getMemberSchema(schema, name);
      if (valueSchema === false)
        this.addViolation(memberPointer, formatUnknownMemberMessage(Object.keys(schema.properties ?? {})));
      else if (valueSchema)
        for (const applicableSchema of new Set([valueSchema, ...listPatternSchemas(schema, name)]))
          this.check(applicableSchema, value, memberPointer);
    }
  }

  private checkCombinators(schema: JsonSchema, value: Json, pointer: string): void {
    const evaluateBranch = (branch: JsonSchema): Evaluation => this.evaluateBranch(branch, value, pointer);
    for (const branch of schema.allOf ?? []) this.check(branch, value, pointer);

    if (schema.anyOf) this.checkAlternatives(schema, schema.anyOf.map(evaluateBranch), pointer);
    if (schema.oneOf) {
      const branchResults = schema.oneOf.map(evaluateBranch);
      this.checkAlternatives(schema, branchResults, pointer);
      if (branchResults.some(({ outcome }) => outcome === "indeterminate")) this.markIndeterminate();
      if (branchResults.filter(({ outcome }) => outcome === "passes").length > 1) {
        this.addViolation(pointer, formatExpectation(schema, "must match only one of the Form's alternatives"));
      }
    }
    if (schema.not) {
      const { outcome } = evaluateBranch(schema.not);
      if (outcome === "indeterminate") this.markIndeterminate();
      if (outcome === "passes")
        this.addViolation(pointer, formatExpectation(schema, "matches a schema that the Form forbids"));
    }
    if (schema.if) {
      const { outcome } = evaluateBranch(schema.if);
      const consequence = outcome === "passes" ? schema.then : schema.else;
      if (outcome === "indeterminate") this.markIndeterminate();
      else if (consequence) this.check(consequence, value, pointer);
    }
  }

  private checkAlternatives(schema: JsonSchema, branchResults: Evaluation[], pointer: string): void {
    if (!this.hasOnlyFailures(branchResults)) return;
    const reasons = branchResults.flatMap(({ violations }) =>
      violations.slice(0, 1).map((first) => `${first.pointer.slice(pointer.length + 1) || "it"} ${first.message}`),
    );
    const expectedTypes = branchResults.flatMap(
      ({ violations: [first] }) => (first?.pointer === pointer && first.expectedTypes) || [],
    );
    this.addViolation(
      pointer,
      formatExpectation(schema, `matches no alternative: ${[...new Set(reasons)].join(", or ")}`),
      expectedTypes.length > 0 ? expectedTypes : undefined,
    );
  }

  private hasOnlyFailures(branchResults: Evaluation[]): boolean {
    const outcomes = new Set(branchResults.map(({ outcome }) => outcome));
    if (outcomes.has("passes")) return false;
    if (outcomes.has("indeterminate")) this.markIndeterminate();
    return !outcomes.has("indeterminate");
  }
}

function formatUnknownMemberMessage(knownNames: string[]): string {
  return `is not a known member; ${knownNames.length > 0 ? `the members are ${knownNames.join(", ")}` : "the object allows no members"}`;
}
