// The npm path libraries, set to the same rules as navd.
import { readFileSync } from "node:fs";
import EasyStar from "easystarjs";
import PF from "pathfinding";

export function readCosts(file) {
  const costOf = (mark) => (".G".includes(mark) ? 1 : Number(mark) || 0);
  const rows = readFileSync(file, "utf8").trim().split(/\r?\n/).slice(4);
  return rows.map((row) => [...row].map(costOf));
}

// Each of these returns a search, which gives its milliseconds and its [col, row] steps.

/** It is not charged for the fresh copy of the grid that it needs for each search. */
export function pathfindingOn(costs) {
  const grid = new PF.Grid(costs.map((row) => row.map((cost) => (cost ? 0 : 1))));
  const finder = new PF.AStarFinder({ diagonalMovement: PF.DiagonalMovement.OnlyWhenNoObstacles });
  const nodes = grid.nodes.flat();
  return (...ends) => {
    for (const node of nodes) {
      if (!node.opened) continue;
      node.opened = node.closed = false;
      node.g = node.f = node.h = 0;
      node.parent = undefined;
    }
    const start = performance.now();
    const steps = finder.findPath(...ends, grid);
    return [performance.now() - start, steps];
  };
}

export function easystarOn(costs) {
  const finder = new EasyStar.js();
  const digits = [1, 2, 3, 4, 5, 6, 7, 8, 9];
  finder.setGrid(costs);
  finder.setAcceptableTiles(digits);
  for (const cost of digits) finder.setTileCost(cost, cost);
  finder.enableDiagonals();
  finder.disableCornerCutting();
  finder.enableSync();
  return (...ends) => {
    let found;
    const start = performance.now();
    finder.findPath(...ends, (path) => (found = path ?? []));
    finder.calculate();
    return [performance.now() - start, found.map(({ x, y }) => [x, y])];
  };
}

export function costOfSteps(costs, steps) {
  const stepCost = ([col, row], i) =>
    costs[row][col] * Math.hypot(col - steps[i][0], row - steps[i][1]);
  return steps.slice(1).reduce((sum, step, i) => sum + stepCost(step, i), 0);
}
