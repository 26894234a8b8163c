// The npm libraries' side of the peers benchmark: node npm.mjs MAP "COL,ROW,COL,ROW,COST;..."
// For each library it prints the microseconds of one search, and how many paths were not optimal.
import assert from "node:assert/strict";
import { costOfSteps, easystarOn, pathfindingOn, readCosts } from "./libraries.mjs";

const PASSES = 3;

// As for navd, a first pass checks the answers and the best of the later ones counts.
function score(costs, search, queries) {
  let longer = 0;
  for (const query of queries) {
    const [, steps] = search(...query.slice(0, 4));
    assert(steps.length || query[4] <= 0);
    longer += query[4] > 0 && costOfSteps(costs, steps) > query[4] * (1 + 1e-4);
  }
  const pass = () => queries.reduce((total, query) => total + search(...query.slice(0, 4))[0], 0);
  const best = Math.min(...Array.from({ length: PASSES }, pass));
  return `${(1000 * best) / queries.length} ${longer}`;
}

const costs = readCosts(process.argv[2]);
const queries = process.argv[3].match(/[^;]+/g).map((query) => query.split(",").map(Number));
const hasCosts = costs.some((row) => row.some((cost) => cost > 1));
console.log(hasCosts ? "0 0" : score(costs, pathfindingOn(costs), queries));
console.log(score(costs, easystarOn(costs), queries));
