// A local copy of a flow field. The arithmetic follows core/include/nav/steer.h step for step, so
// that the answers are SampleField's to the last bit.
import { NO_DEADLINE } from "./connection.js";
import { NavError, ignore, tolerant } from "./errors.js";
import type { Cell, FieldLink, GetFieldResponse, Grid } from "./generated/schema.js";
import { HexLayout, toCells } from "./hex.js";
import type { Room } from "./room.js";
import { approach, type Vector } from "./vector.js";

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

/** Follows edits by itself, and keeps answering from its last copy during an outage. */
export class LocalField {
  readonly name: string;
  /** Called after the copy has changed. */
  onChange: ((field: LocalField) => unknown) | undefined;

  readonly #room: Room;
  readonly #vector: Vector = { x: 0.5, y: 0.5 };
  #directions: Uint8Array = new Uint8Array(0);
  #distances: Float32Array = new Float32Array(0);
  #shutSteps: Uint8Array = new Uint8Array(0);
  // Empty unless the field is any-angle.
  #aims: Float32Array = new Float32Array(0);
  #cornerClearance = 0;
  readonly #way: Vector = { x: 0.5, y: 0.5 };
  #links = new Map<number, FieldLink>();
  #revision = 0;
  #epoch = "";
  #col = 0;
  #row = 0;
  #cols = 0;
  #rows = 0;
  #originX = 0;
  #originY = 0;
  #cellSize = 1;
  #hexagons: HexLayout | undefined;

  #needsAll = true;
  // The newest that the copy has or has asked for. Unlike `#revision`, it is never of a past epoch.
  #wantedRevision = 0;
  #running: Promise<void> | undefined;
  #queued: Promise<void> | undefined;

  /** @internal */
  constructor(room: Room, name: string) {
    this.#room = room;
    this.name = name;
  }

  /** The grid's revision that the copy is of. */
  get revision(): number {
    return this.#revision;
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

  /**
   * Moves `unit` up to `distance` down the field, and says whether it has reached a goal's centre. It
   * goes from centre to centre, or in an any-angle field along the straight line.
   * Unlike steering, this keeps a body clear of walls at any speed.
   */
  advance(unit: Vector, distance: number): boolean {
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
      distance = approach(unit, x, y, distance);
      if (!(distance >= 0)) return false;
      if (direction >= 8) return direction === NO_DIRECTION;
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

  /** Resolves once the copy shows every edit that was sent before this call. */
  refresh(): Promise<void> {
    if (!this.#running) {
      this.#running = tolerant(this.#download().finally(() => (this.#running = undefined)));
      return this.#running;
    }
    this.#queued ??= tolerant(
      this.#running.catch(ignore).then(() => {
        this.#queued = undefined;
        return this.refresh();
      }),
    );
    return this.#queued;
  }

  /** Stops following edits. The daemon keeps the field. */
  release(): void {
    this.#room.forgetField(this);
  }

  /** @internal */
  edited(revision: number): void {
    if (revision <= this.#wantedRevision) return;
    this.#wantedRevision = revision;
    if (!this.#queued) this.refresh().catch(this.#room.report);
  }

  /** @internal The copy may not be an earlier version of the daemon's field. */
  invalidate(): void {
    this.#needsAll = true;
    this.#wantedRevision = 0;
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

  async #download(): Promise<void> {
    const request = { field: this.name, distances: true, shutSteps: true, aims: true };
    const delta = { ...request, since: this.#revision, epoch: this.#epoch };
    let part = this.#needsAll ? undefined : await this.#room.getField(delta, NO_DEADLINE);
    if (!part || !this.#holds(part)) {
      this.#needsAll = false;
      try {
        const [grid, whole] = await Promise.all([
          this.#room.getGrid({}, NO_DEADLINE),
          this.#room.getField(request, NO_DEADLINE),
        ]);
        this.#reshape(grid, (part = whole));
      } catch (error) {
        this.#needsAll = true;
        throw error;
      }
    }
    this.#paste(part);
    if (!this.#needsAll) this.#wantedRevision = Math.max(this.#wantedRevision, part.revision);
    if (this.onChange && part.directions.length > 0) this.#room.notify(() => this.onChange?.(this));
  }

  #holds({ col, row, cols, rows }: GetFieldResponse): boolean {
    const corners = [this.#indexOf(col, row), this.#indexOf(col + cols - 1, row + rows - 1)];
    return cols * rows === 0 || !corners.includes(-1);
  }

  #reshape(grid: Grid, whole: GetFieldResponse): void {
    if ((grid.floors ?? 1) > 1) {
      throw new NavError("invalid_argument", "a local field cannot hold several floors; use SampleField");
    }
    if (whole.directions.length !== grid.cols * grid.rows) {
      throw new NavError("aborted", `the grid "${grid.name}" changed its size during the download`);
    }
    this.#directions = new Uint8Array(whole.directions.length);
    this.#distances = new Float32Array(whole.directions.length);
    this.#shutSteps = new Uint8Array(whole.directions.length);
    this.#aims = new Float32Array(0);
    this.#col = whole.col;
    this.#row = whole.row;
    this.#cols = whole.cols;
    this.#rows = whole.rows;
    this.#originX = grid.origin?.x ?? 0;
    this.#originY = grid.origin?.y ?? 0;
    this.#cellSize = grid.cellSize;
    this.#hexagons = grid.lineSpacing ? new HexLayout(grid) : undefined;
    this.#epoch = grid.epoch;
  }

  #paste(part: GetFieldResponse): void {
    const { col, row, cols, rows } = part;
    const distances = new Float32Array(part.distances.buffer);
    const aims = new Float32Array(part.aims.buffer, 0, part.aims.length / 4);
    // A field that was put again, and so may have changed its kind, comes whole.
    if (part.directions.length === this.#directions.length && aims.length !== this.#aims.length) {
      this.#aims = new Float32Array(aims.length);
    }
    this.#cornerClearance = part.cornerClearance;
    for (let y = 0; y < rows && cols > 0; y++) {
      const to = this.#indexOf(col, row + y);
      this.#directions.set(part.directions.subarray(y * cols, (y + 1) * cols), to);
      this.#distances.set(distances.subarray(y * cols, (y + 1) * cols), to);
      if (aims.length) this.#aims.set(aims.subarray(2 * y * cols, 2 * (y + 1) * cols), 2 * to);
      this.#shutSteps.fill(0, to, to + cols);
      this.#shutSteps.set(part.shutSteps.subarray(y * cols, (y + 1) * cols), to);
    }
    this.#links = new Map(
      part.links.map((link) => [this.#indexOf(link.from?.col ?? 0, link.from?.row ?? 0), link]),
    );
    this.#revision = part.revision;
  }
}
