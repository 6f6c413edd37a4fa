import * as fc from "fast-check";
import { readFileSync, utimesSync } from "node:fs";
import { join, relative } from "node:path";
import { ArtifactError } from "../../src/artifact/error";
import { comparePaths } from "../../src/artifact/order";
import { builtinDefinitions, validateSpec } from "../../src/forms";
import {
  baseUrl,
  buildTestArtifact,
  createDirectoryWithFiles,
  migrationOptions,
  createFileMap,
  listPublishedPaths,
  getBuildError,
  computeSha256,
  workerOptions,
} from "./support";

const MIB = 2 ** 20;
const generateFiles = (count, content) =>
  Object.fromEntries(Array.from({ length: count }, (_, i) => [`${i}.bin`, content]));
const buildManifest = (files, overrides?) => JSON.parse(buildTestArtifact(files, overrides).manifestJson);
const getMediaTypes = (files, overrides?) =>
  Object.fromEntries(buildTestArtifact(files, overrides).files.map((file) => [file.path, file.mediaType]));

test("the manifest is consistent with the files to upload and is valid for the Form's spec", () => {
  const directory = relative(".", createDirectoryWithFiles({ "lib/蛸 1.js": "export default {}" }));
  const artifact = buildTestArtifact(
    {},
    {
      directory: `${directory}/`,
      baseUrl: "HTTPS://CDN.example.com/app/",
      ...workerOptions,
    },
  );
  const [{ source, key, ...file }] = artifact.files;
  const manifestEntry = {
    url: `${baseUrl}/${key}`,
    sha256: computeSha256(readFileSync(source)),
    mediaType: "application/javascript+module",
  };

  expect(source).toBe(`${directory}/lib/蛸 1.js`);
  expect(key).toMatch(/^files\/[0-9a-f-]+$/);
  expect(file).toEqual({ ...manifestEntry, path: "lib/蛸 1.js", byteSize: 17 });
  expect(JSON.parse(artifact.manifestJson)).toEqual({
    entrypoint: "lib/蛸 1.js",
    files: [{ path: "lib/蛸 1.js", ...manifestEntry }],
  });
  expect(artifact).toMatchObject({
    sha256: computeSha256(artifact.manifestJson),
    url: `${baseUrl}/${artifact.manifestKey}`,
  });
  const form = builtinDefinitions.find(({ kind }) => kind === "WorkerBundle");
  expect(validateSpec(form, { artifact: { url: artifact.url, sha256: artifact.sha256 } })).toEqual([]);
});

test("the digest does not depend on directory location, timestamps, creation order or Unicode normalization", () => {
  const directory = createDirectoryWithFiles({ "cafe\u0301.txt": "1", "a.txt": "2" });
  utimesSync(join(directory, "a.txt"), 1, 1);
  expect(buildTestArtifact({}, { directory }).sha256).toBe(
    buildTestArtifact({ "a.txt": "2", "caf\u00e9.txt": "1" }).sha256,
  );
});

test("an object key depends on both the file's content and its path", () => {
  const [before, after] = [buildTestArtifact({ a: "1", b: "1" }), buildTestArtifact({ a: "2", b: "1" })];
  expect(after.files[1].key).toBe(before.files[1].key);
  expect(
    new Set([before.files[0].key, before.files[1].key, after.files[0].key, before.manifestKey, after.manifestKey]).size,
  ).toBe(5);
});

test("dotfiles and editor backups are skipped, while .well-known and internal symlinks are published", () => {
  const hidden = createFileMap(".env", ".git/config", "a/.DS_Store", "Thumbs.db", "a/b.txt~", ".well-known/.env");
  const files = {
    ...hidden,
    ...createFileMap(".well-known/security.txt", "a/b.txt", "__proto__"),
    latest: { link: "a" },
  };
  expect(listPublishedPaths(files)).toEqual(["__proto__", ".well-known/security.txt", "a/b.txt", "latest/b.txt"]);
});

test("assets get the standard media type for their extension", () => {
  const types = {
    "a.HTML": "text/html",
    "a.js": "text/javascript",
    "a.woff2": "font/woff2",
    "live.m3u8": "application/vnd.apple.mpegurl",
    "favicon.ico": "image/vnd.microsoft.icon",
    css: "application/octet-stream",
    "a.constructor": "application/octet-stream",
  };
  expect(getMediaTypes(createFileMap(...Object.keys(types)))).toEqual(types);
});

