// Runs the fuzz targets: node run.mjs [SECONDS [TARGET...]]
//
// Without SECONDS, each makes a fixed number of runs from its seeds alone. With it, each goes on
// from what earlier runs found, which is kept in the build folder.
import { execFile } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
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

async function fuzz(target, ...flags) {
  const common = [`-dict=${scratch}/words`, `-artifact_prefix=${build}/${target}-`];
  const program = join(build, `fuzz-${target}`);
  const all = [...common, "-timeout=60", "-max_len=16384", ...flags];
  try {
    const options = { encoding: "latin1", maxBuffer: 1 << 30 };
    const { stderr } = await promisify(execFile)(program, all, options);
    console.log(`${target}: ${stderr.match(/^Done .*/m)}, ${stderr.match(/cov: \d+/g).at(-1)}`);
  } catch (error) {
    const report = (error.stderr || error.message).replace(/^#\d+\t.*\n/gm, "");
    console.error(report, `\nTo repeat it: ${program} FILE`);
    process.exitCode = 1;
  }
}

const waiting = chosen.length ? chosen : Object.keys(seeds);

async function work() {
  while (waiting.length && !process.exitCode) {
    const target = waiting.shift();
    const planted = await plant(target);
    if (!seconds) await fuzz(target, "-seed=1", `-runs=${SHORT_RUNS[target] ?? 500}`, planted);
    for (let left = Number(seconds); left > 0 && !process.exitCode; left -= ROUND_SECONDS) {
      const corpus = join(build, "corpus", target);
      mkdirSync(corpus, { recursive: true });
      await fuzz(target, `-max_total_time=${Math.min(left, ROUND_SECONDS)}`, corpus, planted);
    }
  }
}

await Promise.all(Array.from({ length: availableParallelism() }, work));
