// Thin walls and one-way sides. They are read for the part of the grid that is in view.
import { stroke, trace } from "../canvas/pen.js";
import { camera } from "../canvas/stage.js";
import { readCells } from "../net/wire.js";
import { ONE_WAY, THIN_WALL } from "../page/palette.js";
import { Reading, opacityOf } from "../page/reading.js";

/**
 * @typedef {import("../net/api.js").Point} Point
 * @typedef {import("../net/api.js").Rect} Rect
 * @typedef {import("../canvas/layout.js").Cell} Cell
 * @typedef {{cell: Cell, side: number, isWall: boolean}} ShutSide
 * @typedef {{block: import("../net/wire.js").Block, sides: ShutSide[], isWhole: boolean}} Exits
 */

const MAX_CELLS = 1 << 20;
const MAX_SIDES = 50000;
const ALL_OPEN = 15;
/** In the order of their bits. */
const SIDES = [
  { name: "east", across: 1, down: 0 },
  { name: "south", across: 0, down: 1 },
  { name: "west", across: -1, down: 0 },
  { name: "north", across: 0, down: -1 },
];

/** @param {Rect} outer @param {Rect} inner */
const holds = (outer, { col, row, cols, rows }) =>
  col >= outer.col &&
  row >= outer.row &&
  col + cols <= outer.col + outer.cols &&
  row + rows <= outer.row + outer.rows;

/** @param {import("../net/wire.js").Block} block @param {Cell} cell */
const exitsAt = (block, { col, row }) =>
  holds(block, { col, row, cols: 1, rows: 1 })
    ? block.values[(row - block.row) * block.cols + col - block.col]
    : undefined;

export class Sides {
  /** @type {Rect | undefined} the cells that are read; none if too many are in view */
  #window;

  /** @param {import("./room.js").Room} room @param {() => void} changed */
  constructor(room, changed) {
    this.room = room;
    this.#window = this.#windowFor();
    /** @type {Reading<Exits | undefined>} */
    this.reading = new Reading({
      ...room.dependent("colours"),
      read: (signal) => this.#read(signal),
      show: changed,
      rest: 150,
    });
  }

  /** What is in view, with as much round it as one read may take. */
  #windowFor() {
    const { cols, rows } = this.room.layout;
    const { visible } = camera;
    for (const margin of [Infinity, 128, 1]) {
      const [col, row] = [Math.max(0, visible.col - margin), Math.max(0, visible.row - margin)];
      const right = Math.min(cols, visible.col + visible.cols + margin);
      const bottom = Math.min(rows, visible.row + visible.rows + margin);
      if ((right - col) * (bottom - row) <= MAX_CELLS)
        return { col, row, cols: right - col, rows: bottom - row };
    }
    return undefined;
  }

  /** @param {AbortSignal} signal @returns {Promise<Exits | undefined>} */
  async #read(signal) {
    const [{ room }, cells] = [this, this.#window];
    if (!cells || room.layout.isHexagonal) return undefined;
    const query = {
      ...cells,
      ...room.toGridCell(cells),
      layer: "exits",
      profile: room.profile,
      ...room.floorQuery,
    };
    const read = await readCells(room.path, { signal, query });
    const block = { ...read, ...room.fromGridCell(read) };
    const sides = [];
    for (let i = 0; i < block.values.length && sides.length <= MAX_SIDES; i++) {
      if (block.values[i] === ALL_OPEN) continue;
      const cell = {
        col: block.col + (i % block.cols),
        row: block.row + Math.floor(i / block.cols),
      };
      sides.push(...this.#shutSidesOf(block, cell));
    }
    return { block, sides, isWhole: sides.length <= MAX_SIDES };
  }

  /** Those between two open cells, and a thin wall only once. @param {Exits["block"]} block @param {Cell} cell */
  #shutSidesOf(block, cell) {
    const { costs, layout } = this.room;
    return SIDES.flatMap(({ across, down }, side) => {
      const beyond = { col: cell.col + across, row: cell.row + down };
      const [own, other] = [exitsAt(block, cell) ?? ALL_OPEN, exitsAt(block, beyond)];
      if (own & (1 << side) || other === undefined) return [];
      if (!costs[layout.indexOf(cell)] || !costs[layout.indexOf(beyond)]) return [];
      const isWall = !(other & (1 << ((side + 2) % 4)));
      return isWall && side >= 2 ? [] : [{ cell, side, isWall }];
    });
  }

  /** @returns {[number, string][]} */
  get legend() {
    const sides = this.reading.value?.sides ?? [];
    /** @type {[number, string][]} */
    const legend = [];
    if (sides.some(({ isWall }) => isWall)) legend.push([THIN_WALL, "Thin wall"]);
    if (sides.some(({ isWall }) => !isWall)) legend.push([ONE_WAY, "One way"]);
    return legend;
  }

  get note() {
    if (!this.#window && !this.room.layout.isHexagonal)
      return "Zoom in to see thin walls and one-way sides.";
    return this.reading.value?.isWhole === false
      ? "Only the first 50,000 shut sides are drawn."
      : "";
  }

  /** @param {Cell} cell */
  describe(cell) {
    const exits = (this.reading.value && exitsAt(this.reading.value.block, cell)) ?? ALL_OPEN;
    const shut = SIDES.filter((_, side) => !(exits & (1 << side))).map(({ name }) => name);
    return shut.length ? `no exit ${shut.join(", ")}` : "";
  }

  #followCamera() {
    if (this.#window && holds(this.#window, camera.visible)) return;
    const before = this.#window;
    this.#window = this.#windowFor();
    if (before || this.#window) this.reading.refresh();
  }

  /** @param {CanvasRenderingContext2D} context */
  draw(context) {
    this.#followCamera();
    const { visible, scale } = camera;
    const sides = (this.reading.value?.sides ?? []).filter(({ cell }) =>
      holds(visible, { col: cell.col, row: cell.row, cols: 1, rows: 1 }),
    );
    const style = { width: Math.min(Math.max(1, scale / 8), 5), alpha: opacityOf(this.reading) };
    for (const isWall of [false, true])
      stroke(context, { ...style, colour: isWall ? THIN_WALL : ONE_WAY }, () => {
        for (const each of sides) if (each.isWall === isWall) this.#traceSide(context, each);
      });
  }

  /** A one-way side has an arrowhead that points the way in. @param {CanvasRenderingContext2D} context @param {ShutSide} shut */
  #traceSide(context, { cell, side, isWall }) {
    const corners = this.room.layout.corners(cell);
    const [from, to] = [corners[side], corners[(side + 1) % 4]];
    trace(context, [from, to]);
    if (isWall) return;
    /** @param {number} along @param {number} inwards */
    const at = (along, inwards) => ({
      x: from.x + (to.x - from.x) * along - SIDES[side].across * inwards,
      y: from.y + (to.y - from.y) * along - SIDES[side].down * inwards,
    });
    trace(context, [at(0.3, 0), at(0.5, 0.25), at(0.7, 0)]);
  }
}
