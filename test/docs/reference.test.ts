import { existsSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import { GENERATED_DIRECTORIES, generateReferencePages } from "../../src/tools/reference/pages";
import { REPOSITORY_ROOT } from "../cdktf/project";
import { pages } from "./pages";

test("the generated pages are current; if not, run `npm run docs`", async () => {
  const committedPages = pages
    .map(({ path, text }) => [path.replace("docs/", ""), text])
    .filter(
      ([path]) => ["index.md", "guides/error-codes.md"].includes(path) || GENERATED_DIRECTORIES.includes(dirname(path)),
    );
  expect(Object.fromEntries(committedPages)).toEqual(await generateReferencePages());
});

test("the page of a typed resource names the protocols of its Form", async () => {
  const generatedPages = await generateReferencePages();
  const listProtocols = (path) => generatedPages[path].match(/(?<=`)[\w.]*takoform\.com\/v\d(?=`)/g)?.sort();
  expect(listProtocols("resources/worker_version.md")).toEqual(["forms.takoform.com/v2"]);
  expect(listProtocols("resources/static_site.md")).toEqual(["forms.takoform.com/v2", "takoform.com/v1"]);
});

test("every link to a section points to an existing heading", () => {
  const toAnchor = (heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-");
  const anchors = new Set(
    pages.flatMap(({ path, text }) =>
      [...text.matchAll(/^#+ (.+)/gm)].map(([, heading]) => `${path}#${toAnchor(heading)}`),
    ),
  );
  const brokenLinks = pages.flatMap(({ path, text }) =>
    [...text.matchAll(/\]\((?!https?:)([^)#\s]*)(#[^)]+)/g)]
      .filter(([, file, anchor]) => !anchors.has((file ? posix.join(dirname(path), file) : path) + anchor))
      .map(([, file, anchor]) => `${path}: ${file}${anchor}`),
  );
  expect(brokenLinks).toEqual([]);
});

test("every relative link points to an existing file", () => {
  const brokenLinks = pages.flatMap(({ path, text }) =>
    [...text.matchAll(/\]\((?!https?:)([^)#\s]+)/g)]
      .filter(([, target]) => !existsSync(join(REPOSITORY_ROOT, dirname(path), target)))
      .map(([, target]) => `${path}: ${target}`),
  );
  expect(brokenLinks).toEqual([]);
});
