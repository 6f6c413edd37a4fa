// Tests `takoform login`, `logout` and `whoami`, and the provider's use of the saved token.
import { existsSync, mkdirSync, readFileSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createClients } from "../../src/client";
import { getSavedLoginPath } from "../../src/client/saved-login";
import { buildHtmlResponse } from "../support/gateway";
import { HOST_API_V2, TAKOFORM_V1, buildResourceBlock, scenario, waitUntil, type Fixture } from "../support/scenario";
import { createTempDirectory, installation } from "../support/workspace";

const options = { api: TAKOFORM_V1, clis: installation.clis.slice(0, 1), gateway: true };
const POLL_REQUEST = /^POST .*\/poll$/;

/** Gives the workspace its own configuration directory and no token. */
function setUpLogin({ tf, host, connection }: Fixture) {
  tf.env.XDG_CONFIG_HOME = createTempDirectory("config");
  delete tf.env.TAKOFORM_TOKEN;
  delete tf.env.TAKOFORM_SPACE;
  const file = getSavedLoginPath(connection.endpoint, tf.env);
  const runLogin = async (decide = () => host.approveLogin()) => {
    const { done, child, getStdout } = tf.startTakoform("login");
    await waitUntil(() => getStdout().includes("Ctrl-C") || child.exitCode !== null);
    if (child.exitCode === null) decide();
    return done;
  };
  const readLogin = () => JSON.parse(readFileSync(file, "utf8"));
  const isTokenValid = (token) =>
    createClients({ ...host.connection, token })
      .host.getPrincipal()
      .then(Boolean, (error) => (error.code === "unauthenticated" ? false : Promise.reject(error)));
  return { file, runLogin, readLogin, isTokenValid };
}

const expectError = (code) => ({ code: 1, text: expect.stringContaining(`(${code})`) });

scenario("login saves a token, a second login replaces it, and logout revokes it", options, async (fixture) => {
  const { tf, gateway, connection } = fixture;
  const { file, runLogin, readLogin, isTokenValid } = setUpLogin(fixture);
  const firstResult = await runLogin();
  const { token: firstToken } = readLogin();
  expect(firstResult).toMatchObject({ code: 0, stdout: expect.stringContaining(`${gateway.endpoint}/confirm-login/`) });
  expect([file, dirname(file)].map((path) => statSync(path).mode & 0o777)).toEqual([0o600, 0o700]);
  const { pollSecret } = JSON.parse(gateway.receivedRequests.find(({ line }) => POLL_REQUEST.test(line)).body);
  for (const unexpected of [firstToken, pollSecret, "warning"]) expect(firstResult.text).not.toContain(unexpected);
  expect(JSON.parse((await tf.runTakoform("whoami", "--json")).stdout)).toEqual({
    endpoint: gateway.endpoint,
    api: TAKOFORM_V1,
    principal: connection.space,
    label: "developer",
    actor: null,
    tokenSource: "saved_login",
    tokenFile: file,
  });

  tf.env.TAKOFORM_TOKEN = connection.token;
  expect((await runLogin()).text).toMatch(/\(saved_login_overridden\) TAKOFORM_TOKEN /);
  const { token: secondToken } = readLogin();
  expect([await isTokenValid(firstToken), await isTokenValid(secondToken)]).toEqual([false, true]);
  expect(readdirSync(dirname(file))).toHaveLength(1);
  const loginRequests = gateway.receivedRequests.filter(({ line }) => /^POST .*\/login/.test(line));
  expect(new Set(loginRequests.map(({ headers }) => headers.authorization))).toEqual(new Set([undefined]));

  const savedText = readFileSync(file);
  expect(await tf.runTakoform("logout")).toMatchObject({ code: 0, stdout: expect.stringContaining("Revoked") });
  expect([existsSync(file), await isTokenValid(secondToken), await isTokenValid(connection.token)]).toEqual([
    false,
    false,
    true,
  ]);
  expect(await tf.runTakoform("logout")).toMatchObject({ code: 0, stdout: expect.stringContaining("no saved login") });

  writeFileSync(file, savedText);
  delete tf.env.TAKOFORM_TOKEN;
  expect((await tf.runTakoform("whoami")).text).toMatch(/\(unauthenticated\).*takoform login/);
  expect(await tf.runTakoform("logout")).toMatchObject({ code: 0, stdout: expect.stringContaining("already expired") });
  expect(existsSync(file)).toBe(false);
});

