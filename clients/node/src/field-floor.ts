// The cells of a local field on one floor. The arithmetic follows core/include/nav/steer.h step for
// step, so that the answers are SampleField's to the last bit.
import type { Cell, FieldLink, GetFieldResponse, Grid } from "./generated/schema.js";
import { HexLayout, toCells } from "./hex.js";
import { approach, climb, type Vector, type Walker } from "./vector.js";

const NO_DIRECTION = 255;
// A unit this many cells off the line to the next centre need not go back to its own.
const ON_COURSE = 0.01;
// In an any-angle field, a unit looks at the field again after this many cells.
const STRIDE = 0.2;
const SLANT = Math.SQRT1_2;
const POINT = new Float64Array(2);
// Where a look-up on hexagons is, and the cell that it leads to.
const HERE: Vector = { x: 0.5, y: 0.5 };
const OWN: Cell = { col: 0, row: 0 };
const NEXT: Cell = { col: 0, row: 0 };
// By direction byte. One that is no compass direction gives zero.
const X = new Float64Array(256);
const Y = new Float64Array(256);
X.set([1, SLANT, 0, -SLANT, -1, -SLANT, 0, SLANT]);
Y.set([0, SLANT, 1, SLANT, 0, -SLANT, -1, -SLANT]);
// For each of the 3x3 cells about one, row by row, the bit of the direction that leads there.
const STEP_BITS = Uint8Array.of(32, 64, 128, 16, 0, 1, 8, 4, 2);

/** The cell that a direction byte leads to from OWN. */
function nextCell(direction: number): Cell {
  NEXT.col = OWN.col + Math.sign(X[direction]!);
  NEXT.row = OWN.row + Math.sign(Y[direction]!);
  return NEXT;
}

/** @internal A rectangle of cells. */
export interface Area {
  col: number;
  row: number;
  cols: number;
  rows: number;
}

const floats = (bytes: Uint8Array) => new Float32Array(bytes.buffer, 0, bytes.length / 4);

/** One floor of a local field. Most grids have only one. */
export class FieldFloor {
  readonly #vector: Vector = { x: 0.5, y: 0.5 };
  readonly #way: Vector = { x: 0.5, y: 0.5 };
  readonly #directions: Uint8Array;
  readonly #distances: Float32Array;
  readonly #shutSteps: Uint8Array;
  // These are empty unless the field is any-angle, the grid has heights, or it has several floors.
  readonly #aims: Float32Array;
  readonly #heights: Float32Array;
  readonly #copies: Uint8Array;
  #cornerClearance = 0;
  readonly #links = new Map<number, FieldLink>();
  readonly #col: number = 0;
  readonly #row: number = 0;
  readonly #cols: number = 0;
  readonly #rows: number = 0;
  readonly #originX: number = 0;
  readonly #originY: number = 0;
  readonly #cellSize: number = 1;
  readonly #hexagons: HexLayout | undefined;

  /** @internal It has the kinds of data that `whole` has, and is yet to be filled. */
  constructor(grid: Grid, area: Area, whole: GetFieldResponse) {
    const count = area.cols * area.rows;
    this.#directions = new Uint8Array(count);
    this.#distances = new Float32Array(count);
    this.#shutSteps = new Uint8Array(count);
    this.#aims = new Float32Array(whole.aims.length && 2 * count);
    this.#heights = new Float32Array(whole.heights.length && count);
    this.#copies = new Uint8Array(whole.copies.length && count);
    this.#col = area.col;
    this.#row = area.row;
    this.#cols = area.cols;
    this.#rows = area.rows;
    this.#originX = grid.origin?.x ?? 0;
    this.#originY = grid.origin?.y ?? 0;
    this.#cellSize = grid.cellSize;
    this.#hexagons = grid.lineSpacing ? new HexLayout(grid) : undefined;
  }

