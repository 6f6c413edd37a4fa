// An ESLint rule that rejects the glossary's everyday words in declared names. Uses of a name are not checked.
import { ALLOWED_PHRASES, EXEMPT_NAMES, STANDARD_TERMS } from "./glossary.mjs";
import { getRepositoryPath } from "./repository-path.mjs";

const TERM_PATTERNS = STANDARD_TERMS.map(([words, standardTerm]) => ({
  pattern: new RegExp(`\\b(${words.replaceAll(", ", "|")})(e?s)?\\b`),
  standardTerm,
}));

const ALLOWED_PHRASE_PATTERN = new RegExp(`\\b(${ALLOWED_PHRASES.join("|")})\\b`, "g");

const MEMBER_SELECTOR = [
  "ObjectExpression > Property",
  "PropertyDefinition",
  "MethodDefinition",
  "AccessorProperty",
  "TSAbstractPropertyDefinition",
  "TSAbstractMethodDefinition",
  "TSPropertySignature",
  "TSMethodSignature",
].join(", ");

/** Converts a camelCase, PascalCase or snake_case name to lower-case words: `HTTPReply_2` to "http reply". */
function splitWords(name) {
  return (name.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g) ?? []).join(" ").toLowerCase();
}

/** Whether `definition` imports a name unchanged. The exporting module declares that name. */
function isPlainImport({ node }) {
  return node.type === "ImportSpecifier" && node.imported.name === node.local.name;
}

export const vocabularyRule = {
  meta: {
    type: "suggestion",
    messages: { everydayWord: '{{name}} contains "{{word}}". Use the standard term: {{standardTerm}}.' },
  },
  create(context) {
    const exemptNames = EXEMPT_NAMES[getRepositoryPath(context)] ?? [];
    // A class name is declared in two scopes, and a parameter property is both a variable and a member.
    const checkedNodes = new Set();
    const checkName = (node) => {
      const { name } = node;
      if (!name || exemptNames.includes(name) || checkedNodes.has(node)) return;
      checkedNodes.add(node);
      const words = splitWords(name).replace(ALLOWED_PHRASE_PATTERN, "");
      for (const { pattern, standardTerm } of TERM_PATTERNS) {
        const word = pattern.exec(words)?.[1];
        if (word) context.report({ node, messageId: "everydayWord", data: { name, word, standardTerm } });
      }
    };
    return {
      Program() {
        for (const { defs } of context.sourceCode.scopeManager.scopes.flatMap(({ variables }) => variables))
          for (const definition of defs) if (!isPlainImport(definition)) checkName(definition.name);
      },
      [MEMBER_SELECTOR]: (node) => node.computed || checkName(node.key),
      TSNamedTupleMember: (node) => checkName(node.label),
      ExportSpecifier: ({ local, exported }) => local.name === exported.name || checkName(exported),
    };
  },
};