scenario("a login that fails keeps the previous login", options, async (fixture) => {
  const { host, gateway } = fixture;
  const { runLogin, readLogin, isTokenValid } = setUpLogin(fixture);
  await runLogin();
  const login = readLogin();
  expect(await runLogin(() => host.denyLogin())).toMatchObject(expectError("login_denied"));
  expect(await runLogin(() => host.expireLogin())).toMatchObject(expectError("login_expired"));
  gateway.on(POLL_REQUEST, async ({ forward }) => {
    const response = await forward();
    return response.status === 200 ? "reset" : response;
  });
  expect(await runLogin()).toMatchObject(expectError("login_attempt_not_found"));
  expect([readLogin(), await isTokenValid(login.token)]).toEqual([login, true]);
});

scenario("login revokes the new session if it cannot save the token", options, async (fixture) => {
  const { file, runLogin, isTokenValid } = setUpLogin(fixture);
  let token;
  fixture.gateway.edit(POLL_REQUEST, ({ credential }) => void (token = credential?.token));
  writeFileSync(dirname(dirname(file)), "");
  expect(await runLogin()).toMatchObject(expectError("file_system_error"));
  expect([typeof token, await isTokenValid(token)]).toEqual(["string", false]);
});

scenario("logout removes the file and fails if it cannot revoke the session", options, async (fixture) => {
  const { tf, gateway } = fixture;
  const { file, runLogin, readLogin, isTokenValid } = setUpLogin(fixture);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, '{"token": s3cret');
  const unreadableResult = await tf.runTakoform("logout");
  expect(unreadableResult).toMatchObject(expectError("saved_login_unreadable"));
  expect([existsSync(file), unreadableResult.text.includes("s3cret")]).toEqual([false, false]);

  writeFileSync(file, "");
  expect(await runLogin()).toMatchObject({ code: 0, text: expect.stringContaining("(saved_login_unreadable)") });
  const login = readLogin();
  const failures = [
    () => gateway.edit(/well-known\/takoform$/, (json) => ({ ...json, baseUrl: `${gateway.endpoint}/other` })),
    () => gateway.on(/^DELETE/, buildHtmlResponse(401)),
    () => gateway.on(/./, "reset"),
  ];
  for (const injectFailure of failures) {
    writeFileSync(file, JSON.stringify(login));
    gateway.clear();
    injectFailure();
    const { code, text } = await tf.runTakoform("logout");
    expect([code, existsSync(file), text.includes(login.token)]).toEqual([1, false, false]);
    expect(text).toMatch(new RegExp(`\\(session_not_revoked\\).*${login.sessionId}`));
  }
  expect(gateway.receivedRequests.filter(({ line }) => line.includes("/other"))).toEqual([]);
  expect(await isTokenValid(login.token)).toBe(true);
});

scenario(
  "login fails on a Host that has disabled it",
  { ...options, capabilities: { login: false } },
  async (fixture) => {
    expect(await setUpLogin(fixture).runLogin()).toMatchObject(expectError("login_disabled"));
  },
);

scenario(
  "on Host API v2, login fails and whoami shows no Principal",
  { ...options, api: HOST_API_V2 },
  async (fixture) => {
    expect(JSON.parse((await fixture.tf.runTakoform("whoami", "--json")).stdout)).toMatchObject({
      api: HOST_API_V2,
      principal: null,
      tokenSource: "TAKOFORM_TOKEN",
    });
    expect(await setUpLogin(fixture).runLogin()).toMatchObject(expectError("login_not_in_protocol"));
  },
);

