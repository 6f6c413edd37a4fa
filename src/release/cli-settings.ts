/** Returns the CLI configuration that installs `address` from a mirror, and all other providers directly. */
export function formatMirrorSettings(address: string, method: string, argument: string, location: string): string {
  return `Add this to ~/.terraformrc, ~/.tofurc or the file specified by TF_CLI_CONFIG_FILE:

  provider_installation {
    ${method} {
      ${argument.padEnd("include".length)} = ${JSON.stringify(location)}
      include = ["${address}"]
    }
    direct {
      exclude = ["${address}"]
    }
  }`;
}
