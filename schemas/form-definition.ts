// The file format of a Form definition. This schema has no defaults or transforms, but the JSON Schemas in a file are
// normalized to one dialect before it is applied. Editors show the descriptions as hover text.
import * as z from "zod";
import { isPointer } from "../src/json/pointer";
import { isJsonNumber, isJsonObject, type Json, type JsonNumber, type JsonObject } from "../src/json/value";
import { API_VERSIONS, BARE_HTTPS_URL, INTERFACE_NAME, INTERFACE_VERSION, RESOURCE_KIND } from "./grammar";

const json = z.custom<Json>((value) => value !== undefined, "is required");
const jsonObject = z.custom<JsonObject>(isJsonObject, "must be an object").meta({ type: "object" });
const jsonNumber = z.custom<JsonNumber>(isJsonNumber, "must be a number").meta({ type: "number" });
const nonNegativeInteger = z.int().nonnegative();
const nonEmptyText = z.string().min(1);
const nameList = z.array(z.string().min(1));
const formUrl = z.string().regex(BARE_HTTPS_URL, "must be an ASCII HTTPS URL without userinfo, query or fragment");
const pointer = z
  .string()
  .max(512)
  .refine(isPointer, 'must be a JSON Pointer such as "/name", with "~" only in "~0" and "~1"');

const jsonType = z.enum(["null", "boolean", "string", "integer", "number", "array", "object"]);
export type JsonType = z.infer<typeof jsonType>;

/** The subset of JSON Schema 2020-12 that a loaded definition uses. A definition file may use other dialects. */
export interface JsonSchema {
  $schema?: string;
  $comment?: string;
  $defs?: Record<string, JsonSchema>;
  $ref?: string;
  title?: string;
  description?: string;
  examples?: Json[];
  default?: Json;

  type?: JsonType | JsonType[];
  /** Null is also allowed, regardless of the other keywords. */
  nullable?: boolean;
  /** The schema was collapsed from a union or an intersection that had only one effective branch. */
  respelled?: boolean;
  enum?: Json[];
  const?: Json;

  minimum?: JsonNumber;
  maximum?: JsonNumber;
  exclusiveMinimum?: JsonNumber;
  exclusiveMaximum?: JsonNumber;
  multipleOf?: JsonNumber;

  minLength?: number;
  maxLength?: number;
  pattern?: string;
  format?: string;

  prefixItems?: JsonSchema[];
  items?: JsonSchema;
  contains?: JsonSchema;
  minItems?: number;
  maxItems?: number;
  uniqueItems?: boolean;

  properties?: Record<string, JsonSchema>;
  patternProperties?: Record<string, JsonSchema>;
  required?: string[];
  dependentRequired?: Record<string, string[]>;
  additionalProperties?: false | JsonSchema;
  propertyNames?: JsonSchema;
  minProperties?: number;
  maxProperties?: number;

  allOf?: JsonSchema[];
  anyOf?: JsonSchema[];
  oneOf?: JsonSchema[];
  not?: JsonSchema;
  if?: JsonSchema;
  then?: JsonSchema;
  else?: JsonSchema;

  "x-reference"?: string[];
  "x-unordered"?: boolean;
  "x-normalize"?: "hostname";
  "x-expected"?: string;
  "x-attribute"?: string;
}

