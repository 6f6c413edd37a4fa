// Parses a Terraform string template into a tree of tokens, nested by brackets and quotes.

export type Node = string | Group;

export interface Group {
  /** The opening delimiter. For `"`, the group is a template and `items` are its interpolations. */
  open: "(" | "[" | "{" | '"';
  items: Node[];
}

const TOKEN_PATTERN = /\s*([\w:]*\w(?:[\w-]|\.[\w*])*|[^\s])/y;
/** Matches literal text up to `${` or the template's end. Only a `quoted` (nested) template has backslash escapes. */
const TEXT_PATTERNS = { bare: /(?:\$\$\{|[^$]|\$(?!\{))*/y, quoted: /(?:\\[^]|\$\$\{|[^$"\\]|\$(?!\{))*/y };

/** Parses `text`, a string value from a synthesized stack's JSON. */
export function parseTemplate(text: string): Group {
  let offset = 0;
  const consumePattern = (pattern: RegExp): RegExpExecArray | null => {
    pattern.lastIndex = offset;
    const match = pattern.exec(text);
    offset = match ? pattern.lastIndex : text.length;
    return match;
  };
  const parseTemplateParts = (textPattern: RegExp): Group => {
    const items: Node[] = [];
    for (consumePattern(textPattern); text.startsWith("${", offset); consumePattern(textPattern)) {
      offset += 2;
      items.push(parseGroup("("));
    }
    offset++;
    return { open: '"', items };
  };
  const parseGroup = (open: Group["open"]): Group => {
    const items: Node[] = [];
    for (
      let token = consumePattern(TOKEN_PATTERN)?.[1];
      token && !")]}".includes(token);
      token = consumePattern(TOKEN_PATTERN)?.[1]
    )
      items.push(
        token === '"'
          ? parseTemplateParts(TEXT_PATTERNS.quoted)
          : "([{".includes(token)
            ? parseGroup(token as Group["open"])
            : token,
      );
    return { open, items };
  };
  return parseTemplateParts(TEXT_PATTERNS.bare);
}

export function splitNodes(items: Node[], ...separators: string[]): Node[][] {
  const parts: Node[][] = [[]];
  for (const item of items) {
    if (typeof item === "string" && separators.includes(item)) parts.push([]);
    else parts.at(-1)?.push(item);
  }
  return parts.filter((part) => part.length > 0);
}
