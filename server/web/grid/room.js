// A copy of one grid that follows its edits.
import { Layout, layoutOf } from "../canvas/layout.js";
import { call, gridPath, hasCode, heartbeat } from "../net/api.js";
import { listen } from "../net/events.js";
import { readCells } from "../net/wire.js";
import { Reading } from "../page/reading.js";

/**
 * @typedef {import("../net/api.js").Point} Point
 * @typedef {import("../net/api.js").Rect} Rect
 * @typedef {import("../net/api.js").Grid} Grid
 * @typedef {import("../canvas/layout.js").Cell} Cell
 * @typedef {object} RoomListener
 * @property {(changed?: Rect) => void} updated with the cells whose costs have changed
 * @property {() => void} resized the grid has other measures, and needs a new Room
 * @property {(why: string) => void} ended
 */

// Telling obstacles from walls needs the terrain layer, which the daemon computes for the whole grid
// at once. Larger grids do without it.
const MAX_CELLS_WITH_TERRAIN = 1 << 20;

/** @type {Map<string, string>} the profile that was last chosen, by the grid's name */
const chosenProfiles = new Map();

/** @param {Rect | undefined} a @param {Rect} b @returns {Rect} */
function union(a, b) {
  const [col, row] = [Math.min((a ?? b).col, b.col), Math.min((a ?? b).row, b.row)];
  const right = Math.max(a ? a.col + a.cols : -Infinity, b.col + b.cols);
  const bottom = Math.max(a ? a.row + a.rows : -Infinity, b.row + b.rows);
  return { col, row, cols: right - col, rows: bottom - row };
}

/** @param {Grid} grid */
const measuresOf = ({ cols, rows, cellSize, layout, lineSpacing, floors }) =>
  [cols, rows, cellSize, layout, lineSpacing, floors].join();

/** @param {Grid} grid */
const placeOf = ({ firstCell, origin, epoch }) => JSON.stringify([firstCell, origin, epoch]);

export class Room {
  #leaving = new AbortController();
  signal = this.#leaving.signal;
  /** These four are empty until the listener is first told of an update. */
  grid = /** @type {Grid} */ ({});
  layout = new Layout({ cols: 0, rows: 0 });
  /** @type {Float32Array} */
  costs = new Float32Array();
  /** @type {Float32Array} */
  terrain = this.costs;
  /** @type {Float32Array} of the floor on view, if there are several */
  heights = new Float32Array();
  /** The floor that the cells are of, and the one that is wanted. */
  #floor = 0;
  #chosenFloor = 0;
  /** @type {Rect | "all" | undefined} the cells that are yet to be read */
  #stale = "all";
  #heardRevision = 0;
  /** @type {Promise<void> | undefined} */
  #listening;
  #listener;

  /** @param {string} name @param {RoomListener} listener */
  constructor(name, listener) {
    this.name = name;
    this.path = gridPath(name);
    this.#listener = listener;
    /** @type {Reading<void>} What is read about the grid rests on this. */
    this.reading = new Reading({
      signal: this.signal,
      panel: "stage",
      parent: heartbeat,
      read: (signal) => this.#follow(signal),
      rest: 15,
    });
  }

  /** The movement map that is shown, walked and painted. */
  get profile() {
    const chosen = chosenProfiles.get(this.name) ?? "";
    return this.grid.profiles.includes(chosen) ? chosen : "default";
  }

  set profile(name) {
    chosenProfiles.set(this.name, name);
    this.#outdate("all");
  }

  get floorCount() {
    return this.grid.floors ?? 1;
  }

  get floor() {
    return this.#floor;
  }

  set floor(number) {
    this.#chosenFloor = number;
    this.#outdate("all");
  }

  /** What a bulk read needs to be about the floor on view. @returns {Record<string, number>} */
  get floorQuery() {
    return this.#floor ? { floor: this.#floor } : {};
  }

  /** Of the floor on view, if there are several and it has ground there. @param {Point} at */
  heightAt(at) {
    const height = this.heights[this.layout.indexAt(at)];
    return isNaN(height) ? undefined : height;
  }

  /** Whether what stands at this height is on the floor on view. @param {Point} at @param {number} [height] */
  isOnFloor(at, height) {
    if (this.floorCount === 1 || height === undefined) return true;
    return Math.abs((this.heightAt(at) ?? Infinity) - height) <= this.grid.cellSize;
  }

  leave() {
    this.#leaving.abort();
  }

  /** Whether it is one floor of squares, on which every option works. */
  get isPlain() {
    return !this.layout.isHexagonal && this.floorCount === 1;
  }

  /** Whether an obstacle or a link is on the profile. @param {{profiles: string[]}} object */
  isReachedBy({ profiles }) {
    return (profiles.length ? profiles : ["default"]).includes(this.paintedProfile);
  }

  /** A profile that follows "default" has that one's terrain, obstacles and links. */
  get paintedProfile() {
    const isFollowing = this.grid.followingProfiles?.some(({ id }) => id === this.profile);
    return isFollowing ? "default" : this.profile;
  }

  /** Options for a Reading about this grid. @param {string} [panel] */
  dependent(panel) {
    return { signal: this.signal, parent: this.reading, panel };
  }

  /** @param {Rect | "all"} [cells] */
  #outdate(cells) {
    if (cells === "all" || this.#stale === "all") this.#stale = "all";
    else if (cells?.cols) this.#stale = union(this.#stale, cells);
    this.reading.refresh();
  }

