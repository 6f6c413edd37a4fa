import { existsSync, readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { REPOSITORY_ROOT } from "../cdktf/project";

const manualPaths = readdirSync(join(REPOSITORY_ROOT, "docs"), { recursive: true, encoding: "utf8" }).map(
  (path) => `docs/${path}`,
);

/** The README and every page of the manual. */
export const pages = ["README.md", ...manualPaths.sort()]
  .filter((path) => path.endsWith(".md") && existsSync(join(REPOSITORY_ROOT, path)))
  .map((path) => ({ path, text: readFileSync(join(REPOSITORY_ROOT, path), "utf8") }));

export const extractFencedBlocks = (text: string, language) =>
  [...text.matchAll(new RegExp(`^( *)\`\`\`${language}\\n([^]*?)^\\1\`\`\``, "gm"))].map(([, indent, block]) =>
    block.replace(new RegExp(`^${indent}`, "gm"), ""),
  );
