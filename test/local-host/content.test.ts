import { API_ROOT, buildEntryRequest, expectProblem, buildSiteRequest, startFixture } from "./harness";

const files = {
  "home.html": "home",
  "css/site.css": "css",
  "docs/home.html": "docs",
  "a b/蛸.txt": "\u0000odd",
  constructor: "bare",
};

test("a site serves its files with their media types, and its index file for a directory", async () => {
  const { api } = await startFixture();
  const { output, observed } = await api.createAndRead({
    ...buildSiteRequest("a"),
    spec: { files, index: "home.html" },
  });
  expect(observed).toEqual({ ready: true, fileCount: 5, passwordProtected: false });
  for (const [path, text, mediaType] of [
    ["", "home", "text/html"],
    ["css/site.css", "css", "text/css"],
    ["docs/", "docs", "text/html"],
    ["a b/蛸.txt", "\u0000odd", "text/plain"],
    ["constructor", "bare", "text/plain"],
  ]) {
    expect(await api.fetchContent(output.url + path)).toMatchObject({
      text,
      headers: { "content-type": `${mediaType}; charset=utf-8` },
    });
  }
  const { origin, pathname } = new URL(output.url);
  expect(await api.fetchContent(output.url.slice(0, -1))).toMatchObject({
    status: 308,
    headers: { location: pathname },
  });
  expect((await api.sendRaw(origin, "PUT", pathname)).status).toBe(405);
});

test.each(["page.html", "a/b?c", "..", "__proto__"])(
  "a KeyValueEntry with key %s serves its value as plain text",
  async (key) => {
    const { api } = await startFixture();
    const { output } = await api.createAndRead({ ...buildEntryRequest("a"), spec: { key, value: "<b>" } });
    expect(await api.fetchContent(output.url)).toMatchObject({
      text: "<b>",
      headers: { "content-type": "text/plain; charset=utf-8" },
    });
  },
);

test("the content server rejects path traversal outside a site", async () => {
  const { api } = await startFixture();
  const { output } = await api.createAndRead(buildSiteRequest("a"));
  await api.createAndRead(buildSiteRequest("b"));
  for (const path of [
    "../b/index.html",
    "%2e%2e/b/",
    "..%2fb%2findex.html",
    "..\\b\\",
    "../../connection.json",
    "/index.html",
    "index.html%00",
    "%zz",
    "toString",
  ]) {
    expect((await api.fetchContent(output.url, undefined, `/default/a/${path}`)).status).toBe(404);
  }
  for (const path of ["../b/index.html", "/index.html", "a\\b"]) {
    await expectProblem(api.create({ ...buildSiteRequest("c"), spec: { files: { [path]: "" } } }), "invalid_spec");
  }
});

test("the content server and the API have different origins, separate routes and no CORS headers", async () => {
  const { api } = await startFixture();
  const { origin, pathname } = new URL((await api.createAndRead(buildSiteRequest("a"))).output.url);
  expect(origin).not.toBe(api.connection.endpoint);
  const authorization = `Bearer ${api.connection.token}`;
  for (const path of [`${API_ROOT}/resources`, "/.well-known/takoform/v2", "/connection.json"]) {
    expect((await api.sendRaw(origin, "GET", path, { authorization })).status).toBe(404);
  }
  await expectProblem(api.sendRaw(api.connection.endpoint, "GET", pathname, { authorization }), "not_found");
  await api.send("OPTIONS", "/resources", undefined, { origin, "access-control-request-method": "GET" });
  await api.get("/resources", { origin });
  expect(
    api.responses.flatMap(({ headers }) => Object.keys(headers)).filter((name) => /^access-control|cookie/.test(name)),
  ).toEqual([]);
});
