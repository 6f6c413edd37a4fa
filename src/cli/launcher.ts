#!/usr/bin/env node
// Entry point of the CLI. It checks the Node.js version before loading commands.js, which old versions cannot parse.
import { renderDiagnostic } from "../diagnostics";
import { getNodeVersionError } from "../node-version";
import { COMMAND_LAUNCHER_DIAGNOSTICS } from "./diagnostics/catalog/launcher";
import { printError } from "./diagnostics/print";

declare const require: (path: string) => void;

const versionRequirement = getNodeVersionError();
if (versionRequirement)
  printError(renderDiagnostic(COMMAND_LAUNCHER_DIAGNOSTICS, "unsupported_node_version", { versionRequirement }));
else require("./commands.js");
