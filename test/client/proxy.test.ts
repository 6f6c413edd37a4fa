import { getProxyUrl } from "../../src/http/proxy";

// The expected values follow the documentation of Go's golang.org/x/net/http/httpproxy.
test.each([
  ["host.example", "", true],
  ["host.example", "*", false],
  ["host.example", "a.example,*", false],
  ["host.example", " a.example , HOST.example ", false],
  ["api.host.example", "host.example", false],
  ["myhost.example", "host.example", true],
  ["host.example", ".host.example", true],
  ["api.host.example", ".host.example", false],
  ["api.host.example", "*.host.example", false],
  ["host.example", "host.example:443", false],
  ["host.example:8443", "host.example:443", true],
  ["10.1.2.3", "10.0.0.0/8", false],
  ["11.1.2.3", "10.0.0.0/8,10.0.0.0/99", true],
  ["10.1.2.3:8443", "10.1.2.3", false],
  ["10.1.2.3", "2.3", true],
  ["[2001:db8::1]", "2001:db8::/32", false],
  ["[2001:db8::1]:8443", "[2001:db8::1]:8443", false],
  ["localhost", "", false],
  ["127.0.0.2", "", false],
  ["[::1]", "", false],
])("%s with NO_PROXY=%j is proxied: %s", (host, NO_PROXY, isProxied) => {
  const proxy = getProxyUrl(`https://${host}`, { HTTPS_PROXY: "proxy.example:3128", NO_PROXY });
  expect(proxy).toBe(isProxied ? "http://proxy.example:3128" : undefined);
});

test.each([
  [{ HTTPS_PROXY: "http://upper", https_proxy: "http://lower" }, "http://upper"],
  [{ HTTPS_PROXY: "", https_proxy: "https://lower" }, "https://lower"],
  [{ HTTP_PROXY: "http://plain" }, undefined],
  [{ HTTPS_PROXY: "http://p", NO_PROXY: "host.example", no_proxy: "" }, undefined],
  [{ HTTPS_PROXY: "http://p", NO_PROXY: "", no_proxy: "host.example" }, undefined],
])("the environment %j selects the proxy %s", (environment, proxy) => {
  expect(getProxyUrl("https://host.example", environment)).toBe(proxy);
});
