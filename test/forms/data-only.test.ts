import { findForbiddenMember } from "../../src/forms/data-only";
import { parseJson } from "../../src/json";

const filterAllowedNames = (names) => names.filter((name) => findForbiddenMember({ [name]: 1 }) === undefined);

test.each([
  ["exact names", ["adapter", "Pool-ID", "connection_string", "webassembly"]],
  ["stems with a suffix", ["apikeysfile", "sshprivatekeypath", "signingkeyrefs", "serviceofferingnames"]],
  ["words", ["retryCode", "max_tokens", "s3Region", "zone2", "DNSZone", "my secret"]],
  ["pairs of words", ["x-api-key", "myAPIKeys", "old_managers_ids", "bestServiceOffering", "APİKey"]],
])("%s are forbidden", (_, names) => {
  expect(filterAllowedNames(names)).toEqual([]);
});

test("a forbidden word is allowed as a substring of another word", () => {
  const names = [
    "encoding",
    "tokenizer",
    "timezone",
    "publicKey",
    "apisKey",
    "adapterName",
    "OAuthScopes",
    "clientsecret",
    "",
  ];
  expect(filterAllowedNames(names)).toEqual(names);
});

test("an exemption is case-sensitive and does not extend to nested members", () => {
  expect(filterAllowedNames(["x-takoform-target-formrefs", "X-takoform-target-formrefs"])).toEqual([
    "x-takoform-target-formrefs",
  ]);
  expect(findForbiddenMember({ "x-takoform-binding": { token: 1 } })).toBe("/x-takoform-binding/token");
});

test("the first forbidden member is reported at any depth, and values are not checked", () => {
  expect(findForbiddenMember({ note: "password", "a/b": [0, { password: 1, token: 2 }] })).toBe("/a~1b/1/password");
  expect(findForbiddenMember(parseJson('{"__proto__": {"secret": 1}}'))).toBe("/__proto__/secret");
  expect(findForbiddenMember(parseJson('["token", 1.00000000000000000001]'))).toBeUndefined();
});
