// Builds the manual and example modules for a release. At run time, `__dirname` is dist/ (dist/commands.js).
import { join } from "node:path";
import { SOURCE_ADDRESS } from "./address";
import { readDirectory, type Files } from "./files";

/** Matches the files that running an example may have generated in a checkout. */
const GENERATED_PATH = /(^|\/)(\.|node_modules\/|cdktf\.out\/)|\.tfstate|\.tfvars/;

/** `docs/` already has the registry layout. Front matter is added because a registry reads page titles from it. */
export function buildManual(address: string): Files {
  const pages = ["docs", "examples/worker-app"].flatMap((directory) =>
    Object.entries(readDirectory(join(__dirname, "..", directory), (path) => !GENERATED_PATH.test(path))).map(
      ([path, { content }]) =>
        [`${directory}/${path}`, content.toString().replaceAll(SOURCE_ADDRESS, address)] as const,
    ),
  );
  const addFrontMatter = (page: string): string =>
    page.replace(/^# (.*)/, (heading, title: string) => `---\npage_title: ${JSON.stringify(title)}\n---\n\n${heading}`);
  return Object.fromEntries(
    pages.map(([path, text]) => [path, { content: path.endsWith(".md") ? addFrontMatter(text) : text }]),
  );
}
