// `npm run bench [pattern]`: prints a Markdown table of the cases whose names match.
import type { Build } from "../../src/tools/mirror";
import { programCases, providerCases } from "./cases";
import { measureHost } from "./host";
import { useBuild } from "./harness";

const listBuilds = (name): Build[] =>
  /^plan, (1|1000)$/.test(name) ? ["native", "bytecode", "Node"] : ["native", "Node"];
const cases = [
  ...Object.entries(providerCases).flatMap(([name, run]) =>
    listBuilds(name).map((build) => ({ name: `${name} (${build})`, build, run })),
  ),
  ...Object.entries(programCases).map(([name, run]) => ({ name, build: "Node" as const, run })),
];

async function main() {
  const pattern = new RegExp(process.argv[2] ?? "");
  const notes: string[] = [];
  const printRow = (...cells) => console.log(`| ${cells.join(" | ")} |`);
  printRow("Case", "Time", "÷ peer", "÷ floor", "÷ generic", "Requests", "Provider CPU", "Peak memory");
  printRow(...Array(8).fill("---"));
  for (const { name, build, run } of cases.filter(({ name }) => pattern.test(name))) {
    useBuild(build);
    const { takoform, peer, baseline, generic, note } = await run();
    const formatSeconds = (ms) => `${(ms / 1000).toFixed(2)} s`;
    const formatRatio = (reference) => (reference ? (takoform.medianMs / reference.medianMs).toFixed(2) : "");
    const usageCells = takoform.cpuMs
      ? [takoform.requestCount, formatSeconds(takoform.cpuMs), `${Math.round(takoform.peakMb)} MB`]
      : ["", "", ""];
    printRow(
      name,
      formatSeconds(takoform.medianMs),
      formatRatio(peer),
      formatRatio(baseline),
      formatRatio(generic),
      ...usageCells,
    );
    if (name.includes("plan, 1000 ("))
      notes.push(`${name}: the peer takes ${formatSeconds(peer.cpuMs)} of CPU and ${Math.round(peer.peakMb)} MB.`);
    if (note) notes.push(`${name}: ${note}`);
  }
  for (const note of notes) console.log(`\n${note}`);
  if (!pattern.test("local Host")) return;
  const { firstStartMs, restartWith10000Ms, read, list } = await measureHost();
  console.log(
    `\nThe local Host listens after ${Math.round(firstStartMs)} ms, or ${Math.round(restartWith10000Ms)} ms with 10,000 Resources.`,
  );
  console.log(
    `With 10,000 Resources ÷ with 100: a read ${read.ratio.toFixed(2)}, a list page ${list.ratio.toFixed(2)}.`,
  );
}

void main();
