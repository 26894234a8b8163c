// Where a grid's cells lie. On this page, positions are in cell sizes from the grid's low corner, and
// cells count from the grid's first. Both become the daemon's only in requests.

/** @typedef {import("../net/api.js").Point} Point @typedef {{col: number, row: number}} Cell */

/** Squares. */
export class Layout {
  isHexagonal = false;
  /** From one column, and one row, to the next. */
  pitch = { x: 1, y: 1 };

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
    const [{ x, y }, overhang] = [this.pitch, Number(this.isHexagonal)];
    const col = Math.max(0, Math.floor(low.x / x) - overhang);
    const row = Math.max(0, Math.floor(low.y / y) - overhang);
    const cols = Math.max(0, Math.min(this.cols, Math.ceil(high.x / x)) - col);
    return { col, row, cols, rows: Math.max(0, Math.min(this.rows, Math.ceil(high.y / y)) - row) };
  }
}

const REGULAR_SPACING = Math.sqrt(3) / 2;
/** Of a hexagon in a row, in the distances between centres and between rows. */
const HEXAGON_CORNERS = [
  [1 / 2, -1 / 3],
  [1 / 2, 1 / 3],
  [0, 2 / 3],
  [-1 / 2, 1 / 3],
  [-1 / 2, -1 / 3],
  [0, -2 / 3],
];

/** Hexagons lie in lines, which are rows or columns. Every other line is shifted by half a cell. */
class HexLayout extends Layout {
  isHexagonal = true;
  #isByCols;
  #spacing;
  #firstShift;

  /** @param {import("../net/api.js").Grid} grid */
  constructor(grid) {
    super(grid);
    const { layout = "", lineSpacing = 0, cellSize, firstCell, cols, rows } = grid;
    this.#isByCols = layout.endsWith("COLS");
    this.#spacing = lineSpacing / cellSize;
    this.#firstShift =
      (this.#isByCols ? firstCell.col : firstCell.row) + Number(layout.includes("EVEN"));
    this.pitch = this.#point(1, this.#spacing);
    const [length, lines] = this.#swapped(cols, rows);
    ({ x: this.width, y: this.height } = this.#point(
      length + 1 / 2,
      (lines + 1 / 3) * this.#spacing,
    ));
  }

  /** Turns x and y into along and across the lines, and back. @param {number} a @param {number} b */
  #swapped(a, b) {
    return this.#isByCols ? [b, a] : [a, b];
  }

  /** @param {number} along @param {number} across */
  #point(along, across) {
    const [x, y] = this.#swapped(along, across);
    return { x, y };
  }

  /** @param {number} line */
  #shiftOf(line) {
    return ((line + this.#firstShift) & 1) / 2;
  }

  /** The nearest centre, once the hexagons are made regular. @param {Point} at */
  cellAt({ x, y }) {
    const [along, across] = this.#swapped(x, y);
    const between = across / this.#spacing - 2 / 3;
    const [first, second] = [Math.floor(between), Math.floor(between) + 1].map((line) => {
      const place = Math.floor(along - this.#shiftOf(line));
      const away = Math.hypot(
        along - this.#shiftOf(line) - place - 1 / 2,
        (between - line) * REGULAR_SPACING,
      );
      return { place, line, away };
    });
    const { place, line } = first.away <= second.away ? first : second;
    const [col, row] = this.#swapped(place, line);
    return { col, row };
  }

  /** @param {Cell} cell */
  centre({ col, row }) {
    const [place, line] = this.#swapped(col, row);
    return this.#point(place + 1 / 2 + this.#shiftOf(line), (line + 2 / 3) * this.#spacing);
  }

  /** @param {Cell} cell */
  corners(cell) {
    const centre = this.centre(cell);
    const corners = HEXAGON_CORNERS.map(([along, across]) => {
      const { x, y } = this.#point(along, across * this.#spacing);
      return { x: centre.x + x, y: centre.y + y };
    });
    return this.#isByCols ? corners.reverse() : corners;
  }
}

/** @param {import("../net/api.js").Grid} grid @returns {Layout} */
export const layoutOf = (grid) =>
  grid.layout?.startsWith("HEX") ? new HexLayout(grid) : new Layout(grid);
