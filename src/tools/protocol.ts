import { execFileSync } from "node:child_process";

/** Compiles the `.proto` files to typed, static codecs, so that the provider parses no descriptor at startup. */
export function generateProtocol(): void {
  const options = [
    "outputServices=grpc-js",
    "outputClientImpl=false",
    "outputJsonMethods=false",
    "outputPartialMethods=false",
    "useOptionals=all",
    "unrecognizedEnum=false",
    "exportCommonSymbols=false",
  ];
  const plugin = {
    local: [process.execPath, require.resolve("ts-proto/protoc-gen-ts_proto")],
    out: "schemas/generated",
    opt: options,
  };
  const template = JSON.stringify({ version: "v2", clean: true, plugins: [plugin] });
  execFileSync(
    process.execPath,
    [require.resolve("@bufbuild/buf/bin/buf"), "generate", "schemas", "--template", template],
    {
      stdio: "inherit",
    },
  );
}
