// A copy of one grid that follows its edits. On this page, positions count cells from the grid's
// first, and become world units only in requests.
import { call, gridPath, hasCode, listen } from "./api.js";
import { floats, readBlock } from "./wire.js";
import { coalesce, sleep, whileShown } from "./tasks.js";

/** @typedef {import("./api.js").Point} Point @typedef {import("./api.js").Rect} Rect */

// Telling obstacles from walls needs the terrain layer, which the daemon computes for the whole grid
// at once. Larger grids do without it.
const MAX_CELLS_WITH_TERRAIN = 1 << 20;

/** @param {Rect | undefined} a @param {Rect} b @returns {Rect} */
function union(a, b) {
  const [col, row] = [Math.min((a ?? b).col, b.col), Math.min((a ?? b).row, b.row)];
  const right = Math.max(a ? a.col + a.cols : -Infinity, b.col + b.cols);
  const bottom = Math.max(a ? a.row + a.rows : -Infinity, b.row + b.rows);
  return { col, row, cols: right - col, rows: bottom - row };
}

/** @param {{col: number, row: number}} a @param {{col: number, row: number}} b */
const isSameCell = (a, b) => a.col === b.col && a.row === b.row;

/**
 * @typedef {object} RoomListener
 * @property {() => void} replaced all the cells are new, and maybe their size and place
 * @property {(changed?: Rect) => void} edited
 * @property {(why: string) => void} ended
 */

export class Room {
  #leaving = new AbortController();
  signal = this.#leaving.signal;
  /** @type {Float32Array} */
  costs = new Float32Array();
  /** @type {Float32Array} */
  terrain = this.costs;
  /** @type {Rect | undefined} */
  #stale;
  #isAllStale = true;
  #profile = "default";
  #wake = () => {};

  /** @param {import("./api.js").Grid} grid */
  constructor(grid) {
    this.grid = grid;
    this.path = gridPath(grid.name);
  }

  /** The movement map that is shown, walked and painted. */
  get profile() {
    return this.#profile;
  }

  set profile(name) {
    this.#profile = name;
    this.#isAllStale = true;
    this.#wake();
  }

  leave() {
    this.#leaving.abort();
  }

  /** Follows the grid's events, through restarts of the daemon too. @param {RoomListener} listener */
  async follow(listener) {
    this.#wake = coalesce(() => this.#update(listener), 15);
    while (!this.signal.aborted) {
      try {
        for await (const event of listen(this.grid.name, await whileShown(this.signal))) {
          if (event.kind === "DELETED") return listener.ended("was deleted");
          if (event.kind === "EXPIRED") return listener.ended("expired");
          if (!event.kind) break;
          if (event.kind !== "EDITED") this.#isAllStale = true;
          else if (event.cols) this.#stale = union(this.#stale, event);
          this.grid.revision = event.revision;
          this.#wake();
        }
      } catch (error) {
        if (hasCode(error, "not_found")) return listener.ended("is gone");
      }
      await sleep(1000);
    }
  }

  /** @param {import("./api.js").Grid} grid @param {Rect | {}} rect */
  #read(grid, rect) {
    const layers = grid.cols * grid.rows > MAX_CELLS_WITH_TERRAIN ? ["cost"] : ["cost", "terrain"];
    const options = { signal: this.signal };
    return Promise.all(
      layers.map((layer) =>
        readBlock(`${this.path}/cells`, {
          ...options,
          query: { ...rect, layer, profile: this.profile },
        }),
      ),
    );
  }

  /** @param {RoomListener} listener */
  async #update(listener) {
    const [isAllStale, stale] = [this.#isAllStale, this.#stale];
    [this.#isAllStale, this.#stale] = [false, undefined];
    if (isAllStale) return this.#reload(listener);
    /** @type {import("./api.js").Grid} */
    const { profiles, firstCell } = await call("GET", this.path, { signal: this.signal });
    if (!isSameCell(firstCell, this.grid.firstCell)) return this.#reload(listener);
    this.grid.profiles = profiles;
    if (!stale) return listener.edited();
    const blocks = await this.#read(this.grid, stale);
    if (this.#isAllStale) return;
    const changed = { ...stale, col: stale.col - firstCell.col, row: stale.row - firstCell.row };
    blocks.forEach((block, i) => this.#paste(i ? this.terrain : this.costs, block));
    listener.edited(changed);
  }

  /** @param {RoomListener} listener */
  async #reload(listener) {
    /** @type {import("./api.js").Grid} */
    const grid = await call("GET", this.path, { signal: this.signal });
    if (!grid.profiles.includes(this.profile)) this.#profile = grid.profiles[0];
    const blocks = await this.#read(grid, {});
    // If it was replaced meanwhile, an event is on its way.
    if (blocks.some(({ cols, rows }) => cols !== grid.cols || rows !== grid.rows)) return;
    const [costs, terrain = costs] = blocks.map((block) => floats(block.packed[0]));
    Object.assign(this, { grid, costs, terrain });
    listener.replaced();
  }

  /** @param {Float32Array} cells @param {import("./wire.js").Block} block */
  #paste(cells, { col, row, cols, rows, packed }) {
    const { firstCell, cols: width } = this.grid;
    const values = floats(packed[0]);
    const start = (row - firstCell.row) * width + col - firstCell.col;
    for (let y = 0; y < rows; y++)
      cells.set(values.subarray(y * cols, (y + 1) * cols), start + y * width);
  }

  /** The index of the cell at a position, or -1. @param {Point} at */
  indexAt({ x, y }) {
    const { cols, rows } = this.grid;
    return x >= 0 && y >= 0 && x < cols && y < rows ? Math.floor(y) * cols + Math.floor(x) : -1;
  }

  /** Rounds to a thousandth of a cell or so, to keep requests readable. @param {number} length */
  round(length) {
    return Number(length.toFixed(Math.max(0, 3 - Math.floor(Math.log10(this.grid.cellSize)))));
  }

  /** @param {Point} at @returns {Point} */
  toWorld({ x, y }) {
    const { origin, firstCell, cellSize } = this.grid;
    return {
      x: this.round(origin.x + (firstCell.col + x) * cellSize),
      y: this.round(origin.y + (firstCell.row + y) * cellSize),
    };
  }

  /** @param {ArrayLike<number>} flat x,y in world units */
  fromWorld(flat) {
    const { origin, firstCell, cellSize } = this.grid;
    const cells = new Float32Array(flat.length);
    for (let i = 0; i < flat.length; i += 2) {
      cells[i] = (flat[i] - origin.x) / cellSize - firstCell.col;
      cells[i + 1] = (flat[i + 1] - origin.y) / cellSize - firstCell.row;
    }
    return cells;
  }
}
