import { zipSync } from "fflate";
import { generateKeyPairSync } from "node:crypto";
import {
  buildTestArtifact,
  migrationOptions,
  createFileMap,
  listPublishedPaths,
  getBuildError,
  workerOptions,
} from "./support";

const getSkipReasons = (files, overrides?) =>
  Object.fromEntries([...buildTestArtifact(files, overrides).skipped].map(([path, { reason }]) => [path, reason]));
const CREATE_SQL = "CREATE TABLE carts (id TEXT);\n";
const DROP_SQL = "DROP TABLE carts;\n";

describe("migrations", () => {
  test.each([
    ["V1__carts.sql", "U1__carts.sql"],
    ["V1__carts.sql", "B1__baseline.sql"],
    ["V1__carts.sql", "R__views.sql"],
    ["V1__carts.sql", "afterMigrate.sql"],
    ["deploy/carts.sql", "revert/carts.sql"],
    ["deploy/carts.sql", "verify/carts.sql"],
    ["up/1_carts.sql", "down/1_carts.sql"],
    ["001-carts-up.sql", "001-carts-down.sql"],
    ["001_carts_up.sql", "001_carts_DOWN.sql"],
    ["001_up_carts.sql", "001_down_carts.sql"],
    ["001.do.carts.sql", "001.undo.carts.sql"],
    ["0001.carts.sql", "0001.carts.rollback.sql"],
    ["0001_carts/migration.sql", "0001_carts/rollback.sql"],
    ["upgrade_1.sql", "downgrade_1.sql"],
    ["0001_carts.sql", "schema.sql"],
    ["0001_carts.sql", "seed.sql"],
    ["0001_carts.sql", "schema_v2.sql"],
    ["0001_carts.sql", "seeds/0001_users.sql"],
    ["migration_001.sql", "structure.sql"],
  ])("next to %s, %s is rejected unless include or exclude lists it", (migrationPath, ambiguousPath) => {
    const files = { [migrationPath]: CREATE_SQL, [ambiguousPath]: DROP_SQL };
    const { message } = getBuildError(files, migrationOptions);
    expect(message).toContain(`exclude = ["${ambiguousPath}"]`);
    expect(message).toContain(`include = ["**", "${ambiguousPath}"]`);
    expect(getBuildError(files, { ...migrationOptions, include: ["*.sql"] }).message).toContain(ambiguousPath);
    expect(listPublishedPaths(files, { ...migrationOptions, exclude: [ambiguousPath] })).toEqual([migrationPath]);
    expect(listPublishedPaths(files, { ...migrationOptions, include: ["**", ambiguousPath] })).toContain(ambiguousPath);
  });

  test.each([
    "-- Down",
    "--DOWN\r",
    "-- Down Migration",
    "-- migrate:down transaction:false",
    "-- +goose Down",
    "-- +migrate Down notransaction",
    "-- //@UNDO",
    "-- !Downs",
    "# --- !Downs",
    "-- ==== DOWN ====",
    "/* rollback */",
    "-- 1 down",
    "-- down.sql --",
    "---- create above / drop below ----",
  ])("a down section marked by %j is rejected, unless it is empty or include lists the file", (marker) => {
    const files = { "1.sql": `${CREATE_SQL}${marker}\n${DROP_SQL}` };
    expect(getBuildError(files, migrationOptions).message).toContain("down section");
    expect(listPublishedPaths(files, { ...migrationOptions, include: ["1.sql"] })).toEqual(["1.sql"]);
    expect(listPublishedPaths({ "1.sql": `${CREATE_SQL}${marker}\n-- nothing\n` }, migrationOptions)).toEqual([
      "1.sql",
    ]);
  });

  test("file names and comments that only resemble rollback markers are accepted", () => {
    const names = [
      "1_countdown.sql",
      "2_drill_down_reports.sql",
      "3_markdown.sql",
      "4_seed_roles.sql",
      "5_undoable.sql",
    ];
    const sql = `-- Scale down\n--rollback DROP TABLE carts;\n-- Down the line we need this.\n${CREATE_SQL}`;
    expect(listPublishedPaths(Object.fromEntries(names.map((name) => [name, sql])), migrationOptions)).toEqual(names);
    expect(listPublishedPaths(createFileMap("schema.sql"), migrationOptions)).toEqual(["schema.sql"]);
  });

  test("the suggested exclude list has every rejected file, also those that the error does not describe", () => {
    const seedPaths = Array.from({ length: 25 }, (_, index) => `seeds/${index}.sql`);
    const files = createFileMap("1.sql", ...seedPaths);
    const { code, detail } = getBuildError(files, migrationOptions).diagnostic;
    const exclude = JSON.parse(/exclude = (.*)/.exec(detail)![1]);
    expect([code, exclude]).toEqual(["source_has_non_migrations", seedPaths]);
    expect(listPublishedPaths(files, { ...migrationOptions, exclude })).toEqual(["1.sql"]);
  });

  test("a file name is HCL-escaped in the suggested exclude list", () => {
    expect(getBuildError(createFileMap("1.sql", '${a}".sql'), migrationOptions).message).toContain(
      'exclude = ["$${a}\\".sql"]',
    );
  });
});

