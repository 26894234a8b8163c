// Runs the fuzz targets: node run.mjs [SECONDS [TARGET...]]
//
// Without SECONDS, each makes a fixed number of runs from its seeds alone. With it, each goes on
// from what earlier runs found, which is kept in the build folder.
import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { temporaryDirectory } from "../api/support/daemon.mjs";
import { build } from "../api/support/schema.mjs";
import { dictionary, seeds } from "./seeds.mjs";

const SHORT_RUNS = { codec: 20000, import: 2000 };
// ASan keeps a record of every thread that ever ran, so a long run is made of several processes.
const ROUND_SECONDS = 60;

const [seconds, ...chosen] = process.argv.slice(2);
const scratch = temporaryDirectory();
writeFileSync(join(scratch, "words"), dictionary());

async function plant(target) {
  const folder = join(scratch, target);
  mkdirSync(folder);
  (await seeds[target]()).forEach((seed, i) => writeFileSync(join(folder, `${i}`), seed));
  return folder;
}

function fuzz(target, ...flags) {
  const common = [`-dict=${scratch}/words`, `-artifact_prefix=${build}/${target}-`];
  const program = join(build, `fuzz-${target}`);
  const { status, stderr } = spawnSync(
    program,
    [...common, "-timeout=60", "-max_len=16384", ...flags],
    { encoding: "latin1", maxBuffer: 1 << 30 },
  );
  if (status === 0) {
    console.log(`${target}: ${stderr.match(/^Done .*/m)}, ${stderr.match(/cov: \d+/g).at(-1)}`);
    return;
  }
  console.error(stderr.replace(/^#\d+\t.*\n/gm, ""), `\nTo repeat it: ${program} FILE`);
  process.exit(1);
}

for (const target of chosen.length ? chosen : Object.keys(seeds)) {
  const planted = await plant(target);
  if (!seconds) fuzz(target, "-seed=1", `-runs=${SHORT_RUNS[target] ?? 500}`, planted);
  for (let left = Number(seconds); left > 0; left -= ROUND_SECONDS) {
    const corpus = join(build, "corpus", target);
    mkdirSync(corpus, { recursive: true });
    fuzz(target, `-max_total_time=${Math.min(left, ROUND_SECONDS)}`, corpus, planted);
  }
}
