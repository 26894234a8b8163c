// Where a grid's cells lie. The arithmetic follows core/include/nav/hex.h step for step.
import type { Cell, Grid } from "./generated/schema.js";
import type { Vector } from "./vector.js";

/** Cells from the origin. What only rounding keeps off a cell's edge or centre lands on it. */
export function toCells(value: number, origin: number, cellSize: number): number {
  const cells = (value - origin) / cellSize;
  const nearest = Math.floor(2 * cells + 0.5) / 2;
  const noise = (1e-15 * (Math.abs(value) + Math.abs(origin))) / cellSize;
  return Math.abs(cells - nearest) <= noise ? nearest : cells;
}

/** Converts between the cells of a grid of hexagons and points of the world. */
export class HexLayout {
  readonly #byCols: boolean;
  readonly #shiftedParity: number;
  readonly #zeroX: number;
  readonly #zeroY: number;
  readonly #unitX: number;
  readonly #unitY: number;

  /** Takes a grid's description, such as `room.info`. */
  constructor({ layout, origin, cellSize, lineSpacing }: Grid) {
    if (!layout || layout === "SQUARE" || !lineSpacing) {
      throw new RangeError("the grid's layout is not hexagonal");
    }
    this.#byCols = layout.endsWith("COLS");
    this.#shiftedParity = layout.includes("ODD") ? 1 : 0;
    this.#zeroX = (origin?.x ?? 0) + (this.#byCols ? lineSpacing / 6 : 0);
    this.#zeroY = (origin?.y ?? 0) + (this.#byCols ? 0 : lineSpacing / 6);
    this.#unitX = this.#byCols ? lineSpacing : cellSize;
    this.#unitY = this.#byCols ? cellSize : lineSpacing;
  }

  /** The centre of a cell, in the world. */
  centre(col: number, row: number, out: Vector = { x: 0, y: 0 }): Vector {
    out.x = this.#zeroX + this.#unitX * this.#centreX(col, row);
    out.y = this.#zeroY + this.#unitY * this.#centreY(col, row);
    return out;
  }

  /** The cell that holds a point. */
  cellAt(x: number, y: number, out: Cell = { col: 0, row: 0 }): Cell {
    x = toCells(x, this.#zeroX, this.#unitX);
    y = toCells(y, this.#zeroY, this.#unitY);
    const along = this.#byCols ? y : x;
    const across = this.#byCols ? x : y;
    let line = Math.floor(across);
    const shift = this.#shiftOf(line);
    let place = Math.floor(along - shift);
    if (Math.abs(along - shift - place - 0.5) + 1.5 * Math.abs(across - line - 0.5) > 1) {
      line += across < line + 0.5 ? -1 : 1;
      place = Math.floor(along - (0.5 - shift));
    }
    out.col = this.#byCols ? line : place;
    out.row = this.#byCols ? place : line;
    return out;
  }

  /** @internal The unit vector to the centre of `to`, from a point or from the centre of a cell. */
  aim(from: Vector | Cell, to: Cell, out: Vector): Vector {
    const isCell = "col" in from;
    const x = isCell
      ? this.#centreX(from.col, from.row)
      : toCells(from.x, this.#zeroX, this.#unitX);
    const y = isCell
      ? this.#centreY(from.col, from.row)
      : toCells(from.y, this.#zeroY, this.#unitY);
    const dx = (this.#centreX(to.col, to.row) - x) * this.#unitX;
    const dy = (this.#centreY(to.col, to.row) - y) * this.#unitY;
    const length = Math.sqrt(dx * dx + dy * dy);
    out.x = dx / length;
    out.y = dy / length;
    return out;
  }

  #shiftOf(line: number): number {
    return (line & 1) === this.#shiftedParity ? 0.5 : 0;
  }

  #centreX(col: number, row: number): number {
    return col + 0.5 + (this.#byCols ? 0 : this.#shiftOf(row));
  }

  #centreY(col: number, row: number): number {
    return row + 0.5 + (this.#byCols ? this.#shiftOf(col) : 0);
  }
}
