// A quiet room beside one that always has eight batches of whole-map searches queued.
import assert from "node:assert/strict";
import { cell } from "../api/support/client.mjs";
import { percentile, timed, verdict, withLoad } from "./support.mjs";

const SIDE = 512;
const SAMPLES = 400;

/** A grid with a wall that makes plain A* visit nearly all of it, and the query that does. */
async function makeDetour(nav, grid, side) {
  await nav.putGrid({ grid, cols: side, rows: side });
  await nav.edit({ grid, ops: [{ set: { shape: { cells: { col: side - 9, row: 1, rows: side } } } }] });
  return { from: cell(0, side - 1), to: cell(side - 1, side - 1), pruning: false, output: "COST" };
}

async function measure({ open, metric }) {
  const [loud, quiet] = [await open(), await open()];
  const queries = Array(20).fill(await makeDetour(loud, "loud", SIDE));
  const batch = () => loud.findPaths({ grid: "loud", queries });
  await batch();
  const alone = Math.min(await timed(batch), await timed(batch));

  // Its search is too long for the loop, so it has to wait for a worker.
  const query = { grid: "quiet", ...(await makeDetour(quiet, "quiet", 48)) };
  const jobs = () => metric('navd_queue_wait_seconds_count{queue="workers"}');
  const before = await jobs();
  await quiet.findPath(query);
  assert.ok((await jobs()) > before);

  let isFlooding = true;
  const floods = Array.from({ length: 8 }, async () => {
    while (isFlooding) await batch();
  });
  const times = [];
  while (times.length < SAMPLES) times.push(await timed(() => quiet.findPath(query)));
  isFlooding = false;
  await Promise.all(floods);
  return [percentile(times, 0.95), alone];
}

for (const workers of ["1", "2"]) {
  const [quiet, batch] = await withLoad(["--workers", workers, "--slow-request-ms", "0"], measure);
  const share = (100 * quiet) / batch;
  console.log(
    `quiet room, --workers ${workers}: 95th percentile ${quiet.toFixed(2)} ms, ` +
      `one batch ${batch.toFixed(0)} ms, ${share.toFixed(2)}% ${verdict(share, 5)}`,
  );
}
