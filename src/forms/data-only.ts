// The data-only field policy of Interface declarations. It checks member names against word lists, and never values.
import { formatPointer } from "../json/pointer";
import { isJsonObject, type Json } from "../json/value";

const toWordSet = (text: string): Set<string> => new Set(text.trim().split(/\s+/));

const EXEMPT_NAMES = toWordSet(`
  x-takoform-fieldPolicy x-takoform-binding x-takoform-target-formrefs x-takoform-required-interface`);

/** Forbidden as the entire name, after lowercasing and removing punctuation. */
const FORBIDDEN_NAMES = toWordSet(`
  accesstoken account accountid accounts activecapacity adapter adaptercode apikey apikeyid apikeyref apikeyvalue
  authheader authorization authorizationheader backend backendid backendmanager bearer bearertoken billing
  billingaccount billingplan binary bytecode capacity code command commands connectionstring cookie cookies
  credential credentialid credentialids credentialname credentialref credentialrefs credentials credentialvalue
  currencies currency currencycode entitlement entitlements exec executable idtoken implementationid invoice
  invoiceid invoices managerid manageridentifier monthlyprice oauth oauthclient oauthclientid oauthclientsecret
  oidcclientsecret operator operatorid operatorpolicy operators passphrase password passwords payment paymentid
  paymentmethod paymentmethods payments placement plugin plugins poolid price priceid prices pricing privatekey
  privatekeyid privatekeypem privatekeyref provider providerconfig providerid providername quota quotas refreshtoken
  region regioncapacity regionid regions runtimecode script scripts secret secretid secretids secretname secretref
  secretrefs secrets secretvalue selectedimplementation servicelevelagreement serviceoffering serviceofferingid
  serviceofferings sessioncookie sessiontoken signingkey sku skus sla slapolicy sourcecode sshkey sshprivatekey
  subscription subscriptions supportpolicy target targetid targetpool targetpoolid targets tax taxcode taxes taxrate
  token tokenid tokenref tokens unitprice validationcode wasm webassembly zone zoneid zones`);

/** Also forbidden as the entire name: a stem, optionally plural, with at most one suffix. */
const FORBIDDEN_STEMMED_NAME = new RegExp(
  "^(?:apikey|backendmanager|managerid|manageridentifier|privatekey|serviceoffering|signingkey|sshkey|sshprivatekey)" +
    "s?(?:config|configuration|file|fingerprint|header|material|path|pem|(?:id|identifier|label|name|ref|value)s?)?$",
);

/** Forbidden as any word of a name. */
const FORBIDDEN_WORDS = toWordSet(`
  account accounts authorization authorizations backend backends bearer bearers billing billings binaries binary
  bytecode bytecodes capacities capacity code codes command commands cookie cookies credential credentials
  currencies currency entitlement entitlements exec execs executable executables implementation implementations
  invoice invoices oauth oauths operator operators passphrase passphrases password passwords payment payments
  placement placements plugin plugins price prices pricing pricings provider providers quota quotas region regions
  script scripts secret secrets sku skus sla slas subscription subscriptions target targets tax taxes token tokens
  wasm wasms zone zones`);

/** Forbidden as two adjacent words of a name. */
const FORBIDDEN_WORD_PAIR =
  /^(?:(?:api|private|signing|ssh) keys?|backend managers?|managers? (?:id|identifier)s?|service offerings?)$/;

const WORD_BOUNDARY =
  /[^\p{L}\p{Nd}]+|(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})|(?<=\p{L})(?=\p{Nd})|(?<=\p{Nd})(?=\p{L})/u;

/** Lowercases one code point to one. `toLowerCase` maps "İ" to two code points, so "APİKey" would pass the check. */
const toSimpleLowerCase = (word: string): string => Array.from(word, (letter) => [...letter.toLowerCase()][0]).join("");

export function isForbiddenName(name: string): boolean {
  if (EXEMPT_NAMES.has(name)) return false;
  const words = name.split(WORD_BOUNDARY).filter(Boolean).map(toSimpleLowerCase);
  const normalizedName = words.join("");
  return (
    FORBIDDEN_NAMES.has(normalizedName) ||
    FORBIDDEN_STEMMED_NAME.test(normalizedName) ||
    words.some(
      (word, index) => FORBIDDEN_WORDS.has(word) || FORBIDDEN_WORD_PAIR.test(`${word} ${words[index + 1] ?? ""}`),
    )
  );
}

/** Returns the JSON Pointer of the first member of `value`, at any depth, whose name the policy forbids. */
export function findForbiddenMember(value: Json): string | undefined {
  if (!Array.isArray(value) && !isJsonObject(value)) return undefined;
  for (const [name, item] of Object.entries(value)) {
    const nestedPointer = isJsonObject(value) && isForbiddenName(name) ? "" : findForbiddenMember(item);
    if (nestedPointer !== undefined) return formatPointer([name]) + nestedPointer;
  }
  return undefined;
}
