import * as fc from "fast-check";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { LIBRARIES } from "../../src/cdktf/libraries";
import { findExposedSecrets } from "../../src/cdktf/runtime/secrets";
import { createTempDirectory } from "../support/workspace";

const CANARY = "canary-7c41d9e0";
const targetVersions = { terraform: ">=1.11.0", opentofu: ">=1.11.0" };

describe.each(LIBRARIES)("%s", (library) => {
  const { App, Fn, Lazy, TerraformIterator, TerraformLocal, TerraformStack, TerraformVariable, Testing } =
    jest.requireActual(library);
  const takoform = jest.requireActual(`../../dist/${library}`);

  function createStack(options = {}) {
    const app = new App({ outdir: createTempDirectory("synth"), context: { targetVersions }, ...options });
    const stack = new TerraformStack(app, "main");
    new takoform.TakoformProvider(stack, "takoform");
    const createSite = (privateInputsWo?, overrides = {}) =>
      new takoform.StaticSite(stack, "site", { name: "site", files: {}, privateInputsWo, ...overrides });
    const secret = new takoform.EphemeralVariable(stack, "secret").stringValue;
    return { app, stack, site: createSite, secret, file: join(app.outdir, "stacks/main/cdk.tf.json") };
  }

  const unsafeCases = {
    "a literal constructor argument": ({ site: createSite }) => createSite({ PASSWORD: CANARY }),
    "a literal on the generic resource": ({ stack }) =>
      new takoform.Resource(stack, "site", { form: "f", privateInputsWo: { PASSWORD: CANARY } }),
    "a literal passed to the setter": ({ site: createSite }) => (createSite().privateInputsWo = { PASSWORD: CANARY }),
    "an override of the map": ({ site: createSite }) =>
      createSite().addOverride("private_inputs_wo", { PASSWORD: CANARY }),
    "an override of one input": ({ site: createSite }) =>
      createSite().addOverride("private_inputs_wo.PASSWORD", CANARY),
    "an override on the stack": ({ stack }) =>
      stack.addOverride("resource.takoform_static_site.raw.private_inputs_wo.PASSWORD", CANARY),
    "a number": ({ site: createSite }) => createSite({ PASSWORD: 123456 }),
    "a literal coalesce fallback": ({ site: createSite, secret }) =>
      createSite({ PASSWORD: Fn.coalesce([secret, CANARY]) }),
    "a literal conditional branch": ({ site: createSite, secret }) =>
      createSite({ PASSWORD: Fn.conditional(secret, secret, CANARY) }),
    "a literal lookup default": ({ site: createSite, secret }) =>
      createSite({ PASSWORD: Fn.lookup(Fn.jsondecode(secret), "key", CANARY) }),
    "a literal list element": ({ site: createSite, secret }) =>
      createSite({ PASSWORD: Fn.element([secret, CANARY], 1) }),
    "an escaped interpolation": ({ site: createSite }) => createSite({ PASSWORD: `$\${var.secret}${CANARY}` }),
    "an unset environment variable": ({ site: createSite }) => createSite({ PASSWORD: process.env.NOT_SET }),
    "a sensitive variable": ({ site: createSite, stack, secret }) =>
      createSite({ PASSWORD: secret + new TerraformVariable(stack, "plain", { sensitive: true }).stringValue }),
    "a non-ephemeral variable": ({ site: createSite, stack }) =>
      createSite({ PASSWORD: new TerraformVariable(stack, "plain", {}).stringValue }),
    "a literal function argument": ({ site: createSite }) => createSite({ PASSWORD: Fn.upper(CANARY) }),
    "a merged map": ({ site: createSite, secret }) => createSite(Fn.merge([{ A: secret }, { PASSWORD: CANARY }])),
    "a lazy value": ({ site: createSite }) => createSite({ PASSWORD: Lazy.stringValue({ produce: () => CANARY }) }),
    "a literal local value": ({ site: createSite, stack }) =>
      createSite({ PASSWORD: new TerraformLocal(stack, "hidden", CANARY).asString }),
    "a variable's default": ({ site: createSite, stack }) =>
      createSite({ PASSWORD: new TerraformVariable(stack, "plain", { default: CANARY }).stringValue }),
    "an iterator": ({ site: createSite }) => {
      const forEach = TerraformIterator.fromList([CANARY]);
      createSite({ PASSWORD: forEach.value }, { forEach });
    },
  };

  test.each(Object.keys(unsafeCases))("synthesis rejects a private input given as %s", (caseName) => {
    const fixture = createStack();
    unsafeCases[caseName](fixture);
    expect(() => fixture.app.synth()).toThrow(/unsafe secret values[^]*\.private_inputs_wo[^]*EphemeralVariable/);
    expect(() => fixture.app.synth()).not.toThrow(CANARY);
    expect(existsSync(fixture.file)).toBe(false);
  });

  test("synthesis rejects a literal private input even with skipValidation", () => {
    const { app, stack, site: createSite } = createStack({ skipValidation: true });
    createSite({ PASSWORD: CANARY });
    expect(() => app.synth()).toThrow('takoform_static_site.site.private_inputs_wo["PASSWORD"]');
    expect(() => Testing.synth(stack)).toThrow("is a literal");
  });

  test.each<[(secret) => object, string?]>([
    [() => ({ token: CANARY }), "provider.takoform.token is a literal"],
    [() => ({ headers: { "X-Api-Key": CANARY } }), 'headers["X-Api-Key"] is a literal'],
    [() => ({ headers: { Cookie: undefined } }), 'headers["Cookie"] is undefined'],
    [() => ({ headers: { "Takoform-Organization": "acme" }, tokenFile: "token" })],
    [(secret) => ({ token: secret, headers: { "X-Auth": `Bearer ${secret}` } })],
  ])("synthesis applies the secret check to provider credentials, case %#", (buildSettings, expectedError = "") => {
    const { stack, secret } = createStack();
    new takoform.TakoformProvider(stack, "other", { alias: "other", ...buildSettings(secret) });
    if (expectedError) expect(() => Testing.synth(stack)).toThrow(expectedError);
    else expect(Testing.synth(stack)).toMatch(/"(Takoform-Organization|X-Auth)": /);
  });

  const safeCases = {
    "${var.secret}": ({ secret }) => secret,
    "${trimspace(var.secret)}": ({ secret }) => Fn.trimspace(secret),
    '${jsondecode(var.secret)["key"]}': ({ secret }) => takoform.stringAt(Fn.jsondecode(secret), "key"),
    "Bearer ${var.secret}": ({ secret }) => `Bearer ${secret}`,
    '${file("/run/secret")}': () => Fn.file("/run/secret"),
    '${lookup(jsondecode(var.secret), "key", var.secret)}': ({ secret }) =>
      Fn.lookup(Fn.jsondecode(secret), "key", secret),
    '${jsonencode({"password" = var.secret, "user" = "me"})}': ({ secret }) =>
      Fn.jsonencode({ password: secret, user: "me" }),
    "${local.alias}": ({ stack, secret }) => new TerraformLocal(stack, "alias", secret).asString,
    "${ephemeral.random_password.it.result}": () => "${ephemeral.random_password.it.result}",
  };

  test.each(Object.keys(safeCases))("synthesis accepts the private input %s", (expression) => {
    const fixture = createStack();
    fixture.site({ PASSWORD: safeCases[expression](fixture) });
    fixture.app.synth();
    const { resource } = JSON.parse(readFileSync(fixture.file, "utf8"));
    expect(resource.takoform_static_site.site.private_inputs_wo).toEqual({ PASSWORD: expression });
  });

  test("only cdktn requires targetVersions for a private input", () => {
    const { app, site: createSite, secret } = createStack({ context: {} });
    createSite({ PASSWORD: secret });
    if (library === "cdktn") expect(() => app.synth()).toThrow(">=1.11.0");
    else expect(() => app.synth()).not.toThrow();
  });
});

test("findExposedSecrets reports any template that contains no reference", async () => {
  const fragments = fc.constantFrom(
    "${",
    "$${",
    "}",
    '"',
    "\\",
    "(",
    ")",
    "[",
    "]",
    "{",
    "?",
    ":",
    ",",
    "=",
    "try",
    "for",
    "a",
    " ",
  );
  await fc.assert(
    fc.property(fc.array(fragments, { maxLength: 30 }), (parts) => {
      const resource = { takoform_resource: { it: { private_inputs_wo: { A: parts.join("") } } } };
      expect(findExposedSecrets({ resource })).toHaveLength(1);
    }),
    { seed: 1, numRuns: 2000 },
  );
});
