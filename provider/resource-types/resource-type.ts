import type { Attributes, PartialJson, AttributePath, Unknown, ValueObject } from "../../src/plugin-protocol";
import type { FormDefinition } from "../../src/forms";
import type { JsonObject } from "../../src/json";

/** Maps a Terraform resource type to a Form and a spec. This is the only difference between generic and typed types. */
export interface ResourceType {
  name: string;
  description: string;
  formAttribute: "form" | "form_version";
  // The names of the provider's own attributes. Each differs from its default if a Form field has that name.
  protectionAttribute: string;
  allowanceAttribute: string;
  priceAttribute: string;
  /** The name of the attribute that is computed from `source`. */
  artifactAttribute?: string | undefined;
  /** The Form attribute, the spec attributes and, if the Form has an artifact, the `source` attributes. */
  attributes: Attributes;
  /** The Forms that the type supports, with the default first. Undefined if it supports any Form. */
  forms: readonly FormDefinition[] | undefined;

  /** Returns the Form's URL, or null if the default applies. For a version with no definition, returns a non-URL. */
  getFormUrl(values: ValueObject): string | Unknown | null;
  /** Returns the value of `formAttribute` for the URL `form`, or undefined if the type does not support that Form. */
  toFormAttributeValue(form: string): string | undefined;
  /** Returns the mapping for `definition`, or for the default version if `definition` is undefined. */
  getSpecMapping(definition: FormDefinition | undefined): SpecMapping;
}

/** Converts between a resource type's attributes and the spec of one Form. */
export interface SpecMapping {
  /** A digest of the layout. It changes if the definition is edited so that the same state maps to a different spec. */
  digest: string | undefined;
  toSpec(values: ValueObject): PartialJson<JsonObject>;
  /**
   * Converts a Host's spec to attributes, using the types in `prior` where they match. `typeMismatches` lists JSON
   * Pointers to the values that have the wrong type for their attribute.
   */
  toAttributes(spec: JsonObject, prior?: ValueObject): { values: ValueObject; typeMismatches: string[] };
  /** Returns the planned values of the spec attributes that the provider must compute for `config`. */
  planSpec(config: ValueObject, prior?: ValueObject): ValueObject;
  /** Whether the spec value at `pointer` can be omitted from state. An attribute can only be set to null. */
  canOmit(pointer: string): boolean;
  /** Converts a JSON Pointer into the spec to HCL syntax (`text`) and to a Terraform attribute path (`path`). */
  locatePointer(pointer: string): { text: string; path: AttributePath | undefined };
}
