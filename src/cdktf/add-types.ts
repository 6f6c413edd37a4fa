// Adds type information from the Form definitions to the generated classes: enum values, UID kinds, documented
// constraints, and the members of `output`, `observed` and `values`.
import { buildTypeLayout, buildTypedResourceType, type Field, type Layout, type ObjectLayout } from "../../provider";
import type { Attributes } from "../plugin-protocol";
import { resolveSchema, type FormCatalog, type FormType, type JsonSchema } from "../forms";
import { findSchemaAtPointer } from "../forms/check/pointers";
import { describeConstraints } from "../forms/constraints";
import { formatInlineCode } from "../forms/markdown";
import { mapValues } from "../json";
import type { Declarations } from "./declarations";
import { applyPatches, patchText } from "./patch-text";
import type { Shape } from "./runtime";
import { listConfigurableNames } from "./schema-document";
import { SchemaTypeFormatter, formatChoiceType, isNullable, toShape } from "./schema-types";

const GIVEN_TYPE_PARAMETER = "<Given extends string = string>";
/** Matches an interface property, together with the last line of its doc comment. */
const INTERFACE_PROPERTY = /^( {2}\*\/\n {2}readonly \w+\??: )(.*);$/gm;
/** Members that the library already defines on a dynamic value. */
const RESERVED_MEMBER_NAMES = [
  "lookup",
  "fqn",
  "resolve",
  "toString",
  "creationStack",
  "computeFqn",
  "terraformResource",
  "terraformAttribute",
  "_fqn",
];

interface Member {
  shape: Shape[string];
  description: string | undefined;
}

export function addTypes(declarations: Declarations, catalog: FormCatalog, library: string): void {
  const annotator = new TypeAnnotator(declarations, catalog, library);
  for (const [typeName, forms] of catalog.types) annotator.annotateResource(typeName, forms);
  annotator.annotateInterfaceValues();
}

class TypeAnnotator {
  readonly #types: SchemaTypeFormatter;

  constructor(
    private readonly declarations: Declarations,
    private readonly catalog: FormCatalog,
    private readonly library: string,
  ) {
    this.#types = new SchemaTypeFormatter(catalog, library);
  }

  annotateResource(typeName: string, forms: FormType): void {
    const { versions, current } = forms;
    const className = this.declarations.findClassName(typeName, "ResourceBase");
    const configInterfaceName = /\bconfig: (\w+)/.exec(this.declarations.getText(className) ?? "")?.[1] ?? "";
    const typeOverrides = { form_version: formatChoiceType(versions.map(({ version }) => version)) };
    this.#annotateStruct(
      configInterfaceName,
      buildTypedResourceType(typeName, forms, this.catalog).attributes,
      buildTypeLayout(versions),
      typeOverrides,
    );

