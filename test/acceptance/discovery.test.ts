import { createHash } from "node:crypto";
import { LIST_RESOURCES, buildProblemResponse } from "../support/gateway";
import {
  ANYTHING_FORM_URL,
  ENTRY_FORM_URL,
  HOST_API_V2,
  SITE_FORM_URL,
  cliSupports,
  scenario,
} from "../support/scenario";

const buildMixedSeeds = (count) =>
  Array.from({ length: count }, (_, index) => ({
    name: `r.${index}`,
    ...[
      { form: ANYTHING_FORM_URL, spec: { text: "${x} %{y}", list: [index, null, { "a b": true }] } },
      { form: ENTRY_FORM_URL, spec: { key: `k${index}`, value: "${x}" } },
      { form: SITE_FORM_URL, spec: { files: { "index.html": "<p>\n${x}</p>" } } },
    ][index % 3],
  }));

describe("data sources", () => {
  const offerings = [
    { id: "anything", revision: "1", form: ANYTHING_FORM_URL },
    { id: "entry", revision: "1", form: ENTRY_FORM_URL },
    ...[..."abc"].map((id) => ({ id, revision: "1", form: SITE_FORM_URL })),
  ];
  scenario(
    "describe the Host, its Forms and its Resources",
    {
      capabilities: { offerings: true },
      limits: { maxPageSize: 2 },
      offerings,
    },
    async ({ tf, host, connection }) => {
      const seeded = host.seed(
        buildMixedSeeds(5).map((seed) => {
          const offering = { id: offerings.find(({ form }) => form === seed.form)!.id, revision: "1" };
          return { ...seed, ...(host.api === HOST_API_V2 ? { offering } : { settlement: { offering } }) };
        }),
      );
      await tf.apply(`
      data "takoform_host" "it" {}
      data "takoform_form_support" "yes" { form = "${SITE_FORM_URL}" }
      data "takoform_form_support" "no" { form = "${SITE_FORM_URL}/" }
      data "takoform_offerings" "it" { form = "${SITE_FORM_URL}" }
      data "takoform_resource" "named" { name = "r.0" }
      data "takoform_resource" "by_uid" { uid = "${seeded[1].uid}" }
      data "takoform_resources" "all" {}
      data "takoform_resources" "entries" { form = "${ENTRY_FORM_URL}" }`);
      const readDataSource = (address) => tf.readState()[`data.takoform_${address}`];
      expect(readDataSource("host.it")).toMatchObject({
        base_url: expect.stringContaining(connection.endpoint),
        capabilities: { offerings: true },
        limits: { max_page_size: 2 },
      });
      expect(readDataSource("form_support.yes")).toMatchObject({
        supported: true,
        operations: ["create", "delete", "read", "update"],
        private_inputs: true,
      });
      expect(readDataSource("form_support.no")).toMatchObject({ supported: false, operations: [] });
      expect(readDataSource("offerings.it").offerings.map(({ id }) => id)).toEqual(["a", "b", "c"]);
      expect(readDataSource("resource.named")).toMatchObject({
        uid: seeded[0].uid,
        spec: seeded[0].spec,
        offering: { id: "anything", revision: "1" },
      });
      expect(readDataSource("resource.by_uid")).toMatchObject({ space: "default", name: "r.1" });
      expect(readDataSource("resources.all").resources.map(({ uid }) => uid)).toEqual(
        seeded.map(({ uid }) => uid).sort(),
      );
      expect(
        readDataSource("resources.entries")
          .resources.map(({ spec_json }) => JSON.parse(spec_json).key)
          .sort(),
      ).toEqual(["k1", "k4"]);
      expect(await tf.planExpectingFailure(`data "takoform_resource" "it" { name = "missing" }`)).toMatch(
        /\(resource_name_not_found\).*default\/missing/,
      );
    },
  );

  scenario(
    "read another Space only by UID",
    { principals: [{ name: "me", spaces: ["default", "second"] }] },
    async ({ tf, host }) => {
      const [defaultUid, secondUid] = host
        .seed(["default", "second"].map((space) => ({ form: ANYTHING_FORM_URL, name: "it", space, spec: {} })))
        .map(({ uid }) => uid);
      await tf.apply(`
      data "takoform_resource" "named" { name = "it" }
      data "takoform_resource" "by_uid" { uid = "${secondUid}" }
      data "takoform_resources" "all" {}`);
      expect(tf.readState()).toMatchObject({
        "data.takoform_resource.named": { uid: defaultUid },
        "data.takoform_resource.by_uid": { space: "second", name: "it" },
        "data.takoform_resources.all": { resources: [{ uid: defaultUid }] },
      });
    },
  );

  scenario(
    "a list continues after an empty page or an expired cursor, and never returns a partial result",
    { gateway: true, limits: { maxPageSize: 2 } },
    async ({ tf, host, gateway }) => {
      host.seed(buildMixedSeeds(7));
      const NEXT_PAGE = /resources\?.*cursor=/;
      let pageCount = 0;
      gateway.on(NEXT_PAGE, ({ forward }) => (++pageCount === 2 && host.faults.expireCursors(), forward()));
      gateway.edit(LIST_RESOURCES, (page) => ({ ...page, items: [] }), 1);
      await tf.write(`data "takoform_resources" "all" {}`).runSuccessfully("apply", "-auto-approve");
      expect(tf.readState()["data.takoform_resources.all"].resources).toHaveLength(7);

      gateway.on(NEXT_PAGE, buildProblemResponse(500, "internal_error"));
      expect(await tf.planExpectingFailure()).toContain("(internal_error)");
    },
  );

  scenario("takoform_artifact describes a directory without a Host", async ({ tf, requests }) => {
    tf.env.TAKOFORM_ENDPOINT = undefined;
    tf.writeFile("public/css/site.css", "p {}");
    const buildConfig = (
      kind,
    ) => `data "takoform_artifact" "it" {\n kind = "${kind}"\n directory = "public"\n base_url = "https://cdn.example.com/app/"\n}
      resource "terraform_data" "upload" {\n for_each = data.takoform_artifact.it.files\n input = filesha256(each.value.source)\n}`;
    await tf.apply(buildConfig("StaticAssetBundle"));
    const { manifest_json, sha256, files } = tf.readState()["data.takoform_artifact.it"];
    expect(createHash("sha256").update(manifest_json).digest("hex")).toBe(sha256);
    expect(files["css/site.css"]).toMatchObject({
      media_type: "text/css",
      sha256: tf.readState()["terraform_data.upload[css/site.css]"].input,
    });
    expect(await tf.planExpectingFailure(buildConfig("Nothing"))).toMatch(
      /\(invalid_artifact_kind\).*kind = "Nothing"/,
    );
    expect(requests).toEqual([]);
  });
});

