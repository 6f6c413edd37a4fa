// Checks a schema with every `$ref` expanded. These size and recursion limits bound all later traversals of it.
import type { JsonSchema } from "../../../schemas/form-definition";
import { getOwnProperty } from "../../json/value";
import { getDefinitionName } from "../schema";
import { appendPointer, deduplicateViolations, type Violation } from "../violation";
import { listSubschemas, type Subschema } from "./subschemas";

const MAX_NODES = 10_000;
const MAX_DEPTH = 64;

/** These annotations take effect only in a schema that describes a value, not inside a condition or combinator. */
const VALUE_ANNOTATIONS = ["x-reference", "x-unordered", "x-normalize", "x-attribute"] as const;

/** `isCondition` is true if `root` only adds constraints to a value that another schema describes. */
export function findExpansionViolations(root: JsonSchema, isCondition: boolean): Violation[] {
  const violations: Violation[] = [];
  const visited = new Set<JsonSchema>();
  let nodeCount = 0;

  const visitSchema = (node: Subschema, ancestors: JsonSchema[]): void => {
    const { schema, pointer, isCondition } = node;
    nodeCount += ancestors.length > MAX_DEPTH ? Infinity : 1;
    if (nodeCount > MAX_NODES) return;
    visited.add(schema);
    if (isCondition) violations.push(...findConditionViolations(node));

    const path = [...ancestors, schema];
    for (const child of listSubschemas(schema, pointer)) {
      visitSchema({ ...child, isCondition: isCondition || child.isCondition }, path);
    }
    if (schema.$ref === undefined) return;
    const name = getDefinitionName(schema.$ref);
    const target = getOwnProperty(root.$defs ?? {}, name) ?? {};
    if (!path.includes(target))
      visitSchema({ schema: target, pointer: appendPointer("/$defs", name), isCondition }, path);
    else if (!isFreeFormRecursion(target, schema)) {
      const message =
        "is recursive; expand the levels, or remove type, properties and combinators to accept nested JSON";
      violations.push({ pointer: `${pointer}/$ref`, message });
    }
  };
  visitSchema({ schema: root, pointer: "", isCondition }, []);
  for (const [name, schema] of Object.entries(root.$defs ?? {})) {
    if (!visited.has(schema)) visitSchema({ schema, pointer: appendPointer("/$defs", name), isCondition }, []);
  }

  const tooLargeMessage = `has more than ${MAX_NODES} schemas or ${MAX_DEPTH} levels after each $ref is expanded; simplify it`;
  return nodeCount > MAX_NODES ? [{ pointer: "", message: tooLargeMessage }] : deduplicateViolations(violations);
}

/** Free-form nested JSON is the only allowed recursion: it visits each value once and needs no recursive type. */
function isFreeFormRecursion(target: JsonSchema, ref: JsonSchema): boolean {
  const isChild = target.items === ref || target.additionalProperties === ref;
  const hasConditions = listSubschemas(target, "").some(
    ({ schema, isCondition }) => isCondition && schema !== target.propertyNames,
  );
  return isChild && !hasConditions && target.properties === undefined && typeof target.type !== "string";
}

function findConditionViolations({ schema, pointer }: Subschema): Violation[] {
  return VALUE_ANNOTATIONS.filter((keyword) => schema[keyword] !== undefined).map((keyword) => ({
    pointer: appendPointer(pointer, keyword),
    message: "has no effect inside a combinator, condition or rule; move it to the schema of the property",
  }));
}
