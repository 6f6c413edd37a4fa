import { createFormsDirectory, buildCustomFormUrl, startFixture } from "./harness";

const buildObjectSchema = (properties, required: string[] = []) => ({
  type: "object",
  additionalProperties: false,
  properties,
  required,
});
const Topic = {
  spec: buildObjectSchema({ port: { type: "integer", default: 5672 }, path: { type: "string" } }),
  output: buildObjectSchema(
    { url: { type: "string" }, port: { type: "integer", maximum: 9999 }, note: { type: "string" } },
    ["port"],
  ),
  observed: buildObjectSchema({ ready: { type: "boolean" } }),
};
const startTemplateHost = (templates, name = "Topic") =>
  startFixture({ formsDir: createFormsDirectory({ Topic }), forms: { [name]: templates } });

test("a Form's output and observed values are rendered from the configured templates", async () => {
  const output = { url: "amqp://{/name}.{/space}/{/spec/path}", port: "{/spec/port}", note: "{{/name} is {/name}" };
  const { api } = await startTemplateHost({ output, observed: { ready: true } });
  const buildRequest = (name, spec) => ({ form: buildCustomFormUrl("Topic"), space: "default", name, spec });
  expect(await api.createAndRead(buildRequest("a", { path: "x/?{/name}" }))).toMatchObject({
    output: { url: "amqp://a.default/x%2F%3F%7B%2Fname%7D", port: 5672, note: "{/name} is a" },
    observed: { ready: true },
  });
  expect(Object.keys((await api.createAndRead(buildRequest("b", {}))).output)).toEqual(["note", "port"]);
  expect((await api.create(buildRequest("c", { port: 10_000 }))).body.error.message).toMatch(
    /output .* not valid at \/port/,
  );
});

test.each([
  [{ output: { port: "{/spec/prot}" } }, "Topic", /\(host_template_invalid\).*\{\/spec\/prot\}/],
  [{ output: { port: "{/uid}" } }, "Topic", /\(host_template_invalid\).*\{\/uid\}/],
  [{ output: { port: true } }, "Topic", /output of Topic 1.0.0.*\/port/],
  [{ output: { port: 1 }, observed: { redy: true } }, buildCustomFormUrl("Topic"), /observed of Topic.*redy/],
  [{}, "StaticSite", /\(host_template_form_unknown\).*StaticSite/],
])("%j for %s fails startup", (templates, name, message) =>
  expect(startTemplateHost(templates, name)).rejects.toThrow(message),
);
