// Where a grid's cells lie. On this page, positions are in cell sizes from the grid's low corner, and
// cells count from the grid's first. Both become the daemon's only in requests.

/** @typedef {import("../net/api.js").Point} Point @typedef {{col: number, row: number}} Cell */

export class Layout {
  /** @param {{cols: number, rows: number}} grid */
  constructor({ cols, rows }) {
    this.cols = cols;
    this.rows = rows;
    this.width = cols;
    this.height = rows;
  }

  /** It may lie off the grid. @param {Point} at @returns {Cell} */
  cellAt({ x, y }) {
    return { col: Math.floor(x), row: Math.floor(y) };
  }

  /** @param {Cell} cell @returns {Point} */
  centre({ col, row }) {
    return { x: col + 0.5, y: row + 0.5 };
  }

  /** Clockwise on the screen. @param {Cell} cell @returns {Point[]} */
  corners({ col, row }) {
    return [
      { x: col + 1, y: row },
      { x: col + 1, y: row + 1 },
      { x: col, y: row + 1 },
      { x: col, y: row },
    ];
  }

  /** The index of a cell in bulk data, or -1. @param {Cell} cell */
  indexOf({ col, row }) {
    return col >= 0 && row >= 0 && col < this.cols && row < this.rows ? row * this.cols + col : -1;
  }

  /** @param {Point} at */
  indexAt(at) {
    return this.indexOf(this.cellAt(at));
  }

  /** The cells that reach into a box. @param {Point} low @param {Point} high */
  cellsIn(low, high) {
    const [col, row] = [Math.max(0, Math.floor(low.x)), Math.max(0, Math.floor(low.y))];
    const cols = Math.max(0, Math.min(this.cols, Math.ceil(high.x)) - col);
    return { col, row, cols, rows: Math.max(0, Math.min(this.rows, Math.ceil(high.y)) - row) };
  }
}
