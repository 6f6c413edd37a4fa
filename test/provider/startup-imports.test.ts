import { build } from "esbuild";

test("the provider entry point does not statically import undici or zod", async () => {
  const entry = "provider/main.ts";
  const { metafile } = await build({
    ...{ entryPoints: [entry], bundle: true, platform: "node", packages: "external" },
    ...{ write: false, metafile: true, logLevel: "silent" },
  });
  const importChains = new Map([[entry, entry]]);
  for (const [file, chain] of importChains) {
    for (const { path, kind } of metafile.inputs[file]?.imports ?? [])
      if (kind !== "dynamic-import" && !importChains.has(path)) importChains.set(path, `${chain} > ${path}`);
  }

  expect(importChains.has("@grpc/grpc-js")).toBe(true);
  expect([...importChains.values()].filter((chain) => /> (zod|undici)\b/.test(chain))).toEqual([]);
});
