import type { DataSource, ManagedResource, Provider } from "../src/plugin-protocol";
import type { FormCatalog } from "../src/forms/catalog";
import { createAllowanceDataSource } from "./data-sources/allowance";
import { createArtifactDataSource } from "./data-sources/artifact";
import { createFormSupportDataSource, createHostDataSource } from "./data-sources/host";
import { createInterfaceDataSource, createInterfacesDataSource } from "./data-sources/interface";
import { createOfferingsDataSource } from "./data-sources/offerings";
import { createResourceDataSource, createResourcesDataSource } from "./data-sources/resources";
import { createSharedResourceData } from "./resource/context";
import { createManagedResource } from "./resource/managed-resource";
import { providerAttributes, resolveSettings } from "./configuration";
import { Session } from "./session/session";
import { createResourceTypeRegistry } from "./resource-types/registry";

export function createProvider(
  catalog: FormCatalog,
  session: Session = new Session(),
): Provider<typeof providerAttributes> {
  const { names: typeNames, getType: getResourceType } = createResourceTypeRegistry(catalog);
  const sharedData = createSharedResourceData();

  return {
    name: "takoform",
    schema: {
      description: "Manages Takoform Resources on a Host, and reads their Interfaces.",
      attributes: providerAttributes,
    },
    resources: new Map(
      typeNames.map((name) => [
        name,
        memoizeFactory((): ManagedResource =>
          createManagedResource({ ...sharedData, type: getResourceType(name), catalog, session, getResourceType }),
        ),
      ]),
    ),
    dataSources: new Map<string, DataSource>([
      ["takoform_interface", createInterfaceDataSource(session)],
      ["takoform_interfaces", createInterfacesDataSource(session)],
      ["takoform_resource", createResourceDataSource(session)],
      ["takoform_resources", createResourcesDataSource(session)],
      ["takoform_offerings", createOfferingsDataSource(session)],
      ["takoform_allowance", createAllowanceDataSource(session)],
      ["takoform_form_support", createFormSupportDataSource(session)],
      ["takoform_host", createHostDataSource(session)],
      ["takoform_artifact", createArtifactDataSource(catalog, session)],
    ]),
    configure: (config, call) => session.configure(resolveSettings(config, process.env), catalog, call),
    shutDown: (ending) => session.shutDown(ending),
    redact: (text) => session.secrets.redact(text),
  };
}

function memoizeFactory<T>(factory: () => T): () => T {
  let instance: T | undefined;
  return () => (instance ??= factory());
}