  /** @internal The floor whose ground at a point is nearest to a height, or else is the highest. */
  static nearest(floors: readonly FieldFloor[], x: number, y: number, height = NaN): FieldFloor {
    const first = floors[0]!;
    const col = Math.floor(toCells(x, first.#originX, first.#cellSize));
    const row = Math.floor(toCells(y, first.#originY, first.#cellSize));
    return FieldFloor.#nearestIn(floors, col, row, height);
  }

  static #nearestIn(floors: readonly FieldFloor[], col: number, row: number, height: number) {
    let best = floors[0]!;
    let least = Infinity;
    for (const floor of floors) {
      const index = floor.#indexOf(col, row);
      if (index < 0 || floor.#copies[index]) continue;
      const ground = floor.#heights[index]!;
      const gap = Number.isNaN(height) ? -ground : Math.abs(ground - height);
      if (!(gap < least)) continue;
      least = gap;
      best = floor;
    }
    return best;
  }

  /**
   * The way to go from a point: a unit vector, or zero at a goal, on a wall or cut off. The result
   * is `out`, which by default is one object that the next look-up overwrites.
   */
  directionAt(x: number, y: number, out: Vector = this.#vector): Vector {
    const direction = this.#directionOf(this.#indexAt(x, y));
    if (this.#hexagons && direction < 8) return this.#hexagons.aim(OWN, nextCell(direction), out);
    out.x = X[direction]!;
    out.y = Y[direction]!;
    return out;
  }

  /**
   * As `directionAt`, blended with the nearest cells, or in an any-angle field along the true way.
   * It never points into a wall.
   */
  steer(x: number, y: number, out: Vector = this.#vector): Vector {
    // V8 boxes numbers passed to a function too large to inline, so they go in an array instead.
    POINT[0] = x;
    POINT[1] = y;
    if (this.#hexagons) return this.#headForHexagon(this.#hexagons, out);
    return this.#aims.length ? this.#headForAim(out) : this.#blend(out);
  }

  #headForHexagon(hexagons: HexLayout, out: Vector): Vector {
    HERE.x = POINT[0]!;
    HERE.y = POINT[1]!;
    const direction = this.#directionOf(this.#indexAt(HERE.x, HERE.y));
    if (direction < 8) return hexagons.aim(HERE, nextCell(direction), out);
    out.x = out.y = 0;
    return out;
  }

  /** Where `advance` goes next on hexagons: the centre of the unit's own cell, or of the next. */
  #nextCentre(hexagons: HexLayout, unit: Vector, direction: number): Vector {
    const { x, y } = hexagons.centre(OWN.col, OWN.row, HERE);
    if (direction >= 8) return HERE;
    const way = hexagons.aim(OWN, nextCell(direction), this.#way);
    const along = (unit.x - x) * way.x + (unit.y - y) * way.y;
    const across = (unit.x - x) * way.y - (unit.y - y) * way.x;
    const slack = ON_COURSE * this.#cellSize;
    const isOnCourse = along >= -slack && Math.abs(across) <= slack;
    return isOnCourse ? hexagons.centre(NEXT.col, NEXT.row, HERE) : HERE;
  }

  #headForAim(out: Vector): Vector {
    let x = toCells(POINT[0]!, this.#originX, this.#cellSize);
    let y = toCells(POINT[1]!, this.#originY, this.#cellSize);
    const col = Math.floor(x);
    const row = Math.floor(y);
    const index = this.#indexOf(col, row);
    const own = this.#directionOf(index);
    out.x = X[own]!;
    out.y = Y[own]!;
    if (own >= 8) return out;

    x -= col;
    y -= row;
    const aimX = this.#aims[2 * index]!;
    const aimY = this.#aims[2 * index + 1]!;
    const length = Math.sqrt((aimX - x) * (aimX - x) + (aimY - y) * (aimY - y));
    if (length === 0) return out;
    out.x = (aimX - x) / length;
    out.y = (aimY - y) / length;

    // Turn aside from the cell's nearest corner, if a wall lies beyond it.
    const dx = x < 0.5 ? -1 : 1;
    const dy = y < 0.5 ? -1 : 1;
    if (this.#beside(col, row, dx, dy) !== NO_DIRECTION) return out;
    if (Math.floor(aimX) === dx && Math.floor(aimY) === dy) return out;
    x = (dx > 0 ? 1 : 0) - x;
    y = (dy > 0 ? 1 : 0) - y;
    const side = out.x * (y + 0.5 * dy) > out.y * (x + 0.5 * dx) ? 1 : -1;
    if (out.x * x + out.y * y <= 0) return out;
    if (side * (out.x * y - out.y * x) >= this.#cornerClearance) return out;
    const squared = x * x + y * y;
    const aside = Math.min(this.#cornerClearance, Math.sqrt(squared));
    const along = Math.sqrt(Math.max(squared - aside * aside, 0));
    out.x = (along * x + side * aside * y) / squared;
    out.y = (along * y - side * aside * x) / squared;
    return out;
  }

  #blend(out: Vector): Vector {
    const x = toCells(POINT[0]!, this.#originX, this.#cellSize);
    const y = toCells(POINT[1]!, this.#originY, this.#cellSize);
    const col = Math.floor(x);
    const row = Math.floor(y);
    const own = this.#directionOf(this.#indexOf(col, row));
    out.x = X[own]!;
    out.y = Y[own]!;
    if (own >= 8) return out;

    const across = Math.abs(x - col - 0.5);
    const down = Math.abs(y - row - 0.5);
    let sumX = 0;
    let sumY = 0;
    for (let i = 0; i < 4; i++) {
      const dx = i & 1 ? (x - col < 0.5 ? -1 : 1) : 0;
      const dy = i & 2 ? (y - row < 0.5 ? -1 : 1) : 0;
      const direction = this.#beside(col, row, dx, dy);
      if (((direction - own + 2) & 7) > 4) continue;
      const weight = (dx ? across : 1 - across) * (dy ? down : 1 - down);
      sumX += weight * X[direction]!;
      sumY += weight * Y[direction]!;
    }
    if (!this.#isSafe(col, row, Math.sign(sumX) | 0, Math.sign(sumY) | 0)) return out;
    const length = Math.sqrt(sumX * sumX + sumY * sumY);
    out.x = sumX / length;
    out.y = sumY / length;
    return out;
  }

  /** @internal The unit is on this floor. `floors` are given if there are several. */
  advance(unit: Walker, distance: number, floors?: readonly FieldFloor[]): boolean {
    const size = this.#cellSize;
    for (;;) {
      const index = this.#indexAt(unit.x, unit.y);
      if (index < 0 || this.#distances[index]! < 0) return false;
      const direction = this.#directions[index]!;
      if (direction < 8 && this.#aims.length) {
        const stride = Math.min(distance, STRIDE * size);
        if (!(stride > 0)) return false;
        this.steer(unit.x, unit.y, this.#way);
        unit.x += stride * this.#way.x;
        unit.y += stride * this.#way.y;
        distance -= stride;
        continue;
      }
      const dx = Math.sign(X[direction]!);
      const dy = Math.sign(Y[direction]!);
      let x = this.#originX + (this.#col + (index % this.#cols) + 0.5) * size;
      let y = this.#originY + (this.#row + Math.floor(index / this.#cols) + 0.5) * size;
      const along = (unit.x - x) * dx + (unit.y - y) * dy;
      const across = (unit.x - x) * dy - (unit.y - y) * dx;
      if (this.#hexagons) {
        ({ x, y } = this.#nextCentre(this.#hexagons, unit, direction));
      } else if (along >= -ON_COURSE * size && Math.abs(across) <= ON_COURSE * size) {
        x += dx * size;
        y += dy * size;
      }
      if (floors) climb(unit, x, y, this.#heights[this.#indexAt(x, y)]!, distance);
      distance = approach(unit, x, y, distance);
      if (!(distance >= 0)) return false;
      if (direction >= 8) return direction === NO_DIRECTION;
      const floor = floors ? FieldFloor.nearest(floors, x, y, unit.height) : this;
      if (floor !== this) return floor.advance(unit, distance, floors);
    }
  }

  /** The cost from a point's cell to the cheapest goal, or -1 where there is no way. */
  distanceAt(x: number, y: number): number {
    const index = this.#indexAt(x, y);
    return index < 0 ? -1 : this.#distances[index]!;
  }

  /** The link to take from a point's cell, where that is the way. The direction there is zero. */
  linkAt(x: number, y: number): FieldLink | undefined {
    return this.#links.get(this.#indexAt(x, y));
  }

  reachable(x: number, y: number): boolean {
    return this.distanceAt(x, y) >= 0;
  }

  /**
   * The height of the ground at a point, blended between the centres of the cells that have a way.
   * It is NaN where there is no ground, and 0 on a grid without heights.
   */
  heightAt(x: number, y: number): number {
    if (!this.#heights.length) return this.#directions.length ? 0 : NaN;
    x = toCells(x, this.#originX, this.#cellSize);
    y = toCells(y, this.#originY, this.#cellSize);
    const col = Math.floor(x);
    const row = Math.floor(y);
    const index = this.#indexOf(col, row);
    if (index < 0) return NaN;
    x -= col + 0.5;
    y -= row + 0.5;
    const dx = x < 0 ? -1 : 1;
    const dy = y < 0 ? -1 : 1;
    const across = this.#riseTo(col, row, dx, 0);
    const down = this.#riseTo(col, row, 0, dy);
    const twist = this.#riseTo(col, row, dx, dy) - across - down;
    const rise = (across || 0) * Math.abs(x) + (down || 0) * Math.abs(y);
    return this.#heights[index]! + rise + (twist || 0) * Math.abs(x * y);
  }

  /** @internal Whether a part of a download is of these cells, and of the same kind of field. */
  holds({ col, row, cols, rows }: Area, reply: GetFieldResponse): boolean {
    const corners = [this.#indexOf(col, row), this.#indexOf(col + cols - 1, row + rows - 1)];
    return !corners.includes(-1) && !reply.aims.length === !this.#aims.length;
  }

  /** @internal `first` is where the part begins among the cells of the download. */
  paste({ col, row, cols, rows }: Area, reply: GetFieldResponse, first: number): void {
    const copy = (cells: Uint8Array | Float32Array, given: typeof cells, size = 1) => {
      for (let y = 0; y < rows && given.length; y++) {
        const from = size * (first + y * cols);
        cells.set(given.subarray(from, from + size * cols), size * this.#indexOf(col, row + y));
      }
    };
    copy(this.#directions, reply.directions);
    copy(this.#distances, floats(reply.distances));
    copy(this.#shutSteps, reply.shutSteps);
    copy(this.#aims, floats(reply.aims), 2);
    copy(this.#heights, floats(reply.heights));
    copy(this.#copies, reply.copies);
    for (let y = 0; y < rows && !reply.shutSteps.length; y++) {
      const to = this.#indexOf(col, row + y);
      this.#shutSteps.fill(0, to, to + cols);
    }
    this.#cornerClearance = reply.cornerClearance;
  }

  /** @internal Gives each floor the links that start on it. */
  static setLinks(floors: readonly FieldFloor[], links: readonly FieldLink[]): void {
    for (const floor of floors) floor.#links.clear();
    for (const link of links) {
      const { col = 0, row = 0 } = link.from ?? {};
      const floor = FieldFloor.#nearestIn(floors, col, row, link.fromHeight ?? NaN);
      floor.#links.set(floor.#indexOf(col, row), link);
    }
  }

  #indexOf(col: number, row: number): number {
    col -= this.#col;
    row -= this.#row;
    const isOnGrid = col >= 0 && col < this.#cols && row >= 0 && row < this.#rows;
    return isOnGrid ? (row * this.#cols + col) | 0 : -1;
  }

  /** On hexagons, it also leaves the cell in OWN. */
  #indexAt(x: number, y: number): number {
    if (this.#hexagons) return this.#indexOf(this.#hexagons.cellAt(x, y, OWN).col, OWN.row);
    return this.#indexOf(
      Math.floor(toCells(x, this.#originX, this.#cellSize)),
      Math.floor(toCells(y, this.#originY, this.#cellSize)),
    );
  }

  #directionOf(index: number): number {
    return index < 0 ? NO_DIRECTION : this.#directions[index]!;
  }

  /** The direction of a neighbour. One behind a shut step counts as a wall. */
  #beside(col: number, row: number, dx: number, dy: number): number {
    const isShut = this.#shutSteps[this.#indexOf(col, row)]! & STEP_BITS[4 + 3 * dy + dx]!;
    return isShut ? NO_DIRECTION : this.#directionOf(this.#indexOf(col + dx, row + dy));
  }

  #isSafe(col: number, row: number, dx: number, dy: number): boolean {
    return (
      this.#beside(col, row, dx, 0) !== NO_DIRECTION &&
      this.#beside(col, row, 0, dy) !== NO_DIRECTION &&
      this.#beside(col, row, dx, dy) !== NO_DIRECTION
    );
  }

  /** How much higher a neighbour is, or NaN if it takes no part in the blend. */
  #riseTo(col: number, row: number, dx: number, dy: number): number {
    const own = this.#indexOf(col, row);
    const next = this.#indexOf(col + dx, row + dy);
    const isShut = this.#shutSteps[own]! & STEP_BITS[4 + 3 * dy + dx]!;
    if (next < 0 || isShut || this.#distances[next]! < 0) return NaN;
    return this.#heights[next]! - this.#heights[own]!;
  }
}
