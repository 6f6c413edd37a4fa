import { OfferingPage, ResourcePage } from "../../schemas/host-api-v2";
import { KEY_VALUE_ENTRY, STATIC_SITE } from "../../src/local-host";
import {
  TWO_PRINCIPALS,
  buildEntryRequest,
  expectProblem,
  buildSiteRequest,
  startFixture,
  type TestClient,
} from "./harness";

async function fetchAllPages(api: TestClient, path: string) {
  const pages = [(await api.get(path)).body];
  while (pages.at(-1).nextCursor !== null)
    pages.push((await api.get(`${path}&cursor=${pages.at(-1).nextCursor}`)).body);
  return pages;
}

describe("lists", () => {
  test("pagination covers all of the principal's Spaces in UID order, and filters combine", async () => {
    const { api, host } = await startFixture({ principals: TWO_PRINCIPALS, limits: { maxPageSize: 4 } });
    const seeds = ["default", "staging"].flatMap((space) =>
      [buildEntryRequest("a"), buildEntryRequest("b"), buildEntryRequest("c"), buildSiteRequest("d")].map((seed) => ({
        ...seed,
        space,
      })),
    );
    const uids = host.seed(seeds).map(({ uid }) => uid);
    host.seed([{ ...buildEntryRequest("a"), space: "bobs" }]);

    const pages = (await fetchAllPages(api, "/resources?limit=3")).map((page) => ResourcePage.parse(page));
    expect(pages.map(({ items }) => items.length)).toEqual([3, 3, 2]);
    expect(pages.flatMap(({ items }) => items.map(({ uid }) => uid))).toEqual(uids.sort());
    expect((await fetchAllPages(api, "/resources?")).map(({ items }) => items.length)).toEqual([4, 4]);
    expect(await api.listNames("?name=a")).toEqual(["a", "a"]);
    expect(await api.listNames(`?space=staging&form=${KEY_VALUE_ENTRY}`)).toEqual(["a", "b", "c"]);
    expect(await api.listNames(`?space=staging&form=${STATIC_SITE}&name=a`)).toEqual([]);
  });

  test("a cursor is bound to its filters, stays valid after its item is deleted, and can expire", async () => {
    const { api, host, faults } = await startFixture();
    host.seed([buildEntryRequest("a"), buildEntryRequest("b"), buildEntryRequest("c")]);
    const { items, nextCursor } = (await api.get("/resources?space=default&limit=1")).body;
    await api.delete(items[0].uid, 1);
    await expectProblem(api.get(`/resources?cursor=${nextCursor}`), "invalid_request");
    expect(await api.listNames(`?space=default&cursor=${nextCursor}`)).toHaveLength(2);
    faults.expireCursors();
    await expectProblem(api.get(`/resources?space=default&cursor=${nextCursor}`), "cursor_expired");
    expect(await fetchAllPages(api, "/resources?limit=1")).toHaveLength(2);
  });

  test("seeding is atomic", async () => {
    const { api, host } = await startFixture();
    expect(() => host.seed([buildEntryRequest("a"), buildEntryRequest("a")])).toThrow("already has a Resource");
    expect(await api.listNames()).toEqual([]);
  });
});

