// Seeded maps, and a plain judge of paths on them.
import assert from "node:assert/strict";
import { base64, cell } from "./client.mjs";

/** Returns a function that gives whole numbers below its argument (xorshift32). */
export function seeded(seed) {
  let state = Math.imul(seed, 0x9e3779b1) | 1;
  return (bound) => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) % bound;
  };
}

export class CostMap {
  constructor(cols, rows) {
    Object.assign(this, { cols, rows, costs: new Uint8Array(cols * rows).fill(1) });
  }

  /** Open ground with rectangles of these costs on it. */
  static random(random, cols, rows, costs) {
    const map = new CostMap(cols, rows);
    for (let i = 0; i < (cols * rows) / 80; i++) {
      const [col, row, width, height] = [random(cols), random(rows), 1 + random(6), 1 + random(6)];
      const cost = costs[random(costs.length)];
      for (let y = row; y < Math.min(rows, row + height); y++) {
        map.costs.fill(cost, y * cols + col, y * cols + Math.min(cols, col + width));
      }
    }
    return map;
  }

  /** The fields of PutGrid. */
  get source() {
    return { cols: this.cols, rows: this.rows, costBytes: base64(this.costs) };
  }

  randomCell(random) {
    return cell(random(this.cols), random(this.rows));
  }

  at(col, row) {
    const isInside = col >= 0 && row >= 0 && col < this.cols && row < this.rows;
    return isInside ? this.costs[row * this.cols + col] : 0;
  }

  /** The cost of walking flat col,row corners. Fails unless every step is legal and cuts no corner. */
  walk(cells, from, to) {
    assert.deepEqual(
      [...cells.slice(0, 2), ...cells.slice(-2)],
      [from.col, from.row, to.col, to.row],
    );
    let [col, row] = cells;
    let cost = 0;
    for (let i = 2; i < cells.length; i += 2) {
      const [across, down] = [cells[i] - col, cells[i + 1] - row];
      assert.ok(!across || !down || Math.abs(across) === Math.abs(down), "a leg is crooked");
      const [dx, dy] = [Math.sign(across), Math.sign(down)];
      for (; col !== cells[i] || row !== cells[i + 1]; col += dx, row += dy) {
        const entered = this.at(col + dx, row + dy);
        if (!entered || !this.at(col + dx, row) || !this.at(col, row + dy)) {
          assert.fail(`the step from ${col},${row} is not legal`);
        }
        cost += entered * (dx && dy ? Math.SQRT2 : 1);
      }
    }
    return cost;
  }
}

/** Makes a grid, and returns a FindPaths request on it that would keep a worker busy for minutes. */
export async function endlessWork(daemon) {
  const { name } = await daemon.grid(null, { cols: 1024, rows: 1024 });
  await daemon.rest("Edit", {
    grid: name,
    ops: [{ set: { shape: { cells: { col: 1000, row: 1, rows: 1023 } } } }],
  });
  const query = { from: cell(0, 1023), to: cell(1023, 1023), pruning: false, output: "COST" };
  return { grid: name, queries: Array(3000).fill(query) };
}
