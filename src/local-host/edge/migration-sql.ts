// Detects SQL that is forbidden in a migration. It inspects tokens, because SQLite's authorizer cannot distinguish a
// script's direct access to the schema table from the access that every DDL statement causes.

import { compareVersions } from "../../forms/catalog";

export const HISTORY_TABLE = "_takoform_migrations";

const TOKEN = /--.*|\/\*[^]*?(?:\*\/|$)|'[^']*'|"[^"]*"|`[^`]*`|\[[^\]]*\]|[\w$\u0080-\uffff]+|\S/g;
const FORBIDDEN_STATEMENT =
  /^(?:explain (?:query plan )?)?(begin|commit|end|rollback|savepoint|release|attach|detach|vacuum|pragma)\b/;
const TRIGGER = /^(?:explain (?:query plan )?)?create (?:temp |temporary )?trigger /;
const INTROSPECTION_PRAGMA = "(?:table_info|foreign_key_list|index_list|index_info)";

/** SQL that is allowed from version `since` of SQLiteMigrationApplication onward. */
const ALLOWED_BY_VERSION = [
  { since: "0.3.0", pattern: /^pragma defer_foreign_keys = (?:on|off|true|false|1|0)$/ },
  {
    since: "0.4.0",
    pattern: new RegExp(
      `^pragma (?:main \\. )?${INTROSPECTION_PRAGMA} [(=]|^pragma_${INTROSPECTION_PRAGMA}$|^sqlite_(?:master|schema)$`,
    ),
  },
];

/** Returns the first keyword or name in `sql` that `version` of the Form forbids, or `undefined` if there is none. */
export function findForbiddenSql(sql: string, version: string): string | undefined {
  if (sql.includes("\0")) return "a NUL character";
  const isAllowed = (text: string): boolean =>
    ALLOWED_BY_VERSION.some(
      ({ since, pattern }) => compareVersions({ version }, { version: since }) >= 0 && pattern.test(text),
    );
  for (const tokens of tokenizeStatements(sql)) {
    const text = tokens.join(" ");
    const keyword = FORBIDDEN_STATEMENT.exec(text)?.[1];
    if (keyword && !isAllowed(text)) return keyword.toUpperCase();
    // Strip all quotes, because SQLite accepts even a string literal where it expects an identifier.
    const names = tokens.map((token) => token.replace(/^['"`[](.*).$/s, "$1"));
    const reservedName = names.find(
      (name, index) =>
        name === HISTORY_TABLE ||
        (/^(?:load_extension|pragma_\w+)$/.test(name) && names[index + 1] === "(" && !isAllowed(name)) ||
        (/^sqlite_(?:temp_)?(?:master|schema)$/.test(name) && !isAllowed(name)),
    );
    if (reservedName) return reservedName;
  }
  return undefined;
}

/** Splits `sql` into statements of lowercase tokens, without comments. As in SQLite, a trigger ends at "; END ;". */
function tokenizeStatements(sql: string): string[][] {
  const statements: string[][] = [[]];
  for (const [token] of sql.toLowerCase().matchAll(TOKEN)) {
    if (token.startsWith("--") || token.startsWith("/*")) continue;
    const tokens = statements.at(-1) as string[];
    const isStatementEnd =
      token === ";" && (!TRIGGER.test(tokens.slice(0, 8).join(" ")) || tokens.slice(-2).join("") === ";end");
    if (isStatementEnd) statements.push([]);
    else tokens.push(token);
  }
  return statements;
}
