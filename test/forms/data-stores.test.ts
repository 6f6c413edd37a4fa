import { builtinDefinitions, isDataStoreForm } from "../../src/forms";

test.each(builtinDefinitions)("the URL of $kind $version agrees with its definition", ({ url, deletion }) => {
  expect(isDataStoreForm(url, undefined)).toBe(deletion?.erasesData ?? false);
});

test.each([
  ["https://edge.forms.takoform.com/forms/Queue/2.0.0", true],
  ["https://edge.forms.takoform.com/forms/KVNamespace/2.0.0", true],
  ["https://edge.forms.takoform.com/forms/ObjectBucket/1.0.0", true],
  ["https://edge.forms.takoform.com/forms/QueueConsumer/2.0.0", false],
  ["https://forms.test.example/forms/Queue/2.0.0", false],
])("without a definition, %s is a data store: %s", (url, expected) => {
  expect(isDataStoreForm(url, undefined)).toBe(expected);
});