describe("assets", () => {
  const pem = generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" }) as string;

  test.each([
    "_worker.js/\ndrafts\n*.psd\n!logo.psd\n",
    "\uFEFFdrafts/\r\n# Sources\r\n*.psd\r\n!logo.psd\r\n",
    "drafts/\r*.psd\r!logo.psd\r",
  ])("the ignore file %j is applied", (rules) => {
    const ignored = ["_worker.js/index.js", "drafts/a.html", "a/b.psd"];
    const files = { ".assetsignore": rules, ...createFileMap("index.html", "logo.psd", ...ignored) };
    expect(listPublishedPaths(files)).toEqual(["index.html", "logo.psd"]);
    expect(Object.keys(getSkipReasons(files)).sort()).toEqual([".assetsignore", ...ignored].sort());
  });

  test.each<[string, any]>([
    ["prod.tfvars", "x"],
    ["prod.auto.tfvars.json", "{}"],
    ["terraform.tfstate.backup", "x"],
    ["copy.json", '{\n  "version": 4,\n  "terraform_version": "1.11.5",\n  "serial": 3,\n  "lineage": "a"\n}'],
    ["saved.out", zipSync({ tfplan: new Uint8Array(1) })],
    ["keys/deploy", pem],
    ["server.pem", `Bag Attributes\r\n${pem.replaceAll("\n", "\r\n")}`],
    ["notepad.txt", Buffer.from(`\uFEFF${pem}`, "utf16le")],
    ["account.json", JSON.stringify({ type: "service_account", private_key: pem })],
    ["master.key", "0123abcd"],
    ["client.p12", "x"],
    ["prod.env", "x"],
    ["a/.env.local", "x"],
    ["logo.png:Zone.Identifier", "x"],
    ["_worker.js", "x"],
    ["functions/api.js", "export async function onRequestGet() {}"],
    ["wrangler.json", "{}"],
  ])("%s is published only if include lists its exact path", (path, content) => {
    const files = { "index.html": "", [path]: content };
    expect(Object.keys(getSkipReasons(files, { include: ["**"] }))).toEqual([path]);
    expect(listPublishedPaths(files, { include: ["**", path] })).toContain(path);
  });

  test("files that only resemble secrets or server code are published", () => {
    const files = {
      "ca.pem": "-----BEGIN CERTIFICATE-----",
      "gpg.key": "-----BEGIN PGP PUBLIC KEY BLOCK-----",
      "manual.html": `<pre>\n${pem}</pre>`,
      ...createFileMap("index.html", "functions/chart.js", "server/demo.js", "assets/a.css"),
    };
    expect(getSkipReasons(files)).toEqual({});
  });

  test("a framework's combined output is rejected, and the error names its client directory", () => {
    const { diagnostic } = getBuildError(createFileMap("client/index.html", "server/entry.mjs"));
    expect(diagnostic).toMatchObject({
      code: "source_has_server_code",
      detail: expect.stringMatching(/server.entry.mjs.* client\//),
    });
    expect(diagnostic.detail).not.toMatch(/database/i);
  });

  test("a dot directory that include names explicitly is published, except for its secret files", () => {
    const files = createFileMap("a", ".vite/manifest.json", ".vite/.env", ".git/config");
    expect(listPublishedPaths(files, { include: ["**", ".vite/**"] })).toEqual([".vite/manifest.json", "a"]);
  });

  test("a large skipped directory is reported as one entry, and an excluded broken symlink is not an error", () => {
    const files = {
      ...createFileMap("a", ...Array.from({ length: 101 }, (_, i) => `big/${i}`)),
      b: { link: "nowhere" },
    };
    expect(getSkipReasons(files, { exclude: ["big", "b"] })).toEqual({
      "big/": "exclude matches it",
      b: "exclude matches it",
    });
  });

  test.each([
    [{ exclude: ["*.map"] }, ["[id].html", "a.js", "lib/a.js"]],
    [{ exclude: ["/a.js", "*.{map,html}"] }, ["lib/a.js"]],
    [{ exclude: ["lib/", "[id].html"] }, ["a.js"]],
    [{ include: ["./lib/*.js"] }, ["lib/a.js"]],
    [{ include: ["lib", "*.wasm"], exclude: ["lib/a.js"] }, ["lib/a.js.map"]],
  ])("%j selects %j", (selectionOptions, expected) => {
    expect(
      listPublishedPaths(createFileMap("a.js", "lib/a.js", "lib/a.js.map", "[id].html"), selectionOptions),
    ).toEqual(expected);
  });
});

describe("code", () => {
  test("build metadata files do not change the bundle's digest", () => {
    const getDigestForBuildTime = (time) =>
      buildTestArtifact({ "index.js": "x", "README.md": `Built at ${time}`, "nitro.json": time }, workerOptions).sha256;
    expect(getDigestForBuildTime("09:00")).toBe(getDigestForBuildTime("09:01"));
  });

  test("a .map file is skipped only if it is a source map", () => {
    const files = { ...createFileMap("a.js", "a.js.map", "world.map"), "b.map": '{"version":3,"mappings":""}' };
    expect(getSkipReasons(files, workerOptions)).toEqual({
      "a.js.map": "it is a source map",
      "b.map": "it is a source map",
    });
  });
});