test("a Worker's files get importable media types, and its source maps are skipped", () => {
  const types = {
    "a.mjs": "application/javascript+module",
    "a.wasm": "application/wasm",
    "a.html": "text/plain",
    "a.json": "text/plain",
    "a.png": "application/octet-stream",
  };
  expect(getMediaTypes(createFileMap("a.mjs.map", ...Object.keys(types)), workerOptions)).toEqual(types);
});

test("a Worker's text file that is not UTF-8 gets application/octet-stream", () => {
  expect(getMediaTypes({ "a.js": "", "a.txt": Buffer.from("é", "latin1") }, workerOptions)["a.txt"]).toBe(
    "application/octet-stream",
  );
});

test("the longest matching pattern in media_types takes precedence", () => {
  const mediaTypes = { "*.dat": "x/any", "feeds/*.dat": "x/feed" };
  expect(getMediaTypes(createFileMap("a/b.dat", "feeds/c.dat", "d.css"), { mediaTypes })).toEqual({
    "a/b.dat": "x/any",
    "feeds/c.dat": "x/feed",
    "d.css": "text/css",
  });
});

test.each([
  [undefined, "index.js"],
  ["./lib/a.js", "lib/a.js"],
  ["lib\\a.js", "lib/a.js"],
])("the entrypoint %s resolves to %s", (entrypoint, expected) => {
  expect(buildManifest(createFileMap("index.js", "lib/a.js"), { ...workerOptions, entrypoint }).entrypoint).toBe(
    expected,
  );
});

test.each([
  [
    ["1_a.sql", "2_b.sql", "010_c.sql", "11_d.SQL"],
    ["README.md", "meta/_journal.json"],
  ],
  [["V1__a.sql", "V1.1__b.sql", "V1.10__c.sql", "V2__d.sql"], []],
  [["9_a.up.sql", "10_countdown.sql"], ["9_a.down.sql"]],
  [["20260101_a/up.sql", "20260102_b/migration.sql"], ["20260101_a/down.sql"]],
])("migrations are ordered as %j", (ordered, ignored) => {
  expect(listPublishedPaths(createFileMap(...ordered, ...ignored), migrationOptions)).toEqual(ordered);
});

test("numbered files sort numerically, regardless of suffix and zero-padding", async () => {
  const numbers = fc.uniqueArray(fc.bigInt(0n, 10n ** 20n), { minLength: 2, maxLength: 2 });
  await fc.assert(
    fc.property(numbers, fc.string(), fc.string(), fc.nat(4), ([a, b], left, right, padding) => {
      expect(comparePaths(`${"0".repeat(padding)}${a}_${left}.sql`, `${b}_${right}.sql`)).toBe(a < b ? -1 : 1);
    }),
    { seed: 1 },
  );
});

