import { randomUUID } from "node:crypto";
import type { CallOptions } from "./connection.js";
import { tolerant } from "./errors.js";
import type { FindPathRequestInput, Path, PlaceInput } from "./generated/schema.js";
import type { Room } from "./room.js";
import { approach, climb, type Walker } from "./vector.js";

export type PathOptions = Omit<FindPathRequestInput, "grid" | "from" | "to"> & CallOptions;

export interface WatchOptions extends Omit<PathOptions, "watch"> {
  onStale?: ((path: WatchedPath) => unknown) | undefined;
}

/** One place, several of which the cheapest wins, or a field to follow. */
export type Destination = PlaceInput | readonly PlaceInput[] | { field: string };

/** A link of a plan, with the point where it leads. */
export type WalkLink = Path["links"][number] & { to: Walker };

/** A path that knows when an edit, by any client, has blocked it or made it dearer. */
export class WatchedPath {
  /** The key that the daemon reports it by. */
  readonly key: string = randomUUID();
  /** Called once for each plan that goes stale, and again after an outage. */
  onStale: WatchOptions["onStale"];

  readonly #room: Room;
  readonly #options: PathOptions;
  #from: PlaceInput;
  #to: Destination;
  #current: Path | undefined;
  // Where in `points` the corner is that `advance` heads for.
  #next = 0;
  #link: WalkLink | undefined;
  #isStale = false;
  #isReleased = false;
  // A notice can overtake the reply that it is about, so they are matched by revision.
  #staleRevision = 0;
  #editedRevision = 0;
  #lastAsked = 0;
  #lastAnswered = 0;

  /** @internal */
  constructor(
    room: Room,
    from: PlaceInput,
    to: Destination,
    options: Omit<WatchOptions, "signal">,
  ) {
    const { onStale, ...rest } = options;
    this.#room = room;
    this.#from = from;
    this.#to = to;
    this.onStale = onStale;
    this.#options = { ...rest, watch: this.key };
  }

  /** The latest plan, as FindPath returned it. */
  get current(): Path {
    return this.#current!;
  }

  get status(): Path["status"] {
    return this.current.status;
  }

  /** Flat x,y. */
  get points(): number[] {
    return this.current.points;
  }

  /** A plan that does not arrive goes stale on any edit, since a way may have opened. */
  get stale(): boolean {
    return this.#isStale;
  }

  /** The link at whose start `advance` has stopped. It goes on once the unit is at `to`. */
  get link(): WalkLink | undefined {
    return this.#isStale ? undefined : this.#link;
  }

  /** Plans again. An end that is left out is the last one given, read afresh. */
  replan(from = this.#from, to = this.#to, options?: CallOptions): Promise<Path> {
    this.#from = from;
    this.#to = to;
    const turn = ++this.#lastAsked;
    const watch = this.#isReleased ? undefined : this.key;
    const asked = this.#room.findPath(from, to, { ...this.#options, ...options, watch });
    return tolerant(asked.then((path) => this.#accept(path, turn)));
  }

  /**
   * Moves `unit` up to `distance` along the plan, and says whether it has reached the goal. The
   * unit waits while the plan is stale, and where the way is a link. On a grid with several floors,
   * give the unit a height and plan with `followGround`, so that it can be a place to replan from.
   */
  advance(unit: Walker, distance: number): boolean {
    if (this.#isStale) return false;
    const { points, heights, status } = this.current;
    for (; this.#next < points.length; this.#next += 2) {
      this.#link = this.#linkAhead(unit);
      if (this.#link) return false;
      const x = points[this.#next]!;
      const y = points[this.#next + 1]!;
      if (this.#hasFloors) climb(unit, x, y, heights[this.#next / 2]!, distance);
      distance = approach(unit, x, y, distance);
      if (!(distance >= 0)) return false;
    }
    return status === "FOUND" && points.length > 0;
  }

  /** Stops watching. Call it when the walk is over: the daemon limits how many are watched. */
  release(): void {
    this.#isReleased = true;
    this.#room.forgetPath(this);
  }

  /** @internal */
  edited(revision: number, isListed: boolean): void {
    this.#editedRevision = Math.max(this.#editedRevision, revision);
    if (isListed) this.#staleRevision = Math.max(this.#staleRevision, revision);
    this.#judge();
  }

  /** @internal Notices may have been missed, and revisions may count anew. */
  invalidate(): void {
    this.#staleRevision = this.#editedRevision = 0;
    if (this.#current) this.#goStale();
  }

  get #hasFloors(): boolean {
    return (this.#room.info.floors ?? 1) > 1;
  }

  /** The link that the next leg is, unless the game has taken the unit across it. */
  #linkAhead(unit: Walker): WalkLink | undefined {
    const { points, links, heights } = this.current;
    const link = links.find(({ leg }) => 2 * leg + 2 === this.#next);
    if (!link) return undefined;
    const to: Walker = { x: points[this.#next]!, y: points[this.#next + 1]! };
    if (this.#hasFloors) to.height = heights[link.leg + 1]!;
    const gap = Math.max(Math.abs(unit.x - to.x), Math.abs(unit.y - to.y));
    // The ends of a ladder differ only in height.
    const rise = (point: number) => Math.abs((unit.height ?? NaN) - (heights[point] ?? NaN));
    const isNearerStart = this.#hasFloors && rise(link.leg) < rise(link.leg + 1);
    return gap < this.#room.info.cellSize / 2 && !isNearerStart ? undefined : { ...link, to };
  }

  #accept(path: Path, turn: number): Path {
    if (turn < this.#lastAnswered || this.#isReleased) return path;
    this.#lastAnswered = turn;
    this.#current = path;
    // A unit that walked on while this was planned does not go back to where it asked, unless
    // a link starts there.
    this.#next = path.startSnapped || path.links[0]?.leg === 0 ? 0 : 2;
    this.#link = undefined;
    this.#isStale = false;
    this.#room.planned(this);
    return path;
  }

  #judge(): void {
    if (!this.#current || this.#isStale) return;
    const since = this.status === "FOUND" ? this.#staleRevision : this.#editedRevision;
    if (since > this.#current.revision) this.#goStale();
  }

  #goStale(): void {
    this.#isStale = true;
    this.#room.notify(() => (this.#isReleased ? undefined : this.onStale?.(this)));
  }
}
