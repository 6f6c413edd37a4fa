// Generates the manual's page of error codes from the diagnostic catalogs.
import { renderDiagnostic, formatTitle, type DiagnosticCatalog } from "../../diagnostics";
import { formatInlineCode } from "../../forms/markdown";
import { CATALOGS_BY_TOPIC } from "./catalogs";
import { formatPage, formatSection, joinParagraphs } from "./markdown";

export const ERROR_CODES_PATH = "guides/error-codes.md";
export const ERROR_CODES_TITLE = "Error codes";

const MAX_LINE_LENGTH = 100;
/** Quoted text counts as one word, so that a command is not split across lines. */
const WORD = /(?:`[^`]*`|"[^"]*"|\S)+/g;

export function formatErrorCodesPage(): string {
  return formatPage(
    ERROR_CODES_TITLE,
    "The code, the message and the next step of each error and warning of the provider and the `takoform` command.",
    "A message starts with a summary and a code in parentheses. The details follow, and the last part is the next step. A code keeps its meaning in later releases, but the wording can change, so scripts should match the code. On this page, a name in angle brackets, such as `<uid>`, is a placeholder for a value.",
    "The [recovery guide](recovery.md) has the longer procedures.",
    ...Object.entries(CATALOGS_BY_TOPIC).map(([topic, catalog]) =>
      formatSection(
        topic,
        ...Object.keys(catalog)
          .sort()
          .map((code) => formatCodeSection(catalog, code)),
      ),
    ),
  );
}

/** The message is in a fenced block, so that none of its characters is interpreted as Markdown or HTML. */
export function formatCodeSection(catalog: DiagnosticCatalog, code: string): string {
  const placeholders = new Proxy({}, { get: (_, name: string) => `<${name.replace(/[A-Z]/g, " $&").toLowerCase()}>` });
  const diagnostic = renderDiagnostic(catalog, code, placeholders);
  const lines = joinParagraphs(formatTitle(diagnostic), diagnostic.detail).split("\n");
  const message = lines.map((line) => (line.startsWith(" ") ? line : wrapLine(line))).join("\n");
  return `### ${formatInlineCode(code)}\n\n\`\`\`text\n${message}\n\`\`\``;
}

function wrapLine(text: string): string {
  const lines: string[] = [];
  for (const word of text.match(WORD) ?? []) {
    const lastLine = lines.at(-1);
    if (lastLine && lastLine.length + word.length < MAX_LINE_LENGTH) lines[lines.length - 1] = `${lastLine} ${word}`;
    else lines.push(word);
  }
  return lines.join("\n");
}
