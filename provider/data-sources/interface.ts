// Data sources for read-only projections of Interface declarations. Only the members listed here are stored in state.
import { INTERFACE_NAME, INTERFACE_SPACE, INTERFACE_VERSION, RESOURCE_KIND, isExactUrl } from "../../schemas/grammar";
import {
  block,
  dynamic,
  fromJson,
  objectList,
  string,
  type Call,
  type DataSource,
  type Known,
} from "../../src/plugin-protocol";
import type { ListOptions, Projection } from "../../src/client";
import { describeInterface, type InterfaceSelector } from "../../src/client/interfaces/selector";
import { stringifyJson } from "../../src/json";
import { checkDuration, checkIdentifier, parseDurationMs, createPatternCheck } from "../attribute-checks";
import { createDiagnostic } from "../diagnostics";
import { runWithDiagnostics } from "../diagnostics/from-error";
import type { Session } from "../session/session";

const checkShortName = createPatternCheck(
  INTERFACE_NAME,
  `a lower-case name such as "http.request", or an Interface's exact https:// URL; a version goes in version`,
);
const checkInterfaceName = (name: string): string | undefined => (isExactUrl(name) ? undefined : checkShortName(name));

const space = string({
  use: "defaulted",
  description:
    "The Space to read in. Defaults to the provider's; with neither, no request is made. On Takoform v1 it must be the Principal's id.",
  check: createPatternCheck(INTERFACE_SPACE, '1 to 255 characters with no "/" and no leading or trailing whitespace'),
});

const projectionAttributes = {
  name: string({ use: "computed", description: "The Interface's exact URL if it has one, or else its name." }),
  version: string({
    use: "computed",
    description: "The Interface's version. It is null for a URL that does not end in one.",
  }),
  resource_kind: string({ use: "computed", description: "The kind of the Resource that exposes it." }),
  resource_name: string({ use: "computed", description: "The name of the Resource that exposes it." }),
  document_json: string({ use: "computed", description: "The declaration's non-secret document, as JSON text." }),
  values_json: string({ use: "computed", description: "The resolved public values by input name, as JSON text." }),
  resource_uri: string({
    use: "computed",
    description: "The credential-free OAuth resource URI, if one is declared. It is null on Takoform v1.",
  }),
  form_kind: string({ use: "computed", description: "The kind of the declaring Form, if the Host gives it." }),
  origin: string({
    use: "computed",
    description:
      "`host` if the Host's Interface routes or its list of Forms declared the Interface, or `definition` if a Form definition did.",
  }),
};

const attributes = {
  ...projectionAttributes,
  name: string({
    use: "required",
    description:
      "The Interface's name, such as `http.request`. On Takoform v1 it can also be an Interface's exact URL, or the short name in that URL, such as `http-origin`.",
    check: checkInterfaceName,
  }),
  version: string({
    use: "defaulted",
    description: "The exact version. It may be left out where only one matches.",
    check: createPatternCheck(INTERFACE_VERSION, 'a version such as "1", of at most 64 characters'),
  }),
  resource_kind: string({
    use: "defaulted",
    description:
      "With `resource_name`, the Resource that exposes the Interface. Both may be left out where only one does.",
    check: createPatternCheck(RESOURCE_KIND, 'a kind such as "StaticSite"'),
  }),
  resource_name: string({ use: "defaulted", description: "The name of that Resource.", check: checkIdentifier }),
  space,
  timeouts: block(
    {
      read: string({
        description: "How long to wait for the declaration to appear. By default there is no wait.",
        check: checkDuration,
      }),
    },
    { description: "Limits on waiting for the Host." },
  ),
  document: dynamic({ use: "computed", description: "The declaration's non-secret document." }),
  values: dynamic({ use: "computed", description: "The resolved public values, by input name." }),
};

const listAttributes = {
  space,
  name: string({ description: "Only Interfaces with this name, exact URL or short name.", check: checkInterfaceName }),
  interfaces: objectList(projectionAttributes, {
    use: "computed",
    description: "The declarations, sorted by name, version and Resource.",
  }),
};

export function createInterfaceDataSource(session: Session): DataSource<typeof attributes> {
  return {
    schema: {
      description: "Reads one Interface that a Resource exposes. It grants no access and creates nothing.",
      attributes,
    },
    validate({ resource_kind: kind, resource_name: name }, call) {
      const [configuredValue, missingAttribute] =
        kind === null ? [name, "resource_kind"] : [name === null ? kind : null, "resource_name"];
      if (typeof configuredValue !== "string") return;
      call.error(
        createDiagnostic("incomplete_interface_selector", { attribute: missingAttribute }, [missingAttribute]),
      );
    },
    async read(config, call) {
      const { name, version, resource_kind: kind, resource_name, timeouts } = config;
      const selector: InterfaceSelector = {
        space: session.getEffectiveSpace(config.space),
        name: name as string,
        version: version ?? undefined,
        resource: kind && resource_name ? { kind, name: resource_name } : undefined,
      };
      const waitMs = timeouts?.read ? parseDurationMs(timeouts.read) : 0;
      const projection = await runWithDiagnostics({ verb: "read", subject: `the Interface ${name}` }, () =>
        session.hostClients.interfaces.read(selector, { waitMs, signal: call.signal }),
      );
      return {
        ...toProjectionAttributes(session, projection, call),
        // The projection has the exact URL if a short name is configured.
        name,
        space: selector.space,
        timeouts,
        document: fromJson(projection.document),
        values: fromJson(projection.values),
      };
    },
  };
}

export function createInterfacesDataSource(session: Session): DataSource<typeof listAttributes> {
  return {
    schema: { description: "Lists the Interfaces that are visible in one Space.", attributes: listAttributes },
    async read({ name, ...config }, call) {
      const space = session.getEffectiveSpace(config.space);
      const onSkipped: ListOptions["onSkipped"] = (identity, { message }) =>
        call.warn(
          createDiagnostic("interface_skipped", {
            interface: identity ? `the Interface ${describeInterface(identity)}` : "an Interface",
            reason: message,
          }),
        );
      const projections = await runWithDiagnostics({ verb: "list", subject: `the Interfaces in ${space}` }, () =>
        session.hostClients.interfaces.list({ space, name: name ?? undefined }, { onSkipped, signal: call.signal }),
      );
      return {
        space,
        name,
        interfaces: projections.map((projection) => toProjectionAttributes(session, projection, call)),
      };
    },
  };
}

function toProjectionAttributes(
  { hostClients }: Session,
  projection: Projection,
  call: Call,
): Known<typeof projectionAttributes> {
  const {
    name,
    version,
    resource,
    document,
    values,
    resourceUri,
    formKind,
    origin,
    omitted: omittedPointers,
  } = projection;
  hostClients.secretGuard.warnOnce(`the Interface ${describeInterface(projection)}`, omittedPointers, call);
  return {
    name,
    version: version || null,
    resource_kind: resource.kind,
    resource_name: resource.name,
    document_json: stringifyJson(document),
    values_json: stringifyJson(values),
    resource_uri: resourceUri ?? null,
    form_kind: formKind ?? null,
    origin,
  };
}
