// A local copy of a flow field, and keeping it current.
import { NO_DEADLINE } from "./connection.js";
import { NavError, ignore, tolerant } from "./errors.js";
import { FieldFloor, type Area } from "./field-floor.js";
import type { FieldLink, GetFieldResponse, Grid } from "./generated/schema.js";
import type { Room } from "./room.js";
import type { Vector, Walker } from "./vector.js";

const NO_CELLS: Area = { col: 0, row: 0, cols: 0, rows: 0 };

/** The rectangles whose cells a reply has, one after another. */
function partsOf(reply: GetFieldResponse): (Area & { floor: number })[] {
  const { col, row, cols, rows } = reply;
  return cols * rows ? [{ floor: 0, col, row, cols, rows }] : reply.parts;
}

/**
 * Follows edits by itself, and keeps answering from its last copy during an outage. On a grid with
 * several floors its look-ups read the highest ground; `floorAt` gives another floor.
 */
export class LocalField {
  readonly name: string;
  /** Called after the copy has changed. */
  onChange: ((field: LocalField) => unknown) | undefined;

  readonly #room: Room;
  #floors: FieldFloor[] = [];
  // Undefined if there are several.
  #onlyFloor: FieldFloor | undefined;
  #revision = 0;
  #epoch = "";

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
   * The floor whose ground at a point is nearest to a height, or else is the highest. Use it for
   * look-ups at that point, and do not keep it.
   */
  floorAt(x: number, y: number, height?: number): FieldFloor {
    return this.#onlyFloor ?? FieldFloor.nearest(this.#floors, x, y, height);
  }

  /**
   * The way to go from a point: a unit vector, or zero at a goal, on a wall or cut off. The result
   * is `out`, which by default is one object that the next look-up overwrites.
   */
  directionAt(x: number, y: number, out?: Vector): Vector {
    return this.floorAt(x, y).directionAt(x, y, out);
  }

  /**
   * As `directionAt`, blended with the nearest cells, or in an any-angle field along the true way.
   * It never points into a wall.
   */
  steer(x: number, y: number, out?: Vector): Vector {
    return this.floorAt(x, y).steer(x, y, out);
  }

  /**
   * Moves `unit` up to `distance` down the field, and says whether it has reached a goal's centre. It
   * goes from centre to centre, or in an any-angle field along the straight line.
   * Unlike steering, this keeps a body clear of walls at any speed.
   * On a grid with several floors it moves `unit.height` too, which by default is the highest ground.
   */
  advance(unit: Walker, distance: number): boolean {
    if (this.#onlyFloor) return this.#onlyFloor.advance(unit, distance);
    const floor = this.floorAt(unit.x, unit.y, unit.height);
    if (!floor.reachable(unit.x, unit.y)) return false;
    unit.height ??= floor.heightAt(unit.x, unit.y);
    return floor.advance(unit, distance, this.#floors);
  }

  /** The cost from a point's cell to the cheapest goal, or -1 where there is no way. */
  distanceAt(x: number, y: number): number {
    return this.floorAt(x, y).distanceAt(x, y);
  }

  /** The link to take from a point's cell, where that is the way. The direction there is zero. */
  linkAt(x: number, y: number): FieldLink | undefined {
    return this.floorAt(x, y).linkAt(x, y);
  }

  reachable(x: number, y: number): boolean {
    return this.distanceAt(x, y) >= 0;
  }

  /** The height of the ground at a point: NaN where there is none, and 0 on a grid without heights. */
  heightAt(x: number, y: number): number {
    return this.floorAt(x, y).heightAt(x, y);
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

  async #download(): Promise<void> {
    const layers = { distances: true, shutSteps: true, aims: true, heights: true };
    const request = { field: this.name, allFloors: true, ...layers };
    // The heights of several floors never change.
    const heights = this.#onlyFloor !== undefined;
    const delta = { ...request, heights, since: this.#revision, epoch: this.#epoch };
    let reply = this.#needsAll ? undefined : await this.#room.getField(delta, NO_DEADLINE);
    if (!reply || !this.#holds(reply)) {
      this.#needsAll = false;
      try {
        const [grid, whole] = await Promise.all([
          this.#room.getGrid({}, NO_DEADLINE),
          this.#room.getField(request, NO_DEADLINE),
        ]);
        this.#reshape(grid, (reply = whole));
      } catch (error) {
        this.#needsAll = true;
        throw error;
      }
    }
    this.#paste(reply);
    if (!this.#needsAll) this.#wantedRevision = Math.max(this.#wantedRevision, reply.revision);
    if (this.onChange && reply.directions.length > 0) this.#room.notify(() => this.onChange?.(this));
  }

  #holds(reply: GetFieldResponse): boolean {
    if (reply.directions.length && !reply.parts.length !== (this.#floors.length === 1)) return false;
    return partsOf(reply).every((part) => this.#floors[part.floor]?.holds(part, reply));
  }

  #reshape(grid: Grid, whole: GetFieldResponse): void {
    const length = grid.floors ?? 1;
    const parts = partsOf(whole);
    const isWhole =
      length > 1
        ? whole.parts.length > 0 && parts.every(({ floor }) => floor < length)
        : whole.cols === grid.cols && whole.rows === grid.rows;
    if (!isWhole) {
      throw new NavError("aborted", `the grid "${grid.name}" changed its size during the download`);
    }
    const areaOf = (floor: number) => parts.find((part) => part.floor === floor) ?? NO_CELLS;
    this.#floors = Array.from({ length }, (_, floor) => new FieldFloor(grid, areaOf(floor), whole));
    this.#onlyFloor = length > 1 ? undefined : this.#floors[0];
    this.#epoch = grid.epoch;
  }

  #paste(reply: GetFieldResponse): void {
    let first = 0;
    for (const part of partsOf(reply)) {
      this.#floors[part.floor]!.paste(part, reply, first);
      first += part.cols * part.rows;
    }
    FieldFloor.setLinks(this.#floors, reply.links);
    this.#revision = reply.revision;
  }
}
