import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { LoginApproved, LoginPending } from "../../../schemas/takoform-v1";
import { TWO_PRINCIPALS } from "../harness";
import { V1Client, expectProblem, startV1Fixture } from "./harness";

async function startLogin(api: V1Client, clientName?: string) {
  const noToken = { authorization: undefined };
  const login = LoginPending.parse((await api.send("POST", "/login", clientName && { clientName }, noToken)).body);
  const { origin, pathname } = new URL(login.verificationUrl);
  const page = await api.sendRaw(origin, "GET", pathname);
  const csrf = /name="csrf" value="(.*?)"/.exec(page.text)![1];
  const cookie = page.headers["set-cookie"].split(";")[0];
  return {
    page,
    poll: (pollSecret = login.pollSecret) => api.send("POST", `/login/${login.id}/poll`, { pollSecret }, noToken),
    async submitForm(overrides = {}, headers = {}) {
      const fields = {
        csrf,
        decision: "approve",
        userCode: login.userCode.toLowerCase(),
        token: api.connection.token,
        ...overrides,
      };
      return (
        await api.sendRaw(origin, "POST", pathname, { cookie, origin, ...headers }, String(new URLSearchParams(fields)))
      ).status;
    },
  };
}

test("a confirmed login gives a token once, which is stored as a digest and can be revoked", async () => {
  const { api, host, dataDir } = await startV1Fixture({ principals: TWO_PRINCIPALS });
  const { poll, submitForm } = await startLogin(api, "takoform");
  expect(await poll()).toMatchObject({ status: 202, headers: { "retry-after": "1" }, body: { status: "pending" } });
  expect(await submitForm({ token: host.getConnection("bob").token })).toBe(200);
  const { session, credential } = LoginApproved.parse((await poll()).body);
  await expectProblem(poll(), "not-found");
  for (const file of readdirSync(dataDir).filter((name) => name.startsWith("host.db")))
    expect(readFileSync(join(dataDir, file)).includes(credential.token)).toBe(false);
  await expectProblem(api.send("DELETE", `/login/sessions/${session.id}`), "not-found");

  await host.close();
  const { host: restartedHost } = await startV1Fixture({ principals: TWO_PRINCIPALS, dataDir });
  const client = new V1Client({ ...restartedHost.connection, token: credential.token });
  expect((await client.get("/me")).body).toEqual({ principal: "bobs", label: "bob", sessionId: session.id });
  expect(await client.listItems("/login/sessions")).toEqual([{ ...session, lastUsedAt: expect.any(String) }]);
  expect((await client.send("DELETE", `/login/sessions/${session.id}`)).body).toEqual({ revoked: true });
  await expectProblem(client.get("/me"), "unauthenticated");
});

test("the page escapes clientName, and approves only with its CSRF token, the code and a writable token", async () => {
  const { api, host } = await startV1Fixture();
  const { page, poll, submitForm } = await startLogin(api, "<script>");
  expect(page.text).toContain("&#60;script&#62;");
  expect(await submitForm({ csrf: "" })).toBe(403);
  expect(await submitForm({}, { cookie: undefined })).toBe(403);
  expect(await submitForm({}, { origin: host.contentOrigin })).toBe(403);
  expect(await submitForm({ userCode: "AAAA-AAAA" })).toBe(400);
  expect(await submitForm({ token: "" })).toBe(400);
  expect(await submitForm({ token: host.getReadOnlyConnection().token })).toBe(400);
  expect((await poll()).body.status).toBe("pending");
  expect(await submitForm({ decision: "deny", token: "", userCode: "" })).toBe(200);
  expect(await submitForm()).toBe(404);
  expect((await poll()).body.status).toBe("denied");
});

test("ten wrong poll secrets or codes invalidate a login", async () => {
  const { api } = await startV1Fixture();
  const [first, second] = [await startLogin(api), await startLogin(api)];
  for (let count = 0; count < 9; count++) {
    await expectProblem(first.poll("wrong"), "not-found");
    expect(await second.submitForm({ userCode: "wrong" })).toBe(400);
  }
  await expectProblem(first.poll("wrong"), "rate-limited");
  expect(await second.submitForm({ userCode: "wrong" })).toBe(429);
  for (const { poll } of [first, second]) await expectProblem(poll(), "not-found");
});

test("tests can approve and expire a login without the page", async () => {
  const { api, host } = await startV1Fixture();
  const [first, second] = [await startLogin(api), await startLogin(api)];
  host.expireLogin();
  host.approveLogin();
  expect([(await first.poll()).body.status, (await second.poll()).body.status]).toEqual(["approved", "expired"]);
});

test("the login routes do not exist if the capability is disabled", async () => {
  const { api } = await startV1Fixture({ capabilities: { login: false } });
  expect((await api.get("/.well-known/takoform")).body.login).toBe(false);
  await expectProblem(api.send("POST", "/login"), "not-found");
});
