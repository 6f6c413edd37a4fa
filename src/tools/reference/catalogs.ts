import * as provider from "../../../provider";
import { GENERAL_DIAGNOSTICS } from "../../cli/diagnostics/catalog/general";
import { JOURNAL_COMMAND_DIAGNOSTICS } from "../../cli/diagnostics/catalog/journal";
import { COMMAND_LAUNCHER_DIAGNOSTICS } from "../../cli/diagnostics/catalog/launcher";
import { LOGIN_DIAGNOSTICS } from "../../cli/diagnostics/catalog/login";
import { REMOTE_DIAGNOSTICS } from "../../cli/diagnostics/catalog/remote";
import type { DiagnosticCatalog } from "../../diagnostics";
import { LOCAL_HOST_DIAGNOSTICS } from "../../local-host/diagnostics";
import { PLUGIN_PROTOCOL_DIAGNOSTICS } from "../../plugin-protocol/catalog";
import { RELEASE_DIAGNOSTICS } from "../../release/diagnostics/catalog";
import { TERRAFORM_CLI_DIAGNOSTICS } from "../../terraform-cli/catalog";

/** Every diagnostic catalog, keyed by its heading in the manual. A test verifies that none is missing. */
export const CATALOGS_BY_TOPIC: Record<string, DiagnosticCatalog> = {
  "Provider startup": provider.LAUNCHER_DIAGNOSTICS,
  "Provider configuration": provider.CONFIGURATION_DIAGNOSTICS,
  "Resource arguments": provider.ARGUMENTS_DIAGNOSTICS,
  "Plan checks": provider.PLAN_DIAGNOSTICS,
  "Allowances and prices": provider.BILLING_DIAGNOSTICS,
  "References between Resources": provider.DEPENDENCIES_DIAGNOSTICS,
  "Connections to a Host": provider.TRANSPORT_DIAGNOSTICS,
  "Errors that a Host returns": provider.HOST_DIAGNOSTICS,
  "Create, update and delete": provider.LIFECYCLE_DIAGNOSTICS,
  "Creates of previous runs": provider.JOURNAL_DIAGNOSTICS,
  "State, imports and secrets": provider.STATE_DIAGNOSTICS,
  "Sources and artifact stores": provider.ARTIFACTS_DIAGNOSTICS,
  "Data sources and Interfaces": provider.DATA_SOURCES_DIAGNOSTICS,
  "Backend and state files": TERRAFORM_CLI_DIAGNOSTICS,
  "Plugin protocol": PLUGIN_PROTOCOL_DIAGNOSTICS,
  "The `takoform` command": { ...COMMAND_LAUNCHER_DIAGNOSTICS, ...GENERAL_DIAGNOSTICS },
  "`takoform list`, `show`, `interfaces` and `adopt`": REMOTE_DIAGNOSTICS,
  "`takoform login` and `logout`": LOGIN_DIAGNOSTICS,
  "`takoform journal`": JOURNAL_COMMAND_DIAGNOSTICS,
  "`takoform install` and `package`": RELEASE_DIAGNOSTICS,
  "`takoform host`": LOCAL_HOST_DIAGNOSTICS,
};
