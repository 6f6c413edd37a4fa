import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import ts from "typescript-eslint";
import { createProjectConfig } from "./src/tools/lint/config.mjs";

export default defineConfig(
  { ignores: ["dist", ".cache", "schemas/generated", "src/cdktf/generated*.ts"] },
  js.configs.recommended,
  ts.configs.recommended,
  {
    rules: {
      "@typescript-eslint/no-unused-vars": ["error", { ignoreRestSiblings: true }],
      "object-shorthand": "error",
      "no-useless-rename": "error",
    },
  },
  {
    files: ["provider/**/*.ts", "schemas/**/*.ts", "src/**/*.ts"],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      "@typescript-eslint/consistent-type-imports": ["error", { fixStyle: "inline-type-imports" }],
      "@typescript-eslint/no-non-null-assertion": "error",
      "@typescript-eslint/no-unused-vars": ["error", { ignoreRestSiblings: true }],
    },
  },
  { files: ["test/**/*.ts"], rules: { "@typescript-eslint/no-explicit-any": "off", "prefer-spread": "off" } },
  createProjectConfig(import.meta.dirname),
);
