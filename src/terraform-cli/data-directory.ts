/** Returns the directory in which the CLI keeps modules and backend settings. A relative path starts at the root module. */
export function getDataDirectory(environment: NodeJS.ProcessEnv): string {
  return environment.TF_DATA_DIR || ".terraform";
}
