import { App, TerraformOutput, TerraformStack } from "cdktf";
import {
  AtLeastOnceQueue,
  EdgeKvNamespace,
  SqliteDatabase,
  TakoformProvider,
  Worker,
  secret,
} from "terraform-provider-takoform/cdktf";

const app = new App();
const stack = new TerraformStack(app, "shop");
new TakoformProvider(stack, "takoform"); // Set up by the TAKOFORM_* variables.

const cache = new EdgeKvNamespace(stack, "cache", { name: "shop-cache" });
const db = new SqliteDatabase(stack, "db", { name: "shop-db" });
const jobs = new AtLeastOnceQueue(stack, "jobs", { name: "shop-jobs", messageRetentionSeconds: 345600 });
const shop = new Worker(stack, "shop", {
  entry: "src/index.ts",
  assets: "public",
  bindings: { CACHE: cache, DB: db, JOBS: jobs, API_KEY: secret("api_key") },
  migrations: { DB: "migrations" },
  vars: { currency: "EUR" },
  crons: ["0 3 * * *"],
  consumes: [jobs],
  url: true,
});
new TerraformOutput(stack, "url", { value: shop.url });
app.synth();
