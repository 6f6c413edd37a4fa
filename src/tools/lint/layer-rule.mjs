// An ESLint rule that resolves every relative module specifier to a path, and checks it against the table of layers.
import { dirname, join } from "node:path/posix";
import { LAYERS } from "./layers.mjs";
import { getRepositoryPath } from "./repository-path.mjs";

const LAYERS_LONGEST_FIRST = Object.keys(LAYERS).sort((left, right) => right.length - left.length);

function findLayer(path) {
  const modulePath = path.replace(/\.[cm]?[jt]s$|\/$/, "");
  // A specifier that names a directory resolves to its index file.
  return LAYERS_LONGEST_FIRST.find(
    (layer) => `${modulePath}/`.startsWith(`${layer}/`) || `${modulePath}/index` === layer,
  );
}

export const layerRule = {
  meta: {
    type: "problem",
    messages: {
      unknownLayer: "{{path}} belongs to no layer. Add its directory to src/tools/lint/layers.mjs.",
      forbiddenImport: "{{layer}} may not import {{targetLayer}}. It may import: {{allowedLayers}}.",
    },
  },
  create(context) {
    const filePath = getRepositoryPath(context);
    const layer = findLayer(filePath);
    if (!layer)
      return { Program: (node) => context.report({ node, messageId: "unknownLayer", data: { path: filePath } }) };

    const checkSpecifier = (node) => {
      // For a template literal, the text before the first expression determines the layer.
      const specifier = node?.value ?? node?.quasis?.[0].value.cooked;
      if (typeof specifier !== "string" || !/^\.\.?(\/|$)/.test(specifier)) return;
      const path = join(dirname(filePath), specifier);
      const targetLayer = findLayer(path);
      if (!targetLayer) context.report({ node, messageId: "unknownLayer", data: { path } });
      else if (targetLayer !== layer && !LAYERS[layer].includes(targetLayer)) {
        const allowedLayers = LAYERS[layer].join(", ") || "no other layer";
        context.report({ node, messageId: "forbiddenImport", data: { layer, targetLayer, allowedLayers } });
      }
    };
    return {
      "ImportDeclaration, ExportAllDeclaration, ExportNamedDeclaration, ImportExpression, TSImportType": (node) =>
        checkSpecifier(node.source),
      TSExternalModuleReference: (node) => checkSpecifier(node.expression),
      "CallExpression[callee.name=require]": (node) => checkSpecifier(node.arguments[0]),
    };
  },
};
