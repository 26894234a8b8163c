import { setTimeout as sleep } from "node:timers/promises";
import type { CallOptions } from "./connection.js";
import { NavError, failure, ignore, tolerant } from "./errors.js";
import { NavMethods } from "./generated/schema.js";
import type * as api from "./generated/schema.js";
import { WaypointGraph, type GraphDefinition } from "./graph.js";
import { closed, type ConnectOptions, type Reconnector } from "./reconnector.js";
import { readMap } from "./maps.js";
import { RebuildRecord, entryOf } from "./record.js";
import { Room } from "./room.js";
import { Router } from "./router.js";

export type GridDefinition = Omit<api.PutGridRequestInput, "grid">;
export type LoadOptions = Omit<api.ImportGridRequestInput, "grid" | "data"> & CallOptions;

export interface RoomOptions {
  /** How long the grid outlives a client that is gone. 0 for ever. */
  ttlSeconds?: number | undefined;
}

const CLONE_TTL_SECONDS = 60;
const READY_POLL_MS = 10;

/** Connects to a daemon, and stays connected until `close`. */
export function connect(options: ConnectOptions | string = {}): Promise<Nav> {
  return Nav.connect(typeof options === "string" ? { address: options } : options);
}

/** A client. One serves every room of a process. */
export class Nav extends NavMethods {
  readonly #router: Router;
  readonly #rooms = new Map<string, Room>();
  readonly #graphs = new Map<string, WaypointGraph>();
  // What each room and graph is routed by, and the connection that this gives it.
  readonly #routes = new Map<Room | WaypointGraph, { key: string; reconnector: Reconnector }>();

