/**
 * Returns a state with one instance for each of `resources`, cloned from the single instance in `stateText`. Terraform
 * rewrites the entire state for each object that it adds, so importing thousands of objects would take minutes.
 */
export function cloneInstance(stateText, resources) {
  const state = JSON.parse(stateText);
  const [firstResource] = resources;
  const template = JSON.stringify(state.resources[0].instances[0]);
  state.resources[0].instances = resources.map(({ uid, name, observedAt, output }, index_key) => {
    const instance = JSON.parse(
      template.replaceAll(firstResource.uid, uid).replaceAll(`"${firstResource.name}"`, `"${name}"`),
    );
    const { attributes } = instance;
    // The provider serves a read from a list page only if the listed `observedAt` and `output` equal those in state.
    if (attributes.observed_at)
      Object.assign(attributes, { observed_at: observedAt, output: { ...attributes.output, value: output } });
    return { ...instance, index_key };
  });
  return state;
}