scenario(
  "whoami names the source of the token, and sanitizes the Host's text",
  options,
  async ({ tf, host, gateway, connection }) => {
    expect((await tf.runTakoform("whoami", "--connection", host.connectionFile)).text).toContain(
      `Token: connection file (${host.connectionFile})`,
    );
    delete tf.env.TAKOFORM_TOKEN;
    tf.env.TAKOFORM_TOKEN_FILE = tf.writeFile("token", connection.token);
    gateway.edit(/\/me$/, (json) => ({ ...json, label: "Acme\x1b\nInc", actor: `ann ${connection.token}` }));
    expect((await tf.runTakoform("whoami")).text).toContain(
      `Principal: ${connection.space} Label: Acme Inc Actor: ann [redacted] Token: TAKOFORM_TOKEN_FILE (${join(tf.dir, "token")})`,
    );
  },
);

scenario(
  "the provider uses the saved token only if no credential is set",
  { api: TAKOFORM_V1, gateway: true },
  async (fixture) => {
    const { tf, gateway, connection } = fixture;
    const { file, runLogin, readLogin } = setUpLogin(fixture);
    await runLogin();
    const login = readLogin();
    const takeIsTokenSent = () =>
      gateway.receivedRequests.splice(0).some(({ headers }) => headers.authorization === `Bearer ${login.token}`);
    const buildConfiguration = (providerArgument) => `
    resource "terraform_data" "unknown" {}
    provider "takoform" { ${providerArgument} }
    ${buildResourceBlock()}`;
    await tf.plan(buildConfiguration(""));
    expect(takeIsTokenSent()).toBe(true);

    for (const argument of ['token = ""', 'token_file = ""'])
      expect(await tf.planExpectingFailure(buildConfiguration(argument))).toContain("(invalid_token_setting)");
    for (const argument of [
      `token = "${connection.token}"`,
      "token = terraform_data.unknown.id",
      "token_file = terraform_data.unknown.id",
    ])
      await tf.plan(buildConfiguration(argument));
    for (const variable of ["TAKOFORM_TOKEN", "TAKOFORM_TOKEN_FILE"]) {
      tf.env[variable] = "";
      expect(await tf.planExpectingFailure(buildConfiguration(""))).toContain("(invalid_token_setting)");
      delete tf.env[variable];
    }
    writeFileSync(file, JSON.stringify({ ...login, baseUrl: `${login.baseUrl}/other` }));
    expect(await tf.planExpectingFailure()).toContain("(invalid_token_setting)");
    expect(takeIsTokenSent()).toBe(false);
  },
);

scenario(
  "a saved token that the Host returns reaches no state, log or output",
  { api: TAKOFORM_V1, gateway: true },
  async (fixture) => {
    const { tf, gateway } = fixture;
    const { runLogin, readLogin } = setUpLogin(fixture);
    await runLogin();
    const { token } = readLogin();
    Object.assign(tf.env, { TF_LOG: "trace", TF_LOG_PATH: join(tf.dir, "trace.log") });
    gateway.edit(/^GET .*\/resources\//, (json) => ({ ...json, output: { leaked: token, kept: 1 } }));
    const applyText = await tf.apply(buildResourceBlock());
    expect(Object.keys(tf.readState()["takoform_resource.it"].output)).toEqual(["kept"]);
    const showText = (await tf.runTakoform("show", "it", "--json")).text;
    expect(showText).toContain('"kept"');

    gateway.on(/\/resources/, { status: 403, json: { type: "about:blank", title: `Rejected ${token}`, status: 403 } });
    const errorTexts = [await tf.planExpectingFailure(), (await tf.runTakoform("list")).text];
    for (const text of errorTexts) expect(text).toContain("Rejected [redacted]");
    const storedTexts = [
      tf.readStateText(),
      tf.readState()["takoform_resource.it"].privateState,
      readFileSync(tf.env.TF_LOG_PATH!, "utf8"),
    ];
    expect([applyText, showText, ...errorTexts, ...storedTexts].filter((text) => text.includes(token))).toEqual([]);
  },
);
