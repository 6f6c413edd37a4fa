// The ESLint configuration of the project's own rules. They need no type information.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { layerRule } from "./layer-rule.mjs";
import { vocabularyRule } from "./vocabulary-rule.mjs";

export function createProjectConfig(repositoryRoot) {
  const kinds = readdirSync(join(repositoryRoot, "schemas/forms")).map((file) => file.split("-")[0]);
  const kindPattern = `/^(${[...new Set(kinds)].join("|")})$/`;
  return [
    {
      plugins: { project: { rules: { layers: layerRule, vocabulary: vocabularyRule } } },
      settings: { repositoryRoot },
      rules: { "project/vocabulary": "error" },
    },
    { files: ["{provider,schemas,src}/**/*.{ts,mjs}"], rules: { "project/layers": "error" } },
    {
      files: ["provider/**/*.ts", "src/{artifact,cli,client,dependencies,lifecycle,sdk,terraform-cli}/**/*.ts"],
      rules: {
        "no-restricted-syntax": [
          "error",
          {
            selector: `:matches(Literal[value=${kindPattern}], Identifier[name=${kindPattern}])`,
            message: "This layer may not name a Form kind. Put kind-specific behaviour in the Form definition.",
          },
        ],
      },
    },
    {
      files: ["test/**/*.ts"],
      rules: {
        "no-restricted-syntax": [
          "error",
          {
            selector:
              ":not(AwaitExpression, ArrowFunctionExpression) > CallExpression[callee.object.name=fc][callee.property.name=/^(assert|sample)$/]",
            message: "This call returns a promise. Without await, the test cannot fail.",
          },
        ],
      },
    },
  ];
}
