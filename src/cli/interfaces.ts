import { describeInterface } from "../client/interfaces/selector";
import { stringifyJson } from "../json";
import { createDiagnostic, printWarning, throwDiagnostic } from "./diagnostics";
import { createRemoteContext, type RemoteFlags } from "./remote";
import { Table, buildHeaderRow, escapeControlCharacters } from "./terminal";

export async function runInterfacesCommand(
  name: string | undefined,
  flags: RemoteFlags & { json?: boolean },
): Promise<void> {
  const { interfaces: client, space } = await createRemoteContext(flags);
  if (!space) throwDiagnostic("space_not_specified", {});
  const resolvedInterfaces = await client.list(
    { space, name },
    {
      onSkipped: (identity, { message }) =>
        printWarning(
          createDiagnostic("interface_not_listed", {
            interface: identity ? describeInterface(identity) : "an Interface",
            reason: message,
          }),
        ),
    },
  );
  if (flags.json) return console.log(escapeControlCharacters(stringifyJson(resolvedInterfaces)));
  if (resolvedInterfaces.length === 0)
    return console.error(`No Interfaces in the Space ${escapeControlCharacters(space)}.`);
  new Table().print([
    buildHeaderRow("NAME", "VERSION", "KIND", "RESOURCE", "ORIGIN", "VALUES"),
    ...resolvedInterfaces.map((resolvedInterface) => [
      resolvedInterface.name,
      resolvedInterface.version,
      resolvedInterface.resource.kind,
      resolvedInterface.resource.name,
      resolvedInterface.origin,
      stringifyJson(resolvedInterface.values),
    ]),
  ]);
}
