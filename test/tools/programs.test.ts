import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { OPENTOFU_VERSION, downloadOpenTofu } from "../../src/tools/programs";
import { createTempDirectory } from "../support/workspace";

test("a downloaded OpenTofu is unpacked only if its checksum matches", async () => {
  const cwd = createTempDirectory("release");
  writeFileSync(join(cwd, "tofu"), "the program");
  const archive = execFileSync("tar", ["-czf", "-", "tofu"], { cwd });
  const name = `tofu_${OPENTOFU_VERSION}_${process.platform}_${process.arch.replace("x64", "amd64")}.tar.gz`;
  const checksums = `${createHash("sha256").update(archive).digest("hex")}  ${name}\n`;
  const server = createServer(({ url = "" }, response) =>
    response
      .setHeader("connection", "close")
      .end(url.endsWith("SHA256SUMS") ? checksums : url.startsWith("/tampered") ? "other" : archive),
  );
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const origin = `http://127.0.0.1:${(server.address() as any).port}`;
  process.env.no_proxy = "127.0.0.1";
  jest.spyOn(console, "error").mockImplementation();

  await expect(downloadOpenTofu(`${origin}/tampered`, join(cwd, "out"))).rejects.toThrow(
    "does not match its published checksum",
  );
  expect(readFileSync(await downloadOpenTofu(origin, join(cwd, "out")), "utf8")).toBe("the program");
  server.close();
});