  private constructor(options: ConnectOptions) {
    super();
    this.#router = new Router(options, (back) => {
      for (const [each, { reconnector }] of this.#routes) {
        if (reconnector === back) void each.supervisor.recover();
      }
    });
  }

  /** @internal */
  static async connect(options: ConnectOptions): Promise<Nav> {
    const nav = new Nav(options);
    await nav.#router.first.open();
    return nav;
  }

  get isConnected(): boolean {
    return this.#router.isConnected;
  }

  /** Calls any method. A call on one of this client's rooms or graphs goes through that object. */
  call<M extends api.Method>(
    method: M,
    request: api.Requests[M],
    options?: CallOptions,
  ): Promise<api.Replies[M]> {
    const named = request as { grid?: string; graph?: string } | undefined;
    return (
      this.#rooms.get(named?.grid ?? "")?.call(method, request, options) ??
      this.#graphs.get(named?.graph ?? "")?.call(method, request, options) ??
      this.#router.use(named?.grid ?? named?.graph ?? "", ({ connection }) =>
        connection.send(method, request, options),
      )
    );
  }

  /** Makes a room from cells of your own, replacing any grid of that name. */
  create(name: string, definition: GridDefinition, options?: CallOptions): Promise<Room> {
    return tolerant(this.#make("PutGrid", { ...definition, grid: name }, options));
  }

  /** Makes a room that starts as a copy of `source`. Its TTL is a minute unless given. */
  clone(source: string, name: string, options: RoomOptions & CallOptions = {}): Promise<Room> {
    const ttlSeconds = options.ttlSeconds ?? CLONE_TTL_SECONDS;
    return this.create(name, { cloneOf: source, ttlSeconds }, options);
  }

  /** Makes a room from a map file on this machine, and the files that it refers to. */
  load(name: string, path: string, options: LoadOptions = {}): Promise<Room> {
    const { signal, timeoutMs, ...rest } = options;
    const send = (map: object) =>
      this.#make("ImportGrid", { ...map, ...rest, grid: name }, { signal, timeoutMs });
    return tolerant(readMap(path).then(send));
  }

  /** Makes a room from what `exportGrid` returned. */
  restore(name: string, data: Uint8Array, options: RoomOptions & CallOptions = {}): Promise<Room> {
    const request = { grid: name, data, ttlSeconds: options.ttlSeconds };
    return tolerant(this.#make("RestoreGrid", request, options));
  }

  /** A room on a grid that exists. It is kept alive, but is somebody else's to rebuild. */
  open(name: string, options?: CallOptions): Promise<Room> {
    const found = this.getGrid({ grid: name }, options);
    return tolerant(found.then((info) => this.#rooms.get(name) ?? this.#adopt(info, undefined, name)));
  }

  /** Makes a waypoint graph that is kept alive and rebuilt, replacing any of that name. */
  createGraph(
    name: string,
    definition: GraphDefinition,
    options?: CallOptions,
  ): Promise<WaypointGraph> {
    return tolerant(this.#makeGraph({ ...definition, graph: name }, options));
  }

  /** Passes on a grid's events until the grid is gone, which is the result, or `signal` cancels. */
  streamEvents(
    request: api.StreamEventsRequestInput,
    onEvent: (event: api.Event) => unknown,
    options?: CallOptions,
  ): Promise<api.Event> {
    const observer = {
      onEvent: (event: api.Event) => this.#router.first.notify(() => onEvent(event)),
    };
    return this.#router.use(this.#keyOf(request?.grid ?? ""), ({ connection }) =>
      connection.send("StreamEvents", request, options, observer),
    );
  }

  /** Resolves once the client is connected and every room and graph is ready. */
  async ready(options: { signal?: AbortSignal | undefined } = {}): Promise<void> {
    while (!this.isConnected || this.#supervised().some((each) => !each.isReady)) {
      if (this.#router.first.isClosed) throw closed();
      if (options.signal?.aborted) throw new NavError("canceled", "aborted");
      await sleep(READY_POLL_MS);
    }
  }

  /** Releases every room, waits for the calls already made, and hangs up. Grids are not deleted. */
  async close(): Promise<void> {
    const closing = this.#router.close();
    for (const each of this.#supervised()) each.release();
    await closing.catch(ignore);
  }

  #supervised(): (Room | WaypointGraph)[] {
    return [...this.#rooms.values(), ...this.#graphs.values()];
  }

  async #makeGraph(
    request: api.PutGraphRequestInput,
    options?: CallOptions,
  ): Promise<WaypointGraph> {
    const base = entryOf("PutGraph", request);
    const key = request.graph ?? "";
    const info = await this.#router.use(key, ({ connection }) =>
      connection.send("PutGraph", base.request, options),
    );
    this.#graphs.get(info.name)?.release();
    const create = (reconnector: Reconnector, onRelease: () => void): WaypointGraph =>
      new WaypointGraph(reconnector, info, new RebuildRecord(base), onRelease);
    return this.#register(this.#graphs, key, create);
  }

  async #make<M extends "PutGrid" | "ImportGrid" | "RestoreGrid">(
    method: M,
    request: api.Requests[M],
    options?: CallOptions,
  ): Promise<Room> {
    const base = entryOf(method, request);
    const { grid = "", cloneOf = "" } = request as api.PutGridRequestInput;
    const source = this.#rooms.get(cloneOf)?.supervisor;
    // A clone of one of our rooms must be on the daemon that has that room.
    const key = this.#keyOf(source ? cloneOf : grid);
    const sourceSequence = source?.sequence ?? 0;
    const info: api.Grid = await this.#router.use(key, ({ connection }) =>
      source?.record && !source.isReady && connection.isOpen
        ? failure("unavailable", `the room "${source.info.name}" is being rebuilt`)
        : connection.send(method, base.request, options),
    );
    const room = this.#adopt(info, new RebuildRecord(base), key);
    if (source) room.supervisor.dependOn(source, sourceSequence);
    return room;
  }

  #keyOf(grid: string): string {
    const room = this.#rooms.get(grid);
    return (room && this.#routes.get(room)?.key) ?? grid;
  }

  #adopt(info: api.Grid, record: RebuildRecord | undefined, key: string): Room {
    this.#rooms.get(info.name)?.release();
    const create = (reconnector: Reconnector, onRelease: () => void): Room =>
      new Room(reconnector, info, record, onRelease);
    return this.#register(this.#rooms, key, create);
  }

  #register<T extends Room | WaypointGraph>(
    byName: Map<string, T>,
    key: string,
    create: (reconnector: Reconnector, onRelease: () => void) => T,
  ): T {
    const { reconnector, release } = this.#router.route(key);
    const made = create(reconnector, () => {
      byName.delete(made.name);
      this.#routes.delete(made);
      release();
    });
    byName.set(made.name, made);
    this.#routes.set(made, { key, reconnector });
    if (reconnector.isClosed) made.release();
    return made;
  }
}