describe("Offerings", () => {
  const small = { id: "small", revision: "1" };
  const offerings = [
    small,
    { id: "large", revision: "7", label: "Large" },
    { ...small, id: "sites", form: STATIC_SITE },
    { ...small, id: "staged", spaces: ["staging"] },
  ];
  const options = { capabilities: { offerings: true }, offerings, principals: TWO_PRINCIPALS };

  test("the list contains the Offerings for one Form and Space, sorted by id", async () => {
    const { api } = await startFixture(options);
    const pages = await fetchAllPages(api, `/offerings?form=${KEY_VALUE_ENTRY}&space=default&limit=1`);
    expect(pages.flatMap((page) => OfferingPage.parse(page).items)).toEqual([
      { id: "large", revision: "7", form: KEY_VALUE_ENTRY, label: "Large", description: "" },
      { ...small, form: KEY_VALUE_ENTRY, label: "small", description: "" },
    ]);
    expect((await api.get("/offerings?form=https://forms.example.test/X&space=default")).body.items).toEqual([]);
    await expectProblem(api.get(`/offerings?form=${KEY_VALUE_ENTRY}`), "invalid_request");
    await expectProblem(api.get(`/offerings?form=${KEY_VALUE_ENTRY}&space=bobs`), "forbidden");
    await expectProblem(
      api.create({ ...buildEntryRequest("a"), offering: { ...small, id: "staged" } }),
      "offering_changed",
    );
  });

  test("a Resource keeps its selected Offering when that Offering is changed or removed", async () => {
    const { api, host } = await startFixture(options);
    const [key, body] = ["a-key-of-16-chars", { ...buildEntryRequest("a"), offering: small }];
    const { body: original } = await api.create(body, key);
    host.setOfferings([{ ...small, revision: "2" }]);
    await expectProblem(api.create({ ...body, name: "b" }), "offering_changed", '"2"');
    expect((await api.create(body, key)).body).toEqual(original);

    host.setOfferings([]);
    await api.update(original.resourceUid, 1, { spec: body.spec });
    expect(await api.read(original.resourceUid)).toMatchObject({ generation: 2, offering: small });
    expect((await api.delete(original.resourceUid, 2)).body.status).toBe("succeeded");
  });

  test("disabled Offerings are not listed, accepted in a create or returned in a Resource", async () => {
    const { host, dataDir } = await startFixture(options);
    const [{ uid }] = host.seed([{ ...buildEntryRequest("a"), offering: small }]);
    await host.close();
    const { api } = await startFixture({ dataDir });
    await expectProblem(api.get(`/offerings?form=${KEY_VALUE_ENTRY}&space=default`), "capability_unavailable");
    await expectProblem(api.create({ ...buildEntryRequest("b"), offering: small }), "capability_required");
    expect(await api.read(uid)).not.toHaveProperty("offering");
  });
});

describe("previews", () => {
  test("a preview returns the same errors as the mutation and has no side effects", async () => {
    const { api } = await startFixture();
    const existing = await api.createAndRead(buildEntryRequest("a"));
    const target = { uid: existing.uid, expectedGeneration: 1 };
    const getPreviewErrorCodes = async (request: object) => {
      const { status, body } = await api.send("POST", "/previews", request);
      expect([status, body.valid]).toEqual([200, body.errors.length === 0]);
      return body.errors.map(({ code }: any) => code);
    };
    expect(await getPreviewErrorCodes({ action: "create", input: buildSiteRequest("b", "secret") })).toEqual([]);
    expect(await getPreviewErrorCodes({ action: "create", input: buildEntryRequest("a") })).toEqual(["name_conflict"]);
    expect(await getPreviewErrorCodes({ action: "create", input: { ...buildEntryRequest("a"), spec: {} } })).toEqual([
      "invalid_spec",
    ]);
    expect(
      await getPreviewErrorCodes({ action: "update", ...target, input: { spec: buildEntryRequest("a", "new").spec } }),
    ).toEqual([]);
    expect(
      await getPreviewErrorCodes({ action: "update", ...target, input: { spec: { key: "x", value: "" } } }),
    ).toEqual(["invalid_spec"]);
    expect(await getPreviewErrorCodes({ action: "delete", ...target })).toEqual([]);
    expect(await getPreviewErrorCodes({ action: "delete", ...target, expectedGeneration: 2 })).toEqual([
      "generation_conflict",
    ]);
    expect((await api.get("/resources")).body.items).toEqual([existing]);
  });

  test("syntax and authorization errors are returned as Problem responses", async () => {
    const { api } = await startFixture();
    await expectProblem(api.send("POST", "/previews", { action: "read" }), "invalid_request");
    await expectProblem(
      api.send("POST", "/previews", { action: "create", input: { ...buildEntryRequest("a"), space: "x" } }),
      "forbidden",
    );
  });

  test("disabled previews return capability_unavailable", async () => {
    const { api } = await startFixture({ capabilities: { previews: false } });
    await expectProblem(
      api.send("POST", "/previews", { action: "create", input: buildEntryRequest("a") }),
      "capability_unavailable",
    );
  });
});
