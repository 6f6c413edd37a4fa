// A MinIO server behind an HTTPS proxy that records each request and can add latency or inject an error response.
import { PutBucketPolicyCommand, CreateBucketCommand, S3Client } from "@aws-sdk/client-s3";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { request } from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { installCondaPackage } from "../../src/tools/programs";
import { startWebServer } from "./web-server";

export const CREDENTIALS = { AWS_ACCESS_KEY_ID: "publisher", AWS_SECRET_ACCESS_KEY: "secret-of-the-store" };

export async function startS3(directory) {
  const { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey } = CREDENTIALS;
  const program = join(installCondaPackage("minio-server", "2025.01.20.14.49.07"), "bin", "minio");
  const server = spawn(program, ["server", "--address", "127.0.0.1:0", join(directory, "buckets")], {
    env: {
      HOME: directory,
      PATH: process.env.PATH,
      MINIO_ROOT_USER: accessKeyId,
      MINIO_ROOT_PASSWORD: secretAccessKey,
      MINIO_UPDATE: "off",
      MINIO_BROWSER: "off",
    },
  });
  const minioOrigin = await new Promise<string>((resolve, reject) => {
    let output = "";
    server.on("exit", () => reject(new Error(`MinIO has ended: ${output}`)));
    for (const stream of [server.stdout, server.stderr]) {
      stream.on("data", (chunk) => {
        const [, origin] = /API: (http:\S+)\s/.exec((output += chunk)) ?? [];
        if (origin) resolve(origin);
      });
    }
  });

  const s3 = {
    latencyMs: 0,
    requests: [] as string[],
    getInjectedError: (requestLine: string): [number, string] | undefined => void requestLine,
  };
  const proxy = await startWebServer(directory, async (incoming, response) => {
    const { method, url, headers } = incoming;
    s3.requests.push(`${method} ${url}`);
    await sleep(s3.latencyMs);
    const [status, code] = s3.getInjectedError(`${method} ${url}`) ?? [];
    if (status)
      return response.writeHead(status).end(`<Error><Code>${code}</Code><Message>${secretAccessKey}</Message></Error>`);
    const upstreamRequest = request(minioOrigin, { method, path: url, headers }, (upstreamResponse) =>
      upstreamResponse.pipe(response.writeHead(upstreamResponse.statusCode, upstreamResponse.headers)),
    );
    incoming.pipe(upstreamRequest.on("error", () => response.destroy()));
  });

  const credentials = { accessKeyId, secretAccessKey };
  const adminClient = new S3Client({ endpoint: minioOrigin, region: "us-east-1", credentials });
  return Object.assign(s3, {
    endpoint: proxy.origin,
    caFile: proxy.caFile,
    /** Creates a bucket whose policy allows `actions` to anonymous clients. */
    async createBucket(Bucket, actions = ["s3:GetObject"]) {
      await adminClient.send(new CreateBucketCommand({ Bucket }));
      const Statement = actions.map((Action) => ({
        Effect: "Allow",
        Principal: "*",
        Action,
        Resource: `arn:aws:s3:::${Bucket}${Action === "s3:ListBucket" ? "" : "/*"}`,
      }));
      const Policy = JSON.stringify({ Version: "2012-10-17", Statement });
      if (actions.length > 0) await adminClient.send(new PutBucketPolicyCommand({ Bucket, Policy }));
    },
    async close() {
      proxy.close();
      adminClient.destroy();
      server.kill("SIGKILL");
      await once(server, "exit");
    },
  });
}