test.each([
  ["plain HTTP", createFileMap("a"), { baseUrl: "http://cdn.example.com" }, "base_url", "invalid_base_url"],
  ["a signed URL", createFileMap("a"), { baseUrl: `${baseUrl}?signature=s3cret` }, "base_url", "invalid_base_url"],
  [
    "an oversized URL",
    createFileMap("a"),
    { baseUrl: `${baseUrl}/${"a".repeat(8192)}` },
    "base_url",
    "base_url_too_long",
    "8192",
  ],
  [
    "a manifest that is too large",
    generateFiles(200, "x"),
    { baseUrl: `${baseUrl}/${"a".repeat(6000)}` },
    "base_url",
    "manifest_too_large",
  ],
  ["a missing directory", {}, { directory: join(__dirname, "absent") }, "directory", "source_not_found", "absent"],
  ["a file path as the directory", {}, { directory: __filename }, "directory", "source_not_directory"],
  ["a directory with no files to publish", createFileMap(".keep"), {}, "directory", "source_empty", ".keep"],
  ["too many files", generateFiles(513, "x"), {}, "directory", "source_too_large", "512 files"],
  ["a file over the size limit", { big: { size: 16 * MIB + 1 } }, {}, "directory", "source_file_too_large", "16 MiB"],
  ["a total size over the limit", generateFiles(9, { size: 16 * MIB }), {}, "directory", "source_too_large", "128 MiB"],
  ["a forbidden character", createFileMap("a#b"), {}, "directory", "source_path_invalid", "a#b"],
  [
    "a symlink to a file outside the directory",
    { a: { link: __filename } },
    {},
    "directory",
    "source_symlink_not_allowed",
  ],
  ["a symlink to a dotfile", { ".env": "s3cret", a: { link: ".env" } }, {}, "directory", "source_symlink_not_allowed"],
  ["a symlink to an ancestor", { "a/up": { link: ".." } }, {}, "directory", "source_symlink_cycle", "a/up"],
  ["a symlink to itself", { a: { link: "a" } }, {}, "directory", "source_symlink_cycle"],
  [
    "a byte-order mark",
    { "1.sql": "\uFEFFSELECT 1" },
    migrationOptions,
    "directory",
    "source_content_invalid",
    "starts with a byte-order mark",
  ],
  [
    "UTF-16",
    { "1.sql": Buffer.from("\uFEFFSELECT 1", "utf16le") },
    migrationOptions,
    "directory",
    "source_content_invalid",
    "not UTF-8",
  ],
  [
    "a down section",
    { "1.sql": "-- +goose Up\nSELECT 1;\n-- +goose Down\nSELECT 2;" },
    migrationOptions,
    "directory",
    "source_has_non_migrations",
    "down section",
  ],
  [
    "a symlink to a .tfvars file",
    { ...createFileMap("a.tfvars"), a: { link: "a.tfvars" } },
    {},
    "directory",
    "source_symlink_not_allowed",
  ],
  ["a broken symlink", { a: { link: "b" } }, {}, "directory", "source_not_found"],
  [
    "a script in UTF-16",
    { "a.js": Buffer.from("\uFEFFx", "utf16le") },
    workerOptions,
    "directory",
    "source_content_invalid",
    "not UTF-8",
  ],
  [
    "a media type with a parameter",
    createFileMap("a"),
    { mediaTypes: { a: "text/html; charset=utf-8" } },
    "media_types",
    "invalid_media_type_override",
    "charset=utf-8",
  ],
  [
    "a media type that is invalid for a module",
    createFileMap("a.js"),
    { ...workerOptions, mediaTypes: { "*": "text/html" } },
    "media_types",
    "invalid_media_type_override",
    "application/wasm",
  ],
  ["a negated pattern", createFileMap("a"), { exclude: ["!a"] }, "exclude", "invalid_file_pattern"],
  [
    "a pattern with a backslash separator",
    createFileMap("a"),
    { exclude: ["drafts\\a.html"] },
    "exclude",
    "invalid_file_pattern",
  ],
  ["a pattern outside the directory", createFileMap("a"), { include: ["../a"] }, "include", "invalid_file_pattern"],
  [
    "an include pattern that matches only skipped files",
    createFileMap("a", "b.tfvars"),
    { include: ["a", "*.tfvars"] },
    "include",
    "include_matches_only_skipped_files",
    "b.tfvars",
  ],
  [
    "an ignore file in UTF-16",
    { ".assetsignore": Buffer.from("a", "utf16le") },
    {},
    "directory",
    "ignore_file_not_utf8",
  ],
  [
    "a bundle with only TypeScript sources",
    createFileMap("index.ts"),
    workerOptions,
    "directory",
    "source_has_no_module",
  ],
  [
    "an ambiguous entrypoint",
    createFileMap("index.js", "main.js"),
    workerOptions,
    "entrypoint",
    "entrypoint_ambiguous",
    "index.js, main.js",
  ],
  [
    "a nonexistent entrypoint",
    createFileMap("a.js"),
    { ...workerOptions, entrypoint: "dist/a.js" },
    "entrypoint",
    "entrypoint_not_found",
    ": a.js",
  ],
  ["an entrypoint for assets", createFileMap("a.js"), { entrypoint: "a.js" }, "entrypoint", "entrypoint_not_supported"],
])("%s is rejected", (_, files, request, argument, code, ...values: string[]) => {
  const error = getBuildError(files, request);
  expect(error).toBeInstanceOf(ArtifactError);
  expect(error).toMatchObject({ argument, diagnostic: { code } });
  for (const value of values) expect(error.diagnostic.detail).toContain(value);
  expect(error.message).not.toContain("s3cret");
});