describe("adopting a Space of 250 Resources", () => {
  scenario("with terraform query", { needs: cliSupports.query }, async ({ tf, host, takeMutations }) => {
    host.seed(buildMixedSeeds(250));
    await tf.copyExample("adopt/query").runSuccessfully("query", "-generate-config-out=generated.tf");
    expect(await tf.apply()).toContain("250 imported, 0 added, 0 changed, 0 destroyed");
    expect(takeMutations()).toEqual([]);
    expect(Object.values(tf.readState()).filter(({ spec }) => spec.text === "${x} %{y}")).toHaveLength(84);
  });
});

scenario(
  "a query applies filters and its limit, finds typed resources, and fails if any page fails",
  { needs: cliSupports.query, gateway: true, limits: { maxPageSize: 2 } },
  async ({ tf, host, gateway }) => {
    host.seed(buildMixedSeeds(9));
    const buildListBlock = (type, label, body = "") =>
      `list "${type}" "${label}" {\n provider = takoform\n ${body}\n}\n`;
    const runQuery = async (query) => {
      tf.write(`provider "takoform" {}`).writeFile("find.tfquery.hcl", query);
      const events = (await tf.runSuccessfully("query", "-json")).stdout
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line));
      return events
        .flatMap(({ list_resource_found: item }) =>
          item ? `${item.address.split(".").at(-1)} ${item.display_name}` : [],
        )
        .sort();
    };
    expect(await runQuery(buildListBlock("takoform_resource", "few", "limit = 3"))).toHaveLength(3);
    const combinedQuery =
      buildListBlock("takoform_resource", "rest", "config {\n untyped_only = true\n}") +
      buildListBlock("takoform_key_value_entry", "entry", 'config {\n name = "r.4"\n}') +
      buildListBlock("takoform_static_site", "site");
    expect((await runQuery(combinedQuery)).join().replaceAll("default/", "")).toBe(
      "entry r.4,rest r.0,rest r.3,rest r.6,site r.2,site r.5,site r.8",
    );

    gateway.on(/cursor=/, buildProblemResponse(500, "internal_error"));
    expect(await tf.runExpectingFailure("query")).toContain("(internal_error)");
    gateway.clear();
    await tf.runSuccessfully("query", "-generate-config-out=generated.tf");
    expect(await tf.apply()).toContain("7 imported, 0 added, 0 changed");
  },
);
