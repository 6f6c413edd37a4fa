// Terraform silently drops a member that a nested object's type lacks. A field with `reservesKey` therefore declares
// the Form's property name too, and a configuration that sets it is rejected. A state may have a value there.
import {
  isValueObject,
  isWhollyKnown,
  unwrapDynamic,
  type Attribute,
  type Attributes,
  type Value,
  type ValueObject,
} from "../../src/plugin-protocol";
import { getOwnProperty, mapValues } from "../../src/json";
import { throwDiagnostic } from "../diagnostics";
import { formatHclTraversal } from "./generic-type";
import type { Field, Layout, ObjectLayout } from "./layout";

/** Adds a `check` to each of the top-level `attributes` of `layout`. It runs only if the value is wholly known. */
export function addReservedKeyChecks(attributes: Attributes, { fields }: ObjectLayout): Attributes {
  return mapValues(attributes, (attribute, name): Attribute => {
    const field = fields.find((candidate) => candidate.name === name);
    return field && attribute.nested
      ? { ...attribute, check: (value: Value) => void assertNoReservedKeys(field, value) }
      : attribute;
  });
}

/**
 * Checks the attributes that `addReservedKeyChecks` skips. It must not check the others: at plan time,
 * `ignore_changes` replaces a configured value with the one in state.
 */
export function checkPartlyUnknownAttributes({ fields }: ObjectLayout, config: ValueObject): void {
  for (const field of fields) {
    const value = config[field.name] ?? null;
    if (!isWhollyKnown(value)) assertNoReservedKeys(field, value);
  }
}

function assertNoReservedKeys(rootField: Field, rootValue: Value): void {
  const visitValue = (layout: Layout, value: Value, segments: string[]): void => {
    if ("element" in layout && (Array.isArray(value) || isValueObject(value)))
      for (const [key, item] of Object.entries(value)) visitValue(layout.element, item, [...segments, key]);
    if (layout.kind !== "object" || !isValueObject(value)) return;
    for (const { key, name, reservesKey, layout: childLayout } of layout.fields) {
      if (reservesKey && unwrapDynamic(getOwnProperty(value, key) ?? null) !== null) {
        const location = rootField.name + formatHclTraversal([...segments, key]);
        throwDiagnostic("attribute_not_snake_case", { location, property: key, attribute: name }, [rootField.name]);
      }
      visitValue(childLayout, getOwnProperty(value, name) ?? null, [...segments, name]);
    }
  };
  visitValue(rootField.layout, rootValue, []);
}
