// How much faster two workers answer a large batch than one.
import assert from "node:assert/strict";
import { CostMap, seeded } from "../api/support/maps.mjs";
import { timed, withLoad } from "./support.mjs";

const SIDE = 1024;
const QUERIES = 2000;
const ROUNDS = 5;
const TARGET = 1.7;

const below = seeded(3);
const map = CostMap.random(below, SIDE, SIDE, [0, 2, 5]);
const queries = Array.from({ length: QUERIES }, () => {
  return { from: map.randomCell(below), to: map.randomCell(below), output: "COST" };
});

/** Runs `use` with a function that sends the batch to a daemon with that many workers. */
const withWorkers = (count, use) =>
  withLoad(["--workers", `${count}`, "--slow-request-ms", "0"], async ({ open }) => {
    const nav = await open();
    await nav.putGrid({ grid: "level", cols: SIDE, rows: SIDE, costBytes: map.costs });
    return use(() => nav.findPaths({ grid: "level", queries }));
  });

await withWorkers(1, (one) =>
  withWorkers(2, async (two) => {
    assert.deepEqual(await two(), await one());
    let [slow, fast] = [Infinity, Infinity];
    for (let round = 0; round < ROUNDS; round++) {
      slow = Math.min(slow, await timed(one));
      fast = Math.min(fast, await timed(two));
    }
    console.log(
      `${QUERIES} paths in a batch: one worker ${slow.toFixed(0)} ms, two ${fast.toFixed(0)} ms, ` +
        `${(slow / fast).toFixed(2)}x (at least ${TARGET}: ${slow / fast >= TARGET ? "met" : "MISSED"})`,
    );
  }),
);
