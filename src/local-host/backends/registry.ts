import type { FormCatalog } from "../../forms";
import { getOwnProperty } from "../../json";
import { createSetupError } from "../diagnostics";
import { EDGE_FORMS_URL_PREFIX } from "../edge";
import { recordOnlyBackend, type Backend } from "./backend";
import { KEY_VALUE_ENTRY, createKeyValueEntryBackend } from "./key-value-entry";
import type { PublishingContext } from "./publishing";
import { STATIC_SITE, createStaticSiteBackend } from "./static-site";
import { createTemplateBackend, type Templates } from "./template";

/** Maps each Form URL to its backend. Edge Forms have no backend if `edgeBackendsByKind` is undefined. */
export function buildBackendRegistry(
  catalog: FormCatalog,
  publishingContext: PublishingContext,
  edgeBackendsByKind: Record<string, Backend> | undefined,
  suppliedBackends: Record<string, Backend>,
  configuredTemplates: Record<string, Templates>,
): Map<string, Backend> {
  const urlWithoutDefinition = Object.keys(suppliedBackends).find((url) => !catalog.findByUrl(url));
  if (urlWithoutDefinition)
    throw new Error(`${urlWithoutDefinition} has a backend but no definition. Add one to formsDir.`);

  const backendsByUrl = {
    [KEY_VALUE_ENTRY]: createKeyValueEntryBackend(publishingContext),
    [STATIC_SITE]: createStaticSiteBackend(publishingContext),
    ...suppliedBackends,
  };
  const customDefinitions = catalog.all.filter(
    ({ url }) => !getOwnProperty(backendsByUrl, url) && !url.startsWith(EDGE_FORMS_URL_PREFIX),
  );
  const unmatchedName = Object.keys(configuredTemplates).find(
    (name) => !customDefinitions.some(({ url, kind }) => [url, kind].includes(name)),
  );
  if (unmatchedName !== undefined) throw createSetupError("host_template_form_unknown", { name: unmatchedName });

  return new Map(
    catalog.all.flatMap((definition) => {
      const { url, kind } = definition;
      const templates = getOwnProperty(configuredTemplates, url) ?? getOwnProperty(configuredTemplates, kind);
      const backend = customDefinitions.includes(definition)
        ? templates
          ? createTemplateBackend(definition, templates)
          : recordOnlyBackend
        : (getOwnProperty(backendsByUrl, url) ??
          (edgeBackendsByKind && (getOwnProperty(edgeBackendsByKind, kind) ?? recordOnlyBackend)));
      return backend ? [[url, backend] as const] : [];
    }),
  );
}