export const JsonSchema: z.ZodType<JsonSchema> = z
  .lazy(() =>
    z
      .strictObject({
        $schema: z.string(),
        $comment: z.string(),
        $defs: z.record(z.string(), JsonSchema),
        $ref: z
          .string()
          .regex(/^#\/\$defs\/[\w.-]+$/, 'must be a pointer within the same schema, such as "#/$defs/name"'),
        title: z.string(),
        description: z.string(),
        examples: z.array(json),
        default: json.describe("The value of the member if it is omitted."),

        type: z.union([jsonType, z.array(jsonType).min(1)], `must be one or more of ${jsonType.options.join(", ")}`),
        nullable: z.boolean(),
        respelled: z.boolean(),
        enum: z.array(json).min(1),
        const: json,

        minimum: jsonNumber,
        maximum: jsonNumber,
        exclusiveMinimum: jsonNumber,
        exclusiveMaximum: jsonNumber,
        multipleOf: jsonNumber.refine((step) => Number(step) > 0, "must be greater than 0"),

        minLength: nonNegativeInteger,
        maxLength: nonNegativeInteger,
        pattern: z.string().max(8192),
        format: z.string(),

        prefixItems: z.array(JsonSchema),
        items: JsonSchema,
        contains: JsonSchema,
        minItems: nonNegativeInteger,
        maxItems: nonNegativeInteger,
        uniqueItems: z.boolean(),

        properties: z.record(z.string(), JsonSchema),
        patternProperties: z.record(z.string(), JsonSchema),
        required: nameList,
        dependentRequired: z.record(z.string(), nameList),
        additionalProperties: z.union(
          [z.literal(false), JsonSchema],
          "must be true, false, or the schema of a map's values",
        ),
        propertyNames: JsonSchema,
        minProperties: nonNegativeInteger,
        maxProperties: nonNegativeInteger,

        allOf: z.array(JsonSchema).min(1),
        anyOf: z.array(JsonSchema).min(1),
        oneOf: z.array(JsonSchema).min(1),
        not: JsonSchema,
        if: JsonSchema,
        then: JsonSchema,
        else: JsonSchema,

        "x-reference": z
          .array(formUrl)
          .min(1)
          .describe('The value is {"resourceUid": …}, a reference to a Resource of these Forms.'),
        "x-unordered": z.boolean().describe("The order of this array has no meaning."),
        "x-normalize": z.literal("hostname").describe("Letter case and a trailing dot have no meaning."),
        "x-expected": nonEmptyText.describe('Completes "must be …" when a pattern, format or combinator fails.'),
        "x-attribute": z
          .string()
          .regex(/^[a-z][a-z0-9_]*$/, 'must be a snake_case name such as "spec_name"')
          .describe("The attribute name in HCL. Defaults to the property name in snake_case."),
      })
      .partial(),
  )
  .meta({ id: "schema" });

const wildcardPointer = pointer.describe('A JSON Pointer into the spec, in which "*" matches every item or member.');
const message = nonEmptyText.describe(
  'The error message that follows the name of the value, such as "must be unique".',
);

export const Rule = z.discriminatedUnion("rule", [
  z.strictObject({ rule: z.literal("sum"), at: wildcardPointer, equals: jsonNumber, message }),
  z.strictObject({
    rule: z.literal("distinct"),
    keysOf: z.array(wildcardPointer).optional(),
    values: z.array(wildcardPointer).optional(),
    message,
  }),
  z.strictObject({ rule: z.literal("depth"), at: wildcardPointer, max: nonNegativeInteger }),
  z.strictObject({ rule: z.literal("cron"), at: wildcardPointer }),
  z.strictObject({ rule: z.literal("schema"), schema: JsonSchema, message }),
]);
export type Rule = z.infer<typeof Rule>;

export const PrivateInputs = z.strictObject({
  rotate: z.boolean().describe("Whether an update may change the values."),
  required: nameList.optional().describe("The names of the required inputs."),
  optional: nameList.optional().describe("The names of the optional inputs."),
  listedAt: pointer.optional().describe("An array in the spec that lists the names of additional required inputs."),
  value: JsonSchema.optional().describe("The schema of each value."),
  maxTotalBytes: nonNegativeInteger.optional().describe("The maximum total size of all values, in UTF-8 bytes."),
});
export type PrivateInputs = z.infer<typeof PrivateInputs>;

const inputName = z
  .string()
  .regex(/^[A-Za-z][A-Za-z0-9._-]{0,63}$/, 'must be a letter and up to 63 more letters, digits, ".", "_" or "-"');

export const InterfaceInput = z.strictObject({
  name: inputName,
  source: z
    .string()
    .max(128)
    .regex(
      /^(?:literal|output|resource_uri|[a-z][a-z0-9]*(?:[._-][a-z0-9]+)+)$/,
      'must be "literal", "output", "resource_uri" or a Host-specific "<host>.<token>"',
    ),
  pointer: pointer.optional(),
  value: json.optional(),
});
export type InterfaceInput = z.infer<typeof InterfaceInput>;

export const InterfaceDescriptor = z.strictObject({
  name: z.string().regex(INTERFACE_NAME, 'must be a lower-case name such as "http.request", of at most 128 characters'),
  version: z.string().regex(INTERFACE_VERSION, 'must be a token such as "1", of at most 64 characters'),
  description: z.string().max(1024).optional(),
  required: z.boolean().optional().describe("Whether the Resource is ready only with this declaration."),
  resourceUriInput: inputName.optional().describe('The name of the input whose source is "resource_uri".'),
  document: jsonObject.optional(),
  documentSchema: JsonSchema.optional(),
  inputs: z.array(InterfaceInput).max(64).optional(),
});
export type InterfaceDescriptor = z.infer<typeof InterfaceDescriptor>;

export const Requirement = z.strictObject({
  path: z
    .array(z.union([pointer.startsWith("/"), z.string().regex(RESOURCE_KIND)], "must be a JSON Pointer or a kind"))
    .min(1)
    .max(8)
    .describe(
      "Steps from the Resource: a pointer follows the references at that location, and a kind selects the referrers of that kind.",
    ),
  has: z
    .array(z.strictObject({ at: wildcardPointer, equals: json.optional() }))
    .min(1)
    .optional()
    .describe(
      "Each Resource at the path's end must have one of these. With neither this nor `sameAs`, one must exist.",
    ),
  sameAs: pointer.optional().describe("The path must end at the Resource that the spec refers to here."),
});
export type Requirement = z.infer<typeof Requirement>;

const artifactLimits = z.strictObject({
  member: z.string().describe("The member of the spec that has the manifest's `url` and `sha256`."),
  maxFiles: nonNegativeInteger,
  maxFileBytes: nonNegativeInteger,
  maxTotalBytes: nonNegativeInteger,
});

export const ArtifactRules = z.discriminatedUnion(
  "holds",
  [
    artifactLimits.extend({
      holds: z.literal("modules"),
      scriptType: nonEmptyText.describe("JavaScript's media type."),
    }),
    artifactLimits.extend({ holds: z.enum(["assets", "migrations"]) }),
  ],
  'must be "modules", "assets" or "migrations"',
);
export type ArtifactRules = z.infer<typeof ArtifactRules>;

const invalidExample = z.strictObject({
  spec: jsonObject,
  pointer: pointer.describe("The location of the spec's only violation."),
  message: nonEmptyText.optional().describe("A note on why the spec is invalid. It is not checked."),
});

export const FormDefinition = z.strictObject({
  $schema: z.string().optional(),
  format: z.literal(1, "must be the number 1, the only file format that this release reads"),
  url: formUrl.describe("The Form's identity. It is compared exactly and never fetched."),
  kind: z.string().regex(RESOURCE_KIND, 'must be a PascalCase name such as "MessageTopic"'),
  version: z
    .string()
    .regex(/^(?:(?:0|[1-9]\d*)\.){2}(?:0|[1-9]\d*)(?:-[0-9A-Za-z.-]+)?$/, 'must be a version such as "1.0.0"'),
  typeName: z
    .string()
    .regex(/^takoform_[a-z][a-z0-9]*(?:_[a-z0-9]+)*$/, 'must be a snake_case name such as "takoform_message_topic"')
    .describe("The Terraform resource type."),
  current: z.boolean().optional().describe("Makes this the default version of its type, instead of the highest."),
  protocols: z
    .array(z.enum(API_VERSIONS))
    .min(1)
    .optional()
    .describe("The protocols that the Form is specified for. The default is both."),
  description: nonEmptyText,
  spec: JsonSchema,
  observed: JsonSchema,
  output: JsonSchema,
  immutable: z.array(pointer).optional().describe('The parts of the spec whose change needs a replacement; "" is all.'),
  stableOutputs: nameList.optional().describe("Members of the output that no update changes."),
  privateInputs: PrivateInputs.optional().describe("The secrets that the Form accepts. If omitted, it accepts none."),
  ready: z
    .strictObject({
      when: z.record(pointer, json).describe("The value that each JSON Pointer into `observed` must select."),
      wait: z.boolean().describe("Whether an apply waits for it. Set it only where waiting cannot deadlock."),
    })
    .optional(),
  existence: pointer
    .optional()
    .describe("A JSON Pointer into `observed` that selects `false` once the managed entity no longer exists."),
  deletion: z
    .strictObject({
      drains: z.boolean().optional().describe("The Host rejects a delete until running work has ended."),
      interrupts: z
        .boolean()
        .optional()
        .describe("Traffic stops until its replacement exists, so a plan warns about a replacement."),
      erasesData: z.boolean().optional().describe("By default no changed argument replaces it, and a destroy warns."),
    })
    .optional(),
  unique: z
    .array(pointer)
    .min(1)
    .optional()
    .describe("No two Resources of the kind have the same values at these pointers."),
  needs: z
    .array(Requirement)
    .max(16)
    .optional()
    .describe("The Host's requirements on other Resources. They are used to explain a rejected request."),
  artifact: ArtifactRules.optional().describe(
    "The Host fetches a manifest of files, so the resource takes a `source`.",
  ),
  rules: z.array(Rule).max(64).optional().describe("Checks that span several values."),
  interfaces: z.array(InterfaceDescriptor).max(64).optional(),
  examples: z
    .strictObject({ valid: z.array(jsonObject).optional(), invalid: z.array(invalidExample).optional() })
    .optional()
    .describe("Specs that are checked against the definition when it is loaded."),
});
export type FormDefinition = z.infer<typeof FormDefinition>;
