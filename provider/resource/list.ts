// The list resource of each managed resource type, used by `terraform query`.
import { DiagnosticError, bool, string, type Attributes, type ListResource } from "../../src/plugin-protocol";
import { toDiagnostic } from "../diagnostics/from-error";
import { filterAttributes, formFilterAttribute } from "../resource-types/attributes";
import type { ResourceContext } from "./context";
import { buildImportedState } from "./import";

export function createListResource(context: ResourceContext): ListResource {
  const { type, catalog, session } = context;
  const versions = type.forms?.map(({ version }) => version) ?? [];
  const formAttributes: Attributes = type.forms
    ? {
        form_version: string({
          description: "Only Resources of this version of the Form.",
          check: (version) =>
            versions.includes(version) ? undefined : `${type.name} has the versions ${versions.join(", ")}.`,
        }),
      }
    : {
        form: formFilterAttribute,
        untyped_only: bool({
          description: "Leave out Forms that have a typed resource, so that no Resource is listed twice.",
        }),
      };
  return {
    schema: {
      description: `Finds Resources that \`${type.name}\` can import.`,
      attributes: { ...filterAttributes, ...formAttributes },
    },

    async *listItems(config, call) {
      const space = await session.resolveKnownSpace(config.space as string | null, call);
      const name = (config.name ?? undefined) as string | undefined;
      const selectedForm = type.getFormUrl(config);
      const forms =
        typeof selectedForm === "string" ? [selectedForm] : (type.forms?.map(({ url }) => url) ?? [undefined]);
      try {
        const protocol = await session.hostClients.host.getProtocol(call);
        for (const form of forms) {
          for await (const resource of session.hostClients.host.resources({ space, name, form }, call)) {
            // Skip a Resource in phase `deleting`: importing it would plan to create it again.
            if (resource.phase === "deleting" || (config.untyped_only && catalog.findByUrl(resource.form))) continue;
            yield {
              displayName: `${space}/${resource.name}`,
              state: buildImportedState(context, resource, protocol, call).state,
            };
          }
        }
      } catch (error) {
        throw new DiagnosticError(toDiagnostic(error, { verb: "list", subject: `the Space ${space}` }));
      }
    },
  };
}