  /** @param {import("../net/events.js").GridEvent} event */
  #hear({ kind, revision, changed }) {
    this.#heardRevision = revision;
    if (kind === "DELETED") this.#listener.ended("was deleted");
    else if (kind === "EXPIRED") this.#listener.ended("expired");
    else if (kind === "OPENED") this.#stale = "all";
    else this.#outdate(kind === "EDITED" ? changed : "all");
  }

  // The request goes first, since it asks for a token if need be, and fails with a better message.
  async #listen() {
    await call("GET", this.path, { signal: this.signal });
    const lost = () => {
      this.#listening = undefined;
      this.#outdate("all");
    };
    await listen(this.name, this.signal, { heard: (event) => this.#hear(event), lost });
  }

  /** After a failure nothing is known about the cells, so all are read again. @param {AbortSignal} signal */
  async #follow(signal) {
    try {
      await (this.#listening ??= this.#listen().catch((error) => {
        this.#listening = undefined;
        throw error;
      }));
      await this.#update(signal);
    } catch (error) {
      this.#stale = "all";
      if (hasCode(error, "not_found") && !signal.aborted)
        this.#listener.ended(this.costs.length ? "is gone" : "does not exist");
      throw error;
    }
  }

  /** @param {AbortSignal} signal */
  async #update(signal) {
    const [noted, revision, floor] = [this.#stale, this.#heardRevision, this.#chosenFloor];
    this.#stale = undefined;
    /** @type {Grid} */
    const grid = await call("GET", this.path, { signal });
    if (this.costs.length && measuresOf(grid) !== measuresOf(this.grid))
      return this.#listener.resized();
    const chosen = chosenProfiles.get(this.name) ?? "default";
    const isSame =
      placeOf(grid) === placeOf(this.grid) &&
      grid.profiles.includes(chosen) === this.grid.profiles.includes(chosen);
    // An event's rectangle is not about one floor.
    const stale = isSame && this.floorCount === 1 ? noted : "all";
    const profile = grid.profiles.includes(chosen) ? chosen : "default";
    const blocks = stale
      ? await this.#read(
          grid,
          { ...(stale === "all" ? {} : stale), profile, ...(floor ? { floor } : {}) },
          signal,
        )
      : [];
    signal.throwIfAborted();
    if (stale === "all") this.#replace(grid, blocks);
    else blocks.forEach((block, i) => this.#paste(i ? this.terrain : this.costs, block));
    [this.grid, this.#floor] = [{ ...grid, revision }, floor];
    const [block] = blocks;
    this.#listener.updated(block && { ...block, ...this.fromGridCell(block) });
  }

  /** @param {Grid} grid @param {Record<string, string | number>} query @param {AbortSignal} signal */
  #read(grid, query, signal) {
    const layers = ["cost", "terrain", "height"];
    const count =
      (grid.floors ?? 1) > 1 ? 3 : grid.cols * grid.rows > MAX_CELLS_WITH_TERRAIN ? 1 : 2;
    return Promise.all(
      layers
        .slice(0, count)
        .map((layer) => readCells(this.path, { signal, query: { ...query, layer } })),
    );
  }

  /** @param {Grid} grid @param {import("../net/wire.js").Block[]} blocks */
  #replace(grid, blocks) {
    if (blocks.some(({ cols, rows }) => cols !== grid.cols || rows !== grid.rows))
      throw new Error("The grid was replaced while it was read.");
    const [costs, terrain = costs, heights = new Float32Array()] = blocks.map(
      ({ values }) => values,
    );
    Object.assign(this, { costs, terrain, heights, layout: layoutOf(grid) });
  }

  /** @param {Float32Array} cells @param {import("../net/wire.js").Block} block */
  #paste(cells, block) {
    const { cols, rows, values } = block;
    const start = this.layout.indexOf(this.fromGridCell(block));
    for (let y = 0; y < rows; y++)
      cells.set(values.subarray(y * cols, (y + 1) * cols), start + y * this.grid.cols);
  }

  /** Rounds to a thousandth of a cell or so, to keep requests readable. @param {number} length */
  round(length) {
    return Number(length.toFixed(Math.max(0, 3 - Math.floor(Math.log10(this.grid.cellSize)))));
  }

  /** @param {Cell} cell @returns {Cell} */
  toGridCell({ col, row }) {
    return { col: col + this.grid.firstCell.col, row: row + this.grid.firstCell.row };
  }

  /** @param {Cell} cell @returns {Cell} */
  fromGridCell({ col, row }) {
    return { col: col - this.grid.firstCell.col, row: row - this.grid.firstCell.row };
  }

  /** @param {Point} at @returns {Point} */
  toWorld({ x, y }) {
    const [{ origin, firstCell, cellSize }, { pitch }] = [this.grid, this.layout];
    return {
      x: this.round(origin.x + (firstCell.col * pitch.x + x) * cellSize),
      y: this.round(origin.y + (firstCell.row * pitch.y + y) * cellSize),
    };
  }

  /** @param {ArrayLike<number>} flat x,y in world units */
  fromWorld(flat) {
    const [{ origin, firstCell, cellSize }, { pitch }] = [this.grid, this.layout];
    const cells = new Float64Array(flat.length);
    for (let i = 0; i < flat.length; i += 2) {
      cells[i] = (flat[i] - origin.x) / cellSize - firstCell.col * pitch.x;
      cells[i + 1] = (flat[i + 1] - origin.y) / cellSize - firstCell.row * pitch.y;
    }
    return cells;
  }
}
