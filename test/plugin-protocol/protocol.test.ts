import { fromBinary } from "@bufbuild/protobuf";
import { FileDescriptorProtoSchema, FileDescriptorSetSchema } from "@bufbuild/protobuf/wkt";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { cliSupports, testEachCli } from "../support/scenario";

/** Returns one line for each field, enum value and RPC of a file descriptor. */
function listDeclarations({ messageType, enumType, service }) {
  const listEnumValues = (enums, scope) =>
    enums.flatMap(({ name, value }) => value.map((item) => `${scope}.${name}.${item.name} = ${item.number}`));
  const createMessageLister = (scope) => (message) => {
    const name = `${scope}.${message.name}`;
    const fields = message.field.map(
      (field) => `${name}.${field.name} = ${field.number} ${field.label} ${field.type} ${field.typeName}`,
    );
    return [
      ...fields,
      ...listEnumValues(message.enumType, name),
      ...message.nestedType.flatMap(createMessageLister(name)),
    ];
  };
  const rpcMethods = service[0].method.map(
    ({ name, inputType, outputType, serverStreaming }) => `${name} ${inputType} ${outputType} ${serverStreaming}`,
  );
  return [...messageType.flatMap(createMessageLister("")), ...listEnumValues(enumType, ""), ...rpcMethods];
}

const bufArgs = [
  require.resolve("@bufbuild/buf/bin/buf"),
  "build",
  "schemas",
  "--path",
  "schemas/tfplugin6.proto",
  "-o",
  "-",
];

testEachCli(
  "tfplugin6.proto is a subset of the CLI's embedded descriptor",
  { needs: cliSupports.writeOnly },
  async (cli) => {
    const program = readFileSync(cli.path);
    const start = program.indexOf("\n\x0ftfplugin6.proto\x12");
    const end = program.indexOf("b\x06proto3", start) + 8;
    const cliDeclarations = listDeclarations(fromBinary(FileDescriptorProtoSchema, program.subarray(start, end)));
    const localDeclarations = listDeclarations(
      fromBinary(FileDescriptorSetSchema, execFileSync(process.execPath, bufArgs)).file[0],
    );
    const unsupportedByCliPattern = cliSupports.query(cli) ? /^$/ : /ListResource|list_resource|identity/i;
    expect(localDeclarations.length).toBeGreaterThan(100);
    expect(
      localDeclarations.filter(
        (declaration) => !cliDeclarations.includes(declaration) && !unsupportedByCliPattern.test(declaration),
      ),
    ).toEqual([]);
  },
);
