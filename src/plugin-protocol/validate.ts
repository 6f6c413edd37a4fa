import { renderDiagnostic, type AttributePath } from "../diagnostics";
import { getOwnProperty } from "../json/value";
import { PLUGIN_PROTOCOL_DIAGNOSTICS } from "./catalog";
import type { Call, Configurable } from "./provider";
import type { Attributes, Planned } from "./schema";
import { UNKNOWN, isValueObject, isWhollyKnown, unwrapDynamic, type Value } from "./values";

/** Reports all errors in `config` in one call, each with the path of its attribute. */
export function validateConfig(configurable: Configurable, config: Planned<Attributes>, call: Call): void {
  validateAttributes(configurable.schema.attributes, config, (name) => [name], call);
  configurable.validate?.(config, call);
}

function validateAttributes(
  attributes: Attributes,
  object: Value,
  getPath: (name: string) => AttributePath,
  call: Call,
): void {
  if (!isValueObject(object)) return;
  for (const [name, { check, nested }] of Object.entries(attributes)) {
    const value = getOwnProperty(object, name) ?? null;
    if (unwrapDynamic(value) === null) continue;
    const path = getPath(name);
    const reason = check && isWhollyKnown(value) ? check(value) : undefined;
    if (reason)
      call.error(
        renderDiagnostic(PLUGIN_PROTOCOL_DIAGNOSTICS, "invalid_attribute_value", { attribute: name, reason }, path),
      );
    if (nested?.as === "block")
      validateAttributes(nested.attributes, value, (nestedName) => [...path, nestedName], call);
    if (nested?.as === "single") validateAttributes(nested.attributes, value, (key) => [...path, { key }], call);
  }
}

/** Reports each write-only attribute that is set. A CLI that does not support them would save their values in state. */
export function rejectWriteOnlyAttributes(attributes: Attributes, config: Planned<Attributes>, call: Call): void {
  for (const [name, { writeOnly }] of Object.entries(attributes)) {
    // An unknown value may resolve to null, and is validated again when it is known.
    if (!writeOnly || config[name] === null || config[name] === UNKNOWN) continue;
    call.error(renderDiagnostic(PLUGIN_PROTOCOL_DIAGNOSTICS, "write_only_unsupported", { attribute: name }, [name]));
  }
}
