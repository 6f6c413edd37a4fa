import { env } from "node:process";

/** These come only as ES modules, which Jest cannot load without an experimental flag of Node's. */
const ES_MODULES = "@peculiar asn1js commander fast-check p-limit path-to-regexp pure-rand raw-body shlex yocto-queue";

export default {
  roots: ["<rootDir>/test"],
  testRegex: "\\.test\\.ts$",
  // These are slow, or need conda-forge, the npm registry or Linux.
  testPathIgnorePatterns: env.CI_FULL === "1" ? [] : ["\\.full\\.test\\.ts$"],
  testTimeout: 300_000,
  transform: { "\\.(ts|m?js)$": ["@swc/jest", { jsc: { target: "esnext" } }] },
  transformIgnorePatterns: [`/node_modules/(?!(${ES_MODULES.replaceAll(" ", "|")})/)`, "/dist/(?<!node_modules/.*)"],
  globalSetup: "<rootDir>/test/support/setup.ts",
  runtime: "<rootDir>/test/support/concurrent-runtime.mjs",
  maxConcurrency: 4,
};
