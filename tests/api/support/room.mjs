// A plain model of a room: flat arrays, and distances relaxed from scratch for every question.
import { CostMap } from "./maps.mjs";

const STEPS = [
  [1, 0],
  [1, 1],
  [0, 1],
  [-1, 1],
  [-1, 0],
  [-1, -1],
  [0, -1],
  [1, -1],
];

function* cellsOf({ cells: { col, row, cols, rows } }) {
  for (let y = row; y < row + rows; y++) for (let x = col; x < col + cols; x++) yield [x, y];
}

export class Room extends CostMap {
  revision = 1;
  obstacles = new Map();
  targets = new Map();
  fields = new Map();

  constructor(map) {
    super(map.cols, map.rows);
    this.terrain = (map.terrain ?? map.costs).slice();
    this.costs = map.costs.slice();
  }

  copy() {
    const room = new Room(this);
    for (const part of ["obstacles", "targets", "fields"]) room[part] = new Map(this[part]);
    room.revision = this.revision;
    return room;
  }

  index({ col, row }) {
    return row * this.cols + col;
  }

  #indexes(shape) {
    return [...cellsOf(shape)]
      .filter(([x, y]) => x < this.cols && y < this.rows)
      .map(([x, y]) => y * this.cols + x);
  }

  edited(ops) {
    const next = this.copy();
    next.revision++;
    for (const { set, putObstacle, removeObstacle, putTarget, removeTarget } of ops) {
      if (set) for (const i of this.#indexes(set.shape)) next.terrain[i] = set.cost;
      if (putObstacle) next.obstacles.set(putObstacle.id, putObstacle);
      if (removeObstacle) next.obstacles.delete(removeObstacle.id);
      if (putTarget) next.targets.set(putTarget.id, putTarget);
      if (removeTarget) next.targets.delete(removeTarget.id);
    }
    next.costs = next.terrain.slice();
    const weakestFirst = [...next.obstacles.values()].sort(
      (a, b) => (a.cost || 999) - (b.cost || 999),
    );
    for (const { shape, cost } of weakestFirst) {
      for (const i of this.#indexes(shape)) if (next.terrain[i]) next.costs[i] = cost;
    }
    return next;
  }

  /** The cost of one step, or Infinity if it is not legal. */
  step(col, row, direction) {
    const [dx, dy] = STEPS[direction];
    const isLegal = this.at(col, row) && this.at(col + dx, row) && this.at(col, row + dy);
    return (isLegal && this.at(col + dx, row + dy) * Math.hypot(dx, dy)) || Infinity;
  }

  neighbour(index, direction) {
    return index + STEPS[direction][1] * this.cols + STEPS[direction][0];
  }

  /** Each cell's cost to the cheapest of these cells. */
  distancesTo(goals) {
    const distances = Array(this.costs.length).fill(Infinity);
    const queue = goals.map((goal) => this.index(goal)).filter((i) => this.costs[i]);
    for (const i of queue) distances[i] = 0;
    for (const i of queue) {
      for (const [direction, [dx, dy]] of STEPS.entries()) {
        const [col, row] = [(i % this.cols) - dx, Math.floor(i / this.cols) - dy];
        const distance = distances[i] + this.step(col, row, direction);
        if (distance === Infinity || distance >= distances[row * this.cols + col] - 1e-9) continue;
        distances[row * this.cols + col] = distance;
        queue.push(row * this.cols + col);
      }
    }
    return distances;
  }

  fieldDistances(name) {
    const { goals, group } = this.fields.get(name);
    const places = goals ?? [...this.targets.values()].filter(({ groups }) => groups & group);
    return this.distancesTo(places.map(({ at }) => at));
  }

  /** Whether a walk over flat col,row steps is blocked in `next`, or enters a dearer cell. */
  isStaleIn(next, cells) {
    if (!next.at(cells[0], cells[1])) return true;
    for (let i = 2; i < cells.length; i += 2) {
      const [col, row, toCol, toRow] = cells.slice(i - 2, i + 2);
      const direction = STEPS.findIndex(([dx, dy]) => col + dx === toCol && row + dy === toRow);
      if (next.step(col, row, direction) > this.step(col, row, direction)) return true;
    }
    return false;
  }
}
