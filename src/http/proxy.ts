// Selects the proxy for an HTTPS request by the rules of Go's standard library, which Terraform and OpenTofu use.
// It is implemented here because no Node package supports CIDR ranges in NO_PROXY.
import { BlockList, isIP } from "node:net";

export function getProxyUrl(origin: string, environment: NodeJS.ProcessEnv): string | undefined {
  const proxy = environment.HTTPS_PROXY || environment.https_proxy;
  if (!proxy) return undefined;
  const { hostname, port } = new URL(origin);
  const host = hostname.replace(/^\[|\]$/g, "");
  const noProxyEntries = (environment.NO_PROXY || environment.no_proxy || "").toLowerCase().split(",");
  const isExempt = [...noProxyEntries, "127.0.0.0/8", "::1"].some((entry) =>
    matchesNoProxyEntry(entry.trim(), host, port || "443"),
  );
  // A proxy given as host:port, without a scheme, defaults to http://.
  return isExempt || host === "localhost" ? undefined : proxy.replace(/^(?!\w+:\/\/)/, "http://");
}

function matchesNoProxyEntry(entry: string, host: string, port: string): boolean {
  if (entry === "*") return true;
  const [, bracketedHost, plainHost, entryPort] = /^(?:\[(.*)\]|([^:]*)):(\d*)$/.exec(entry) ?? [];
  if (entryPort && entryPort !== port) return false;
  const entryHost = bracketedHost ?? plainHost ?? entry;
  if (isIP(host)) return isInCidrRange(entryHost, host);
  const domain = entryHost.replace(/^\*(?=\.)/, "");
  return domain !== "" && (domain.startsWith(".") ? host : `.${host}`).endsWith(domain.replace(/^(?!\.)/, "."));
}

function isInCidrRange(range: string, address: string): boolean {
  const [, network = "", prefixLength] = /^([^/]*)(?:\/(\d+))?$/.exec(range) ?? [];
  const addressBitCount = isIP(network) === 4 ? 32 : 128;
  if (!isIP(network) || Number(prefixLength ?? addressBitCount) > addressBitCount) return false;
  const getIpFamily = (ip: string): "ipv4" | "ipv6" => (isIP(ip) === 4 ? "ipv4" : "ipv6");
  const blockList = new BlockList();
  blockList.addSubnet(network, Number(prefixLength ?? addressBitCount), getIpFamily(network));
  return blockList.check(address, getIpFamily(address));
}