    this.declarations.edit(className, (text) => {
      const genericClassText = applyPatches(text, [
        [`class ${className} extends`, `class ${className}${GIVEN_TYPE_PARAMETER} extends`],
        [`config: ${configInterfaceName}`, `config: ${configInterfaceName}<Given>`],
        ["public get uid()", `public get uid(): takoform.Uid<"${current.kind}">`],
        ["public get name()", "public get name(): takoform.Name"],
      ]);
      return (["output", "observed"] as const).reduce(
        (result, attributeName) =>
          this.#annotateGetter(
            result,
            attributeName,
            Object.assign({}, ...versions.map((definition) => collectMembers(definition[attributeName]))) as Record<
              string,
              Member
            >,
          ),
        genericClassText,
      );
    });
  }

  /** Types `values` with the members of every known Interface, because the data source's Form is not known here. */
  annotateInterfaceValues(): void {
    const members: Record<string, Member> = {};
    for (const { output, interfaces = [] } of this.catalog.all) {
      for (const { name, source, pointer = "", value } of interfaces.flatMap(({ inputs = [] }) => inputs)) {
        const schema =
          source === "output"
            ? findSchemaAtPointer(output, pointer)
            : source === "resource_uri"
              ? { type: "string" as const }
              : { enum: [value ?? null] };
        const shape = toShape(schema ?? {}, output);
        const isSameShape = JSON.stringify(members[name]?.shape ?? shape) === JSON.stringify(shape);
        members[name] = { shape: isSameShape ? shape : "any", description: undefined };
      }
    }
    const valuesAsMethod = `  /** Returns the values, typed by \`shape\`. Example: \`valuesAs({ port: "number" }).port\`. */
  public valuesAs<const S extends takoform.Shape>(shape: S): takoform.Members<S> {
    return takoform.withMembers(new ${this.library}.AnyMap(this, "values"), shape);
  }
`;
    this.declarations.edit(this.declarations.findClassName("takoform_interface", "TerraformDataSource"), (text) =>
      patchText(
        this.#annotateGetter(text, "values", members),
        "  public get values(",
        (getter) => valuesAsMethod + getter,
      ),
    );
  }

  /** Retypes the interface `name`. The generators emit one property per attribute, in schema order. */
  #annotateStruct(
    name: string,
    attributes: Attributes,
    { fields }: ObjectLayout,
    typeOverrides: Record<string, string> = {},
  ): void {
    const remainingAttributeNames = listConfigurableNames(attributes);
    this.declarations.edit(name, (text) =>
      patchText(text, `export interface ${name} `, `export interface ${name}${GIVEN_TYPE_PARAMETER} `)
        // An interface may have no properties. `remainingAttributeNames` detects a property that does not match.
        .replace(INTERFACE_PROPERTY, (_, prefix: string, generatedType: string) => {
          const attribute = remainingAttributeNames.shift() ?? "";
          const field = fields.find((candidate) => candidate.name === attribute);
          const type = field
            ? this.#formatFieldType(field, attributes[attribute]?.nested?.attributes, generatedType)
            : (typeOverrides[attribute] ?? generatedType);
          return `${field ? this.#formatConstraintsComment(field) : ""}${prefix}${type};`;
        }),
    );
    if (remainingAttributeNames.length > 0)
      throw new Error(
        `The generated interface ${name} has no property for the attributes ${remainingAttributeNames.join(", ")}.`,
      );
  }

  #formatFieldType({ layout, sources }: Field, nested: Attributes | undefined, generatedType: string): string {
    if (!nested) return this.#types.formatAttributeType(layout, sources);
    const structName =
      generatedType
        .match(/\b[A-Z]\w*/g)
        ?.find((name) => this.declarations.getText(name)?.startsWith("export interface")) ?? "";
    this.#annotateStruct(structName, nested, getObjectLayout(layout));
    return patchText(generatedType, structName, `${structName}<Given>`) + (isNullable(sources) ? " | null" : "");
  }

  #formatConstraintsComment({ sources }: Field): string {
    const { schema, definition } = sources.at(-1) as Field["sources"][number];
    const text = describeConstraints(schema, definition.spec, this.catalog, formatInlineCode);
    return text && `  * ${escapeCommentText(text)}\n`;
  }

  #annotateGetter(text: string, getter: string, allMembers: Record<string, Member>): string {
    const members = Object.fromEntries(
      Object.entries(allMembers).filter(([name]) => !RESERVED_MEMBER_NAMES.includes(name)),
    );
    const lines = Object.entries(members).map(
      ([name, { shape, description }]) =>
        `${description ? `    /** ${escapeCommentText(description)} */\n` : ""}    ${JSON.stringify(name)}: ${JSON.stringify(shape)};\n`,
    );
    const type = `${this.library}.AnyMap & takoform.Members<{\n${lines.join("")}  }>`;
    const shape = JSON.stringify(mapValues(members, (member) => member.shape));
    return patchText(
      text,
      `public get ${getter}() {\n    return this._${getter};`,
      `public get ${getter}(): ${type} {\n    return takoform.withMembers(this._${getter}, ${shape});`,
    );
  }
}

function getObjectLayout(layout: Layout): ObjectLayout {
  return "element" in layout ? getObjectLayout(layout.element) : (layout as ObjectLayout);
}

function collectMembers(root: JsonSchema): Record<string, Member> {
  return mapValues(root.properties ?? {}, (node) => ({
    shape: toShape(node, root),
    description: resolveSchema(root, node).description,
  }));
}

function escapeCommentText(text: string): string {
  return text.replaceAll("*/", "*\\/").replace(/\s+/g, " ");
}
