/** Splits generated code into its top-level declarations, which can be read and edited by name. */
export class Declarations {
  readonly #texts: string[];
  readonly #indexByName = new Map<string, number>();

  constructor(code: string) {
    this.#texts = code.split(/^(?=export )/m);
    this.#texts.forEach((text, index) => this.#indexByName.set(/^export \w+ (\w+)/.exec(text)?.[1] ?? "", index));
  }

  getText(name: string): string | undefined {
    return this.#texts[this.#indexByName.get(name) ?? -1];
  }

  /** Returns the name of the class for `typeName` that extends `baseClass`, or "" if there is none. */
  findClassName(typeName: string, baseClass: "ResourceBase" | "TerraformDataSource"): string {
    const isMatchingClass = (text: string): boolean =>
      text.includes(`tfResourceType = "${typeName}";`) && text.includes(`.${baseClass} {`);
    return /^export class (\w+)/.exec(this.#texts.find(isMatchingClass) ?? "")?.[1] ?? "";
  }

  edit(name: string, transform: (text: string) => string): void {
    const text = this.getText(name);
    if (text === undefined) throw new Error(`The generated code has no declaration named "${name}".`);
    this.#texts[this.#indexByName.get(name) as number] = transform(text);
  }

  toString(): string {
    return this.#texts.join("");
  }
}
